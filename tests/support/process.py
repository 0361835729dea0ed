"""Runs the programs under test, and turns any sanitizer report into a failure."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from signal import SIGINT, SIGKILL, SIGTERM
from typing import Any, Mapping, Optional, Sequence, Union

from .waiting import PATIENCE, wait_for

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SCENESYNC_BIN", ROOT / "build" / "bin")).resolve()

_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")
_SANITIZERS = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")


def program(name: str) -> Path:
    """The path of one of the built programs."""
    path = BIN / name
    assert path.exists(), f"{path} is missing: build it, or set SCENESYNC_BIN"
    return path


def environment(extra: Optional[Mapping[str, str]] = None) -> dict[str, str]:
    """This process's variables, without the developer's own scenesync and proxy settings."""
    variables = {k: v for k, v in os.environ.items()
                 if not k.startswith("SCENESYNC") and k.upper() not in ("HTTPS_PROXY", "NO_PROXY")}
    for name in _SANITIZERS:
        # The default of 1 is an exit code that the programs use themselves.
        variables[name] = f"exitcode=99:{variables.get(name, '')}"
    return {**variables, **(extra or {})}


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _assert_no_report(errors: str) -> None:
    assert not _REPORT.search(errors), f"a sanitizer reported:\n{errors}"


@dataclass
class Result:
    """A finished command. `out` and `err` are text; `raw` is standard output as it was written."""

    code: int
    raw: bytes
    err: str

    @property
    def out(self) -> str:
        return _text(self.raw)

    def json(self) -> Any:
        return json.loads(self.raw)


def run(command: Sequence[object], *, code: Optional[int] = 0, cwd: Optional[Path] = None,
        env: Optional[Mapping[str, str]] = None, stdin: Union[str, bytes] = b"",
        timeout: float = PATIENCE) -> Result:
    """Runs a command to its end. It must exit with `code`, unless that is None."""
    words = [str(word) for word in command]
    data = stdin.encode("utf-8", "surrogateescape") if isinstance(stdin, str) else stdin
    done = subprocess.run(words, cwd=cwd, env=environment(env), input=data, capture_output=True,
                          timeout=timeout)
    result = Result(done.returncode, done.stdout, _text(done.stderr))
    _assert_no_report(result.err)
    assert code in (None, result.code), (
        f"{' '.join(words)} exited {result.code}, not {code}\n{result.out[-4000:]}{result.err}")
    return result


class Process:
    """A command in the background. `out` and `err` hold what it has printed so far."""

    def __init__(self, command: Sequence[object], *, cwd: Optional[Path] = None,
                 env: Optional[Mapping[str, str]] = None) -> None:
        self._out = tempfile.TemporaryFile("a+b")
        self._err = tempfile.TemporaryFile("a+b")
        self._child = subprocess.Popen([str(word) for word in command], cwd=cwd,
                                       env=environment(env), stdin=subprocess.DEVNULL,
                                       stdout=self._out, stderr=self._err)
        self.pid = self._child.pid
        # Windows has no SIGTERM. Wine passes SIGINT on as Ctrl+C.
        self._request_to_end = SIGINT if command[0] == "wine" else SIGTERM

    @staticmethod
    def _contents(descriptor: int) -> str:
        return _text(os.pread(descriptor, os.fstat(descriptor).st_size, 0))

    @property
    def out(self) -> str:
        return self._contents(self._out.fileno())

    @property
    def err(self) -> str:
        return self._contents(self._err.fileno())

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def wait_for_output(self, text: str) -> None:
        """Waits until `text` has been printed on either stream."""
        wait_for(lambda: text in self.out + self.err or not self.running, f"the output {text!r}")
        assert text in self.out + self.err, f"it ended without {text!r}:\n{self.out}{self.err}"

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def wait(self) -> int:
        code = self._child.wait(PATIENCE)
        _assert_no_report(self.err)
        return code

    def stop(self, number: Optional[int] = None) -> int:
        """Sends a signal, unless it has ended already, and returns its exit code."""
        self.signal(number or self._request_to_end)
        try:
            return self.wait()
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def kill(self) -> None:
        self.stop(SIGKILL)

    def __del__(self) -> None:
        self._out.close()
        self._err.close()
