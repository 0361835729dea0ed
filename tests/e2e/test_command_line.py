"""What every command does alike: help, --json, flags, suggestions, colour and completion."""

import os
import pty
import re
import shlex
import shutil
import subprocess

import pytest

from support import entity, level, run, scene
from support.process import ROOT, environment


def on_terminal(user, *arguments, env=None):
    """What the command shows when its standard output is a terminal."""
    ours, theirs = pty.openpty()
    variables = environment(user.variables({"TERM": "xterm", "NO_COLOR": "", **(env or {})}))
    subprocess.run([str(word) for word in user.command(*arguments)], cwd=user.folder,
                   env=variables, stdout=theirs, timeout=60)
    os.close(theirs)
    with os.fdopen(ours, "rb", 0) as screen:
        return screen.read(65536).decode()


def test_every_command_has_help_an_example_that_parses_and_one_json_document(local):
    reference = (ROOT / "docs" / "commands.md").read_text()
    for command in local.json("help"):
        words = command["name"].split()
        text = local.run(*words, "--help").out
        assert f"Example:\n  scenesync {command['name']}" in text
        assert all(f"--{flag['name']}" in text for flag in command["flags"])
        assert re.search(rf"`{command['name']}[ `]", reference), "it is not in docs/commands.md"

        example = shlex.split(re.split(r" [<>|] |\n", command["example"])[0])
        if words == ["login"]:
            example = ["login", "not-an-invite"]
        done = local.run(*example, "--json", code=None)
        assert f"{command['name']} --help" not in done.err, "its example is bad usage"
        assert done.code in (0, 1, 2)
        if done.code == 2:
            assert done.json()["error"]["message"] in done.err
        else:
            done.json()


def test_the_help_of_a_group_lists_only_its_commands(local):
    names = [command["name"] for command in local.json("help")]
    own = [name for name in names if name.startswith("branch ")]
    for words in ("branch", "--help"), ("help", "branch"):
        text = local.run(*words).out
        assert [name for name in names if f"\n  {name} " in text] == own != []
        assert [command["name"] for command in local.json(*words)] == own


def test_version(local):
    assert local.run("--version").out == f"scenesync {local.json('--version')['version']}\n"


@pytest.mark.parametrize("words, expected", [
    ([], "a command is needed"),
    (["mrege"], "did you mean `merge`"),
    (["schema", "infre", "a"], "did you mean `schema infer`"),
    (["create", "a.hazel", "--nmae", "x"], "did you mean --name"),
    (["create", "a.hazel", "--name"], "--name needs a value"),
    (["apply", "a.hazel", "-", "--take=yes"], "--take takes no value"),
    (["get", "a.hazel"], "usage: scenesync get FILE ENTITY [PATH]"),
    (["get", "a.hazel", "Dor"], "did you mean Door"),
    (["get", "a.hazel", "Door", "TransformComponent.Scael"], "did you mean Scale"),
    (["set", "a.hazel", "Door", "TransformComponent.Scael", "[2, 2, 2]"], "did you mean Scale"),
    (["scenes", "--timeout", "soon"], "such as 30s"),
    (["scenes"], "SCENESYNC_URL"),
    (["ls", "b.hazel"], "b.hazel"),
    (["resolve", "a", "--all"], "--keep or --take"),
    (["resolve", "a", "--take"], "or --all"),
    (["log", "a", "--since", "2026-04-31"], "needs a date"),
    (["invite", "ada", "--role", "boss"], "viewer, editor or admin"),
])
def test_bad_usage_exits_2_and_says_what_to_do(local, words, expected):
    local.write("a.hazel", level())
    done = local.run("--json", *words, code=2)
    assert expected in done.err
    assert expected in done.json()["error"]["message"]
    assert local.read("a.hazel") == level()


def test_flags_stand_anywhere_and_values_may_begin_with_a_dash(local):
    local.write("a.hazel", level())
    made = local.run("--json", "create", "--name=-x-", "a.hazel").json()["id"]
    local.run("set", "a.hazel", made, "TransformComponent.Translation.x", "-1.5")
    local.run("set", "a.hazel", "--", "-x-", "TagComponent.Tag", "--json")
    data = local.json("get", "a.hazel", made)["value"]
    assert data["TagComponent"]["Tag"] == "--json"
    assert data["TransformComponent"]["Translation"] == ["-1.5", "0", "0"]


def test_colour_only_on_a_terminal_and_never_under_no_color(local):
    local.write("a.hazel", level("Door"))
    local.write("b.hazel", level("Gate"))
    assert "\x1b[32m    To: Gate" in on_terminal(local, "diff", "a.hazel", "b.hazel")
    assert "\x1b" not in on_terminal(local, "diff", "a.hazel", "b.hazel", env={"NO_COLOR": "1"})
    assert "\x1b" not in local.run("diff", "a.hazel", "b.hazel", code=1).out


def test_names_cannot_drive_the_terminal(local):
    local.write("a.hazel", scene(entity(1, r'"Red\e[31m\nLine\0End"')))
    assert local.run("ls", "a.hazel").out == "1  Red\\x1B[31m\\x0ALine\\x00End\n"
    assert local.json("ls", "a.hazel")[0]["name"] == "Red\x1b[31m\nLine\0End"


@pytest.mark.parametrize("words", [["{}"], ["ls", "{}"], ["scenes", "--timeout", "{}"]])
def test_an_invite_typed_in_the_wrong_place_is_not_printed(local, words):
    invite = "scenesync://127.0.0.1:1/#token=very-secret&fingerprint=00"
    done = local.run(*(word.format(invite) for word in words), "--json", code=2)
    assert "very-secret" not in done.out + done.err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_output_that_cannot_be_written_is_a_failure(local):
    local.write("a.hazel", level())
    command = shlex.join(str(word) for word in local.command("ls", "a.hazel"))
    done = run(["sh", "-c", f"{command} > /dev/full"], cwd=local.folder, code=2)
    assert "cannot write to standard output" in done.err


OFFERS = [("chec", ["check", "checkpoint", "checkpoints"]), ("schema i", ["infer"]),
          ("resolve harbour --k", ["--keep"]), ("schema infer --n", ["--name"])]


@pytest.mark.parametrize("typed, expected", OFFERS)
def test_bash_completion(local, typed, expected):
    script = local.run("completion", "bash").out
    ask = (f"COMP_WORDS=(scenesync {typed}); COMP_CWORD={len(typed.split())}; _scenesync;"
           'echo "${COMPREPLY[@]}"')
    assert run(["bash", "-euc", script + ask]).out.split() == expected


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
@pytest.mark.parametrize("typed, expected", OFFERS)
def test_zsh_completion(local, typed, expected):
    script = local.run("completion", "zsh").out
    prefix = typed.split()[-1]
    stand_ins = 'compdef() { :; }; compadd() { shift; print -rl -- "$@"; }\n'
    ask = f"words=(scenesync {typed}); CURRENT=$#words; PREFIX={prefix}; _scenesync"
    offered = run(["zsh", "-fc", stand_ins + script + ask]).out.split()
    assert [word for word in offered if word.startswith(prefix)] == expected


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is not installed")
def test_the_man_page_formats_without_warnings(local):
    page = run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], stdin=local.run("manual").out)
    assert page.err == ""
    assert "scenesync blame harbour Door" in page.out
