"""The web page's frame time with every entity in sight, in headless Chromium with no GPU."""

import contextlib
import statistics
import sys

from bench import Bench
from support.browser import Browser, find_chromium
from support.page import Page

FRAMES = 240

# Each frame gets one pointer or wheel event. `between` is what a person sees, and has the display's
# 16.7 ms as its floor. `work` runs from the frame's start until the canvas's pixels can be read.
_FRAMES = """
    const [kind, count] = args;
    const {element} = stage;
    const {x, y, width, height} = element.getBoundingClientRect();
    const context = element.firstChild.getContext('2d');
    const frames = [];
    stage.fit();
    for (let i = 0, last; i <= count; i++) {
        const wave = Math.sin(i / 15);
        const at = {clientX: x + width / 2 + 150 * wave, clientY: y + height / 2 + 80 * wave};
        const began = new Promise((done) => requestAnimationFrame(() => done(performance.now())));
        element.dispatchEvent(kind === 'panning'
            ? new PointerEvent('pointermove', {...at, pointerId: 1, buttons: 4})
            : new WheelEvent('wheel', {...at, deltaY: i % 20 < 10 ? 10 : -10}));
        await new Promise(requestAnimationFrame);
        context.getImageData(0, 0, 1, 1);
        const start = await began;
        if (last) frames.push([start - last, performance.now() - start, stage.viewport.origin[0]]);
        last = start;
    }
    return frames;"""


def frame_times(page: Page, kind: str, count: int) -> dict[str, float]:
    middle = page.at(0, 0)
    page.mouse("Pressed", middle, button="middle")
    between, work, origins = zip(*page.on_stage(_FRAMES, kind, count))
    page.mouse("Released", middle, button="middle")
    assert len(set(origins)) > 1, "the view did not move"
    return {"median frame": statistics.median(between),
            "95th percentile": statistics.quantiles(between, n=20)[-1],
            "median painting": statistics.median(work)}


def measure(bench: Bench) -> None:
    if not find_chromium():
        print("panning is skipped: there is no chromium on the PATH", file=sys.stderr)
        return
    entities, frames = bench.size(10_000), bench.size(FRAMES)
    with bench.site(level=entities) as site, \
            contextlib.closing(Browser(bench.scratch())) as browser:
        page = Page(browser).enter(site.server.invite, "level")
        for kind in ("panning", "zooming"):
            seen, = bench.medians(lambda: frame_times(page, kind, frames))
            bench.report_several(f"The web page, {kind} {entities:,} entities",
                                 {what: (value, "ms") for what, value in seen.items()}, "16 ms")
        assert not page.faults
