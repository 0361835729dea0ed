"""Others' edits while one connection sends costly requests as fast as they are answered."""

from support import Process
from support.protocol_team import Member

from bench import Bench

ENTITIES = 1000


def measure(bench: Bench) -> None:
    with bench.site(level=ENTITIES) as site, Member(site.server.invite) as flooder:
        def flood(load: Process) -> None:
            while load.running:
                ids = [flooder.send("restore", scene="level", at=1, dry_run=True)
                       for _ in range(50)]
                assert all(flooder.reply(id)["type"] == "ok" for id in ids)

        shape = (8, 4, 30, bench.size(5))
        alone = site.load("level", ENTITIES, *shape)
        flooded = site.load("level", ENTITIES, *shape, meanwhile=flood)
    bench.report("Edits' p99 while one connection keeps 50 dry runs of `restore` waiting",
                 flooded["p99"], "ms", "one or two of them", beside=("without it", alone["p99"]))
