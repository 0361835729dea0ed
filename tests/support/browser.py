"""Headless Chromium, driven over its DevTools pipe with real mouse and keyboard events."""

import base64
import fcntl
import itertools
import json
import os
import queue
import shutil
import subprocess
import threading
from pathlib import Path
from typing import Any, Optional, Sequence

from .waiting import PATIENCE, wait_for

Point = Sequence[float]

_FLAGS = """--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync --disable-extensions
    --disable-dev-shm-usage --disable-background-timer-throttling --force-color-profile=srgb
    --disable-features=SpareRendererForSitePerProcess --no-startup-window
    --ignore-certificate-errors""".split()
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_MODIFIERS = {"Alt": 1, "Ctrl": 2, "Shift": 8}
_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38,
              "ArrowRight": 39, "Backspace": 8, "F2": 113, "ArrowDown": 40, "Delete": 46}


def find_chromium() -> Optional[str]:
    names = (os.environ.get("SCENESYNC_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


class Browser:
    """One Chromium process, with a new profile."""

    def __init__(self, folder: Path) -> None:
        (commands, self._commands), (self._messages, messages) = os.pipe(), os.pipe()

        def give_pipes() -> None:
            # Chromium expects them as descriptors 3 and 4, which either of them may be now.
            moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, messages)]
            for wanted, end in enumerate(moved, 3):
                os.dup2(end, wanted)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self._process = subprocess.Popen(
            [str(find_chromium()), *_FLAGS, _ONLY_LOOPBACK, *as_root, f"--user-data-dir={folder}"],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, close_fds=False,
            preexec_fn=give_pipes)
        os.close(commands)
        os.close(messages)
        self._ids = itertools.count(1)
        self._replies: queue.Queue[dict[str, Any]] = queue.Queue()
        self.events: dict[str, list[dict[str, Any]]] = {}
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        rest = b""
        while data := os.read(self._messages, 1 << 20):
            *whole, rest = (rest + data).split(b"\0")
            for message in map(json.loads, whole):
                if "id" in message:
                    self._replies.put(message)
                else:
                    self.events.setdefault(message.get("sessionId", ""), []).append(message)
        os.close(self._messages)

    def call(self, method: str, session: Optional[str] = None, **params: Any) -> Any:
        command = {"id": next(self._ids), "method": method, "params": params}
        if session:
            command["sessionId"] = session
        with open(self._commands, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(command).encode() + b"\0")
        while (reply := self._replies.get(timeout=PATIENCE))["id"] != command["id"]:
            pass
        assert "error" not in reply, f"{method}: {reply['error']}"
        return reply["result"]

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        os.close(self._commands)
        try:
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()


