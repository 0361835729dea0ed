"""One person's machine: an invite, a settings folder and a working folder."""

import contextlib
import os
import shlex
import time
from pathlib import Path
from typing import Any, Mapping, Optional, Sequence, Union

from .process import Process, Result, program, run


def default_client() -> Sequence[object]:
    """SCENESYNC_CLIENT replaces the command, as in "wine build-windows/bin/scenesync.exe"."""
    return shlex.split(os.environ.get("SCENESYNC_CLIENT", "")) or [program("scenesync")]


class User:
    """Runs `scenesync` in `folder`. With no invite it is someone who has no server."""

    def __init__(self, root: Path, name: str, invite: Optional[str] = None,
                 client: Optional[Sequence[object]] = None) -> None:
        self.name = name
        self.invite = invite
        self.client = client
        self.home = root / name / "home"
        self.folder = root / name / "work"
        self.env: dict[str, str] = {}
        self._background: list[Process] = []
        self.home.mkdir(parents=True)
        self.folder.mkdir()

    def variables(self, extra: Optional[Mapping[str, str]] = None) -> dict[str, str]:
        url = {"SCENESYNC_URL": self.invite} if self.invite else {}
        return {"SCENESYNC_HOME": str(self.home), **url, **self.env, **(extra or {})}

    def command(self, *arguments: object) -> list[object]:
        return [*(self.client or default_client()), *arguments]

    def run(self, *arguments: object, code: Optional[int] = 0, stdin: Union[str, bytes] = b"",
            env: Optional[Mapping[str, str]] = None, cwd: Optional[Path] = None) -> Result:
        """The command must exit with `code`, unless that is None."""
        return run(self.command(*arguments), code=code, stdin=stdin, env=self.variables(env),
                   cwd=cwd or self.folder)

    def json(self, *arguments: object, code: Optional[int] = 0) -> Any:
        return self.run(*arguments, "--json", code=code).json()

    def spawn(self, *arguments: object) -> Process:
        """Starts a command, such as `watch`, which is stopped at the end of the test."""
        process = Process(self.command(*arguments), cwd=self.folder, env=self.variables())
        self._background.append(process)
        return process

    def write(self, name: str, contents: Union[str, bytes]) -> Path:
        """Saves in place, with the bytes as given."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, str):
            contents = contents.encode("utf-8", "surrogateescape")
        path.write_bytes(contents)
        return path

    def read(self, name: str) -> str:
        """Line endings and stray bytes are kept."""
        on_windows = self.command()[0] == "wine"
        path = self.folder / (name.replace("\\", "/") if on_windows else name)
        # Windows replaces a file in two steps, between which it is absent.
        for _ in range(100 if on_windows else 0):
            with contextlib.suppress(FileNotFoundError):
                return path.read_bytes().decode("utf-8", "surrogateescape")
            time.sleep(0.05)
        return path.read_bytes().decode("utf-8", "surrogateescape")

    def close(self) -> None:
        for process in self._background:
            process.stop()
