"""The folders include each other in one direction only, as docs/development.md describes."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]
TOPS = ("common", "protocol", "server", "client")
# Lowest first. `system` stands apart.
COMMON = ("base", "yaml", "schema", "dialect", "scene", "merge", "habits", "check")
MAY_USE = {"common": {"common"}, "protocol": {"common", "protocol"},
           "server": {"common", "protocol", "server"}, "client": {"common", "protocol", "client"}}

SOURCES = {PurePosixPath(path.relative_to(ROOT)): path.read_text()
           for top in TOPS for path in (ROOT / top).rglob("*.[ch]")}
INCLUDES = [(source, PurePosixPath(name)) for source, text in SOURCES.items()
            for name in re.findall(r'^#include "(.*)"', text, re.M)]


def find_circle(includes):
    uses = defaultdict(set)
    for source, header in includes:
        if source.parent != header.parent:
            uses[str(source.parent)].add(str(header.parent))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def is_allowed(source, header):
    if header.parts[0] not in MAY_USE[source.parts[0]]:
        return False
    if header.parts[:2] == ("common", "system"):
        return source.parts[0] in ("server", "client") or source.parts[1] == "system"
    if source.parts[0] != "common":
        return True
    highest = "base" if source.parts[1] == "system" else source.parts[1]
    return COMMON.index(header.parts[1]) <= COMMON.index(highest)


def test_includes_are_written_from_the_top():
    assert len(INCLUDES) > 100
    assert [(source, header) for source, header in INCLUDES if header not in SOURCES] == []


def test_no_folders_include_each_other():
    assert find_circle(INCLUDES) is None
    assert find_circle([*INCLUDES, (PurePosixPath("common/base/a.c"),
                                    PurePosixPath("common/merge/b.h"))])


def test_each_layer_includes_only_those_below_it():
    assert [f"{source}: {header}" for source, header in INCLUDES
            if not is_allowed(source, header)] == []


def test_what_decides_has_no_loop_and_no_database():
    deciding = [source for source in SOURCES
                if source.parts[0] in ("common", "protocol") and source.parts[1] != "system"]
    assert [source for source in deciding
            if re.search(r"#include <(uv|sqlite3)\.h>", SOURCES[source])] == []


def test_no_type_is_defined_twice():
    definers = defaultdict(list)
    for source, text in SOURCES.items():
        for name in re.findall(r"^(?:typedef )?(?:struct|enum|union) (scn_\w+) \{", text, re.M):
            # Each platform has its own definition of what is opaque.
            definers[name].append(re.sub(r"_(posix|windows)\.c$", "", str(source)))
    assert "scn_error" in definers
    assert {name: files for name, files in definers.items() if len(set(files)) > 1} == {}
