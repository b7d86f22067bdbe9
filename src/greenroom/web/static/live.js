// Keeps the page current. When something has happened it fetches the page again, and changes only what differs,
// so focus, scroll, open sections and typed text all stay. An element with `data-keep` is left alone, and one with
// `data-lingers` keeps its place for a while after it has left.
import { call, fetchPage, hasTyping, toast } from "./api.js";
import { linger, steadily } from "./steady.js";

const PULSE_MS = 1000;
const STALE_MS = 20000;
const app = document.getElementById("app");
let shownAt = Date.now();
let latest = null;

const isKept = (node) => node.dataset?.keep !== undefined;
const isAlike = (old, fresh) => old.nodeName === fresh.nodeName && old.id === fresh.id;

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (isKept(old) || old.matches("form.search")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "style" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}

function morphChildren(old, fresh) {
  const ids = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children].filter((each) => each.id && !ids.has(each.id) && !isKept(each))) {
    if (child.dataset.lingers === undefined) child.remove();
    else linger(child);
  }
  // What has an id is never moved, since that would take the focus from it. The rest is fitted round it.
  let cursor = old.firstChild;
  const dropUntil = (end) => {
    while (cursor && cursor !== end) {
      const passed = cursor;
      cursor = cursor.nextSibling;
      if (!isKept(passed)) passed.remove();
    }
  };
  for (const child of [...fresh.childNodes]) {
    const twin = child.id && [...old.children].find((each) => isAlike(each, child));
    if (twin) dropUntil(twin);
    // What is new comes after what lingers.
    else if (child.nodeType === Node.ELEMENT_NODE) {
      const next = () => (cursor?.nodeType === Node.ELEMENT_NODE ? cursor : cursor?.nextElementSibling);
      while (next()?.matches("[data-left]")) dropUntil(next().nextSibling);
    }
    if (cursor && isAlike(cursor, child)) {
      morph(cursor, child);
      cursor = cursor.nextSibling;
    } else {
      old.insertBefore(child, cursor);
    }
  }
  dropUntil(null);
}

// One that is overtaken ends with the one that overtook it, so that its caller finds the page current.
export function refresh() {
  const own = fetchPage(location.href).then((page) => (own === latest ? show(page) : latest));
  latest = own;
  return own;
}

function show(page) {
  const failure = page.querySelector("#failure p");
  if (failure && hasTyping()) return toast(failure.textContent, true);
  document.dispatchEvent(new CustomEvent("refreshing", { detail: page }));
  document.title = page.title;
  steadily(() => morph(app, page.getElementById("app")));
  shownAt = Date.now();
  document.dispatchEvent(new CustomEvent("refreshed"));
}

function countDown() {
  if (app.dataset.mode === "rehearsal") return;
  const now = Number(app.dataset.now) + (Date.now() - shownAt) / 1000;
  for (const element of app.querySelectorAll("[data-until]")) {
    const left = Math.max(Math.ceil(element.dataset.until - now), 0);
    if (left < 120) element.textContent = left ? `${left} s` : "a moment";
  }
}

async function follow() {
  // A tab in the background only keeps the count in its title up to date.
  const isStale = Date.now() - shownAt > STALE_MS;
  let trouble = null;
  try {
    if (isStale) await refresh();
    else if (!document.hidden && (await call("GET", "/api/pulse")).stamp !== app.dataset.stamp) await refresh();
  } catch (error) {
    trouble = error.status === 401 ? "signed-out" : "offline";
  }
  if (trouble === "signed-out" && !hasTyping()) return location.reload();
  for (const name of ["offline", "signed-out"]) document.getElementById(name).hidden = name !== trouble;
  setTimeout(follow, PULSE_MS);
}

setTimeout(follow, PULSE_MS);
setInterval(countDown, 250);
