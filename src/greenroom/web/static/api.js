// Calls the API, and says how it went.

export function signedFetch(address, { headers, ...options } = {}) {
  const own = { "X-Greenroom": localStorage.getItem("token"), "X-Time-Zone": Intl.DateTimeFormat().resolvedOptions().timeZone };
  return fetch(address, { ...options, headers: { ...headers, ...own } });
}

export async function call(method, path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const text = body && JSON.stringify(body);
  // A short request outlives its tab, unless it is one that can be cancelled.
  const response = await signedFetch(path, { method, headers, body: text, signal, keepalive: !signal && text?.length < 4000 }).catch(() => {
    throw new Error("Greenroom is not answering.");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const told = response.status === 401 ? "This sign-in has ended." : answer.error;
  const message = (told ?? `The answer was ${response.status}.`).replace(/`([^`]*)`/g, "“$1”");
  throw Object.assign(new Error(message[0].toUpperCase() + message.slice(1)), { status: response.status });
}

// A page that is gone, as when its character has left, is a page that says so.
export async function fetchPage(address) {
  const response = await signedFetch(address);
  const { ok, status } = response;
  if (!ok && status !== 404) throw Object.assign(new Error(`The answer was ${status}.`), { status });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Whether leaving would lose something that was typed.
export function hasTyping(within = document) {
  return [...within.querySelectorAll("input:not([readonly]), textarea")].some((field) => field.value !== field.defaultValue);
}

let fading;

export function toast(message, isBad = false) {
  const element = document.getElementById("toast");
  element.textContent = message;
  element.classList.toggle("bad", isBad);
  clearTimeout(fading);
  fading = setTimeout(() => (element.textContent = ""), isBad ? 6000 : 2500);
}
