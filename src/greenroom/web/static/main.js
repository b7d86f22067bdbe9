// What every page does: buttons that call the API, keys that move about, and pictures.
import * as activity from "./activity.js";
import { call, signedFetch, toast } from "./api.js";
import "./directing.js";
import * as inbox from "./inbox.js";
import { bind } from "./keys.js";
import { refresh } from "./live.js";
import { pressAnswered } from "./steady.js";

const busy = new Set();

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-post], [data-delete]");
  if (!button || busy.has(button)) return;
  const { post, character, account, confirm: question, delete: doomed, done } = button.dataset;
  busy.add(button);
  try {
    if (question && !confirm(question)) return;
    if (post) await call("POST", post, character ? { characters: [character], account } : {});
    else await call("DELETE", doomed);
    if (done) toast(done);
    await refresh();
  } catch (error) {
    toast(error.message, true);
  } finally {
    busy.delete(button);
    pressAnswered();
  }
});

// Each waits to be alone, since the rest of "2 pm" would otherwise be typed on another page.
for (const target of document.querySelectorAll("[data-key]")) {
  if (target.matches("a")) bind(target.dataset.key, () => () => target.click(), { decides: true });
  else bind(target.dataset.key, () => target.focus());
}

function loadPictures() {
  for (const picture of document.querySelectorAll("img[data-src]:not([data-keep])")) {
    picture.dataset.keep = "";
    signedFetch(picture.dataset.src)
      .then((response) => response.blob())
      .then((blob) => (picture.src = URL.createObjectURL(blob)), () => delete picture.dataset.keep);
  }
}

// After Back, a browser would show what was last put into a search form, over a list that was made without it.
addEventListener("pageshow", () => document.querySelectorAll('form[role="search"]').forEach((form) => form.reset()));
document.addEventListener("refreshed", loadPictures);
loadPictures();
if (document.querySelector("#drafts, #week, #afterwards")) inbox.start();
if (document.getElementById("entries")) activity.start();
