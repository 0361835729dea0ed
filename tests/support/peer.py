"""A protocol client on a bare socket. Unlike ProtocolClient it reads nothing until it is asked to,
so it can play a stalled or dead peer, and it is cheap enough to make by the hundred.
"""

import json
import secrets
import socket
import struct
from typing import Any, Optional

from .protocol_client import unchecked_tls
from .waiting import PATIENCE

Message = dict[str, Any]

UPGRADE = ("GET /sync HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
           "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
           "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{more}\r\n")
BINARY, CLOSE, PING, PONG = 2, 8, 9, 10


def batch() -> str:
    """An identity that no other batch has."""
    return f"{secrets.token_hex(8)}:1"


class Peer:
    """A message is its header, with its body under "body". Reads fail with ConnectionError."""

    def __init__(self, port: int, token: Optional[str] = None, *, tls: bool = False,
                 origin: Optional[str] = None) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = unchecked_tls().wrap_socket(self.socket)
        self._input = self.socket.makefile("rb")
        self._last_id = 0
        self.events: list[Message] = []
        self.pings = 0
        more = f"Origin: {origin}\r\n" if origin else ""
        self.socket.sendall(UPGRADE.format(port=port, more=more).encode())
        self.status = int(self._read(12)[-3:])
        while self._input.readline().strip():
            pass
        if token:
            self.call("hello", protocol=1, token=token)

    def __enter__(self) -> "Peer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def _read(self, count: int) -> bytes:
        data = self._input.read(count)
        if len(data) < count:
            raise ConnectionError("the server closed the connection")
        return data

    def _send_frame(self, opcode: int, payload: bytes) -> None:
        size = len(payload)
        length = (bytes([0x80 | size]) if size < 126 else
                  struct.pack(">BH", 0xFE, size) if size < 65536 else
                  struct.pack(">BQ", 0xFF, size))
        self.socket.sendall(bytes([0x80 | opcode]) + length + bytes(4) + payload)

    def next_frame(self) -> tuple[int, bytes]:
        """Answers a ping as well as returning it."""
        first, size = self._read(2)
        if size >= 126:
            size = int.from_bytes(self._read(2 if size == 126 else 8), "big")
        opcode, payload = first & 15, self._read(size)
        if opcode == PING:
            self.pings += 1
            self._send_frame(PONG, payload)
        return opcode, payload

    def receive(self) -> Message:
        while True:
            opcode, payload = self.next_frame()
            if opcode == CLOSE:
                raise ConnectionError("the server closed the WebSocket")
            if opcode == BINARY:
                header, _, body = payload.partition(b"\n")
                return {**json.loads(header), "body": body}

    def send(self, type: str, body: str = "", **fields: Any) -> int:
        """Returns the request's id."""
        self._last_id += 1
        header = json.dumps({"type": type, "id": self._last_id, **fields})
        self._send_frame(BINARY, (f"{header}\n{body}" if body else header).encode())
        return self._last_id

    def request(self, type: str, body: str = "", **fields: Any) -> Message:
        """Returns the reply, or the reason for closing. Anything before it goes to `events`."""
        id = self.send(type, body, **fields)
        while True:
            message = self.receive()
            if message.get("re") == id or (message["type"] == "error" and "re" not in message):
                return message
            self.events.append(message)

    def call(self, type: str, body: str = "", **fields: Any) -> Message:
        """A request that must succeed."""
        reply = self.request(type, body, **fields)
        assert reply["type"] == "ok", reply
        return reply
