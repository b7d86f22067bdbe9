// Deciding on drafts. Every decision carries the revision that is on the screen.
import { call, toast } from "./api.js";
import { refresh } from "./live.js";

const SETTLE_MS = 1000;
const DOUBLE_TAP_MS = 350;
const cards = () => [...document.querySelectorAll("#drafts .draft")];
let chosenId = null;
let calmAt = 0;
const deciding = new Set();

function choose(card, { focus = true } = {}) {
  chosenId = card?.id;
  for (const each of cards()) each.classList.toggle("chosen", each === card);
  if (card && focus) {
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
  }
}

const chosen = () => cards().find((card) => card.id === chosenId);
const complain = (card, message) => (card.querySelector("[data-problem]").textContent = message);
const send = (card, verb, body = {}) => call("POST", `/api/approvals/${card.dataset.id}/${verb}`, body);

function close(card) {
  delete card.dataset.open;
  delete card.dataset.keep;
  for (const form of card.querySelectorAll("form")) form.reset();
  complain(card, "");
}

async function decide(card, verb, body, outcome) {
  if (deciding.has(card)) return;
  deciding.add(card);
  const all = cards();
  const next = all[all.indexOf(card) + 1] ?? all[all.indexOf(card) - 1];
  try {
    const { state } = await send(card, verb, body);
    close(card);
    toast(outcome);
    if (state !== "waiting") card.remove();
    choose(state === "waiting" ? card : next);
    calmAt = Math.max(calmAt, performance.now() + DOUBLE_TAP_MS);
    await refresh();
  } catch (error) {
    if (card.dataset.open) complain(card, error.message);
    else toast(error.message, true);
  } finally {
    deciding.delete(card);
  }
}

function open(card, name) {
  const field = card.querySelector(`[data-form="${name}"] :is(textarea, [name="reason"])`);
  if (!field) return;
  Object.assign(card.dataset, { open: name, keep: "" });
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
  if (card.dataset.auto === undefined) return;
  send(card, "hold").then(
    () => card.querySelector("[data-until]")?.parentElement.replaceChildren("held"),
    (error) => complain(card, error.message),
  );
}

const commands = {
  approve(card) {
    // A key or a tap that was meant for what stood here a moment ago must not approve something else.
    if (performance.now() < calmAt) return toast("The inbox has just changed. Look again.", true);
    decide(card, "approve", { revision: Number(card.dataset.revision) }, "Approved");
  },
  edit: (card) => open(card, "edit"),
  reject: (card) => open(card, "reject"),
  hold: (card) => decide(card, "hold", {}, "Held until you decide"),
  cancel(card) {
    close(card);
    choose(card);
    refresh();
  },
};

function onSubmit(event) {
  const card = event.target.closest(".draft");
  if (!card) return;
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  if (event.target.dataset.form === "reject") return decide(card, "reject", fields, "Rejected");
  const approve = event.submitter?.name === "approve";
  const revision = Number(card.dataset.revision);
  decide(card, "edit", { ...fields, revision, approve }, approve ? "Saved and approved" : "Saved");
}

function onKey(event) {
  const card = chosen();
  if (event.isComposing) return;
  if (card?.dataset.open && event.key === "Escape") return commands.cancel(card);
  if (event.key === "Enter" && event.target.matches('[data-form="edit"] :is(input, textarea)')) {
    const isAsked = event.ctrlKey || event.metaKey;
    if (isAsked || event.target.matches("input")) event.preventDefault();
    if (isAsked) event.target.form.querySelector('[name="approve"]').click();
  }
  if (event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const step = { j: 1, k: -1 }[key];
  const command = { a: "approve", e: "edit", r: "reject", h: "hold" }[key];
  if (step) choose(cards()[card ? cards().indexOf(card) + step : 0] ?? card);
  if (!command || !card || card.dataset.open || event.repeat) return;
  event.preventDefault();
  const { top, bottom } = card.querySelector(".answer").getBoundingClientRect();
  if (bottom < 0 || top > innerHeight) card.querySelector(".answer").scrollIntoView({ block: "nearest" });
  else commands[command](card);
}

function onRefreshing({ detail: page }) {
  for (const card of cards()) {
    const fresh = page.querySelector(`.draft#${card.id}`);
    if (fresh?.dataset.revision === card.dataset.revision || deciding.has(card)) continue;
    calmAt = performance.now() + SETTLE_MS;
    if (card.dataset.open) complain(card, "This draft has changed or left the inbox. Your text stays until you cancel.");
    else if (card === chosen()) chosenId = null;
  }
}

function followLink() {
  choose(cards().find((card) => `#${card.id}` === location.hash) ?? (location.hash ? null : cards()[0]), {
    focus: Boolean(location.hash),
  });
}

export function start() {
  document.addEventListener("click", (event) => {
    const card = event.target.closest("#drafts .draft");
    if (card) choose(card, { focus: false });
    commands[event.target.closest("[data-do]")?.dataset.do]?.(card);
  });
  document.addEventListener("focusin", ({ target }) => {
    if (target.closest("#drafts .draft")) choose(target.closest(".draft"), { focus: false });
  });
  document.addEventListener("submit", onSubmit);
  document.addEventListener("keydown", onKey);
  document.addEventListener("refreshing", onRefreshing);
  document.addEventListener("refreshed", () => choose(chosen(), { focus: false }));
  addEventListener("hashchange", followLink);
  addEventListener("beforeunload", (event) => {
    const fields = [...document.querySelectorAll("[data-open] :is(input, textarea)")];
    if (fields.some((field) => field.value !== field.defaultValue)) event.preventDefault();
  });
  followLink();
}
