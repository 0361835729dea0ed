"""Whatever a server says, the client neither crashes nor writes anywhere but its tracked file.

SCENESYNC_TEST_ROUNDS sets how many seeded rounds of random damage are tried.
"""

import contextlib
import os
import random
import re
from pathlib import Path

import pytest
import yaml

from support.meddler import Meddler
from support.protocol_client import Message
from support.team import CRATE, DOOR, FILE, NAME, POSITION, moved, share

ROUNDS = int(os.environ.get("SCENESYNC_TEST_ROUNDS", "3"))
OWN_FOLDER = re.compile(rf"/\.scenesync/({FILE}/|\.gitignore$)")
ODD_VALUES = [None, True, -1, 0, 2**63 - 1, -2**63, 1.5, "", "\0", "%s%n", "x" * 5000, [], [None],
              [[]], [{}], {}, "../../escaped", "\x1b]0;title\x07"]
ODD_BODIES = [b"", b"\xff\xfe", b"[" * 200, b"Changes: 7", b"Changes:\n  - Delete: 999",
              b"Changes:\n  - Create: 101\n    To: []", b"Entities:\n  - 1\n  - [2]"]
COMMANDS = [("sync",), ("status",), ("scenes",), ("log", NAME), ("show", NAME, 2), ("who", NAME),
            ("blame", NAME, DOOR), ("conflicts", NAME), ("export", NAME), ("users",)]


@pytest.fixture
def meddler(server, admin, cleanup):
    share(admin)
    admin.run("submit", NAME, "-", stdin=moved(DOOR, 1))
    return cleanup.enter_context(contextlib.closing(Meddler(server)))


def strays(root: Path, server) -> set[Path]:
    """Files that are neither the server's, a working file, nor in a working copy's own folder."""
    return {path for path in root.rglob("*")
            if path.is_file() and server.data not in path.parents and path.name != FILE
            and not OWN_FOLDER.search(str(path))}


def run_unharmed(user, *command):
    result = user.run(*command, code=None)
    assert result.code in range(5), f"{command} exited {result.code}: {result.err}"
    assert "\x1b" not in result.out + result.err, command
    return result


def test_the_meddler_alone_changes_nothing(meddler, make_user):
    user = make_user("ada", meddler.invite)
    user.run("clone", NAME, FILE)
    assert "[1, 0, 0]" in user.read(FILE)
    for command in COMMANDS:
        user.run(*command)


@pytest.mark.parametrize("keys", [("name", "schema", "user", "author"), ("scene", "batch")])
def test_names_that_look_like_paths_lead_nowhere(server, meddler, make_user, tmp_path, keys):
    for number, path in enumerate(["../../escaped", str(tmp_path / "escaped")]):
        meddler.meddle = lambda message: message.update(
            {key: path for key in keys if key in message})
        user = make_user(f"user{number}", meddler.invite)
        for command in [("clone", NAME, FILE), ("clone", NAME), ("sync",), ("export", NAME)]:
            run_unharmed(user, *command)
    assert not strays(tmp_path, server)
    assert not [path for path in tmp_path.rglob("*") if "escaped" in path.name]


def places(value):
    """Every (container, key) in a header."""
    keys = value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0)
    for key in list(keys):
        yield value, key
        yield from places(value[key])


def damage(message: Message, generator: random.Random) -> None:
    if "protocol" in message or generator.random() < 0.3:
        return
    if message.body and generator.random() < 0.5:
        message.body = generator.choice([*ODD_BODIES, message.body[:len(message.body) // 2]])
        return
    fields = [(holder, key) for holder, key in places(message) if key not in ("type", "re")]
    if fields:
        holder, key = generator.choice(fields)
        holder[key] = generator.choice(ODD_VALUES)


def test_damaged_messages_do_no_harm(server, admin, meddler, make_user, tmp_path):
    for seed in range(ROUNDS):
        print("seed", seed)
        generator = random.Random(seed)
        user = make_user(f"user{seed}", meddler.invite)
        meddler.meddle = lambda message: None
        user.run("clone", NAME, FILE)
        user.run("set", FILE, CRATE, POSITION, f"[{seed}, 1, 0]")
        admin.run("submit", NAME, "-", stdin=moved(CRATE, seed + 1))
        meddler.meddle = lambda message: damage(message, generator)
        for command in [("clone", NAME, f"other/{FILE}"), *COMMANDS]:
            (user.folder / "other").mkdir(exist_ok=True)
            run_unharmed(user, *command)
        assert "Entities" in yaml.safe_load(user.read(FILE))
    assert not strays(tmp_path, server)
