"""Who may do what, asked through the protocol."""

import re

import pytest

from support import level, set_field
from support.process import ROOT
from support.protocol_client import Closed
from support.images import image_hash, png
from support.protocol_team import DOOR, MOVE

MAIN = "game/Main.hazel"
NIGHT = {"project": "game", "branch": "night"}
ROLES = ["viewer", "editor", "admin"]
# Each request, the least role that may make it, and fields with which it succeeds, in this order.
REQUESTS = [
    ("scenes", "viewer", {}),
    ("open", "viewer", {"previews": True}),
    ("preview", "editor", {"body": set_field(DOOR, MOVE, [1, 0, 0])}),
    ("select", "viewer", {"selection": [DOOR]}),
    ("who", "viewer", {}),
    ("close", "viewer", {}),
    ("export", "viewer", {}),
    ("digests", "viewer", {"digest": "0" * 32}),
    ("checksum", "viewer", {}),
    ("schema_get", "viewer", {}),
    ("log", "viewer", {}),
    ("show", "viewer", {"at": 1}),
    ("blame", "viewer", {"entity": "Door"}),
    ("checkpoints", "viewer", {}),
    ("conflicts", "viewer", {}),
    ("missing", "viewer", {"batches": ["a:1"]}),
    ("projects", "viewer", {}),
    ("project", "viewer", {"project": "game"}),
    ("project_log", "viewer", {"project": "game"}),
    ("project_checkpoints", "viewer", {"project": "game"}),
    ("branches", "viewer", {"project": "game"}),
    ("branch_diff", "viewer", NIGHT),
    ("branch_review", "viewer", {**NIGHT, "scene": MAIN}),
    ("images", "viewer", {"scene": MAIN}),
    ("image", "viewer", {"scene": MAIN, "hash": image_hash(png())}),
    ("publish", "editor", {"name": "cave", "scene": None, "body": level()}),
    ("submit", "editor", {"body": set_field(DOOR, MOVE, [1, 0, 0])}),
    ("undo", "editor", {}),
    ("create", "editor", {"name": "Lamp"}),
    ("resolve", "editor", {"all": True, "take": False}),
    ("restore", "editor", {"at": 1}),
    ("checkpoint", "editor", {"label": "alpha"}),
    ("lock", "editor", {"entities": ["Door"]}),
    ("unlock", "editor", {"entities": ["Door"]}),
    ("schema_set", "editor", {"body": "Schema: ours\n"}),
    ("rename", "editor", {"name": "level"}),
    ("project_create", "editor", {"project": "sequel"}),
    ("project_set", "editor", {"project": "game", "settings": {}}),
    ("project_checkpoint", "editor", {"project": "game", "label": "alpha"}),
    ("move", "editor", {"scene": MAIN, "archived": False}),
    ("image_put", "editor", {"scene": MAIN, "name": "Wall.png", "body": png()}),
    ("branch_create", "editor", NIGHT),
    ("branch_update", "editor", NIGHT),
    ("branch_merge", "editor", {**NIGHT, "again": True}),
    ("branch_undo", "editor", NIGHT),
    ("branch_delete", "editor", {**NIGHT, "deleted": False}),
    ("project_protect", "admin", {"project": "game", "protected": False}),
    ("archive", "admin", {"archived": False}),
    ("invite", "admin", {"user": "guest"}),
    ("revoke", "admin", {"user": "guest"}),
    ("users", "admin", {}),
    ("backup", "admin", {}),
]
WITHOUT_A_SCENE = {"scenes", "projects", "invite", "revoke", "users", "backup"}


def add_project(admin):
    admin.do("project_create", project="game")
    admin.publish(name=MAIN)
    admin.do("image_put", png(), scene=MAIN, name="Wall.png")
    admin.do("branch_create", **NIGHT)
    admin.move(DOOR, 5, scene="game:night/Main.hazel")


def test_the_table_holds_every_request_of_the_manual():
    manual = (ROOT / "docs" / "protocol.md").read_text().partition("## Requests")[2]
    listed, role = {}, None
    for cell in re.findall(r"^\| (\S+) \|", manual.partition("\n## ")[0], re.MULTILINE):
        if cell.lower() in ROLES:
            role = cell.lower()
        else:
            listed[cell.strip("`")] = role
    assert listed == {"hello": "viewer", **{type: least for type, least, _ in REQUESTS}}


def test_every_request_against_every_role(studio):
    add_project(studio.admin)
    for role in ROLES:
        member = studio.join(role + "-1", role=role)
        for type, least, fields in REQUESTS:
            if type == "publish":
                fields = {**fields, "name": "cave of " + role}
            if type == "project_create":
                fields = {"project": "game of " + role}
            if type == "branch_create":
                fields = {**fields, "branch": role}
            if type.endswith("checkpoint"):
                fields = {**fields, "label": role}
            reply = member.ask(type, **fields)
            wanted = None if ROLES.index(role) >= ROLES.index(least) else "denied"
            assert reply.get("code") == wanted, (role, type, reply)
        if role == "viewer":
            assert member.revisions() == [1]


