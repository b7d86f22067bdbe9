// Makes a colleague's link, and shows it until the page is left.
import { call, toast } from "./api.js";
import { refresh } from "./live.js";

const invitation = document.getElementById("invitation");
const field = invitation.querySelector("input");

document.getElementById("invite").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const { name, link } = await call("POST", "/api/sign-ins", Object.fromEntries(new FormData(event.target)));
    event.target.reset();
    invitation.hidden = false;
    invitation.querySelector("p").textContent = `Give this link to ${name} alone. It is not shown again.`;
    field.value = link;
    field.select();
    await refresh();
  } catch (error) {
    toast(error.message, true);
  }
});

invitation.querySelector("button").addEventListener("click", () => {
  field.select();
  // The clipboard's own interface is missing over plain HTTP.
  if (document.execCommand("copy")) toast("Copied");
});
