"""A cold join of a large level beside Hocuspocus, and a sync of one field beside our own join."""

import json
import re

from support import Proxy, program

import level
from bench import Bench, Site, memory_mib, timed, timed_as


def one_field(site: Site, entities: int) -> dict[str, float]:
    """Bytes are counted through a proxy and without TLS: those of the messages and of HTTP."""
    proxy = Proxy(site.server.port)
    user = site.user()
    cloned = timed_as(user, "clone", "level", "level.hazel")
    size = (user.folder / "level.hazel").stat().st_size
    before = site.revision("level")
    name = f"Tag: Prop {entities // 2}\n"
    user.write("level.hazel", user.read("level.hazel").replace(name, f"Tag: Take {before}\n"))
    synced = timed_as(user, "sync")
    user.run("set", "level.hazel", level.entity_id(entities // 2), "TagComponent.Tag", name[5:-1])
    plain = re.sub("&fingerprint=.*", "", proxy.route(site.server.invite))
    user.run("sync", env={"SCENESYNC_URL": plain.replace("scenesync:", "scenesync+plain:")})
    assert site.revision("level") == before + 2
    proxy.close()
    return {"clone": cloned.seconds, "sync": synced.seconds,
            "memory": max(cloned.peak_mib, synced.peak_mib) * 2**20 / size,
            "bytes": proxy.bytes_up + proxy.bytes_down}


def measure(bench: Bench) -> None:
    entities = bench.size(100_000)

    def joined(out: str, pid: int) -> dict[str, float]:
        seen = json.loads(out)
        assert seen["entities"] == entities
        return {"seconds": seen["seconds"], "memory": memory_mib(pid)}

    def theirs() -> dict[str, float]:
        with bench.peer(entities) as (pid, port):
            return joined(timed(bench.node("join.js", port)).out, pid)

    with bench.site(level=entities) as site:
        def ours() -> dict[str, float]:
            site.server.restart()
            usage = timed([program("bench-join"), "level"], env=site.admin.variables())
            return joined(usage.out, site.pid)

        join, peer = bench.medians(ours, theirs)
        field, = bench.medians(lambda: one_field(site, entities))
    bench.report(f"Cold join of {entities:,} entities, from a server just started", join["seconds"],
                 "s", "15×", beside=("Hocuspocus", peer["seconds"]))
    bench.report("Server's peak memory serving that scene", join["memory"], "MiB", "10×",
                 beside=("Hocuspocus", peer["memory"]))
    bench.report("`sync` of one changed field in that level", field["sync"], "s", "3×",
                 beside=("our `clone`", field["clone"]))
    bench.report("The client's peak memory in either", field["memory"], "file sizes", "at most 2.5")
    bench.report("Bytes of that sync, both ways, with the HTTP upgrade", field["bytes"], "B",
                 "under 2,000")
