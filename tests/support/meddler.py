"""A bad server, made by changing what a real one says."""

import asyncio
import contextlib
import threading
from typing import Any, Callable

import websockets

from .protocol_client import Closed, Message, decode, encode
from .server import Server

# A client that has been confused may wait for ever, so the meddler hangs up on a quiet line.
QUIET_SECONDS = 0.25


class Meddler:
    """Relays without TLS. `meddle` may change each message of the server's in place.

    With `patient` it never hangs up, for a client that is meant to go on.
    """

    def __init__(self, server: Server, patient: bool = False) -> None:
        self._quiet_seconds = None if patient else QUIET_SECONDS
        self.meddle: Callable[[Message], object] = lambda message: None
        self._upstream = f"ws://{server.address}/sync"
        self._loop = asyncio.new_event_loop()
        self._listener = self._loop.run_until_complete(self._listen())
        port = self._listener.sockets[0].getsockname()[1]
        self.invite = f"scenesync+plain://127.0.0.1:{port}/#token={server.token}"
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    async def _listen(self) -> Any:
        return await websockets.serve(self._relay, "127.0.0.1", 0, close_timeout=0.1)

    @staticmethod
    async def _pass_up(client: Any, server: Any) -> None:
        with contextlib.suppress(Closed):
            async for data in client:
                request = decode(data)
                request.pop("compress", None)
                await server.send(encode(request, request.body))
        await server.close()

    async def _relay(self, client: Any) -> None:
        async with websockets.connect(self._upstream) as server:
            passing_up = asyncio.create_task(self._pass_up(client, server))
            patience = None
            with contextlib.suppress(Closed, asyncio.TimeoutError):
                while True:
                    data = await asyncio.wait_for(server.recv(), patience)
                    message, original = decode(data), decode(data)
                    self.meddle(message)
                    if (message, message.body) != (original, original.body):
                        patience = self._quiet_seconds
                    await client.send(encode(message, message.body))
            passing_up.cancel()

    async def _stop(self) -> None:
        self._listener.close()
        await self._listener.wait_closed()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
