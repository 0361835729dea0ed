"""Someone who goes on editing, on a thread of their own, while a test mistreats the server."""

import threading
from concurrent.futures import ThreadPoolExecutor

from .peer import Peer, batch
from .scenes import level
from .server import Server
from .team import DOOR, NAME, moved
from .waiting import wait_for


class Bystander:
    """Publishes the small level, and moves its Door again and again over one connection."""

    def __init__(self, server: Server) -> None:
        self._peer = Peer(server.port, server.token)
        self._peer.call("publish", level(), name=NAME, batch=batch())
        self._peer.call("open", scene=NAME)
        self._moves = 0
        self._stop = threading.Event()
        self._thread = ThreadPoolExecutor(1)
        self._work = self._thread.submit(self._edit)

    def _edit(self) -> None:
        for x in range(1, 100_000):
            reply = self._peer.call("submit", moved(DOOR, x), scene=NAME, batch=batch())
            assert reply["changes"] == 1 and self._peer.events[-1]["revision"] >= reply["revision"]
            self._moves = x
            if self._stop.wait(0.01):
                return

    def assert_undisturbed(self) -> None:
        """Waits until an edit has been both sent and acknowledged since this call."""
        goal = self._moves + 2
        wait_for(lambda: self._moves >= goal or self._work.done(), "the bystander to edit")
        if self._work.done():
            self._work.result()

    def close(self) -> None:
        """Fails unless it can still edit, has heard every revision, and its last edit stands."""
        with self._peer, self._thread:
            try:
                self.assert_undisturbed()
            finally:
                self._stop.set()
            self._work.result()
            heard = [each["revision"] for each in self._peer.events if each["type"] == "revision"]
            assert heard == list(range(2, 2 + len(heard)))
            fields = self._peer.call("blame", scene=NAME, entity=str(DOOR))["fields"]
            assert f"[{self._moves}, 0, 0]" in [field["value"] for field in fields]
