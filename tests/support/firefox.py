"""Headless Firefox, driven over WebDriver BiDi, with the same tabs as Chromium has."""

import asyncio
import base64
import itertools
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, Optional

import websockets

from .browser import Point
from .page import Page
from .waiting import PATIENCE, wait_for

# No name is looked up, so Firefox reaches only loopback.
_PREFERENCES = {"network.dns.disabled": True,
                "network.websocket.delay-failed-reconnects": False, "focusmanager.testmode": True,
                "dom.min_background_timeout_value": 4}
_KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008",
         "Ctrl": "\ue009", "Alt": "\ue00a", "Escape": "\ue00c", "ArrowLeft": "\ue012",
         "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015", "Delete": "\ue017",
         "F2": "\ue032"}
_BUTTONS = {"left": 0, "middle": 1, "right": 2}


def find_firefox() -> Optional[str]:
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    """One Firefox process, with a new profile."""

    def __init__(self, folder: Path) -> None:
        (folder / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items()))
        self._process = subprocess.Popen(
            [str(find_firefox()), "--headless", "--no-remote", "--profile", folder,
             "--remote-debugging-port", "0"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._ids = itertools.count(1)
        self._loop = asyncio.new_event_loop()
        self.in_front: Optional[str] = None
        self.events: list[dict[str, Any]] = []
        address = folder / "WebDriverBiDiServer.json"
        try:
            wait_for(lambda: address.exists() and address.stat().st_size, "Firefox to listen")
            port = json.loads(address.read_text())["ws_port"]
            self._socket = self._loop.run_until_complete(self._connect(port))
            self.call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
            self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent",
                                                   "browsingContext.userPromptOpened"])
        except BaseException:
            self._process.kill()
            raise

    @staticmethod
    async def _connect(port: int) -> Any:
        return await websockets.connect(f"ws://127.0.0.1:{port}/session", max_size=None,
                                        ping_interval=None, close_timeout=0.2)

    async def _call(self, command: dict[str, Any]) -> dict[str, Any]:
        await self._socket.send(json.dumps(command))
        while (message := json.loads(await self._socket.recv())).get("id") != command["id"]:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        command = {"id": next(self._ids), "method": method, "params": params}
        reply = self._loop.run_until_complete(asyncio.wait_for(self._call(command), PATIENCE))
        assert reply["type"] == "success", f"{method}: {reply}"
        return reply["result"]

    def close(self) -> None:
        try:
            self.call("browser.close")
            self._loop.run_until_complete(self._socket.close())
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()
            self._loop.close()


class FirefoxPage(Page):
    REPORTED = "http"

    def __init__(self, firefox: Firefox) -> None:
        self._firefox = firefox
        self._context = firefox.call("browsingContext.create", type="window")["context"]
        self._seen = 0
        self.reset()

    def reset(self) -> None:
        self.call("input.releaseActions")
        self.run("() => origin === 'null' || [localStorage, sessionStorage].map((s) => s.clear())")
        self.load("about:blank")
        self._seen = len(self._firefox.events)
        self.resize(1280, 800)

    def call(self, method: str, **params: Any) -> Any:
        return self._firefox.call(method, context=self._context, **params)

    def events(self, method: str) -> list[Any]:
        found = [event["params"] for event in self._firefox.events[self._seen:]
                 if event.get("method") == method]
        return [event for event in found
                if event.get("source", event).get("context") == self._context]

    @property
    def faults(self) -> list[str]:
        """Firefox also logs a lost connection as a script's error, which is none."""
        return [entry["text"] for entry in self.events("log.entryAdded")
                if entry["type"] == "javascript" and entry["level"] == "error"
                and not re.search(r"connection to .*wss?://", entry["text"])]

    @property
    def requested(self) -> list[str]:
        return [event["request"]["url"].partition("#")[0]
                for event in self.events("network.beforeRequestSent")]

    @property
    def alerts(self) -> list[Any]:
        return self.events("browsingContext.userPromptOpened")

    def resize(self, width: int, height: int, ratio: float = 1) -> None:
        self.call("browsingContext.setViewport", viewport={"width": width, "height": height},
                  devicePixelRatio=ratio)

    def prefer(self, scheme: str) -> None:
        """Firefox cannot be told the system's, so this uses the page's own switch."""
        if self.run("() => document.documentElement.dataset.theme") != scheme:
            self.click('[aria-label="Switch between light and dark"]')

    def go(self, url: str) -> None:
        self.load(url)

    def load(self, url: Optional[str] = None) -> None:
        self._firefox.in_front = None
        if url:
            self.call("browsingContext.navigate", url=url, wait="complete")
        else:
            self.call("browsingContext.reload", wait="complete")

    def run(self, function: str, *arguments: Any) -> Any:
        answer = self._firefox.call(
            "script.evaluate", target={"context": self._context}, awaitPromise=True,
            expression=f"(async () => JSON.stringify([await ({function})"
            f"(...{json.dumps(arguments)})]))()")
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])[0]

    def _come_forward(self) -> None:
        """A field in a window that is not in front never loses the focus, and so never commits."""
        if self._firefox.in_front != self._context:
            self.call("browsingContext.activate")
            wait_for(lambda: self.run("() => document.hasFocus()"), "the window to come forward")
            self._firefox.in_front = self._context

    def _act(self, kind: str, *actions: dict[str, Any]) -> None:
        self._come_forward()
        self.call("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    @staticmethod
    def _keys(kind: str, *keys: str) -> list[dict[str, str]]:
        return [{"type": kind, "value": _KEYS.get(key, key)} for key in keys]

    def mouse(self, kind: str, point: Point, button: str = "left", held: str = "",
              count: int = 1) -> None:
        actions = [{"type": "pointerMove", "x": round(point[0]), "y": round(point[1])}]
        if kind != "Moved":
            actions.append({"type": "pointerDown" if kind == "Pressed" else "pointerUp",
                            "button": _BUTTONS[button]})
        if held:
            self._act("key", *self._keys("keyDown", held))
        self._act("pointer", *actions)
        if held:
            self._act("key", *self._keys("keyUp", held))

    def double_click(self, selector: str, holding: str = "") -> None:
        self.mouse("Moved", self.middle(selector, holding))
        click = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._act("pointer", *click, *click)

    def press(self, *chords: str) -> None:
        for keys in (chord.split("+") for chord in chords):
            self._act("key", *self._keys("keyDown", *keys), *self._keys("keyUp", *reversed(keys)))

    def type(self, text: str) -> None:
        strokes = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self._act("key", *strokes) if text else self.press("Backspace")

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("browsingContext.captureScreenshot")["data"]))
