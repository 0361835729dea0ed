"""tests/windows/run unpacks the zip, starts Wine and names the zip's folder in a variable."""

import os
from pathlib import Path
from typing import Callable

import pytest

from support import User, run


@pytest.fixture(autouse=True, scope="session")
def package() -> Path:
    if "SCENESYNC_WINDOWS" not in os.environ:
        pytest.skip("it needs a cross-build and Wine, which take minutes: run tests/windows/run")
    return Path(os.environ["SCENESYNC_WINDOWS"])


@pytest.fixture
def client(package: Path) -> list[object]:
    return ["wine", package / "scenesync.exe"]


@pytest.fixture
def designer(join: Callable[..., User], client: list[object]) -> User:
    """On Windows, where `admin` is on Linux."""
    return join("designer", client=client)


def build(name: str, folders: pytest.TempPathFactory) -> list[object]:
    """The command that NAME_windows.c describes."""
    built = folders.mktemp(name) / f"{name}.exe"
    run(["x86_64-w64-mingw32-gcc", Path(__file__).with_name(f"{name}_windows.c"), "-lcrypt32",
         "-o", built])
    return ["wine", built]


@pytest.fixture(scope="session")
def neighbour(tmp_path_factory: pytest.TempPathFactory) -> list[object]:
    return build("neighbour", tmp_path_factory)


@pytest.fixture(scope="session")
def desktop(tmp_path_factory: pytest.TempPathFactory) -> list[object]:
    return build("desktop", tmp_path_factory)
