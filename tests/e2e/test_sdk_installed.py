"""The installed library, and the examples built against it away from the checkout."""

import re
import shutil

import pytest

from support import entity, run, scene, wait_for
from support.build import BUILD, link_flags, setting
from support.editors import Conversation
from support.team import FILE, NAME, exported, need_program, share

LONG = 600


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdk")
    run(["cmake", "--install", BUILD, "--component", "sdk", "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def examples(prefix):
    source = shutil.copytree(prefix / "share/scenesync/examples", prefix.parent / "examples")
    with (source / "CMakeLists.txt").open("a") as lists:
        lists.write("add_executable(join-static join.c)\n"
                    "target_link_libraries(join-static PRIVATE scenesync::static)\n")
    strict = "-Wall -Wextra -Wpedantic -Werror"
    run(["cmake", "-S", source, "-B", source / "build", f"-DCMAKE_PREFIX_PATH={prefix}",
         f"-DEnTT_DIR={setting('EnTT_DIR')}", f"-DCMAKE_C_COMPILER={setting('CMAKE_C_COMPILER')}",
         f"-DCMAKE_CXX_COMPILER={setting('CMAKE_CXX_COMPILER')}", f"-DCMAKE_C_FLAGS={strict}",
         f"-DCMAKE_CXX_FLAGS={strict}", f"-DCMAKE_EXE_LINKER_FLAGS={' '.join(link_flags())}"],
        timeout=LONG)
    run(["cmake", "--build", source / "build", "-j", 2], timeout=LONG)
    return source / "build"


def symbols(*arguments):
    lines = run(["nm", *arguments]).out.splitlines()
    return {line.split()[-1].partition("@")[0] for line in lines if line and line[-1] != ":"}


def test_both_libraries_export_the_header_and_nothing_else(prefix):
    header = (prefix / "include/scenesync/scenesync.h").read_text()
    public = set(re.findall(r"^SCN_API [^(]*?(\w+)\(", header, re.MULTILINE))
    assert "scn_version" in public
    assert symbols("-D", "--defined-only", next(prefix.rglob("libscenesync.so"))) == public
    assert symbols("-g", "--defined-only", next(prefix.rglob("libscenesync.a"))) == public


def test_the_library_cannot_print_exit_or_set_a_handler(prefix):
    used = symbols("-D", "-u", next(prefix.rglob("libscenesync.so")))
    assert "malloc" in used or "calloc" in used
    assert not used & {"stdout", "stderr", "printf", "__printf_chk", "puts", "perror", "exit",
                       "_exit", "signal", "__sysv_signal", "sigaction", "setlocale", "uv_spawn"}


def test_the_c_examples_edit_a_scene(admin, prefix, examples, tmp_path):
    source = prefix / "share/scenesync/examples/join.c"
    assert len(source.read_text().splitlines()) < 60
    folder = next(prefix.rglob("scenesync.pc")).parent
    flags = run([need_program("pkg-config"), "--cflags", "--libs", "scenesync"],
                env={"PKG_CONFIG_PATH": str(folder)}).out.split()
    run([setting("CMAKE_C_COMPILER"), "-std=c99", source, "-o", tmp_path / "join", *flags,
         *link_flags(), f"-Wl,-rpath,{folder.parent}"])
    share(admin)
    for join in (examples / "example-join", examples / "join-static", tmp_path / "join"):
        run([join, NAME, "Door"], env=admin.variables())
    assert "Translation: [0, 3, 0]" in exported(admin)
    run([examples / "example-scatter", NAME, "Crate", 20], env=admin.variables())
    assert len(set(re.findall(r"Tag: Crate \d+\s+\S+\s+(Translation.*)", exported(admin)))) == 20
    assert admin.json("log", NAME)[0]["revision"] == 5
    assert "Nobody" in run([tmp_path / "join", NAME, "Nobody"], env=admin.variables(), code=1).err


class Editor(Conversation):
    def do(self, line):
        self.say(line)
        lines = []
        while (heard := self.hear()) != "ok":
            assert heard[0].isdigit(), heard
            lines.append(heard)
        return lines


def test_two_entt_editors_agree_through_a_disconnection_and_play(admin, join, proxy, examples,
                                                                 cleanup):
    if not (examples / "example-entt").exists():
        pytest.skip("EnTT was not found; name its prefix in CMAKE_PREFIX_PATH")
    script = {"ClassName": "Sandbox.Player",
              "ScriptFields": [{"Name": "Speed", "Type": "Float", "Data": 2}]}
    admin.write(FILE, scene(entity(101, "Door", Mystery={"Kept": 1}), entity(102, "Crate"),
                            entity(103, "Hero", ScriptComponent=script)))
    admin.run("publish", FILE, "--as", NAME)
    users = join("ada"), join("ben")
    users[1].invite = proxy.route(users[1].invite)
    ada, ben = (Editor([examples / "example-entt", NAME], user.variables()) for user in users)
    for editor in (ada, ben):
        cleanup.callback(editor.close)
        editor.do("sync")

    proxy.refuse = True
    proxy.cut()
    ben.do("move Crate 2 0 0")
    ada.do("move Door 1 0 0")
    ada.do("play")
    for line in ("move Door 50 0 0", "move Hero 3 0 0"):
        ada.do(line)
    proxy.refuse = False
    ben.do("sync")
    assert ada.do("list") == ["101 Door at 50 0 0", "102 Crate at 0 0 0",
                              "103 Hero at 3 0 0 speed 2"]
    ada.do("keep Hero")
    ada.do("stop")

    expected = ["101 Door at 1 0 0", "102 Crate at 2 0 0", "103 Hero at 3 0 0 speed 2"]
    wait_for(lambda: ada.do("list") == ben.do("list") == expected, "their structs to agree")
    assert admin.json("log", NAME)[0]["revision"] == 4
    assert "Kept: 1" in exported(admin)
    ada.do(f"schema {admin.folder / 'engine.yaml'}")
    admin.run("schema", "set", NAME, "engine.yaml")
    ada.do("move Door 4 0 0")
    wait_for(lambda: "101 Door at 4 0 0" in ben.do("list"), "an edit under the new schema")