class Tab:
    """Elements are named by a CSS selector, and perhaps by text that they hold."""

    REPORTED = "ws"  # the last kind of request that the page makes and `requested` has

    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        target = browser.call("Target.createTarget", url="about:blank", newWindow=True)
        self._session = browser.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.reset()

    def reset(self) -> None:
        """Makes it as good as a new tab, which would cost much more."""
        self.run("() => origin === 'null' || [localStorage, sessionStorage].map((s) => s.clear())")
        self.load("about:blank")
        self.browser.events.pop(self._session, None)
        self.resize(1280, 800)
        self.prefer("light")

    def call(self, method: str, **params: Any) -> Any:
        return self.browser.call(method, self._session, **params)

    def events(self, method: str) -> list[Any]:
        seen = list(self.browser.events.get(self._session, ()))
        return [event["params"] for event in seen if event["method"] == method]

    @property
    def faults(self) -> list[str]:
        """Uncaught exceptions, and whatever the Content-Security-Policy had to block."""
        thrown = [event["exceptionDetails"] for event in self.events("Runtime.exceptionThrown")]
        logged = [event["entry"] for event in self.events("Log.entryAdded")]
        return ([str(details.get("exception", details).get("description")) for details in thrown]
                + [entry["text"] for entry in logged if entry["source"] == "security"])

    @property
    def requested(self) -> list[str]:
        """The URLs as they were sent, and so without their fragments."""
        return ([event["request"]["url"] for event in self.events("Network.requestWillBeSent")]
                + [event["url"] for event in self.events("Network.webSocketCreated")])

    @property
    def alerts(self) -> list[Any]:
        return self.events("Page.javascriptDialogOpening")

    def resize(self, width: int, height: int, ratio: float = 1) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=ratio, mobile=False)

    def prefer(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])

    def go(self, url: str) -> None:
        """Does not wait for the page."""
        self.call("Page.navigate", url=url)

    def load(self, url: Optional[str] = None) -> None:
        """Loads a new document, or the same one again."""
        loads = len(self.events("Page.loadEventFired"))
        if url:
            self.go(url)
        else:
            self.call("Page.reload")
        wait_for(lambda: len(self.events("Page.loadEventFired")) > loads, "the page to load")

    def run(self, function: str, *arguments: Any) -> Any:
        """Calls a JavaScript function, which may be asynchronous."""
        answer = self.call("Runtime.evaluate", awaitPromise=True, returnByValue=True,
                           expression=f"({function})(...{json.dumps(arguments)})")
        assert "exceptionDetails" not in answer, answer["result"].get("description")
        return answer["result"].get("value")

    def each(self, selector: str, expression: str, holding: str = "") -> list[Any]:
        """The value of an expression of `e`, for each element that matches now."""
        return self.run(f"""(selector, text) => [...document.querySelectorAll(selector)]
            .filter((e) => e.textContent.includes(text)).map((e) => {expression})""",
                        selector, holding)

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "e.textContent")

    def first(self, selector: str, expression: str, holding: str = "") -> Any:
        def found() -> list[Any]:
            assert not self.faults
            return self.each(selector, expression, holding)

        return wait_for(found, f"{selector} {holding}")[0]

    def see(self, selector: str, holding: str = "") -> str:
        """Waits for the element, and returns its text."""
        return self.first(selector, "e.textContent", holding)

    def gone(self, selector: str, holding: str = "") -> None:
        wait_for(lambda: not self.each(selector, "1", holding), f"no {selector} {holding}")

    def middle(self, selector: str, holding: str = "") -> Point:
        box = self.first(selector, "(e.scrollIntoView({block: 'nearest'}),"
                         " e.getBoundingClientRect().toJSON())", holding)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def mouse(self, kind: str, point: Point, button: str = "left", held: str = "",
              count: int = 1) -> None:
        """`kind` is Pressed, Moved or Released, `held` a modifier, and `count` 2 in the second
        half of a double click. To hover, move with the button "none"."""
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=point[0], y=point[1],
                  button=button, clickCount=count, modifiers=_MODIFIERS.get(held, 0))

    def click_at(self, point: Point, **options: Any) -> None:
        self.mouse("Pressed", point, **options)
        self.mouse("Released", point, **options)

    def click(self, selector: str, holding: str = "", **options: Any) -> None:
        self.click_at(self.middle(selector, holding), **options)

    def double_click(self, selector: str, holding: str = "") -> None:
        """Both clicks land on one spot, whatever has come there meanwhile."""
        point = self.middle(selector, holding)
        self.click_at(point)
        self.click_at(point, count=2)

    def slide(self, start: Point, end: Point, **options: Any) -> None:
        """A whole drag between two points of the window."""
        for kind, point in (("Pressed", start), ("Moved", end), ("Released", end)):
            self.mouse(kind, point, **options)

    def press(self, *chords: str) -> None:
        """Each is a key, perhaps with modifiers: "n", "Enter", "Ctrl+Shift+z"."""
        for chord in chords:
            *held, key = chord.split("+")
            text = "\r" if key == "Enter" else key if len(key) == 1 and not held else ""
            code = _KEY_CODES.get(key) or (ord(key.upper()) if key.isalnum() else 0)
            event = {"key": key, "windowsVirtualKeyCode": code,
                     "modifiers": sum(_MODIFIERS[name] for name in held)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def type(self, text: str) -> None:
        self.call("Input.insertText", text=text)

    def fill(self, selector: str, text: str) -> None:
        """Replaces a field's contents, without committing them."""
        self.first(selector, "(e.focus(), e.select(), true)")
        self.type(text)

    def choose(self, selector: str, value: str) -> None:
        self.first(selector, f"(e.value = {json.dumps(value)},"
                   " e.dispatchEvent(new Event('change', {bubbles: true})))")

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
