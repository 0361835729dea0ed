"""Bounded waits. They end as soon as they can, so the bound can suit a heavily loaded machine."""

import os
import time
from typing import Callable, Optional, TypeVar

PATIENCE = float(os.environ.get("SCENESYNC_TEST_PATIENCE", "90"))

T = TypeVar("T")


def wait_for(condition: Callable[[], Optional[T]], what: str, timeout: float = PATIENCE) -> T:
    """Returns the first true value of `condition`, or fails the test, naming `what`."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while True:
        value = condition()
        if value:
            return value
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
