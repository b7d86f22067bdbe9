// The Workshop's tabs, and the making of a new character.
import { call } from "../api.js";
import "./chat.js";
import "./compare.js";
import "./takes.js";

const tabs = [...document.querySelectorAll("#trials [role=tab]")];

function choose(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.focus();
}

tabs.forEach((tab, at) => {
  tab.onclick = () => choose(tab);
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) choose(tabs.at((at + step) % tabs.length));
  };
});

const dialog = document.getElementById("creating");
const form = dialog.querySelector("form");
document.getElementById("new")?.addEventListener("click", () => dialog.showModal());
form.querySelector("[data-close]").onclick = () => dialog.close();
form.onsubmit = async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    const { id } = await call("POST", "/api/workshop", { id: form.elements.character.value, example: form.elements.example.value });
    dialog.close();
    location.assign(`/workshop?${new URLSearchParams({ character: id })}`);
  } catch (error) {
    form.querySelector("[role=alert]").textContent = error.message;
  } finally {
    form.ariaBusy = null;
  }
};
