"""A real scenesyncd on a loopback port."""

import http.client
import socket
from pathlib import Path
from typing import Mapping, Optional, Sequence
from urllib.parse import parse_qs, urlsplit

from .process import Process, program
from .waiting import PATIENCE, wait_for


def reserve_port() -> socket.socket:
    """A bound socket that never listens. While it is open only a server that names its port can
    have it, so the port is still free after a restart, and connections are refused meanwhile."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


def invite_field(invite: str, name: str) -> str:
    """The `token` or `fingerprint` of an invite."""
    return parse_qs(urlsplit(invite).fragment)[name][0]


class Server:
    """Can be stopped, killed and started again, always on the same port and data folder."""

    def __init__(self, data: Path, *flags: object, env: Optional[Mapping[str, str]] = None,
                 wrapper: Sequence[object] = (), binary: Optional[Path] = None) -> None:
        self.binary = binary
        self.data = data
        self.flags = list(flags)
        self.env = dict(env or {})
        self.wrapper = list(wrapper)
        self._holder = reserve_port()
        self.port: int = self._holder.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.process: Optional[Process] = None

    @property
    def invite(self) -> str:
        """The admin's."""
        return (self.data / "admin.invite").read_text().strip()

    @property
    def token(self) -> str:
        return invite_field(self.invite, "token")

    @property
    def log(self) -> str:
        """Of the latest start."""
        return self.process.err if self.process else ""

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.running

    def start(self) -> "Server":
        """Returns once it answers."""
        assert not self.running
        command = [*self.wrapper, self.binary or program("scenesyncd"), "--data", self.data,
                   "--listen", self.address, *self.flags]
        self.process = Process(command, env=self.env)
        wait_for(self._answers, "the server to answer")
        return self

    def _answers(self) -> bool:
        assert self.running, f"the server ended:\n{self.log}"
        try:
            return self.get("/healthz")[0] > 0
        except (OSError, http.client.HTTPException):
            return False

    def stop(self) -> None:
        """With SIGTERM, after which it must exit 0."""
        assert self.process
        assert self.process.stop() == 0, self.log

    def kill(self) -> None:
        assert self.process
        self.process.kill()

    def restart(self) -> None:
        self.stop()
        self.start()

    def close(self) -> None:
        """Also fails if the server has crashed since its last start."""
        self._holder.close()
        if self.process:
            assert self.process.stop() in (0, -9), self.log

    def get(self, path: str, headers: Optional[Mapping[str, str]] = None,
            method: str = "GET") -> tuple[int, http.client.HTTPMessage, bytes]:
        """One plain HTTP request. Returns status, headers and body."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, headers=dict(headers or {}))
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def metrics(self) -> dict[str, float]:
        """Each sample of /metrics, by its name and labels."""
        lines = self.get("/metrics")[2].decode().splitlines()
        samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name: float(value) for name, _, value in samples}
