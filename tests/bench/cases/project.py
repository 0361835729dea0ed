"""A project of many small scenes, under the usual limit of 1,024 descriptors."""

import time

from bench import Bench, cpu_seconds, memory_mib, timed
from support import Process, User

import level

LIMIT = ["prlimit", "--nofile=1024"]
ENTITIES = 10  # the median of real scenes


def measure(bench: Bench) -> None:
    scenes = bench.size(2000)
    text = level.text(level.blocks(ENTITIES))

    def limited(user: User, *arguments: object) -> float:
        return timed([*LIMIT, *user.command(*arguments)], cwd=user.folder,
                     env=user.variables()).seconds

    with bench.site() as site:
        for n in range(scenes):
            site.admin.write(f"Assets/Area {n // 50}/{n}.hazel", text)
        published = limited(site.admin, "init", "--name", "game")
        user = site.user()
        joined = limited(user, "join", site.server.invite)
        assert [path.read_text() for path in user.folder.glob("Assets/*/*")] == [text] * scenes
        limited(user, "sync")
        synced = limited(user, "sync")

        watch = Process([*LIMIT, *user.command("watch")], cwd=user.folder, env=user.variables())
        try:
            watch.wait_for_output("connected")
            time.sleep(2)
            seconds = bench.size(30)
            before = cpu_seconds(watch.pid)
            time.sleep(seconds)
            share = (cpu_seconds(watch.pid) - before) / seconds * 100
            memory = memory_mib(watch.pid)
        finally:
            assert watch.stop() == 0, watch.err
    bench.report_several(f"A project of {scenes:,} scenes", {
        "`init`": (published, "s"), "`join`": (joined, "s"),
        "`sync` with nothing new": (synced, "s"),
        "idle `watch`": (memory, "MiB"), "and": (share, "% of a core")},
        "`join` under 10 s; 100 MiB and 1%")
