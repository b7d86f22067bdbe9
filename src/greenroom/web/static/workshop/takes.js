// Several takes on one post or topic. Earlier rounds stay below, to be read against the latest.
import { keepAsExample, unsaved } from "./file.js";
import { api, awaited, button, cueOf, make, onSubmit, wordingOf } from "./parts.js";

const panel = document.getElementById("takes");
const { kind, words } = panel.querySelector("form").elements;
// One sample for as long as the page is open, so that a change in the takes comes from the file.
let sample = Math.floor(Math.random() * 1000);

function shown(take) {
  const facts = take.model ? `${[...take.content].length} characters · ${take.seconds.toFixed(1)} s` : "";
  const prompt = make("pre", { hidden: true }, `To ${take.model}:\n\n${take.prompt}`);
  const toggle = button("Prompt", () => (toggle.ariaExpanded = String(!(prompt.hidden = !prompt.hidden))));
  toggle.ariaExpanded = "false";
  const keep = take.state === "ready" && button("Keep as example", () => keepAsExample(take.content));
  return [
    ...wordingOf(take),
    ...take.refused.map((reason) => make("small", {}, `An earlier attempt was refused because ${reason}.`)),
    make("div", { className: "meta" }, make("span", {}, facts), make("span", { className: "buttons" }, take.model && toggle, keep)),
    prompt,
  ];
}

onSubmit(panel, async ({ count, network }, results, signal) => {
  const asked = kind.value === "post" ? { topic: words.value } : { text: words.value, reply: kind.value === "reply", sample };
  const body = { ...unsaved(), cue: { ...asked, network: network.value || null } };
  const heading = make("p", { className: "cue", dir: "auto" });
  const round = make("article", { className: "card" }, heading);
  const another = button("Another sample", () => {
    sample += 1;
    words.value = "";
    words.form.requestSubmit();
  });
  results.prepend(round);
  const outcomes = await Promise.allSettled(Array.from({ length: Number(count.value) }, async (_, at) => {
    const holder = round.appendChild(make("div", { className: "take" }));
    const take = await awaited(holder, `Writing take ${at + 1}`, api("take", body, signal)).catch((error) => {
      holder.remove();
      throw error;
    });
    heading.replaceChildren(...cueOf(take.cue));
    if (take.cue.sample !== null) heading.after(another);
    holder.append(...shown(take));
  }));
  if (!round.querySelector(".take")) round.remove();
  for (const { reason } of outcomes) if (reason) throw reason;
});

kind.onchange = () => (words.placeholder = kind.selectedOptions[0].dataset.hint);
kind.onchange();
