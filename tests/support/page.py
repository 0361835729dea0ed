"""The web page in a tab, as a designer meets it."""

from typing import Any, Optional
from urllib.parse import urlencode, urlsplit

from .browser import Point, Tab
from .server import invite_field
from .waiting import wait_for


def sign_in_link(invite: str, **place: str) -> str:
    fragment = urlencode({"token": invite_field(invite, "token"), **place})
    return f"http://{urlsplit(invite).netloc}/#{fragment}"


def field(label: str) -> str:
    return f'.panel :is(input, select)[aria-label="{label}"]'


class Page(Tab):
    def enter(self, invite: str, scene: Optional[str] = None) -> "Page":
        self.load(sign_in_link(invite, **({"scene": scene} if scene else {})))
        self.see(".stage" if scene else ".status.online")
        return self

    def on_stage(self, body: str, *arguments: Any) -> Any:
        """Runs statements that are given `stage` and `args`, once the stage has been painted."""
        return self.run(f"""async (...args) => {{
            const {{stage}} = (await import('./main.js')).app.page;
            await new Promise(requestAnimationFrame);
            {body} }}""", *arguments)

    def at(self, x: float, y: float) -> Point:
        """Where a point of the world is in the window, seen from the front."""
        return self.on_stage("""const {left, top} = stage.element.getBoundingClientRect();
            const [x, y] = stage.viewport.toScreen(args);
            return [left + x, top + y];""", x, -y)

    def colors(self, *points: Point, overlay: bool = False) -> list[list[int]]:
        """The red, green, blue and alpha that are painted at these points of the world."""
        return self.on_stage("""const canvas = stage.element.children[args[0]];
            const {width, height} = canvas;
            const {data} = canvas.getContext('2d').getImageData(0, 0, width, height);
            return args[1].map((point) => {
                const [x, y] = stage.viewport.toScreen([point[0], -point[1]]).map(Math.floor);
                return [...data.subarray(4 * (y * width + x)).subarray(0, 4)];
            });""", int(overlay), points)

    def labels(self) -> list[str]:
        """What is written over the scene in the next frame."""
        return self.on_stage("""const context = stage.element.lastChild.getContext('2d');
            const written = [];
            context.fillText = (text) => written.push(text);
            stage.repaint();
            await new Promise(requestAnimationFrame);
            delete context.fillText;
            return written;""")

    def grab(self, start: Point, end: Point) -> None:
        """Begins a drag between two points of the world, and does not let go."""
        self.mouse("Pressed", self.at(*start))
        self.mouse("Moved", self.at(*end))

    def drag(self, start: Point, end: Point) -> None:
        self.grab(start, end)
        self.mouse("Released", self.at(*end))

    def select(self, name: str) -> None:
        self.click(".row", name)
        self.see(".subject h2", name)

    def set(self, label: str, text: str) -> None:
        self.fill(field(label), text)
        self.press("Enter")

    def value(self, label: str) -> str:
        return self.first(field(label), "e.value")

    def wait_for_value(self, label: str, value: str) -> None:
        wait_for(lambda: self.value(label) == value, f"{label} to be {value}")

    def saved(self) -> None:
        """Waits until the server has answered every edit."""
        self.see(".status.online")
