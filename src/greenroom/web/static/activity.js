// The server reads a bounded stretch of the journal for each request, so a search carries on from here.
import { fetchPage, toast } from "./api.js";

async function searchOn(list, older) {
  const wanted = Number(list.dataset.rows);
  let link = older.querySelector("a");
  if (!link || list.children.length >= wanted) return;
  list.dataset.keep = older.dataset.keep = "";
  while (link && list.children.length < wanted) {
    const address = link.getAttribute("href");
    older.textContent = `Searching further back, now at entry ${new URL(address, location).searchParams.get("before")}…`;
    const page = await fetchPage(address);
    list.append(...page.getElementById("entries").children);
    link = page.querySelector("#older a");
  }
  older.replaceChildren(link ?? (list.children.length ? "That is all." : "No entry matches."));
  // From here on, only the newest stretch is kept current.
  for (const row of list.children) row.dataset.keep = "";
  delete list.dataset.keep;
}

export function start() {
  const form = document.getElementById("filters");
  form.addEventListener("change", ({ target }) => target.matches("select") && form.requestSubmit());
  searchOn(document.getElementById("entries"), document.getElementById("older")).catch((error) => {
    toast(error.message, true);
  });
}
