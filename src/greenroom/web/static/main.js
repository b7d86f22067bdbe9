// What every page does: buttons that call the API, and keys that move about.
import * as activity from "./activity.js";
import { call, toast } from "./api.js";
import * as inbox from "./inbox.js";
import { refresh } from "./live.js";

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-post], [data-delete]");
  if (!button || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  const { post, character, account } = button.dataset;
  try {
    if (post) await call("POST", post, character ? { characters: [character], account } : {});
    else await call("DELETE", button.dataset.delete);
    await refresh();
  } catch (error) {
    toast(error.message, true);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("a")) target.click();
  else target.focus();
});

if (document.getElementById("drafts")) inbox.start();
if (document.getElementById("entries")) activity.start();
