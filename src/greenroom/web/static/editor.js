// Opens and closes a draft's editor or reason field. Neither shows until the server has promised to keep the draft.
import { call, hasTyping } from "./api.js";
import { ignoreTyping } from "./keys.js";
import { pressAnswered, steadily } from "./steady.js";

const RETRY_MS = 250;
const RENEW_MS = 20000;
const openings = new WeakMap();

export const send = (item, verb, body = {}) => call("POST", `/api/approvals/${item.dataset.id}/${verb}`, body);
// If this is lost, the last promise runs out by itself.
const mark = (card, open) => send(card, "editor", { open }).catch(() => {});
const openCards = () => document.querySelectorAll(".draft[data-open]");

export function complain(card, message) {
  const notice = card.querySelector("[data-problem]");
  const isNews = message && notice.textContent !== message;
  notice.textContent = message;
  if (isNews && card.matches(".chosen, :focus-within")) notice.scrollIntoView({ block: "nearest" });
}

// Tries until the server answers, as when `run` is restarting. False if it is no longer wanted.
export async function hold(card, isWanted = () => card.isConnected) {
  while (isWanted()) {
    try {
      await send(card, "hold");
      if (card.dataset.opening) await send(card, "editor", { open: true });
      complain(card, "");
      return isWanted();
    } catch (error) {
      if (error.status < 500) throw error;
      complain(card, `${error.message} This draft is not held yet, and may still go out. Trying again…`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  return false;
}

export function open(card, name) {
  const opening = {};
  openings.set(card, opening);
  return (opening.done = show(card, name, () => openings.get(card) === opening));
}

// True once the card's field is showing, and false if it never will.
export async function opened(card) {
  await openings.get(card)?.done.catch(() => {});
  return Boolean(card.dataset.open);
}

async function show(card, name, isWanted) {
  const field = card.querySelector(`[data-form="${name}"] :is(textarea, [name="reason"])`);
  // The field has the focus while it is still unseen, so that nothing typed is lost or taken for a command.
  Object.assign(card.dataset, { opening: name, keep: "" });
  field.focus({ preventScroll: true });
  field.setSelectionRange(field.value.length, field.value.length);
  try {
    if (!(await hold(card, isWanted))) return mark(card, openings.has(card));
  } catch (error) {
    close(card);
    ignoreTyping();
    throw error;
  }
  // Over a slow link, the pointer may have gone on to another card by now.
  steadily(() => {
    delete card.dataset.opening;
    card.dataset.open = name;
    card.querySelector("[data-countdown]")?.replaceChildren("held");
  });
  field.scrollIntoView({ block: "nearest" });
  pressAnswered();
}

export function close(card) {
  if (card.dataset.open) mark(card, false);
  openings.delete(card);
  for (const name of ["open", "opening", "keep"]) delete card.dataset[name];
  for (const form of card.querySelectorAll("form")) form.reset();
  complain(card, "");
}

setInterval(() => openCards().forEach((card) => mark(card, true)), RENEW_MS);
addEventListener("pagehide", () => openCards().forEach((card) => mark(card, false)));
addEventListener("beforeunload", (event) => {
  if ([...document.querySelectorAll("[data-open], [data-opening]")].some(hasTyping)) event.preventDefault();
});
