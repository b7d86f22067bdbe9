"""`proxy`."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, home_at

app = typer.Typer()


@app.command()
def proxy(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Default: OLLAMA_PROXY_HOST, else this machine only.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    home: HomeOption = HERE,
) -> None:
    """Share this machine's GPU: paint images, and relay calls to its Ollama."""
    import asyncio

    asyncio.run(_serve(home, host, port))


async def _serve(home: Path, host: str | None, port: int) -> None:
    import uvicorn

    from greenroom.app.installed import installed_catalogue
    from greenroom.core.http import Http, is_loopback
    from greenroom.core.listening import listen

    environment = home_at(home).environment
    http = Http(environment=environment.values)
    application = installed_catalogue().integration("blog").server(environment.get, http)
    host = host or environment.get("OLLAMA_PROXY_HOST") or "127.0.0.1"
    listener = listen("the proxy", host, port, "Choose another with --host or --port.")
    print(f"The proxy is listening on {host}, port {listener.getsockname()[1]}.", flush=True)
    if not is_loopback(host):
        print("It speaks plain HTTP, so use it on a network that you trust, or behind TLS.", flush=True)
    try:
        await uvicorn.Server(uvicorn.Config(application, log_level="warning")).serve([listener])
    finally:
        await http.close()
