// A private talk. It lives in this tab alone, and goes when the tab does.
import { toast } from "../api.js";
import { keepAsExample, unsaved } from "./file.js";
import { api, awaited, button, make, onSubmit } from "./parts.js";

const SENT_LINES = 20;
const talk = [];

function spoken(line) {
  const remember = () => api("memories", line).then(
    () => toast("Remembered. Its public texts may draw on it."),
    (error) => toast(error.message, true),
  );
  const keep = line.speaker === "character" && button("Keep as example", () => keepAsExample(line.content));
  const words = make("p", { className: "prose", dir: "auto" }, line.content);
  return make("div", { className: `card spoken ${line.speaker}` }, words, make("div", { className: "meta" }, button("Remember", remember), keep));
}

onSubmit(document.getElementById("chat"), async ({ words }, results, signal) => {
  const line = { speaker: "owner", content: words.value.trim() };
  if (!line.content) return;
  const said = results.appendChild(spoken(line));
  words.value = "";
  try {
    const answer = await awaited(results, "Thinking", api("chat", { ...unsaved(), lines: [...talk.slice(-SENT_LINES), line] }, signal));
    talk.push(line, answer);
    results.append(spoken(answer));
    words.form.scrollIntoView({ block: "nearest" });
  } catch (error) {
    said.remove();
    words.value = [line.content, words.value].filter(Boolean).join("\n");
    throw error;
  }
}, { onEnter: true });
