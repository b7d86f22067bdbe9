// Tells a key that is meant as a command from a letter of a word that missed its field.
import { toast } from "./api.js";

const ALONE_MS = 500;
const TYPING_MS = 3000;
const commands = new Map();
let typedAt = -Infinity;
let pending = null;

const isTyping = () => performance.now() - typedAt < TYPING_MS;

// A command answers false if it has nothing to act on. One that `decides` answers with a function, which runs only if
// no letter follows.
export function bind(key, command, { decides = false } = {}) {
  commands.set(key, { command, decides });
}

// No key is a command until the typing has stopped.
export function ignoreTyping() {
  typedAt = performance.now();
}

function onKey(event) {
  if (event.key === "Escape" || event.key === "Tab") typedAt = -Infinity;
  if (event.key === "Escape") pending = clearTimeout(pending);
  if (event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (!(key.length === 1 || ["enter", "backspace", "dead", "process"].includes(key))) return;
  const isInWord = isTyping() || Boolean(pending);
  if (!isInWord && (key === " " || key === "enter")) return;
  event.preventDefault();
  const { command, decides } = commands.get(key) ?? {};
  if (command && !isInWord && !(decides && event.repeat)) {
    if (!decides && command() !== false) return;
    const act = decides && command();
    if (act) {
      pending = setTimeout(() => {
        pending = null;
        act();
      }, ALONE_MS);
      return;
    }
  }
  pending = clearTimeout(pending);
  ignoreTyping();
  toast("No field is open, so what you type does nothing.");
  document.dispatchEvent(new CustomEvent("stray"));
}

document.addEventListener("keydown", onKey);
document.addEventListener("pointerdown", () => (typedAt = -Infinity));
