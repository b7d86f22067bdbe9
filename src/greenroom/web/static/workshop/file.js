// The character's file: its text, what is wrong at which line, and saving.
import { toast } from "../api.js";
import { api, make } from "./parts.js";

const CHECK_MS = 350;
const [field, lines, remarks, state, save, previous, conflict, aside] =
  ["text", "lines", "remarks", "file-state", "save", "previous", "conflict", "aside"].map((id) => document.getElementById(id));
let saved = null;
let checking;
// Each waits for the one before, so that an older answer never replaces a newer one.
let turn = Promise.resolve();
const inTurn = (work) => (turn = turn.then(work).catch((error) => toast(error.message, true)));

export const isChanged = () => Boolean(saved) && field.value !== saved.text;
export const hasPrevious = () => saved?.has_previous;
export const unsaved = () => (isChanged() ? { text: field.value } : {});

function goTo(line) {
  const at = field.value.split("\n").slice(0, line).join("\n").length;
  field.focus({ preventScroll: true });
  field.setSelectionRange(at, at);
  lines.children[line - 1]?.scrollIntoView({ block: "center" });
}

function showRemarks(found) {
  for (const line of lines.children) line.className = "";
  remarks.replaceChildren(...found.map(({ message, line, is_error: isError }) => {
    const tone = isError ? "bad" : "warn";
    lines.children[line - 1]?.classList.add(tone);
    const onclick = (event) => (event.preventDefault(), goTo(line));
    const place = line && make("a", { href: "#text", onclick }, `Line ${line}`);
    return make("p", { className: `notice ${tone}` }, place, place && ": ", message.replace(/`([^`]*)`/g, "“$1”"));
  }));
}

async function check() {
  const text = field.value;
  const found = saved.read_only
    ? [{ message: saved.read_only }]
    : await api("check", { text }).catch((error) => [{ message: error.message, is_error: true }]);
  if (text === field.value) showRemarks(found);
}

function draw() {
  const texts = field.value.split("\n");
  while (lines.children.length > texts.length) lines.lastChild.remove();
  texts.forEach((text, at) => {
    const line = lines.children[at] ?? lines.appendChild(make("div"));
    if (line.textContent !== text) line.textContent = text;
  });
  field.scrollTop = 0;
  state.textContent = isChanged() ? "Not saved" : "Saved";
  save.disabled = !isChanged();
  previous.hidden = !saved.has_previous || Boolean(saved.read_only);
  clearTimeout(checking);
  checking = setTimeout(check, CHECK_MS);
  document.dispatchEvent(new CustomEvent("filechanged"));
}

function setAside() {
  if (!isChanged()) return;
  aside.hidden = false;
  aside.querySelector("pre").textContent = field.value;
}

// Follows the disk, unless that would take away what has been typed.
async function load({ overTyping = false } = {}) {
  const found = await api("file", undefined, undefined, "GET");
  const isNew = found.version !== saved?.version;
  conflict.hidden = overTyping || !isNew || !isChanged();
  if (!conflict.hidden) return;
  if (isNew) {
    setAside();
    field.value = field.defaultValue = found.text;
  }
  saved = found;
  field.readOnly = Boolean(found.read_only);
  draw();
}

const store = () => inTurn(async () => {
  if (!isChanged()) return;
  const text = field.value;
  try {
    saved = { ...saved, ...(await api("file", { text, version: saved.version })), has_previous: true };
  } catch (error) {
    await load();
    if (conflict.hidden) throw error;
    return;
  }
  if (field.value === text && text !== saved.text) field.value = saved.text;
  field.defaultValue = saved.text;
  if (document.activeElement === save) field.focus({ preventScroll: true });
  draw();
});

export const keepAsExample = (content) => inTurn(async () => {
  const before = unsaved();
  const { text } = await api("examples", { ...before, content });
  if (before.text === undefined) await load();
  else if (field.value !== before.text) throw new Error("The text changed meanwhile. Try again.");
  else field.value = text;
  draw();
  toast(isChanged() ? "Added to the examples. Save to keep it." : "Added to the examples.");
});

field.oninput = draw;
save.onclick = store;
document.getElementById("reload").onclick = () => inTurn(() => load({ overTyping: true }));
previous.onclick = () => inTurn(async () => {
  const { text } = await api("previous", undefined, undefined, "GET");
  if (text !== field.value) setAside();
  field.value = text;
  draw();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  store();
});
addEventListener("focus", () => inTurn(load));
addEventListener("beforeunload", (event) => isChanged() && event.preventDefault());
inTurn(load);
