// Keeps what is under the pointer where it is, and refuses a press that was not meant for the button that it hit.
import { toast } from "./api.js";

const DECIDES = "[data-post], [data-delete], [data-do], [data-direct], [data-panel], :is(.draft, dialog) form button";
const SECOND_PRESS_MS = 1200;
const SETTLE_MS = 1000;
const PRESENT_MS = 60000;
const NEAR_PX = 40;
const root = document.documentElement;
const main = document.getElementById("main");
const changedAt = new WeakMap();
let mouse = null;
let touch = null;
let activeAt = performance.now();
let scrolledAt = -Infinity;
let lastPress = null;
let lead = 0;
let wasKey = false;

const since = (at) => performance.now() - at;
const isNear = ({ x, y }, box) => Math.max(box.left - x, x - box.right, box.top - y, y - box.bottom) < NEAR_PX;

// Whether the owner's latest move was on the keyboard.
export const isByKey = () => wasKey;

// Where the owner may be about to press, and how far down the screen must keep still for that.
// A finger can come down anywhere.
function attention() {
  if (document.hidden) return null;
  if (mouse) return main.contains(document.elementFromPoint(mouse.x, mouse.y)) ? { ...mouse, reach: mouse.y } : null;
  return since(activeAt) < PRESENT_MS ? { ...(touch ?? { x: innerWidth / 2, y: innerHeight / 2 }), reach: innerHeight } : null;
}

// What is at a point, then all that holds it, each with its height on the screen.
function anchorsAt({ x, y }) {
  const anchors = [];
  for (const below of [0, 20]) {
    let element = document.elementFromPoint(x, y + below);
    if (element?.matches("#main, .stack")) continue; // a gap between cards
    for (; element !== main && main.contains(element); element = element.parentElement) {
      anchors.push([element, element.getBoundingClientRect().top]);
    }
  }
  return anchors;
}

function restore(anchors) {
  const [anchor, top] = anchors.find(([element]) => element.getClientRects().length) ?? [];
  // Scrolling makes up for a shift, and blank space at either end makes up for what scrolling cannot.
  const wanted = anchor ? scrollY + anchor.getBoundingClientRect().top - top - lead : 0;
  lead = Math.max(-wanted, 0);
  root.style.setProperty("--lead", `${lead}px`);
  root.style.minHeight = wanted > 0 ? `${wanted + innerHeight}px` : "";
  if (anchor && Math.abs(wanted + lead - scrollY) >= 1) scrollTo(scrollX, wanted + lead);
}

function describe(button) {
  const { left, top } = button.getBoundingClientRect();
  const { id, revision } = button.closest(".draft")?.dataset ?? {};
  return { left, top, meaning: JSON.stringify([button.dataset, id, revision]) };
}

export function steadily(change) {
  const point = attention();
  const anchors = point ? anchorsAt(point) : [];
  const before = new Map([...document.querySelectorAll(DECIDES)].map((button) => [button, describe(button)]));
  change();
  restore(anchors);
  for (const button of document.querySelectorAll(DECIDES)) {
    const [old, now] = [before.get(button), describe(button)];
    const isSame = old?.meaning === now.meaning && Math.hypot(old.left - now.left, old.top - now.top) < 4;
    if (isSame || button.matches('[data-do="undo"]')) continue;
    if (!mouse || isNear(mouse, button.getBoundingClientRect())) changedAt.set(button, performance.now());
  }
}

// What has left the page keeps its place, inert, until it can go without moving anything that matters.
export function linger(element) {
  element.id = `left-${element.id}`;
  Object.assign(element.dataset, { left: "", keep: "" });
  element.classList.remove("chosen");
  for (const button of element.matches("button") ? [element] : element.querySelectorAll("button")) button.disabled = true;
}

function sweep() {
  if (since(scrolledAt) < SETTLE_MS) return;
  const point = attention();
  const done = [...document.querySelectorAll("[data-left]")].filter((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return !point || bottom < 0 || top > point.reach + NEAR_PX;
  });
  if (done.length || (lead && !point)) steadily(() => done.forEach((element) => element.remove()));
}

// A slow answer must not use up the time in which a second press counts as part of the first.
export function pressAnswered() {
  if (lastPress) lastPress.at = performance.now();
}

function onPress(event) {
  const button = event.target.closest(DECIDES);
  // Enter in a field clicks its form's button, too.
  if (!button || (!event.detail && button !== document.activeElement)) return;
  const press = { at: performance.now(), button, x: event.clientX, y: event.clientY, byKey: !event.detail };
  const isSamePlace =
    lastPress?.button === button || (!press.byKey && Math.hypot(press.x - lastPress?.x, press.y - lastPress?.y) < NEAR_PX);
  const isSecond = event.detail > 1 || (isSamePlace && since(lastPress.at) < SECOND_PRESS_MS);
  lastPress = press;
  if (!press.byKey) button.blur(); // or a typed space would press it again
  if (!isSecond && !(since(changedAt.get(button)) < SETTLE_MS)) return;
  if (!isSecond) {
    lastPress = null;
    toast("The page has just changed. Look again.", true);
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

// The second half of a double click lands on whatever the first has opened. It must neither move the focus nor select.
function onMouseDown(event) {
  const isSamePlace = Math.hypot(event.x - lastPress?.x, event.y - lastPress?.y) < NEAR_PX;
  if (isSamePlace && (event.detail > 1 || since(lastPress.at) < SECOND_PRESS_MS / 2)) event.preventDefault();
}

function onKey(event) {
  wasKey = true;
  activeAt = performance.now();
  // Enter on Reject opens the reason's field, where a second Enter would send it.
  const isSecond = event.repeat || (lastPress?.byKey && since(lastPress.at) < SETTLE_MS / 2);
  if (event.key === "Enter" && isSecond && event.target.matches("input, button")) event.preventDefault();
}

function onPointer({ pointerType, clientX: x, clientY: y }) {
  activeAt = performance.now();
  [mouse, touch] = pointerType === "touch" ? [null, { x, y }] : [{ x, y }, null];
}

for (const name of ["pointerover", "pointermove", "pointerdown"]) addEventListener(name, onPointer, true);
root.addEventListener("pointerleave", () => (mouse &&= { x: -NEAR_PX, y: -NEAR_PX }));
addEventListener("scroll", () => (scrolledAt = performance.now()));
addEventListener("pointerdown", () => (wasKey = false), true);
addEventListener("mousedown", onMouseDown, true);
addEventListener("click", onPress, true);
addEventListener("keydown", onKey, true);
addEventListener("input", () => (lastPress = null));
setInterval(sweep, SETTLE_MS / 2);
