// Deciding on drafts. Every decision carries the revision that is on the screen, and can be undone for five seconds.
import { hasTyping, toast } from "./api.js";
import { close, complain, hold, open, opened, send } from "./editor.js";
import { bind } from "./keys.js";
import { refresh } from "./live.js";
import { isByKey, pressAnswered } from "./steady.js";

const SETTLE_MS = 700;
const SAME_WORD_MS = 2500;
const cards = () => [...document.querySelectorAll("#drafts .draft:not([data-left], [data-verdict])")];
const isOpen = (card) => Boolean(card.dataset.open ?? card.dataset.opening);
const revisionOf = (card) => Number(card.dataset.revision);
const report = (error) => toast(error.message, true);
const deciding = new Set();
let chosenId = null;
let calmAt = 0;
let latest = null;

function choose(card, { focus = true } = {}) {
  chosenId = card?.id;
  for (const each of document.querySelectorAll("#drafts .draft")) each.classList.toggle("chosen", each === card);
  if (card && focus) {
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
  }
}

const chosen = () => cards().find((card) => card.id === chosenId);

// `item` is a card or a row. Only a decision by key moves on to the next card, since that may scroll.
async function decide(item, verb, body, { byLetter = false } = {}) {
  const byKey = isByKey();
  if (deciding.has(item)) return;
  deciding.add(item);
  const all = cards();
  const next = all[all.indexOf(item) + 1] ?? all[all.indexOf(item) - 1];
  const answered = send(item, verb, { ...body, undoable: true });
  latest = { item, answered, byLetter, at: performance.now() };
  try {
    await answered;
    if (isOpen(item)) {
      item.style.minHeight = `${item.getBoundingClientRect().height}px`;
      close(item);
    }
    if (verb === "edit" && !body.approve) {
      toast("Saved");
      item.focus({ preventScroll: true });
    } else if (item.id === chosenId) choose(byKey ? next : null);
    calmAt = performance.now() + SETTLE_MS;
    await refresh();
  } catch (error) {
    if (isOpen(item)) complain(item, error.message);
    else report(error);
  } finally {
    deciding.delete(item);
    pressAnswered();
  }
}

// For a decision that was made elsewhere on the page, so that U undoes it too.
export function decided(item) {
  latest = { item, answered: Promise.resolve() };
}

async function undo(item) {
  await latest?.answered.catch(() => {});
  latest = null;
  await send(item, "undo");
  toast("Undone");
  await refresh();
  if (cards().includes(item)) choose(item, { focus: false });
}

const commands = {
  approve: (card) => decide(card, "approve", { revision: revisionOf(card) }),
  withdraw: (row) => decide(row, "reject", {}),
  undo,
  edit: (card) => open(card, "edit"),
  reject: (card) => open(card, "reject"),
  async hold(card) {
    if (await hold(card)) toast("Held until you decide");
    await refresh();
  },
  async cancel(card) {
    if (card.dataset.open === "edit" && hasTyping(card) && !confirm("Discard your changes?")) return;
    close(card);
    choose(card);
    await refresh();
  },
};

async function onSubmit(event) {
  const card = event.target.closest(".draft");
  if (!card) return;
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  // The hold comes first, or it could call the rejection off.
  if (event.target.dataset.form === "reject") return (await opened(card)) && decide(card, "reject", fields);
  // Nobody has seen the text of an editor that is not showing yet.
  if (card.dataset.opening) return;
  decide(card, "edit", { ...fields, revision: revisionOf(card), approve: event.submitter?.name === "approve" });
}

function onKeyInForm(event) {
  const card = chosen();
  if (event.isComposing) return;
  if (card && isOpen(card) && event.key === "Escape") return commands.cancel(card).catch(report);
  if (event.key === "Enter" && event.target.matches('[data-form="edit"] :is(input, textarea)')) {
    const isAsked = event.ctrlKey || event.metaKey;
    if (isAsked || event.target.matches("input")) event.preventDefault();
    if (isAsked) event.target.form.querySelector('[name="approve"]').click();
  }
}

// The chosen card, if it has that button.
function cardFor(name) {
  const card = chosen();
  return card && !isOpen(card) && card.querySelector(`[data-do="${name}"]:enabled`) ? card : null;
}

function approveByKey() {
  const card = cardFor("approve");
  if (!card) return false;
  const answer = card.querySelector(".answer");
  const { top, bottom } = answer.getBoundingClientRect();
  if (bottom < 0 || top > innerHeight) return () => answer.scrollIntoView({ block: "nearest" });
  // A key that was meant for the card that was chosen a moment ago must not approve another.
  if (performance.now() < calmAt) return () => toast("The inbox has just changed. Look again.", true);
  const revision = revisionOf(card);
  return () => isOpen(card) || decide(card, "approve", { revision }, { byLetter: true });
}

function bindKeys() {
  for (const [key, step] of [["j", 1], ["k", -1]]) {
    bind(key, () => choose(cards()[chosen() ? cards().indexOf(chosen()) + step : 0] ?? chosen()));
  }
  for (const name of ["edit", "reject"]) {
    bind(name[0], () => Boolean(cardFor(name) && commands[name](chosen()).catch(report)));
  }
  const later = (item, command) => item && (() => command(item).catch(report));
  bind("a", approveByKey, { decides: true });
  bind("h", () => later(cardFor("hold"), commands.hold), { decides: true });
  bind("u", () => later(latest?.item, undo), { decides: true });
  // A slow typist's second letter shows that the "a" before it began a word.
  document.addEventListener("stray", () => {
    if (latest?.byLetter && performance.now() - latest.at < SAME_WORD_MS) undo(latest.item).catch(report);
    if (latest) latest.byLetter = false;
  });
}

function onRefreshing({ detail: page }) {
  for (const card of cards()) {
    const fresh = page.querySelector(`.draft#${card.id}:not([data-verdict])`);
    if (fresh?.dataset.revision === card.dataset.revision || deciding.has(card)) continue;
    if (isOpen(card)) complain(card, "This draft was changed or decided elsewhere. Your text stays until you cancel.");
    else if (card === chosen()) chosenId = null;
  }
}

async function followLink() {
  const [, number] = location.hash.match(/^#draft-(\d+)$/) ?? [];
  if (number && !document.getElementById(`draft-${number}`)) {
    history.replaceState(null, "", `/?draft=${number}${location.hash}`);
    await refresh().catch(report);
  }
  choose(cards().find((card) => `#${card.id}` === location.hash) ?? (location.hash ? null : cards()[0]), {
    focus: Boolean(location.hash),
  });
}

export function start() {
  const select = ({ target }) => {
    const card = target.closest(".draft");
    if (cards().includes(card)) choose(card, { focus: false });
  };
  document.addEventListener("focusin", select);
  document.addEventListener("click", (event) => {
    select(event);
    const button = event.target.closest("[data-do]");
    if (button) commands[button.dataset.do](button.closest("[data-id]")).catch(report);
  });
  document.addEventListener("submit", onSubmit);
  document.addEventListener("keydown", onKeyInForm);
  document.addEventListener("refreshing", onRefreshing);
  document.addEventListener("refreshed", () => choose(chosen(), { focus: false }));
  addEventListener("hashchange", followLink);
  bindKeys();
  followLink();
}
