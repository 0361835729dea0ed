"""Past a quota comes a clear refusal, and the work stays with its author."""

import time

import pytest

from support import level, program, run, set_field, wait_for
from support.protocol_team import DOOR, Team
from support.team import FILE, NAME, POSITION, exported

KIB = 1024


@pytest.fixture
def team(make_server, cleanup):
    return lambda *flags: Team(make_server(*flags).start(), cleanup)


def note(member, size, number, **fields):
    """Stores about `size` bytes more."""
    diff = f"Changes:\n  - Add: {DOOR}\n    Path: Note{number}\n    To: {'x' * size}\n"
    return member.ask("submit", diff, **fields)


def test_a_project_shares_one_quota_which_survives_restarts_and_trimming_relieves(team):
    studio = team("--project-megabytes", 1)
    admin = studio.admin
    admin.ok("project_create", project="game")
    for name in ("game/a.hazel", "game/b.hazel", "alone"):
        admin.publish(name=name)
    for number in range(140):
        admin.do("submit", set_field(DOOR, "Note", f"{number:a>3000}"),
                 scene="game/a.hazel")
    assert note(admin, 100 * KIB, 1, scene="game/b.hazel", batch="kept:1")["type"] == "ok"

    for _ in range(2):
        refusal = note(studio.admin, 100 * KIB, 2, scene="game/b.hazel")
        assert refusal["code"] == "storage"
        assert "project game" in refusal["message"] and "--project-megabytes" in refusal["message"]
        studio.crash()
    admin = studio.admin
    assert note(admin, 100 * KIB, 1, scene="game/b.hazel", batch="kept:1")["duplicate"]
    admin.refused("storage", "publish", level() + "#" * 100 * KIB, name="game/c.hazel", scene=None)
    assert note(admin, 100 * KIB, 1, scene="alone")["type"] == "ok"
    assert admin.do("export", scene="game/b.hazel")["revision"] == 2

    studio.server.stop()
    run([program("scenesyncd"), "--data", studio.server.data, "--trim", "1ms"])
    studio.server.start()
    assert note(studio.connect("admin"), 800 * KIB, 2, scene="game/b.hazel")["type"] == "ok"


def test_refused_work_waits_and_arrives_once_there_is_room(make_server, make_user):
    server = make_server("--project-megabytes", 1).start()
    ada = make_user("ada", server.invite)
    text = level()
    ada.write(FILE, "#" * (1024 * KIB - len(text) - 220) + "\n" + text)
    ada.run("publish", FILE, "--as", NAME)
    ada.run("set", FILE, DOOR, POSITION, "[7, 0, 0]")
    assert "--project-megabytes" in ada.run("sync", code=3).err
    server.flags = []
    server.restart()
    ada.run("sync")
    assert "[7, 0, 0]" in exported(ada)


def test_one_invite_shares_its_rate_and_slows_nobody_else(team):
    studio = team("--max-rate", 2)
    studio.admin.publish()
    began = time.monotonic()
    ada, again, ben = studio.join("ada"), studio.connect("ada"), studio.join("ben")
    replies = [member.ask("submit", set_field(DOOR, "TagComponent.Tag", f"Door {number}"))
               for number, member in enumerate([ada, again] * 40)]
    allowed = 20 + 2 * (time.monotonic() - began)
    refused = [reply for reply in replies if reply["type"] == "error"]
    assert 20 <= len(replies) - len(refused) <= allowed
    assert refused[0]["code"] == "storage" and "--max-rate" in refused[0]["message"]
    assert ben.do("log", limit=1)["log"][0]["revision"] == 1 + len(replies) - len(refused)
    wait_for(lambda: ada.ask("who")["type"] == "ok", "the allowance to grow again")
