"""How the programs under test were built, for tests that link others to the library."""

import re

from .process import BIN

BUILD = BIN.parent


def setting(name: str) -> str:
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def link_flags() -> list[str]:
    return [f"-fsanitize={setting('SCN_SANITIZE')}"] if setting("SCN_SANITIZE") else []
