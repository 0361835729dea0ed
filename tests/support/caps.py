"""Caps on a program's memory and CPU time. Past either it is killed, which fails the test."""

from typing import Any

from .process import program


def caps(name: str, mib: int = 512, seconds: int = 60) -> dict[str, Any]:
    """The `wrapper` and `env` to run the program with, as make_server takes them."""
    # A sanitizer reserves terabytes of address space, so it has to count for itself.
    sanitized = b"__asan_init" in program(name).read_bytes()
    memory = [] if sanitized else [f"--data={mib << 20}"]
    return {"wrapper": ["prlimit", f"--cpu={seconds}", *memory],
            "env": {"ASAN_OPTIONS": f"hard_rss_limit_mb={2 * mib}:exitcode=99"}}
