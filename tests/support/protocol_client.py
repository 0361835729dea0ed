"""A client on python3-websockets that knows only docs/protocol.md, and none of our C.

    with ProtocolClient(server.invite) as client:
        reply = client.ok("export", scene="level")       # reply["revision"], reply.body
        refusal = client.call("undo", scene="nowhere", batch=client.batch())
        event = client.event("revision")
"""

import asyncio
import contextlib
import hashlib
import itertools
import json
import secrets
import ssl
from typing import Any, Awaitable, Callable, Optional, TypeVar, Union
from urllib.parse import parse_qs, urlsplit

import websockets

from .waiting import PATIENCE

MIB = 1 << 20

T = TypeVar("T")
Closed = websockets.ConnectionClosed


class Message(dict[str, Any]):
    """A header's fields, with the body beside them."""

    body = b""


def encode(header: dict[str, Any], body: Union[str, bytes] = b"") -> bytes:
    data = body.encode("utf-8", "surrogateescape") if isinstance(body, str) else body
    return json.dumps(header).encode() + (b"\n" + data if data else b"")


def decode(data: bytes) -> Message:
    line, _, body = data.partition(b"\n")
    message = Message(json.loads(line))
    message.body = body
    return message


def unchecked_tls() -> ssl.SSLContext:
    """For a caller that compares the fingerprint itself."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


class ProtocolClient:
    """Blocks in each call, and answers pings only then. Raises `Closed` once the server hangs up.

    It signs in unless `hello` is false. Other options go to websockets.connect.
    """

    def __init__(self, invite: str, hello: bool = True, **options: Any) -> None:
        url = urlsplit(invite)
        fields = {name: values[0] for name, values in parse_qs(url.fragment).items()}
        self.token = fields["token"]
        self._loop = asyncio.new_event_loop()
        self._ids = itertools.count(1)
        self._batches = (f"{run}:{n}" for run in [secrets.token_hex(8)] for n in itertools.count(1))
        self._unread: list[Message] = []
        self._chunks: list[bytes] = []
        secure = url.scheme == "scenesync"
        if secure:
            options["ssl"] = unchecked_tls() if "fingerprint" in fields else True
        address = f"{'wss' if secure else 'ws'}://{url.netloc}{url.path.rstrip('/')}/sync"
        self.socket = self.wait(self._connect(address, options))
        if "fingerprint" in fields:
            certificate = self.socket.transport.get_extra_info("ssl_object").getpeercert(True)
            assert hashlib.sha256(certificate).hexdigest() == fields["fingerprint"]
        self.hello = self.ok("hello", protocol=1, token=self.token) if hello else None

    @staticmethod
    async def _connect(address: str, options: dict[str, Any]) -> Any:
        return await websockets.connect(address, max_size=20 * MIB, ping_interval=None,
                                        open_timeout=PATIENCE, close_timeout=0.2, **options)

    def __enter__(self) -> "ProtocolClient":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._loop.is_closed():
            with contextlib.suppress(Closed):  # the server may have gone first
                self.wait(self.socket.close())
            self._loop.close()

    def wait(self, work: Awaitable[T]) -> T:
        """Runs anything of `socket`'s own, such as a ping or a fragmented send."""
        async def bounded() -> T:
            return await asyncio.wait_for(work, PATIENCE)
        return self._loop.run_until_complete(bounded())

    def batch(self) -> str:
        """A new identity for a batch."""
        return next(self._batches)

    def send_raw(self, data: Union[str, bytes]) -> None:
        """One WebSocket message: a text frame for a string."""
        self.wait(self.socket.send(data))

    def send(self, type: str, body: Union[str, bytes] = b"", **fields: Any) -> int:
        """Sends a request without waiting, and returns its id."""
        header = {"type": type, "id": next(self._ids), **fields}
        data = body.encode("utf-8", "surrogateescape") if isinstance(body, str) else body
        if len(data) > MIB:
            starts = range(0, len(data), MIB)
            for start in starts:
                self.send_raw(encode({"type": "chunk"}, data[start:start + MIB]))
            header["chunks"], data = len(starts), b""
        self.send_raw(encode(header, data))
        return header["id"]

    def _receive(self) -> Message:
        while (message := decode(self.wait(self.socket.recv())))["type"] == "chunk":
            assert "encoding" not in message and len(message.body) <= MIB
            self._chunks.append(message.body)
        if "chunks" in message:
            assert message["chunks"] == len(self._chunks) and not message.body
            message.body, self._chunks = b"".join(self._chunks), []
        return message

    def take(self, wanted: Callable[[Message], bool] = lambda message: True) -> Message:
        """The first message that is wanted. The others are kept for later calls."""
        for index, message in enumerate(self._unread):
            if wanted(message):
                return self._unread.pop(index)
        while not wanted(message := self._receive()):
            self._unread.append(message)
        return message

    def reply(self, id: int) -> Message:
        return self.take(lambda message: message.get("re") == id)

    def event(self, type: Optional[str] = None) -> Message:
        """The next message that is no reply. An "error" one says why the server is closing."""
        return self.take(lambda message: "re" not in message and type in (None, message["type"]))

    def call(self, type: str, body: Union[str, bytes] = b"", **fields: Any) -> Message:
        """The reply, be it `ok` or `error`."""
        return self.reply(self.send(type, body, **fields))

    def ok(self, type: str, body: Union[str, bytes] = b"", **fields: Any) -> Message:
        reply = self.call(type, body, **fields)
        assert reply["type"] == "ok", reply
        return reply
