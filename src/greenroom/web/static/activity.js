// The server reads a bounded stretch of the journal for each request, so a search carries on from here.
import { fetchPage } from "./api.js";
import { morph } from "./live.js";

async function searchOn(list, older) {
  const wanted = Number(list.dataset.rows);
  let link = older.querySelector("a");
  if (!link || list.children.length >= wanted) return;
  list.dataset.keep = older.dataset.keep = "";
  try {
    while (link && list.children.length < wanted) {
      const address = link.getAttribute("href");
      older.textContent = `Searching further back, now at entry ${new URL(address, location).searchParams.get("before")}…`;
      const page = await fetchPage(address);
      list.append(...page.getElementById("entries").children);
      link = page.querySelector("#older a");
    }
    older.replaceChildren(link ?? (list.children.length ? "That is all." : "No entry matches."));
  } catch {
    older.replaceChildren("The search stopped before the end. ", link);
  }
  document.addEventListener("refreshing", ({ detail: page }) => keepCurrent(list, page).catch(() => {}));
}

// A fresh page has only the newest stretch, so the other rows are asked for by number.
async function keepCurrent(list, page) {
  const isNew = (row) => !document.getElementById(row.id);
  list.prepend(...[...page.getElementById("entries").children].filter(isNew).map((row) => row.cloneNode(true)));
  const rows = [...list.children].slice(0, 200);
  if (!rows.length) return;
  const current = await fetchPage(`/activity?${rows.map((row) => row.id.replace("-", "=")).join("&")}`);
  for (const row of rows) morph(row, current.getElementById(row.id));
}

export function start() {
  const form = document.getElementById("filters");
  // A key that steps through a closed list changes its value at each step. Search then applies it.
  let isStepping = false;
  form.addEventListener("keydown", () => {
    isStepping = true;
    setTimeout(() => (isStepping = false));
  });
  form.addEventListener("change", ({ target }) => target.matches("select") && !isStepping && form.requestSubmit());
  searchOn(document.getElementById("entries"), document.getElementById("older"));
}
