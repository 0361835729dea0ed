"""The steps that most tests of a running server begin with."""

import os
import shutil

import pytest

from .process import ROOT, run
from .scenes import level, set_field
from .user import User

FILE = "level.hazel"
NAME = "level"
POSITION = "TransformComponent.Translation"
DOOR, CRATE, BARREL = 101, 102, 103


def share(author: User, *others: User) -> None:
    """Publishes the small level, and gives each of the others a working copy."""
    author.write(FILE, level())
    author.run("publish", FILE, "--as", NAME)
    for user in others:
        user.run("clone", NAME, FILE)


def move(user: User, entity: object, x: int, code: int = 0) -> None:
    """Edits the working copy and syncs it."""
    user.run("set", FILE, entity, POSITION, f"[{x}, 0, 0]")
    user.run("sync", "-m", f"{entity} to {x}", code=code)


def moved(entity: object, x: int) -> str:
    """The same edit as a diff."""
    return set_field(entity, POSITION, [x, 0, 0])


def exported(user: User) -> str:
    return user.run("export", NAME).out


def need_program(name: str) -> str:
    """The path of a program that is not ours. Skips the test if it is not installed."""
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:{ROOT}/build-tools")
    return found or pytest.skip(f"{name} is not installed")


def need_namespace(*options: str) -> list[str]:
    """The start of a command that runs in namespaces of its own, or a skip."""
    command = [need_program("unshare"), "--map-root-user", *options]
    if run([*command, "true"], code=None).code != 0:
        pytest.skip("this system does not allow user namespaces")
    return command
