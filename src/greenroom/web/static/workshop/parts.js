// What the Workshop's panels share: building elements, and work that shows its progress and can be cancelled.
import { call } from "../api.js";

export const characterId = document.getElementById("workshop").dataset.id;

export function api(route, body, signal, method = "POST") {
  return call(method, `/api/workshop/${encodeURIComponent(characterId)}/${route}`, body, signal).catch((error) => {
    const name = document.getElementById("file-name").textContent;
    if (error.message.toLowerCase().startsWith(name.toLowerCase())) error.message = name + error.message.slice(name.length);
    throw error;
  });
}

// Children are nodes or text, never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (label, onclick, className = "small") => make("button", { type: "button", className, onclick }, label);

export function cueOf(cue) {
  if (cue.topic === null) return [cue.title && make("b", {}, cue.title), cue.text].filter(Boolean);
  return [make("b", {}, cue.topic ? `A post about ${cue.topic}` : "A post on what it chooses")];
}

export function wordingOf(take) {
  return [
    take.title && make("h3", { dir: "auto" }, take.title),
    take.content && make("p", { className: "prose", dir: "auto" }, take.content),
    take.reason && make("p", { className: "notice warn" }, `${take.state[0].toUpperCase()}${take.state.slice(1)}: ${take.reason}`),
  ].filter(Boolean);
}

// Stands in a holder, counting seconds, until the work has ended.
export async function awaited(holder, doing, work) {
  const began = Date.now();
  const seconds = make("span", { ariaHidden: "true" });
  const line = holder.appendChild(make("p", { className: "writing" }, `${doing}… `, seconds));
  const counting = setInterval(() => (seconds.textContent = `${Math.round((Date.now() - began) / 1000)} s`), 1000);
  try {
    return await work;
  } finally {
    clearInterval(counting);
    line.remove();
  }
}

// Runs a panel's work when its form is sent, one piece at a time. Cancel hangs up, which stops the model.
export function onSubmit(panel, work, { onEnter = false } = {}) {
  const form = panel.querySelector("form");
  const [start, cancel, alert] = [".primary", "[data-cancel]", "[role=alert]"].map((part) => form.querySelector(part));
  let running = null;
  cancel.onclick = (event) => event.detail < 2 && running.abort();
  form.elements.words.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.shiftKey || !(onEnter || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (running) return;
    running = new AbortController();
    [alert.textContent, start.ariaDisabled, cancel.hidden] = ["", "true", false];
    panel.querySelector(".blank")?.remove();
    try {
      await work(form.elements, panel.querySelector(".results"), running.signal);
    } catch (error) {
      if (!running.signal.aborted) alert.textContent = error.message;
    } finally {
      running.abort();
      if (document.activeElement === cancel) start.focus();
      [running, start.ariaDisabled, cancel.hidden] = [null, null, true];
    }
  };
}
