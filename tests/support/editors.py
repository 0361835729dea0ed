"""Programs that link the library, driven line by line."""

import select
import subprocess
import tempfile
from pathlib import Path
from typing import Mapping, Optional, Sequence

from .process import environment, program
from .user import User
from .waiting import PATIENCE, wait_for

Fields = dict[str, str]


class Conversation:
    """A program that answers each line. It must print nothing on standard error."""

    def __init__(self, command: Sequence[object], env: Mapping[str, str]) -> None:
        self._errors = tempfile.TemporaryFile()
        self._child = subprocess.Popen([str(word) for word in command], env=environment(env),
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       stderr=self._errors, bufsize=0)

    def errors(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode()

    def say(self, line: str) -> None:
        assert self._child.stdin
        self._child.stdin.write(line.encode() + b"\n")

    def hear(self) -> str:
        assert self._child.stdout
        assert select.select([self._child.stdout], [], [], 2 * PATIENCE)[0], "it does not answer"
        line = self._child.stdout.readline().decode()
        assert line, f"it ended with {self._child.wait()}:\n{self.errors()}"
        return line.rstrip("\n")

    def kill(self) -> None:
        self._child.kill()
        self._child.communicate()

    def close(self, code: int = 0) -> None:
        if self._child.returncode is None:
            try:
                rest = self._child.communicate(timeout=PATIENCE)[0]
            finally:
                self._child.kill()
            assert (self._child.returncode, rest, self.errors()) == (code, b"", "")


class Refused(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class Puppet(Conversation):
    """tests/sdk/puppet.c. `events` holds those that no `expect` has taken yet."""

    def __init__(self, user: User, *arguments: object,
                 env: Optional[Mapping[str, str]] = None, binary: Optional[Path] = None) -> None:
        super().__init__([binary or program("test-puppet"), *arguments], user.variables(env))
        self.user = user
        self.events: list[Fields] = []

    def rows(self, *words: object) -> list[Fields]:
        self.say("\t".join(map(str, words)))
        rows = []
        while (line := self.hear()) != "ok":
            if line.startswith("failed\t"):
                raise Refused(*line.split("\t", 2)[1:])
            rows.append({name: value for name, _, value in
                         (field.partition("=") for field in line.split("\t"))})
        return rows

    def do(self, *words: object) -> str:
        """Returns the value that it prints, if any."""
        return "".join(row["value"] for row in self.rows(*words))

    def status(self) -> Fields:
        return self.rows("status")[0]

    def settle(self) -> None:
        self.do("wait", int(PATIENCE * 1000))

    def expect(self, kind: str, **fields: object) -> Fields:
        """Runs frames until there has been such an event, and takes it."""
        wanted = {"kind": kind, **{name: str(value) for name, value in fields.items()}}

        def matches() -> list[Fields]:
            self.events += self.rows("frame")
            return [event for event in self.events if wanted.items() <= event.items()]

        wait_for(matches, f"the event {wanted}")
        found = matches()[0]
        self.events.remove(found)
        return found

    def ask(self, *words: object) -> Fields:
        return self.expect("reply", id=self.do(*words))

    def expect_value(self, entity: object, path: str, value: str) -> None:
        def arrived() -> bool:
            self.events += self.rows("frame")
            return self.do("get", entity, path) == value

        wait_for(arrived, f"{path} of {entity} to be {value}")
