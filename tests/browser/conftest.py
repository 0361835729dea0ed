"""One browser, and the same few tabs of it, serve every test of a run."""

import contextlib
import os
from typing import Callable, Iterator

import pytest

from support import User, entity, scene
from support.browser import Browser, find_chromium
from support.firefox import Firefox, FirefoxPage, find_firefox
from support.page import Page
from support.team import FILE, NAME


@pytest.fixture(scope="session")
def open_page(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[[], Page]]:
    profile = tmp_path_factory.mktemp("profile")
    if os.environ.get("SCENESYNC_BROWSER") == "firefox":
        assert find_firefox(), "there is no firefox-esr or firefox on the PATH"
        with contextlib.closing(Firefox(profile)) as firefox:
            yield lambda: FirefoxPage(firefox)
        return
    if not find_chromium():
        pytest.skip("there is no chromium on the PATH; SCENESYNC_CHROMIUM names another")
    with contextlib.closing(Browser(profile)) as chromium:
        yield lambda: Page(chromium)


@pytest.fixture(scope="session")
def spare_pages() -> list[Page]:
    return []


@pytest.fixture
def new_page(open_page: Callable[[], Page],
             spare_pages: list[Page]) -> Iterator[Callable[[], Page]]:
    """Fails the test if any page threw an exception or broke its Content-Security-Policy."""
    pages: list[Page] = []

    def take() -> Page:
        pages.append(spare_pages.pop() if spare_pages else open_page())
        return pages[-1]

    yield take
    faults = [fault for page in pages for fault in page.faults]
    for page in pages:
        page.reset()
        spare_pages.append(page)
    assert not faults


@pytest.fixture
def published(admin: User) -> User:
    """The admin, who has published a red Door at (-4, 0), a green Crate at (0, 0) and a blue
    Barrel at (4, 3)."""
    things = (("Door", [-4, 0, 0], [1, 0, 0, 1]), ("Crate", [0, 0, 0], [0, 1, 0, 1]),
              ("Barrel", [4, 3, 0], [0, 0, 1, 1]))
    admin.write(FILE, scene(*(entity(id, name, place, SpriteRendererComponent={"Color": color})
                              for id, (name, place, color) in enumerate(things, 101))))
    admin.run("publish", FILE, "--as", NAME)
    return admin
