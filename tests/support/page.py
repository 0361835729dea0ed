"""The web page in a tab, as a designer meets it."""

import os
from typing import Any, Optional
from urllib.parse import urlencode, urlsplit

import yaml

from .browser import Point, Tab
from .proxy import Proxy
from .server import invite_field
from .team import FILE, NAME
from .user import User
from .waiting import wait_for

SCHEME = os.environ.get("SCENESYNC_PAGE_SCHEME", "http")


def link(invite: str, **place: str) -> str:
    return f"{SCHEME}://{urlsplit(invite).netloc}/#{urlencode(place)}"


def sign_in_link(invite: str, **place: str) -> str:
    return link(invite, token=invite_field(invite, "token"), **place)


def field(label: str) -> str:
    return f'.panel :is(input, select)[aria-label="{label}"]'


class Page(Tab):
    def enter(self, invite: str, scene: Optional[str] = None) -> "Page":
        self.load(sign_in_link(invite, **({"scene": scene} if scene else {})))
        self.see(".stage" if scene else ".status.online")
        self.saved()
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
        """What is written over the scene, once the view has rested."""
        return self.on_stage("""await new Promise((rested) => setTimeout(rested, 150));
            const context = stage.element.lastChild.getContext('2d');
            const written = [];
            context.fillText = (text) => written.push(text);
            stage.repaint();
            await new Promise(requestAnimationFrame);
            delete context.fillText;
            return [...new Set(written)];""")

    def handle(self, color: str, share: float = 1) -> Point:
        """A point of the handle for the axis x, y or z, in the window."""
        return self.on_stage("""const {left, top} = stage.element.getBoundingClientRect();
            const {points} = stage.handles.find(({color}) => color === args[0]);
            const [x, y] = points[Math.round(args[1] * (points.length - 1))];
            return [left + x, top + y];""", color, share)

    def grab(self, start: Point, end: Point) -> None:
        """Begins a drag between two points of the world, and does not let go."""
        self.mouse("Pressed", self.at(*start))
        self.mouse("Moved", self.at(*end))

    def drag(self, start: Point, end: Point, **options: Any) -> None:
        self.slide(self.at(*start), self.at(*end), **options)

    def select(self, name: str, *others: str) -> None:
        self.click(".row", name)
        self.see(".subject h2", name)
        for other in others:
            self.click(".row", other, held="Ctrl")

    def names(self) -> list[str]:
        return self.texts(".row .name")

    def pick(self, opener: str, item: str) -> None:
        """Chooses from the menu of the button with this label."""
        self.click(f'button[aria-label="{opener}"]')
        self.click(".menu li", item)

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

    def go_offline(self, proxy: Proxy) -> None:
        proxy.refuse = True
        proxy.cut()
        self.see(".banner", "No connection")

    def go_online(self, proxy: Proxy) -> None:
        proxy.refuse = proxy.drop_down = False
        self.each(".banner button", "e.click()", "Try now")
        self.saved()


def entities(user: User, name: str = NAME) -> dict[str, Any]:
    """Those of the scene on the server, by their tags."""
    listed = yaml.safe_load(user.run("export", name).out)["Entities"]
    return {item["TagComponent"]["Tag"]: item for item in listed}


def transform(user: User, name: str) -> dict[str, Any]:
    return entities(user)[name]["TransformComponent"]


def position(user: User, name: str) -> list[float]:
    return transform(user, name)["Translation"]


def publish(user: User, text: str, file: str = FILE, name: str = NAME) -> None:
    user.write(file, text)
    user.run("publish", file, "--as", name)


def submit(user: User, diff: str, code: int = 0) -> None:
    user.run("submit", NAME, "-", stdin=diff, code=code)
