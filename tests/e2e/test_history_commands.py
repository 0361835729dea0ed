"""History, undo, conflicts, locks and accounts, through the commands and a real server."""

import json
import random
import signal
import time

import pytest
from support import level, meaning, set_field, team, wait_for

MOVE = "TransformComponent.Translation"
DELETE_DOOR = "Changes:\n  - Delete: 101\n"


@pytest.fixture
def ada(admin, join):
    """An editor, who tracks the scene `dock` as dock.hazel."""
    user = join("ada")
    user.write("dock.hazel", level())
    user.run("publish", "dock.hazel")
    return user


@pytest.fixture
def ben(ada, join):
    return join("ben")


def move(user, id, x, *flags, was=None, code=0):
    diff = set_field(id, MOVE, (x, 0, 0), was=None if was is None else (was, 0, 0))
    return user.run("submit", "dock", "-", *flags, stdin=diff, code=code)


def places(user):
    found = meaning.entities(user.run("export", "dock").out)
    return [int(e["TransformComponent"]["Translation"][0]) for e in found.values()]


def revisions(user, *arguments):
    return [entry["revision"] for entry in user.json("log", "dock", *arguments)]


def test_login_is_checked_remembered_privately_and_never_echoed(server, local):
    wrong = server.invite.replace(server.token, "x" * len(server.token))
    local.run("login", wrong, code=4)
    local.run("scenes", code=2)
    done = local.run("login", "-", "--json", stdin=server.invite + "\r\n")
    assert server.token not in done.out + done.err
    assert (local.home / "invite").stat().st_mode & 0o077 == 0
    assert local.json("whoami")["role"] == "admin"
    local.run("logout")
    local.run("scenes", code=2)


def test_a_server_that_is_down_or_silent_exits_3(server, admin, proxy):
    admin.invite = proxy.route(admin.invite)
    proxy.drop_down = True
    assert admin.json("scenes", "--timeout", "0.3", code=3)["error"]["code"] == "unreachable"
    admin.invite = server.invite
    server.stop()
    assert server.token not in admin.run("check", "dock", code=3).err
    admin.run("check", "missing.hazel", code=2)


def test_log_show_and_blame(ada, ben):
    move(ada, 101, 1, "-m", "Open the door")
    move(ben, 102, 2)
    log = ada.json("log", "dock.hazel")
    assert [(e["revision"], e["author"]) for e in log] == [(3, "ben"), (2, "ada"), (1, "ada")]
    assert [e["message"] for e in log[:2]] == ["", "Open the door"]
    assert "Crate" in ada.run("log", "dock", "-n", "1").out
    assert 2 in revisions(ada, "Door") and 3 not in revisions(ada, "Door")
    assert revisions(ada, "--author", "ben") == [3]
    assert revisions(ada, "--before", "3", "--limit", "1") == [2]
    assert revisions(ada, "--since", "1h") == [3, 2, 1]
    assert revisions(ada, "--until", "2001-02-03") == []

    ada.write("copy.hazel", level())
    ada.run("apply", "copy.hazel", "-", stdin=ada.run("show", "dock", "3").out)
    assert ada.run("get", "copy.hazel", "Crate", MOVE).out == "[2, 0, 0]\n"
    blamed = {f["path"]: f["author"] for f in ada.json("blame", "dock", "Crate")["fields"]}
    assert (blamed[MOVE], blamed["TagComponent.Tag"]) == ("ben", "ada")


@pytest.mark.parametrize("zone, hours", [("UTC0", 0), ("AAA-9", 9)])
def test_dates_are_local_unless_they_end_with_z(ada, zone, hours):
    ada.env["TZ"] = zone
    published = ada.json("log", "dock")[0]["time"] // 1000
    for shift, expected in ((-2, [1]), (2, [])):
        for offset, suffix in ((hours * 3600, ""), (0, "Z")):
            when = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(published + shift + offset))
            assert revisions(ada, "--since", when + suffix) == expected


def test_checkpoint_export_diff_and_restore(ada):
    move(ada, 101, 1)
    ada.run("checkpoint", "dock", "beta")
    beta = ada.run("export", "dock").out
    move(ada, 102, 2)
    assert [(c["label"], c["revision"]) for c in ada.json("checkpoints", "dock")] == [("beta", 2)]
    ada.run("export", "dock", "--at", "beta", "-o", "beta.hazel")
    assert ada.read("beta.hazel") == beta
    ada.run("diff", "dock@1", "dock.hazel")
    change, = ada.json("diff", "dock@beta", "dock", code=1)["changes"]
    assert change["name"] == "Crate"
    assert "gamma" in ada.run("diff", "dock@gamma", "dock", code=2).err
    assert ada.json("restore", "dock", "beta")["revision"] == 4
    assert ada.run("export", "dock").out == beta


