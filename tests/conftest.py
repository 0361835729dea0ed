"""Fixtures for every test that drives the built programs. Each cleans up what it starts."""

import contextlib
import itertools
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

import pytest

pytest.register_assert_rewrite("support")

from support import Proxy, Server, User  # noqa: E402
from support.bystander import Bystander  # noqa: E402
from support.editor import Editor  # noqa: E402
from support.protocol_team import Team  # noqa: E402
from support.release import Release, built_release  # noqa: E402


@pytest.fixture
def cleanup() -> Iterator[contextlib.ExitStack]:
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def make_server(tmp_path: Path, cleanup: contextlib.ExitStack) -> Callable[..., Server]:
    """make_server(*flags, env=, wrapper=, data=, binary=) gives a server, not yet started."""
    numbers = itertools.count(1)

    def make(*flags: object, data: Optional[Path] = None, **options: Any) -> Server:
        made = Server(data or tmp_path / f"server{next(numbers)}", *flags, **options)
        cleanup.callback(made.close)
        return made

    return make


@pytest.fixture
def server(make_server: Callable[..., Server]) -> Server:
    return make_server().start()


@pytest.fixture
def make_user(tmp_path: Path, cleanup: contextlib.ExitStack) -> Callable[..., User]:
    """make_user(name, invite=None, client=None), where `client` replaces the command."""

    def make(name: str, *arguments: Any, **options: Any) -> User:
        made = User(tmp_path, name, *arguments, **options)
        cleanup.callback(made.close)
        return made

    return make


@pytest.fixture
def local(make_user: Callable[..., User]) -> User:
    """Someone with no server."""
    return make_user("local")


@pytest.fixture
def admin(server: Server, make_user: Callable[..., User]) -> User:
    return make_user("admin", server.invite)


@pytest.fixture
def join(admin: User, make_user: Callable[..., User]) -> Callable[..., User]:
    """join(name, *flags of `invite`, client=None) gives a user with an invite of their own."""

    def invite(name: str, *flags: object, **options: Any) -> User:
        return make_user(name, admin.run("invite", name, *flags).out.strip(), **options)

    return invite


@pytest.fixture
def proxy(server: Server, cleanup: contextlib.ExitStack) -> Proxy:
    """In front of `server`. Send a user through it with user.invite = proxy.route(user.invite)."""
    return cleanup.enter_context(contextlib.closing(Proxy(server.port)))


@pytest.fixture
def studio(server: Server, cleanup: contextlib.ExitStack) -> Team:
    """Protocol clients on a server that has the scene "level": Door, Crate and Barrel."""
    team = Team(server, cleanup)
    team.admin.publish()
    return team


@pytest.fixture
def bystander(server: Server, cleanup: contextlib.ExitStack) -> Bystander:
    """Edits the scene "level" on `server` throughout the test, and must notice nothing."""
    return cleanup.enter_context(contextlib.closing(Bystander(server)))


@pytest.fixture
def editor(cleanup: contextlib.ExitStack) -> Callable[..., Editor]:
    """editor(user, file=) opens that working file in an editor that never reloads."""

    def open_file(user: User, **options: str) -> Editor:
        return cleanup.enter_context(contextlib.closing(Editor(user, **options)))

    return open_file


@pytest.fixture(scope="session")
def release() -> Release:
    """The released programs: join("old", client=release.client), or binary=release.server."""
    return built_release()
