// Pairs of takes, judged blind. Nothing on the page says whose a take is until the tally.
import { hasPrevious, isChanged, unsaved } from "./file.js";
import { api, awaited, button, cueOf, make, onSubmit, wordingOf } from "./parts.js";

const MOST_PAIRS = 50;
const panel = document.getElementById("compare");
const { other } = panel.querySelector("form").elements;
const tally = document.getElementById("tally");
const [score, reveal] = tally.children;
let isChosen = false;
let contest = null;

async function otherSide({ model, file }) {
  const { value, text: name, dataset } = other.selectedOptions[0];
  if (value === "model") {
    if (!model.value.trim()) throw new Error("Name a model, as provider:model.");
    return [model.value.trim(), { ...unsaved(), model: model.value.trim() }];
  }
  if (value === "file") {
    if (!file.files.length) throw new Error("Choose a file.");
    return [file.files[0].name, { text: await file.files[0].text() }];
  }
  if (value === "saved" && !isChanged()) throw new Error("This text is the saved file. Change it, or choose something else to compare it with.");
  return [dataset.id ?? name.replace("t", "T"), { character: dataset.id, previous: value === "previous" }];
}

function showTally() {
  const { pairs, names } = contest;
  const picked = (side) => pairs.filter((pair) => pair.pick === side).length;
  score.replaceChildren(make("b", {}, `${names.a}: ${picked("a")} · ${names.b}: ${picked("b")}`), ` · Tied: ${picked("tie")}`);
  for (const { card, holders } of pairs) {
    for (const [side, holder] of Object.entries(holders)) holder.prepend(make("small", {}, names[side]));
    for (const each of card.querySelectorAll("button")) each.disabled = true;
  }
  contest.isOver = reveal.hidden = true;
  tally.scrollIntoView({ block: "nearest" });
}

function countPicks() {
  const picks = contest.pairs.filter((pair) => pair.pick).length;
  if (contest.isOver) return;
  score.textContent = `${picks} of ${contest.pairs.length} picked`;
  [tally.hidden, reveal.hidden] = [!contest.pairs.length, contest.isWriting];
  if (picks && picks === contest.pairs.length && !contest.isWriting) showTally();
}

function addPair(card, written) {
  const pair = { card, holders: {}, pick: null };
  const choice = (label, side, style) => {
    const chosen = button(label, () => {
      for (const each of card.querySelectorAll("button")) each.ariaPressed = String(each === chosen);
      pair.pick = side;
      countPicks();
    }, style);
    chosen.ariaPressed = "false";
    return chosen;
  };
  (written.first === "a" ? ["a", "b"] : ["b", "a"]).forEach((side, at) => {
    const label = `The ${at ? "second" : "first"} is better`;
    pair.holders[side] = make("div", { className: "take" }, ...wordingOf(written[side]), choice(label, side, ""));
  });
  const takes = make("div", { className: "pair" }, ...Object.values(pair.holders));
  card.append(make("p", { className: "cue", dir: "auto" }, ...cueOf(written.a.cue)), takes, choice("A tie", "tie"));
  contest.pairs.push(pair);
  countPicks();
}

onSubmit(panel, async (fields, results, signal) => {
  const [name, b] = await otherSide(fields);
  const own = fields.words.value.split("\n").filter((text) => text.trim()).map((text) => ({ text }));
  if (own.length > MOST_PAIRS) throw new Error(`Give up to ${MOST_PAIRS} posts.`);
  const first = Math.floor(Math.random() * 1000);
  const cues = own.length ? own : Array.from({ length: Number(fields.count.value) }, (_, at) => ({ sample: first + at }));
  const [a, network] = [unsaved(), fields.network.value || null];
  contest = { pairs: [], names: { a: "This text", b: name }, isWriting: true };
  results.replaceChildren();
  countPicks();
  try {
    for (const [at, cue] of cues.entries()) {
      const writing = api("compare", { a, b, cue: { ...cue, network } }, signal);
      const written = await awaited(results, `Writing pair ${at + 1} of ${cues.length}`, writing);
      addPair(results.appendChild(make("article", { className: "card" })), written);
    }
  } finally {
    contest.isWriting = false;
    countPicks();
  }
});

function showFields() {
  for (const label of panel.querySelectorAll("[data-for]")) label.hidden = label.dataset.for !== other.value;
}

reveal.onclick = showTally;
other.onchange = () => {
  isChosen = !["saved", "previous"].includes(other.value);
  showFields();
};
// "The old one" is the saved file while there are changes, and the previous version once they are saved.
let wasChanged = null;
document.addEventListener("filechanged", () => {
  if (!isChosen && wasChanged !== isChanged()) other.value = !isChanged() && hasPrevious() ? "previous" : "saved";
  wasChanged = isChanged();
});