def test_undo_takes_back_only_ones_own_work_and_undoing_it_redoes(ada, ben):
    move(ada, 101, 1)
    move(ben, 102, 2)
    undo = ada.json("undo", "dock")
    assert undo["undone"] == 2 and places(ada) == [0, 2, 0]
    ada.run("undo", "dock", undo["revision"])
    assert places(ada) == [1, 2, 0]


def test_undo_further_goes_on_back(ada):
    move(ada, 101, 1)
    move(ada, 102, 2)
    ada.run("undo", "dock")
    ada.run("undo", "dock", "--further")
    assert places(ada) == [0, 0, 0]


def test_undoing_an_edit_of_what_another_deleted_changes_nothing_and_says_why(ada, ben):
    move(ada, 101, 1)
    ben.run("submit", "dock", "-", stdin=DELETE_DOOR)
    done = ada.run("undo", "dock", code=1)
    assert "Nothing changed" in done.out and "Door" in done.err and "deleted" in done.err
    assert revisions(ada) == [3, 2, 1] and ada.json("conflicts", "dock") == []


@pytest.mark.parametrize("choice, x", [("--take", 2), ("--keep", 1)])
def test_a_conflict_survives_a_restart_and_fails_check_until_resolved(server, ada, ben, choice, x):
    move(ada, 101, 1, was=0)
    assert "scenesync resolve dock" in move(ben, 101, 2, was=0, code=1).err
    server.restart()
    conflict, = ada.json("conflicts", "dock.hazel")
    assert [conflict[key] for key in "entity name path author base current incoming".split()] == [
        "101", "Door", MOVE, "ben", "[0, 0, 0]", "[1, 0, 0]", "[2, 0, 0]"]
    shown = ada.run("conflicts", "dock").out
    assert "[1, 0, 0]  by ada" in shown and "[2, 0, 0]  by ben, 2" in shown
    assert "1 open conflict" in ada.run("check", "dock", code=1).out

    ada.run("resolve", "dock", conflict["id"] + 1, choice, code=2)
    ada.run("resolve", "dock", conflict["id"], choice)
    assert places(ada) == [x, 0, 0] and ada.json("log", "dock")[0]["kind"] == "resolve"
    ada.run("check", "dock")


def test_conflicts_are_listed_past_the_servers_page(ada):
    names = [f"Crate {n}" for n in range(8)]
    ada.write("big.hazel", level(*names))
    ada.run("publish", "big.hazel")
    changes = (set_field(id, "TagComponent.Tag", "x" * 300_000, "Box") for id in range(101, 109))
    ada.run("submit", "big", "-", stdin="Changes:" + "".join(c[8:] for c in changes), code=1)
    assert [conflict["name"] for conflict in ada.json("conflicts", "big")] == names


def test_atomic_and_dry_run_store_nothing(ada):
    both = set_field(102, MOVE, (2, 0, 0)) + set_field(101, MOVE, (1, 0, 0), was=(9, 0, 0))[9:]
    ada.write("both.yaml", both)
    refused = ada.json("submit", "dock", "both.yaml", "--atomic", code=1)
    assert (refused["error"]["code"], refused["conflicts"][0]["name"]) == ("conflict", "Door")
    would = ada.run("submit", "dock", "both.yaml", "--dry-run", code=1).out
    assert "Crate" in would and "Door" not in would
    assert revisions(ada) == [1]


def test_a_submit_whose_answer_is_lost_takes_effect_once(admin, ada, proxy):
    def deliver():
        return proxy.connections > 1 or revisions(admin) == [1]

    ada.invite = proxy.route(ada.invite)
    proxy.before_down = deliver
    assert move(ada, 101, 1, "--json").json()["duplicate"] is True
    assert revisions(admin) == [2, 1]


def test_a_slow_transfer_shows_progress_apart_from_the_result(ada, proxy):
    noise = random.Random(1).randbytes(400_000).hex()
    ada.run("submit", "dock", "-", stdin=set_field(101, "TagComponent.Tag", noise))
    ada.invite = proxy.route(ada.invite)
    proxy.before_down = lambda: time.sleep(0.2) or True
    done = ada.run("export", "dock")
    assert "received 0." in done.err and done.out == level().replace("Door", noise)


def test_a_lock_turns_edits_into_conflicts_and_an_admin_can_break_it(admin, ada, ben):
    assert "Door (101) is locked by ada" in ada.run("lock", "dock", "Door").out
    assert "ada" in ben.run("lock", "dock", "Door", code=1).err
    assert ben.run("unlock", "dock", "Door", code=None).code in (1, 4)
    move(ben, 101, 2, code=1)
    move(ada, 101, 1)
    admin.run("unlock", "dock", "Door")
    ben.run("resolve", "dock", "--all", "--take")
    assert places(ada) == [2, 0, 0]


