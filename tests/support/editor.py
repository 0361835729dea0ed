"""An editor that behaves as Hazel's does (tests/editor), open on someone's working file."""

import subprocess
from pathlib import Path
from typing import Any, Optional

import yaml

from .process import environment, program, run
from .team import FILE, NAME, POSITION
from .user import User
from .waiting import PATIENCE


class Editor:
    """Loads the file once. After that it knows only its own edits, until it is reopened."""

    def __init__(self, user: User, file: str = FILE, project: Optional[str] = None,
                 classes: Optional[str] = None) -> None:
        """`project` is a .hproj as the editor is given it. `classes` are its build's scripts."""
        self.path = user.folder / file
        self._child = subprocess.Popen([program("test-editor")], text=True, env=environment(),
                                       cwd=user.folder, stdin=subprocess.PIPE,
                                       stdout=subprocess.PIPE)
        if project is not None:
            self.do("project", project)
        if classes is not None:
            self.do("build", classes)
        self.reopen()

    def do(self, *words: object) -> str:
        assert self._child.stdin and self._child.stdout
        print(*words, sep="\t", file=self._child.stdin, flush=True)
        verdict, _, answer = self._child.stdout.readline().strip().partition(" ")
        assert verdict == "ok", f"{words}: {answer}"
        return answer

    def reopen(self) -> "Editor":
        self.do("open", self.path)
        return self

    def set(self, entity: object, path: str, value: object) -> "Editor":
        self.do("set", entity, path, value)
        return self

    def move(self, entity: object, x: float) -> "Editor":
        return self.set(entity, POSITION, [x, 0, 0])

    def create(self, name: str) -> "Editor":
        self.do("create", name)
        return self

    def delete(self, entity: object) -> "Editor":
        self.do("delete", entity)
        return self

    def save(self) -> None:
        self.do("save", self.path)

    def close(self) -> None:
        self._child.communicate(timeout=PATIENCE)


def assert_loads(path: Path) -> None:
    run([program("test-editor"), "open", path])


def by_name(text: str) -> dict[str, Any]:
    """A scene's entities, which must have different names."""
    entities = yaml.safe_load(text)["Entities"] or []
    named = {entity["TagComponent"]["Tag"]: entity for entity in entities}
    assert len(named) == len(entities)
    return named


def positions(text: str) -> dict[str, float]:
    """Each entity's x, by its name."""
    return {name: entity["TransformComponent"]["Translation"][0]
            for name, entity in by_name(text).items()}


def agreed(*users: User) -> dict[str, float]:
    """The positions on the server, after checking that these users' files load and agree."""
    server = users[0].run("export", NAME).out
    for user in users:
        assert_loads(user.folder / FILE)
        assert by_name(user.read(FILE)) == by_name(server)
    return positions(server)
