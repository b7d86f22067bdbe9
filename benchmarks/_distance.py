"""Puts a database on loopback at a distance, so that workers are held up by their locks and not by the cores."""

import asyncio
import multiprocessing
import socket
from contextlib import contextmanager, suppress
from dataclasses import replace


async def _relay(listener, url, round_trip):
    async def pass_on(reader, writer, is_slow):
        with suppress(ConnectionError):
            while data := await reader.read(2**20):
                asyncio.get_running_loop().call_later(round_trip.value if is_slow else 0, writer.write, data)
        await asyncio.sleep(2 * round_trip.value)
        writer.close()

    async def serve(from_client, to_client):
        from_server, to_server = await asyncio.open_connection(url.host, url.port)
        await asyncio.gather(pass_on(from_client, to_server, False), pass_on(from_server, to_client, True))

    await (await asyncio.start_server(serve, sock=listener)).serve_forever()


def _run(*arguments):
    asyncio.run(_relay(*arguments))


@contextmanager
def at_a_distance(server):
    """Yields the same database at another port, and the seconds that are added to each round trip, which can be set."""
    round_trip = multiprocessing.Value("d", 0, lock=False)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        relay = multiprocessing.Process(target=_run, args=(listener, server.url, round_trip))
        relay.start()
        try:
            yield replace(server, url=server.url.set(host="127.0.0.1", port=listener.getsockname()[1])), round_trip
        finally:
            relay.kill()
            relay.join()
