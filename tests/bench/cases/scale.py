"""How time and memory grow with a level's size, and that an edit's cost does not."""

from bench import Bench, memory_mib, timed_as


def measure(bench: Bench) -> None:
    for entities in map(bench.size, (1000, 10_000, 100_000, 1_000_000)):
        with bench.site() as site:
            published = bench.publish(site, "level", entities)
            user = site.user()
            cloned = timed_as(user, "clone", "level", "level.hazel")
            assert (user.folder / "level.hazel").read_bytes() == bench.level(entities).read_bytes()
            edits = site.load("level", entities, 2, 2, 0, bench.size(5))
            memory = memory_mib(site.pid)
        bench.report_several(f"{entities:,} entities", {
            "`publish`": (published.seconds, "s"), "`clone`": (cloned.seconds, "s"),
            "client's peak": (cloned.peak_mib, "MiB"), "server's peak": (memory, "MiB"),
            "server CPU an edit": (edits["cpu_us"], "µs")}, "linear; an edit flat")
