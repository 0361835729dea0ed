"""People who talk to one server through the protocol alone, and shorthand for what they send."""

import contextlib
from typing import Any, Optional

import yaml

from .protocol_client import Message, ProtocolClient
from .scenes import level, set_field
from .server import Server

MOVE = "TransformComponent.Translation"
SCALE = "TransformComponent.Scale"
DOOR, CRATE, BARREL = "101", "102", "103"


class Member(ProtocolClient):
    """Works on the scene called "level" unless told otherwise."""

    def ask(self, type: str, body: str = "", **fields: Any) -> Message:
        """With a new batch, which requests that need none ignore."""
        return self.call(type, body, **{"scene": "level", "batch": self.batch(), **fields})

    def do(self, type: str, body: str = "", **fields: Any) -> Message:
        reply = self.ask(type, body, **fields)
        assert reply["type"] == "ok", reply
        return reply

    def refused(self, code: str, type: str, body: str = "", **fields: Any) -> str:
        """Returns the message of the refusal."""
        reply = self.ask(type, body, **fields)
        assert (reply["type"], reply.get("code")) == ("error", code), reply
        return reply["message"]

    def publish(self, text: Optional[str] = None, name: str = "level", **fields: Any) -> Message:
        return self.do("publish", text or level(), **{"name": name, "scene": None, **fields})

    def move(self, id: str, x: int, was: Optional[int] = None, **fields: Any) -> Message:
        before = None if was is None else [was, 0, 0]
        return self.do("submit", set_field(id, MOVE, [x, 0, 0], before), **fields)

    def delete(self, id: str, **fields: Any) -> Message:
        return self.do("submit", f"Changes:\n  - Delete: {id}\n", **fields)

    def entities(self, **fields: Any) -> dict[str, Any]:
        found = yaml.safe_load(self.do("export", **fields).body)["Entities"]
        return {str(entity["Entity"]): entity for entity in found}

    def x(self, id: str, **fields: Any) -> int:
        return self.entities(**fields)[id]["TransformComponent"]["Translation"][0]

    def revisions(self, **fields: Any) -> list[int]:
        return [entry["revision"] for entry in self.do("log", **fields)["log"]]


class Team:
    def __init__(self, server: Server, cleanup: contextlib.ExitStack) -> None:
        self.server = server
        self.invites = {"admin": server.invite}
        self._cleanup = cleanup
        self.admin = self.connect("admin")

    def connect(self, user: str, **options: Any) -> Member:
        return self._cleanup.enter_context(Member(self.invites[user], **options))

    def join(self, user: str, **fields: Any) -> Member:
        self.invites[user] = self.admin.ok("invite", user=user, **fields)["invite"]
        return self.connect(user)

    def crash(self) -> None:
        """Kills the server and starts it again. Only the admin is connected afresh."""
        self.server.kill()
        self.server.start()
        self.admin = self.connect("admin")


def cursor(reply: Message) -> dict[str, Any]:
    return {"revision": reply["revision"], "hash": reply["hash"]}
