"""Saturation and latency beside Hocuspocus."""

from bench import Bench, under_load

ENTITIES = 1000
PEER = "Hocuspocus"


def both(bench: Bench, clients: int, editors: int, hertz: int) -> list[dict[str, float]]:
    # Eleven seconds span the peer's longest wait before it stores.
    shape = (clients, editors, hertz, bench.size(11))

    def ours() -> dict[str, float]:
        with bench.site(level=ENTITIES) as site:
            return site.load("level", ENTITIES, *shape)

    def theirs() -> dict[str, float]:
        with bench.peer(ENTITIES) as (pid, port):
            return under_load(bench.node("load.js", port, *shape), pid)

    return bench.medians(ours, theirs)


def measure(bench: Bench) -> None:
    ours, theirs = both(bench, 8, 8, 0)
    bench.report("Saturation: edits delivered to all of 8 clients", ours["rate"], "/s", "8×",
                 beside=(PEER, theirs["rate"]), more_is_better=True)
    bench.report("Server CPU for each of those edits", ours["cpu_us"], "µs", "8×",
                 beside=(PEER, theirs["cpu_us"]))
    ours, theirs = both(bench, 50, 10, 30)
    for share, aim in (("p50", "1×"), ("p99", "10×")):
        bench.report(f"Committed edit to other client, 50 clients, 10 editing at 30 Hz, {share}",
                     ours[share], "ms", aim, beside=(PEER, theirs[share]))
