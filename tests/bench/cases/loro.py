"""A cold join over TLS, beside Loro opening its snapshot in memory. Each is a new process."""

import json

from support import program, run

import level
from bench import LONG, Bench

TRIES = 5  # for each of the runs, since a try is so short


def measure(bench: Bench) -> None:
    entities = bench.size(10_000)
    source, snapshot = (bench.scratch() / name for name in ("level.json", "level.loro"))
    source.write_text(json.dumps(dict(level.entities(entities))))
    run(bench.node("loro.js", snapshot, source), timeout=LONG)

    def theirs() -> dict[str, float]:
        seen = run(bench.node("loro.js", snapshot, "--open", level.entity_id(7))).json()
        assert seen["name"] == "Prop 7"
        return {"ms": seen["seconds"] * 1000}

    with bench.site(level=entities) as site:
        def join() -> dict[str, float]:
            seen = run([program("bench-join"), "level"], env=site.admin.variables()).json()
            assert seen["entities"] == entities
            return seen

        def ours() -> dict[str, float]:
            site.server.restart()
            first, second = join(), join()
            return {"first": first["seconds"] * 1000, "next": second["seconds"] * 1000,
                    "connecting": second["connecting"] * 1000}

        joined, loro = bench.medians(ours, theirs, times=TRIES)
    beside = ("Loro, in memory", loro["ms"])
    bench.report(f"Cold join of {entities:,} entities over TLS, from a server just started",
                 joined["first"], "ms", "2×", beside=beside)
    bench.report("The next client's cold join", joined["next"], "ms", "2×", beside=beside)
    bench.report("Of that, starting OpenSSL, its handshake and signing in", joined["connecting"],
                 "ms")