def test_no_request_works_before_signing_in(studio):
    for type, _, fields in REQUESTS[::6]:
        stranger = studio.connect("admin", hello=False)
        stranger.refused("denied", type, **fields)
        with pytest.raises(Closed):
            stranger.event()


def test_a_token_for_some_scenes_reaches_no_other_and_follows_a_rename(studio):
    add_project(studio.admin)
    studio.admin.publish(name="mine")
    ada = studio.join("ada", scenes=["mine", "later"])
    assert [scene["name"] for scene in ada.do("scenes")["scenes"]] == ["mine"]
    for type, _, fields in REQUESTS:
        if type not in WITHOUT_A_SCENE:
            ada.refused("denied", type, **fields)
    ada.refused("denied", "export", scene="no such scene")
    ada.refused("denied", "export", scene=studio.admin.do("export")["scene"])

    studio.admin.do("rename", scene="mine", name="ours")
    studio.admin.publish(name="mine")
    ada.move(DOOR, 1, scene="ours")
    ada.refused("denied", "export", scene="mine")
    ada.publish(name="later")
    users = {user["user"]: user["scenes"] for user in studio.admin.do("users")["users"]}
    assert users == {"admin": None, "ada": ["ours", "later"]}


def test_a_token_for_a_project_reaches_no_other(studio):
    add_project(studio.admin)
    ada = studio.join("ada", projects=["gam"])
    for type, _, fields in REQUESTS:
        if type not in WITHOUT_A_SCENE:
            ada.refused("denied", type, **fields)
    assert (ada.do("scenes")["scenes"], ada.do("projects")["projects"]) == ([], [])


def test_the_author_comes_from_the_token(studio):
    studio.join("ada").move(DOOR, 1, author="admin", user="admin")
    assert studio.admin.do("log")["log"][0]["author"] == "ada"


def test_revoking_cuts_every_connection_of_a_user_for_good(studio):
    connections = [studio.join("ada"), studio.join("ada", role="viewer")]
    studio.admin.do("revoke", user="ada")
    for connection in connections:
        assert connection.event("error")["code"] == "denied"
        with pytest.raises(Closed):
            connection.event()
    studio.crash()
    ada = studio.connect("ada", hello=False)
    assert "revoked" in ada.refused("denied", "hello", protocol=1, token=ada.token)
    studio.admin.refused("not_found", "revoke", user="nobody")


def test_a_token_that_expires_is_cut_off(studio):
    ada = studio.join("ada", seconds=3)
    assert "expired" in ada.event("error")["message"]
    again = studio.connect("ada", hello=False)
    assert "expired" in again.refused("denied", "hello", protocol=1, token=again.token)


def test_the_last_admin_cannot_be_revoked(studio):
    assert "last admin" in studio.admin.refused("bad_input", "revoke", user="admin")
    studio.join("visitor", role="admin", seconds=3600)
    studio.admin.refused("bad_input", "revoke", user="admin")
    heir = studio.join("heir", role="admin")
    studio.admin.do("revoke", user="admin")
    with pytest.raises(Closed):
        studio.admin.event()
    heir.refused("bad_input", "revoke", user="heir")


def test_tokens_are_not_stored(studio):
    token = studio.join("ada").token
    assert all(token.encode() not in file.read_bytes()
               for file in studio.server.data.iterdir() if file.is_file())


def test_names_stay_text_or_are_refused(studio):
    odd = "Robert'); DROP TABLE scenes;-- <b>\"%s ../关卡"
    studio.join(odd).publish(name=odd)
    studio.admin.do("checkpoint", scene=odd, label=odd)
    studio.crash()
    entry = studio.admin.do("log", scene=odd)["log"][0]
    assert (entry["author"], entry["checkpoints"]) == (odd, [odd])
    for bad in ["", " padded", "two\nlines", "\x1b[2J", "\x9b2J"]:
        studio.admin.refused("bad_input", "invite", user=bad)
        studio.admin.refused("bad_input", "rename", name=bad)
        studio.admin.refused("bad_input", "checkpoint", label=bad)
    for bad in ["#" + "0" * 32, "level@2"]:
        studio.admin.refused("bad_input", "rename", name=bad)
    studio.admin.refused("limit", "rename", name="x" * 201)
    studio.admin.refused("bad_input", "checkpoint", label="12")
    studio.admin.refused("bad_input", "invite", user="ada", role="owner")
    studio.admin.refused("bad_input", "invite", user="ada", role="admin", scenes=["level"])


def test_fields_of_the_wrong_type_get_an_answer_and_change_nothing(studio):
    names = ["at", "cursor", "view", "entity", "entities", "batches", "selection", "digest", "user",
             "name", "label", "conflicts", "take", "seconds", "limit", "before", "after", "batch",
             "recovered", "parent", "copy", "scenes", "role"]
    for value in [None, -2**63, 2**63 - 1, 1.5, [None], {"a": []}]:
        for type, _, _ in REQUESTS:
            if type not in ("archive", "backup"):
                reply = studio.admin.ask(type, **dict.fromkeys(names, value))
                assert reply.get("code") in (None, "bad_input", "not_found"), (type, reply)
    assert studio.admin.revisions() == [1]