def test_the_lock_of_someone_who_vanished_expires(ada, ben):
    ada.run("lock", "dock", "Door", "--for", "1s")
    wait_for(lambda: ben.json("who", "dock")["locks"] == [], "the lock to expire")
    move(ben, 101, 2)


def test_who_shows_a_watcher_and_what_they_touched(ada, ben):
    assert "Nobody" in ben.run("who", "dock").out
    ada.spawn("watch")
    wait_for(lambda: ben.json("who", "dock")["people"], "the watcher to connect")
    ada.run("set", "dock.hazel", "Crate", MOVE, "[1, 0, 0]")
    wait_for(lambda: "last touched Crate" in ben.run("who", "dock").out, "the edit to show")


def test_roles_scenes_and_expiry_limit_an_invite(admin, ada, join):
    viewer = join("viewer", "--role", "viewer", "--scene", "dock")
    brief = join("brief", "--expires", "1s")
    ada.write("cave.hazel", level())
    ada.run("publish", "cave.hazel")
    assert [scene["name"] for scene in viewer.json("scenes")] == ["dock"]
    move(viewer, 101, 1, code=4)
    ada.run("invite", "eve", code=4)
    assert "No scene is called dok" in admin.run("invite", "eve", "--scene", "dok").err
    wait_for(lambda: brief.run("scenes", code=None).code == 4, "the invite to expire")
    listed = {line.split()[0]: line for line in admin.run("users").out.splitlines()}
    assert "dock" in listed["viewer"] and "expired" in listed["brief"]


def test_revoking_cuts_a_live_connection_and_unsent_work_stays(admin, ada, join):
    follower = ada.spawn("follow", "dock")
    follower.wait_for_output("Waiting")
    ada.run("set", "dock.hazel", "Door", MOVE, "[1, 0, 0]")
    admin.run("revoke", "ada")
    assert follower.wait() == 4
    ada.run("sync", code=4)
    assert places(admin) == [0, 0, 0] and "revoked" in admin.run("users").out
    ada.invite = admin.run("invite", "ada").out.strip()
    ada.run("sync")
    assert places(admin) == [1, 0, 0]


def test_rename_and_archive_lose_nothing(admin, ada):
    ada.run("rename", "dock", "quay")
    ada.run("export", "dock", code=2)
    assert len(ada.json("log", "dock.hazel")) == 1
    admin.run("archive", "quay")
    assert admin.json("scenes") == []
    assert "(archived)" in admin.run("scenes", "--archived").out
    admin.run("archive", "quay", "--undo")
    assert admin.run("export", "quay").out == level()


def test_follow_misses_nothing_across_a_restart(server, ada):
    move(ada, 101, 1)
    follower = ada.spawn("follow", "dock", "--after", "1")
    follower.wait_for_output("Waiting")
    server.restart()
    move(ada, 102, 2, "-m", "Later")
    follower.wait_for_output("Later")
    assert follower.stop(signal.SIGINT) == 0
    assert [json.loads(line)["revision"] for line in follower.out.splitlines()] == [2, 3]


def test_wait_ends_with_the_next_revision_or_the_timeout(ada):
    waiter = ada.spawn("wait", "dock", "--json")
    waiter.wait_for_output("Waiting")
    move(ada, 101, 1)
    assert waiter.wait() == 0 and json.loads(waiter.out)["revision"] == 2
    assert ada.json("wait", "dock", "--timeout", "2s", code=1) == {"revision": None}


def test_a_mistyped_scene_gets_a_suggestion(admin):
    admin.write("harbour.hazel", level())
    admin.run("publish", "harbour.hazel", "--as", "harbour")
    assert "did you mean harbour?" in admin.run("log", "harbor", code=2).err


def test_a_conflict_that_a_lock_keeps_open_is_reported(admin, join):
    other = join("other")
    team.share(admin, other)
    admin.run("lock", team.NAME, "Crate")
    team.move(admin, team.DOOR, 1)
    other.run("set", team.FILE, "Crate", team.POSITION, "[2, 0, 0]")
    other.run("set", team.FILE, "Door", team.POSITION, "[2, 0, 0]")
    told = other.run("sync", code=1)
    assert "admin moved Door\n" in told.out + told.err
    assert "Still open" in other.run("resolve", team.NAME, "--all", "--take", code=1).err
    assert len(other.json("conflicts", team.NAME, code=None)) == 1
