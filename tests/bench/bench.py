"""What a case is given: levels, servers, the peer, ways to measure, and the table of results."""

import contextlib
import functools
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, Mapping, Optional, Sequence

from support import Process, Server, User, program, run

import level

LONG = 900  # seconds that one command may take


@dataclass
class Usage:
    """Of one finished command."""

    seconds: float
    peak_mib: float
    out: str


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mib(pid: int, kind: str = "VmHWM") -> float:
    """The peak, or with "VmRSS" what is resident now."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{kind}:")[1].split()[0]) / 1024


def timed(command: Sequence[object], *, code: Optional[int] = 0, cwd: Optional[Path] = None,
          env: Optional[Mapping[str, str]] = None) -> Usage:
    start = time.perf_counter()
    result = run(["time", "-q", "-f", "%M", *command], code=code, cwd=cwd, env=env, timeout=LONG)
    return Usage(time.perf_counter() - start, int(result.err.split()[-1]) / 1024, result.out)


def timed_as(user: User, *arguments: object) -> Usage:
    return timed(user.command(*arguments), cwd=user.folder, env=user.variables())


def under_load(command: Sequence[object], server_pid: int, env: Optional[Mapping[str, str]] = None,
               meanwhile: Callable[[Process], None] = lambda load: None) -> dict[str, float]:
    """Runs either side's load generator, and adds the rate and the server's CPU for each edit."""
    load = Process(command, env=env)
    deadline = time.monotonic() + LONG
    while load.running and "ready" not in load.err and time.monotonic() < deadline:
        time.sleep(0.01)
    before = cpu_seconds(server_pid)
    meanwhile(load)
    while load.running and time.monotonic() < deadline:
        time.sleep(0.05)
    assert load.stop() == 0, load.err
    seen = json.loads(load.out)
    return {**seen, "rate": seen["edits"] / seen["seconds"],
            "cpu_us": (cpu_seconds(server_pid) - before) / seen["edits"] * 1e6}


@dataclass
class Site:
    """A running scenesyncd, as shipped, and its admin."""

    server: Server
    admin: User
    root: Path

    @property
    def pid(self) -> int:
        assert self.server.process
        return self.server.process.pid

    def user(self, invite: Optional[str] = None) -> User:
        return User(Path(tempfile.mkdtemp(dir=self.root)), "user", invite or self.server.invite)

    def revision(self, name: str) -> int:
        return self.admin.json("log", name, "--limit", 1)[0]["revision"]

    def load(self, name: str, entities: int, *shape: int, drag: bool = False, in_flight: int = 64,
             meanwhile: Callable[[Process], None] = lambda load: None) -> dict[str, float]:
        """`shape` is clients, editors, hertz and seconds. Every edit must become a revision."""
        before = self.revision(name)
        seen = under_load([program("bench-load"), *["--drag"] * drag, name, entities, *shape],
                          self.pid, {**self.admin.variables(), "IN_FLIGHT": str(in_flight)},
                          meanwhile)
        assert self.revision(name) == before + seen["edits"], "edits are missing from history"
        return seen


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class Bench:
    def __init__(self, folder: Path, peer: Path, runs: int, quick: bool) -> None:
        self.folder = folder
        self.peer_folder = peer
        self.runs = runs
        self.quick = quick
        self.rows: list[str] = []

    def size(self, full: int) -> int:
        """A count of entities, edits or seconds: a tenth of it in a quick run."""
        return max(full // 10, 2) if self.quick else full

    def scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    @functools.cache
    def level(self, entities: int) -> Path:
        path = self.folder / f"level-{entities}.hazel"
        path.write_text(level.text(level.blocks(entities)))
        return path

    @contextlib.contextmanager
    def site(self, env: Optional[Mapping[str, str]] = None, **levels: int) -> Iterator[Site]:
        """A new server, with a scene of so many entities published under each name."""
        root = self.scratch()
        server = Server(root / "data", env=env).start()
        try:
            site = Site(server, User(root, "admin", server.invite), root)
            for name, entities in levels.items():
                self.publish(site, name, entities)
            yield site
        finally:
            server.close()
            shutil.rmtree(root)

    def publish(self, site: Site, name: str, entities: int) -> Usage:
        shutil.copy(self.level(entities), site.admin.folder / f"{name}.hazel")
        return timed_as(site.admin, "publish", f"{name}.hazel", "--as", name)

    def node(self, script: str, *arguments: object) -> list[object]:
        return [self.peer_folder / "node/bin/node", "--max-old-space-size=8192",
                self.peer_folder / "app" / script, *arguments]

    @functools.cache
    def _peer_store(self, entities: int) -> Path:
        source, store = (self.folder / f"peer-{entities}.{end}" for end in ("json", "sqlite"))
        source.write_text(json.dumps(dict(level.entities(entities))))
        run(self.node("seed.js", source, store), timeout=LONG)
        return store

    @contextlib.contextmanager
    def peer(self, entities: int) -> Iterator[tuple[int, str]]:
        """A new Hocuspocus that holds the same level. Gives its process id and its port."""
        store = shutil.copy(self._peer_store(entities), self.scratch())
        process = Process(self.node("server.js", store))
        try:
            process.wait_for_output("listening 127.0.0.1 ")
            yield process.pid, process.out.split()[-1]
        finally:
            process.kill()

    def medians(self, *sides: Callable[[], Mapping[str, float]],
                times: int = 1) -> list[dict[str, float]]:
        """Runs the sides in turn, several times over. For each, the median of every figure."""
        rounds = [[side() for side in sides] for _ in range(self.runs * times)]
        return [{key: statistics.median(run[key] for run in runs) for key in runs[0]}
                for runs in zip(*rounds)]

    def report(self, what: str, ours: float, unit: str, aim: str = "", *,
               beside: Optional[tuple[str, float]] = None, more_is_better: bool = False) -> None:
        """Adds a row. `beside` is a name and its figure; the ratio is above 1 where we lead."""
        cells = [what, f"{figure(ours)} {unit}".strip(), "", "", aim]
        if beside:
            name, theirs = beside
            cells[2] = f"{figure(theirs)} {unit}".strip() + f" ({name})"
            cells[3] = f"{figure(ours / theirs if more_is_better else theirs / ours)}×"
        self._add(cells)

    def report_several(self, what: str, figures: Mapping[str, tuple[float, str]], aim: str) -> None:
        """Adds one row of several named figures, each with its unit."""
        parts = (f"{name} {figure(value)} {unit}" for name, (value, unit) in figures.items())
        self._add([what, ", ".join(parts), "", "", aim])

    def _add(self, cells: Sequence[str]) -> None:
        self.rows.append(f"| {' | '.join(cells)} |")
        print(self.rows[-1], file=sys.stderr, flush=True)
