"""Runs a command with a fault at one of its steps on the disk."""

import itertools
import os

import pytest

from .process import program

# Trying every step takes about a minute under the sanitizers.
STRIDE = 1 if os.environ.get("SCENESYNC_EVERY_STEP") else 7


def interfere(user, how, step, *arguments, **settings):
    """Returns the command's result, or None if it has fewer steps."""
    mark = user.home / "reached"
    mark.unlink(missing_ok=True)
    result = user.run(*arguments, code=None, env={
        "LD_PRELOAD": str(program("interfere.so")), "ASAN_OPTIONS": "verify_asan_link_order=0",
        "INTERFERE_HOW": how, "INTERFERE_AT": str(step), "INTERFERE_MARK": str(mark), **settings})
    return result if mark.exists() else None


def steps(stride=STRIDE):
    yield from itertools.islice(itertools.count(1, stride), 200)
    pytest.fail("the command has no last step")
