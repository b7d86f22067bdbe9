// Opens a page. A cookie would go to every port of this host, so the token is kept in this origin's storage instead.
// No navigation can carry it from there: the server answers each with this script alone, which fetches the page.
{
  const address = new URL(location.href);
  const token = encodeURIComponent((address.searchParams.get("token") ?? localStorage.getItem("token") ?? "").trim());
  address.searchParams.delete("token");
  const headers = { "X-Greenroom": token };

  const save = async (from) => {
    const response = await fetch(from, { headers });
    if (!response.ok) return location.assign(from);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = response.headers.get("Content-Disposition")?.match(/"(.+)"/)?.[1] ?? from.pathname.split("/").pop();
    link.click();
  };
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[download]");
    if (!link) return;
    event.preventDefault();
    save(new URL(link.href));
  });

  // The form alone would drop the address's filters. What is pasted may be the whole link.
  document.addEventListener("submit", (event) => {
    if (event.target.id !== "sign-in") return;
    event.preventDefault();
    const pasted = event.target.token.value;
    const next = new URL(address);
    next.searchParams.set("token", pasted.match(/[?&]token=([\w-]+)/)?.[1] ?? pasted);
    location.replace(next);
  });

  // Synchronous, so that the page is parsed as this document: nothing flashes, and scrolling and links work as usual.
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.setRequestHeader("X-Greenroom", headers["X-Greenroom"]);
  request.setRequestHeader("X-Time-Zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  request.send();
  if (request.status !== 401) localStorage.setItem("token", token);
  history.replaceState(null, "", request.responseURL + address.hash);
  if (request.getResponseHeader("Content-Type")?.startsWith("text/html")) document.write(request.responseText);
  else if (request.status === 200) save(address);
  else document.documentElement.append(request.responseText);
}
