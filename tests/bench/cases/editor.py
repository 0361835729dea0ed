"""What the library costs an editor's frame, in a large level where ten others are dragging."""

import json

from support import Process, program, set_field

from bench import Bench, under_load

OTHERS = 10
HERTZ = 60


def measure(bench: Bench) -> None:
    entities, seconds = bench.size(100_000), bench.size(10)

    def once() -> dict[str, float]:
        with bench.site(level=entities) as site:
            editor = Process([program("bench-frame"), "level", seconds],
                             env=site.user().variables())
            try:
                editor.wait_for_output("ready")
                shape = (entities, OTHERS, OTHERS, HERTZ, seconds + 1)
                under_load([program("bench-load"), "level", *shape], site.pid,
                           site.admin.variables())
                assert editor.wait() == 0, editor.err
            finally:
                editor.kill()
        seen = json.loads(editor.out)
        assert seen["changes"] > OTHERS * 0.9, f"the editor fell behind: {seen}"
        return seen

    def schema_change() -> dict[str, float]:
        with bench.site(level=entities) as site:
            editor = Process([program("bench-frame"), "level", seconds],
                             env=site.user().variables())
            try:
                editor.wait_for_output("ready")
                site.admin.run("submit", "level", "-", stdin=set_field("scene", "Scene", "Go"))
                site.admin.run("schema", "set", "level", "generic")
                assert editor.running and editor.wait() == 0, editor.err
            finally:
                editor.kill()
        return dict(json.loads(editor.out))

    seen, changed = bench.medians(once, schema_change)
    where = f"{entities:,} entities, {OTHERS} others dragging at {HERTZ} Hz"
    bench.report(f"The library's per-frame call, {where}, p99", seen["p99"], "ms", "under 1 ms")
    bench.report("Its slowest while the schema changes", changed["most"], "ms", "under 16 ms")
    bench.report("One step of that editor's own drag, p99", seen["edit_p99"], "ms")
    bench.report("Starting play there, the slowest of 9", seen["play"], "ms", "under 20 ms")
