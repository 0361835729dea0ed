"""What the server has worked out from a scene is stored with it, and changed by revisions."""

import contextlib
import json
import sqlite3

import yaml

ROOTS = "Entities:\n" + "".join(
    f"  - Entity: {id}\n    Name: Thing {id}\n    Parent: 0\n    Children: []\n"
    for id in (101, 102))
ADOPT = ("Changes:\n  - Set: 102\n    Path: Parent\n    From: 0\n    To: 101\n"
         "  - Set: 101\n    Path: Children\n    From: []\n    To: [102]\n")


def dialect(member, **fields):
    return member.do("export", **fields)["dialect"]


def test_the_revision_that_teaches_the_dialect_carries_it(studio):
    admin, viewer = studio.admin, studio.join("viewer")
    admin.publish(ROOTS, name="things")
    before = admin.do("open", scene="things")["dialect"]
    seen = json.loads(viewer.do("open", scene="things", view="json").body)["dialect"]
    assert (yaml.safe_load(before)["List"], seen["List"]) == ("Entities", "Entities")

    admin.do("submit", ADOPT, scene="things", dry_run=True)
    admin.do("submit", ADOPT, scene="things")
    after = admin.event("revision")["dialect"]
    assert after != before and yaml.safe_load(after)["Hierarchy"]["Parent"] == "Parent"
    assert json.loads(viewer.event("revision").body)["dialect"]["Hierarchy"]["Parent"] == "Parent"
    admin.do("undo", scene="things")
    assert "dialect" not in admin.event("revision")

    studio.crash()
    assert [dialect(studio.admin, scene="things", at=at) for at in (1, 2, 3)] == [
        before, after, after]
    # With no child left the file proves nothing, but what was stored still holds.
    studio.admin.do("submit", ADOPT.partition("  - Set: 101")[0], scene="things")
    assert yaml.safe_load(studio.admin.do("export", scene="things").body)["Entities"][0][
        "Children"] == [102]


def test_a_stored_dialect_is_obeyed_where_a_fresh_guess_would_differ(studio):
    studio.admin.publish(ROOTS.replace("    Parent", "    Label: Box\n    Parent"), name="things")
    stored = dialect(studio.admin, scene="things")
    studio.server.stop()
    with contextlib.closing(sqlite3.connect(studio.server.data / "scenesync.db")) as db, db:
        db.execute("UPDATE schemas SET dialect = ? WHERE key = (SELECT max(key) FROM schemas)",
                   [stored.replace("Name: Name", "Name: Label").encode()])
    studio.server.start()
    assert studio.connect("admin").do("blame", scene="things", entity="101")["name"] == "Box"


def test_schema_get_shows_the_dialect_and_still_gives_a_schema(admin):
    admin.write("things.yaml", ROOTS)
    admin.run("publish", "things.yaml")
    shown = admin.run("schema", "get", "things").out
    assert "#   List: Entities\n" in shown
    assert "List: Entities" in admin.json("schema", "get", "things")["dialect"]
    admin.write("own.yaml", shown)
    admin.run("schema", "set", "things", "own.yaml")
    again = admin.run("schema", "get", "things")
    assert again.out == shown and "#   List: Entities\n" in again.err
