"""A store that the released server wrote, served by today's."""

import contextlib
import sqlite3

import pytest

from support import level
from support.protocol_team import DOOR, Team

SCENES = {
    "hazel": level(),
    "saved on Windows": "\ufeff" + level().replace("\n", "\r\n"),
    "a hierarchy": "# Harbour\nEntities:\n"
                   "- {Entity: 101, Name: Door, Parent: 0, Children: [102]}\n"
                   "- {Entity: 102, Name: Knob, Parent: 101, Children: []}\n",
    "a count called Children":
        "Entities:\n"
        "  - Entity: 101\n    Name: Door\n    Parent: 7\n    Children: 2\n"
        "  - Entity: 102\n    Name: Hut  # old\n    Parent: 9\n    Children: 0",
}


@pytest.fixture
def old(make_server, release, cleanup):
    return Team(make_server(binary=release.server).start(), cleanup)


def upgraded(old, make_server, cleanup):
    old.server.stop()
    return Team(make_server(data=old.server.data).start(), cleanup).admin


def test_a_value_that_was_dismissed_before_the_upgrade_can_be_had_again(old, make_server, cleanup):
    ben = old.join("ben")
    for name in ("other", "level"):
        old.admin.publish(name=name)
        old.admin.move(DOOR, 1, scene=name)
        ben.move(DOOR, 2, was=0, scene=name)
    conflict, = ben.move(DOOR, 3, was=0)["conflicts"]
    kept = old.admin.do("resolve", all=True, take=False)["revision"]

    admin = upgraded(old, make_server, cleanup)
    assert admin.do("show", at=kept)["closed"] == [conflict]
    admin.do("undo")
    admin.do("resolve", conflicts=[conflict["id"]], take=True)
    assert admin.x(DOOR) == 3


@pytest.mark.parametrize("text", SCENES.values(), ids=SCENES)
def test_every_revision_exports_to_the_bytes_that_it_had(old, make_server, cleanup, text):
    admin = old.admin
    admin.publish(text)
    made = admin.do("create", name="Lamp")["entity"]
    admin.do("submit", f"Changes:\n  - Add: {made}\n    Path: Glow\n    To: {{Power: [1, 2]}}\n")
    admin.do("checkpoint", label="lit")
    admin.do("create", copy="Door")
    admin.do("schema_set", "Schema: loose\n")
    admin.delete(DOOR)
    admin.do("undo")
    head = admin.do("restore", at="lit")["revision"]

    def history(member):
        return [(member.do("export", at=at).body, member.do("digests", at=at)["digest"])
                for at in range(1, head + 1)]

    before = history(admin)
    admin = upgraded(old, make_server, cleanup)
    assert history(admin) == before
    assert all("List" in admin.do("export", at=at)["dialect"] for at in (1, head))


def test_a_damaged_scene_does_not_keep_the_others_from_being_upgraded(old, make_server, cleanup):
    old.admin.publish(name="damaged")
    old.admin.publish()
    old.server.stop()
    with contextlib.closing(sqlite3.connect(old.server.data / "scenesync.db")) as db, db:
        db.execute("UPDATE parts SET frame = x'00' WHERE key = (SELECT min(key) FROM parts)")
    admin = Team(make_server(data=old.server.data).start(), cleanup).admin
    assert "damaged" in admin.refused("storage", "export", scene="damaged")
    assert admin.do("schema_get")["dialect"]


def test_a_scene_in_which_no_entity_was_found_still_opens(old, make_server, cleanup):
    old.admin.publish("Things:\n  - ID: 101\n    Name: Door\nSpeed: 1\n")
    old.admin.do("submit", "Changes:\n  - Set: scene\n    Path: Speed\n    To: 2\n")
    before = old.admin.do("export").body
    assert upgraded(old, make_server, cleanup).do("export").body == before
