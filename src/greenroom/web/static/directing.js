// The dialog in which a draft is redone, timed or illustrated, or a post written; and withdrawing and deleting.
import { call, fetchPage, hasTyping, toast } from "./api.js";
import { hold, send } from "./editor.js";
import { decided } from "./inbox.js";
import { morph, refresh } from "./live.js";
import { pressAnswered, steadily } from "./steady.js";

const MOST_BYTES = 30e6;
const WAITS = { redo: "Writing", write: "Drafting", attach: "Attaching" };
const dialog = document.body.appendChild(document.createElement("dialog"));
const report = (error) => toast(error.message, true);
const panel = () => dialog.firstElementChild;
const revision = () => Number(panel().dataset.revision);
let address = null;
let item = null;
let isOpening = false;
dialog.setAttribute("aria-labelledby", "panel-title");

function say(message, tone = "") {
  Object.assign(dialog.querySelector("[data-outcome]"), { textContent: message, className: `notice ${tone}` });
}

async function fetchPanel() {
  const fresh = (await fetchPage(address)).getElementById("panel");
  if (!fresh) throw new Error("That is no longer there.");
  return fresh;
}

async function repaint() {
  const [shown, fresh] = [panel(), await fetchPanel()];
  steadily(() => morph(shown, fresh));
  await refresh();
}

async function open(button) {
  if (isOpening) return;
  isOpening = true;
  try {
    [address, item] = [button.dataset.panel, button.closest("[data-id]")];
    // A draft that would go out by itself must not, while it is being worked on.
    if (item?.matches(".draft") && !(await hold(item))) return;
    const fresh = await fetchPanel();
    dialog.removeAttribute("aria-busy");
    dialog.replaceChildren(fresh);
    dialog.showModal();
    document.dispatchEvent(new CustomEvent("refreshed"));
  } finally {
    isOpening = false;
    pressAnswered();
  }
}

function mayClose() {
  const words = [...dialog.querySelectorAll('[name="content"], [name="note"], [name="topic"], [name="alt"]')];
  return dialog.ariaBusy || !words.some((field) => field.value) || confirm("Discard what you typed?");
}

function base64(file) {
  if (file.size > MOST_BYTES) throw new Error(`The picture is larger than ${MOST_BYTES / 1e6} MB.`);
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new Error("That file cannot be read."));
    Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result.split(",")[1]), onerror }).readAsDataURL(file);
  });
}

// Each makes its request, and answers with what to do if the panel is still open by then.
const revise = async (verb, body, form) => {
  await send(panel(), verb, { ...body, revision: revision() });
  return () => (form?.reset(), repaint());
};
const verbs = {
  redo: (form) => revise("redo", { note: form.note.value }, form),
  take: (button) => revise("take", { number: Number(button.dataset.number) }),
  detach: (button) => revise("detach", { number: Number(button.dataset.number) }),
  async attach(form) {
    const [file] = form.file.files;
    return revise("attach", { data: file && (await base64(file)), prompt: form.prompt?.value, alt: form.alt.value }, form);
  },
  async schedule(form) {
    await send(panel(), "schedule", { at: new Date(form.at.value).toISOString(), revision: revision(), undoable: true });
    decided(item);
    return () => (dialog.close(), refresh());
  },
  async write(form) {
    const given = new FormData(form);
    const networks = given.getAll("networks");
    if (!networks.length) throw new Error("Choose at least one network.");
    const own = { content: given.get("content"), title: given.get("title"), adapt: given.has("adapt") };
    const body = { networks, ...(given.get("by") === "owner" ? own : { topic: given.get("topic") }) };
    const { drafts, problems } = await call("POST", `/api/agents/${encodeURIComponent(given.get("character"))}/drafts`, body);
    return async () => {
      await refresh();
      const failed = Object.entries(problems).map(([network, why]) => `Not for ${network}: ${why}`);
      for (const box of form.querySelectorAll('[name="networks"]')) box.checked = box.value in problems;
      if (failed.length) return say(["The rest is in the inbox.", ...failed].join(" "), "warn");
      dialog.close();
      location.assign(`${location.pathname === "/" && !location.search ? "" : "/"}#draft-${drafts[0].id}`);
    };
  },
};

async function work(verb, source) {
  if (dialog.ariaBusy) return;
  const [shown, began] = [panel(), Date.now()];
  const isShown = () => dialog.open && panel() === shown;
  const tick = () => isShown() && say(`${WAITS[verb]}… ${Math.round((Date.now() - began) / 1000)} s. It goes on if you close this.`);
  const ticking = WAITS[verb] && setInterval(tick, 1000);
  dialog.ariaBusy = "true";
  say("");
  try {
    const then = await verbs[verb](source).finally(() => clearInterval(ticking));
    if (!isShown()) return await refresh();
    say("");
    await then();
  } catch (error) {
    if (!isShown()) return report(error);
    say(error.message, "bad");
    // What was changed elsewhere is shown, so that the next try is about what the owner sees.
    if (error.status === 409) await repaint().catch(report);
  } finally {
    if (panel() === shown) dialog.ariaBusy = null;
    pressAnswered();
  }
}

async function decide(target, request) {
  await request.finally(pressAnswered);
  decided(target);
  await refresh();
}

const commands = {
  close: async () => mayClose() && dialog.close(),
  take: (button) => work("take", button),
  detach: (button) => work("detach", button),
  withdraw: (button, row = button.closest("[data-id]")) => decide(row, send(row, "withdraw", { undoable: true })),
  async delete(button) {
    if (!confirm("Delete this from the network? It cannot be put back, and is never sent again.")) return;
    await decide(button.closest("[data-id]"), call("POST", `/api/journal/${button.dataset.action}/delete`, { undoable: true }));
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-panel], [data-direct]");
  if (button) (commands[button.dataset.direct] ?? open)(button).catch(report);
});
dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  work(event.target.dataset.verb, event.target);
});
dialog.addEventListener("change", ({ target }) => {
  if (target.name !== "character") return;
  address = `/panels/write?${new URLSearchParams({ character: target.value })}`;
  repaint().catch(report);
});
dialog.addEventListener("cancel", (event) => event.target !== dialog || mayClose() || event.preventDefault());
// No key is a command to the page behind, wherever the focus has fallen.
addEventListener("keydown", (event) => (dialog.open || isOpening) && event.stopPropagation(), true);
addEventListener("beforeunload", (event) => dialog.open && hasTyping(dialog) && event.preventDefault());
dialog.addEventListener("close", () => dialog.querySelectorAll("form").forEach((form) => form.reset()));
