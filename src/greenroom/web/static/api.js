// Calls the API, and says how it went.

export async function call(method, path, body) {
  const headers = { "X-Greenroom": "page", "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("Greenroom is not answering.");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const message = answer.error ?? `The answer was ${response.status}.`;
  throw new Error(message[0].toUpperCase() + message.slice(1));
}

export async function fetchPage(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`The answer was ${response.status}.`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

let fading;

export function toast(message, isBad = false) {
  const element = document.getElementById("toast");
  element.textContent = message;
  element.classList.toggle("bad", isBad);
  clearTimeout(fading);
  fading = setTimeout(() => (element.textContent = ""), isBad ? 6000 : 2500);
}
