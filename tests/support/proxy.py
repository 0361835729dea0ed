"""A loopback TCP proxy that misbehaves on request."""

import contextlib
import socket
import threading
from typing import Callable, Optional

from .waiting import PATIENCE


class Proxy:
    """Forwards to a loopback port. `up` is towards the server, and `down` towards the client.

    Set `drop_up` or `drop_down` to discard traffic silently, and `refuse` to turn new connections
    away. `before_down` is called ahead of each delivery to a client; if it returns false, that
    connection is cut instead.
    """

    def __init__(self, target_port: int) -> None:
        self.target_port = target_port
        self.drop_up = self.drop_down = self.refuse = False
        self.before_down: Optional[Callable[[], bool]] = None
        self.bytes_up = self.bytes_down = self.connections = 0
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets: list[socket.socket] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def route(self, invite: str) -> str:
        """The same invite, by way of this proxy."""
        return invite.replace(f":{self.target_port}/", f":{self.port}/", 1)

    def pause(self) -> None:
        """Stops reading from the server, as a stalled client does."""
        self._flowing.clear()

    def resume(self) -> None:
        self._flowing.set()

    def cut(self) -> None:
        """Ends every present connection."""
        self._shut(*self._sockets)

    def close(self) -> None:
        self._shut(self._listener, *self._sockets)
        self.resume()
        for end in (self._listener, *self._sockets):
            end.close()

    @staticmethod
    def _shut(*ends: socket.socket) -> None:
        for end in ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                self._connect(self._listener.accept()[0])

    def _connect(self, client: socket.socket) -> None:
        server = socket.socket()
        self._sockets += [client, server]
        if self.refuse or server.connect_ex(("127.0.0.1", self.target_port)):
            self._shut(client)
            return
        self.connections += 1
        for source, sink, passes in ((client, server, self._up), (server, client, self._down)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pump, args=(source, sink, passes), daemon=True).start()

    def _up(self, size: int) -> bool:
        self.bytes_up += size
        return not self.drop_up

    def _down(self, size: int) -> bool:
        self._flowing.wait(10 * PATIENCE)
        if self.before_down and not self.before_down():
            raise ConnectionAbortedError
        self.bytes_down += size
        return not self.drop_down

    def _pump(self, source: socket.socket, sink: socket.socket,
              passes: Callable[[int], bool]) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if passes(len(data)):
                    sink.sendall(data)
        self._shut(source, sink)
