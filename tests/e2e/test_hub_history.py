"""History, undo, conflicts, locks and presence, asked through the protocol."""

import yaml

from support import entity, level, scene, set_field
from support.protocol_team import BARREL, CRATE, DOOR, MOVE, SCALE


def test_the_log_speaks_in_names_and_can_be_filtered(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.move(DOOR, 1, message="open it")
    lamp = ben.do("create", name="Lamp")["entity"]
    ben.delete(BARREL)
    ada.move(lamp, 2)

    log = ada.do("log")["log"]
    assert [(entry["author"], entry["summary"]) for entry in log] == [
        ("ada", f"changed Lamp ({MOVE})"), ("ben", "deleted Barrel"), ("ben", "created Lamp"),
        ("ada", f"changed Door ({MOVE})"), ("admin", "published 3 entities")]
    assert log[3]["message"] == "open it"
    assert ada.revisions(author="ben") == [4, 3]
    assert ada.revisions(entity="Lamp") == [5, 3]
    assert ada.revisions(entity="Door") == [2, 1]
    assert ada.revisions(entity="Barrel") == ada.revisions(entity=BARREL) == [4, 1]
    assert ada.revisions(entity="Lamp", author="ben") == [3]
    assert ada.revisions(since=log[0]["time"] + 1) == ada.revisions(until=log[4]["time"] - 1) == []
    assert ada.revisions(since=log[4]["time"], until=log[0]["time"]) == [5, 4, 3, 2, 1]
    assert ada.revisions(before=4, limit=2) == [3, 2]
    assert ada.do("log", limit=4)["more"] and not ada.do("log", limit=5)["more"]
    ada.refused("not_found", "log", entity="Nothing")


def test_show_and_blame(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.move(DOOR, 1)
    ben.do("submit", set_field(DOOR, SCALE, [2, 2, 2]))
    ben.move(CRATE, 9)

    shown = ada.do("show", at=2)
    assert yaml.safe_load(shown.body)["Changes"] == [
        {"Set": 101, "Path": MOVE, "From": [0, 0, 0], "To": [1, 0, 0]}]
    assert shown["entities"] == {"created": [], "changed": [DOOR], "deleted": []}
    first = yaml.safe_load(ada.do("show", at=1).body)["Changes"]
    assert [change["Create"] for change in first] == [101, 102, 103]
    assert "latest is 4" in ada.refused("not_found", "show", at=5)

    fields = {field["path"]: (field["value"], field["author"], field["revision"])
              for field in ada.do("blame", entity="Door")["fields"]}
    assert fields[MOVE] == ("[1, 0, 0]", "ada", 2)
    assert fields[SCALE] == ("[2, 2, 2]", "ben", 3)
    assert fields["TagComponent.Tag"] == ("Door", "admin", 1)


def test_checkpoints_name_a_revision_for_export_and_restore(studio):
    admin = studio.admin
    admin.move(DOOR, 1)
    admin.do("checkpoint", label="alpha")
    alpha = admin.do("export").body
    admin.delete(CRATE)
    admin.do("create", name="Lamp")
    admin.move(DOOR, 2)

    admin.refused("exists", "checkpoint", label="alpha")
    admin.refused("not_found", "export", at="beta")
    assert admin.do("export", at="alpha").body == alpha
    assert admin.do("export", at=1).body == level().encode()
    assert admin.do("restore", at="alpha")["revision"] == 6
    assert admin.entities() == admin.entities(at=2)
    assert admin.do("restore", at="alpha")["changes"] == 0
    admin.do("undo")
    assert admin.entities() == admin.entities(at=5)


def test_undo_takes_back_your_own_work_and_undoing_it_redoes(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.refused("not_found", "undo")
    ada.move(DOOR, 1)
    ben.move(CRATE, 7)
    assert ada.do("undo")["undone"] == 2
    assert (ada.x(DOOR), ada.x(CRATE)) == (0, 7)
    assert ada.do("undo")["undone"] == 4
    assert ada.x(DOOR) == 1
    ada.do("undo", at=3)
    assert ada.x(CRATE) == 0
    ada.refused("bad_input", "undo", at=1)


def test_undo_can_go_further_back_by_gestures(studio):
    admin = studio.admin
    admin.move(CRATE, 5)
    for x in (1, 2, 3):
        admin.move(DOOR, x, gesture="drag")
    assert admin.do("undo", further=True)["changes"] == 1
    assert (admin.x(DOOR), admin.x(CRATE)) == (0, 5)
    assert admin.do("undo", further=True)["undone"] == 2
    admin.do("undo")
    assert admin.do("undo", further=True)["undone"] == 2
    admin.refused("not_found", "undo", further=True)


def test_undo_leaves_what_others_changed_and_says_so(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    both = set_field(DOOR, MOVE, [1, 0, 0]) + set_field(CRATE, MOVE, [1, 0, 0])[len("Changes:\n"):]
    ada.do("submit", both)
    ben.move(DOOR, 5)
    reply = ada.do("undo")
    assert [(left["name"], left["current_author"]) for left in reply["left"]] == [("Door", "ben")]
    assert (ada.x(DOOR), ada.x(CRATE)) == (5, 0)

    edited = ada.move(BARREL, 1)
    ben.delete(BARREL)
    reply = ada.do("undo")
    assert (reply["changes"], reply["revision"]) == (0, edited["revision"] + 1)
    assert [(left["kind"], left["current_author"]) for left in reply["left"]] == [("gone", "ben")]
    assert ada.do("conflicts")["conflicts"] == []


def test_a_conflict_names_both_sides_survives_a_crash_and_is_resolved_in_history(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.move(DOOR, 1, was=0)
    first, = ben.move(DOOR, 2, was=0)["conflicts"]
    ben.move(DOOR, 3, was=2)
    studio.crash()

    admin = studio.admin
    conflict, = admin.do("conflicts")["conflicts"]
    wanted = {"id": first["id"], "name": "Door", "path": MOVE, "author": "ben",
              "current_author": "ada", "base": "[0, 0, 0]", "current": "[1, 0, 0]",
              "incoming": "[3, 0, 0]"}
    assert {key: conflict[key] for key in wanted} == wanted
    assert admin.do("scenes")["scenes"][0]["conflicts"] == 1
    admin.refused("not_found", "resolve", conflicts=[conflict["id"], 99], take=True)
    assert admin.x(DOOR) == 1
    assert admin.do("resolve", conflicts=[first["id"]] * 2, take=True)["resolved"] == [first["id"]]
    assert admin.x(DOOR) == 3

    second, = admin.move(DOOR, 4, was=0)["conflicts"]
    assert second["id"] != first["id"]
    admin.do("resolve", all=True, take=False)
    assert admin.x(DOOR) == 3
    assert admin.do("scenes")["scenes"][0]["conflicts"] == 0
    assert [entry["kind"] for entry in admin.do("log", limit=3)["log"]] == [
        "resolve", "edit", "resolve"]


def test_taking_an_edit_of_a_deleted_entity_brings_it_back(studio):
    studio.admin.delete(BARREL)
    studio.crash()
    studio.join("ada").move(BARREL, 4, was=0)
    studio.join("ben").do("submit", set_field(BARREL, SCALE, [2, 2, 2], [1, 1, 1]))
    assert len(studio.admin.do("resolve", all=True, take=True)["resolved"]) == 2
    barrel = studio.admin.entities()[BARREL]
    assert barrel["TagComponent"] == {"Tag": "Barrel"}
    assert barrel["TransformComponent"] == {
        "Translation": [4, 0, 0], "Rotation": [0, 0, 0], "Scale": [2, 2, 2]}


def test_atomic_and_dry_run_change_nothing(studio):
    admin = studio.admin
    admin.move(DOOR, 1)
    diff = (set_field(DOOR, MOVE, [2, 0, 0], [0, 0, 0])
            + set_field(CRATE, MOVE, [2, 0, 0])[len("Changes:\n"):])
    refusal = admin.ask("submit", diff, atomic=True)
    assert (refusal["code"], refusal["conflicts"][0]["name"]) == ("conflict", "Door")
    trial = admin.do("submit", diff, dry_run=True, batch=None)
    assert (trial["changes"], len(trial["conflicts"])) == (1, 1)
    assert yaml.safe_load(trial.body)["Changes"][0]["Set"] == 102
    assert (admin.revisions(), admin.x(CRATE)) == ([2, 1], 0)
    assert admin.do("conflicts")["conflicts"] == []


def test_a_lock_turns_edits_into_conflicts_until_it_runs_out(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ben.do("open", presence=True)
    ada.do("lock", entities=["Door"])
    assert [lock["user"] for lock in ben.event("locks")["locks"]] == ["ada"]
    assert "ada" in ben.refused("conflict", "lock", entities=["Crate", "Door"])
    ben.refused("denied", "unlock", entities=["Door"])
    ada.move(DOOR, 1)
    ben.move(CRATE, 1)
    conflict, = ben.move(DOOR, 2)["conflicts"]
    assert (conflict["kind"], conflict["current_author"]) == ("locked", "ada")
    ben.refused("conflict", "resolve", all=True, take=True)

    ada.do("lock", entities=["Door"], seconds=1)
    ada.close()
    ben.take(lambda message: message["type"] == "locks" and message["locks"] == [])
    ben.do("resolve", all=True, take=True)
    assert ben.x(DOOR) == 2


def test_locks_survive_a_crash_and_an_admin_can_break_them(studio):
    ada = studio.join("ada")
    ada.do("lock", entities=["Door", "Crate"])
    ada.delete(CRATE)
    studio.crash()
    assert {lock["name"] for lock in studio.admin.do("who")["locks"]} == {"Door", "Crate"}
    assert studio.admin.do("unlock", entities=["Door", "Crate"])["locks"] == []
    studio.crash()
    assert studio.admin.move(DOOR, 1)["conflicts"] == []


def test_presence_tells_who_selects_touches_and_leaves(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.do("open")
    ben.do("open", presence=True)
    ada.do("select", selection=[DOOR])
    ada.move(CRATE, 1)

    def of_ada(**wanted):
        return ben.take(lambda message: message.get("user") == "ada"
                        and wanted.items() <= message.items())

    of_ada(selection=[DOOR], touched=[CRATE])
    who = studio.admin.do("who")
    assert sorted(person["user"] for person in who["people"]) == ["ada", "ben"]
    assert who["names"] == {DOOR: "Door", CRATE: "Crate"}
    ada.close()
    of_ada(left=True)
    assert [person["user"] for person in studio.admin.do("who")["people"]] == ["ben"]


def test_renaming_and_archiving_destroy_nothing(studio):
    admin = studio.admin
    uid = admin.do("open")["scene"]
    admin.publish(name="cave")
    admin.refused("exists", "rename", name="cave")
    admin.do("rename", name="town")
    assert admin.event("scene")["name"] == "town"
    admin.refused("not_found", "export")
    admin.do("archive", scene=uid)
    studio.crash()

    admin = studio.admin
    assert [scene["name"] for scene in admin.do("scenes")["scenes"]] == ["cave"]
    assert len(admin.do("scenes", archived=True)["scenes"]) == 2
    assert "archived" in admin.refused("bad_input", "create", scene="town")
    assert "archived" in admin.refused("exists", "publish", level(), name="town", scene=None)
    assert admin.do("export", scene="town").body == level().encode()
    admin.do("archive", scene="town", archived=False)
    admin.move(DOOR, 1, scene="town")


def test_a_schema_is_part_of_history_and_guards_edits(studio):
    admin = studio.admin
    strict = "Schema: strict\nComponents:\n  Health:\n    Points: int\n"
    hurt = "Changes:\n  - Add: 101\n    Path: Health\n    To: {Points: many}\n"
    admin.do("submit", hurt)
    assert "Door" in admin.refused("schema", "schema_set", strict)
    admin.do("undo")
    admin.do("open", live=True)
    admin.do("schema_set", strict)
    assert admin.event("revision")["schema_text"] == strict
    studio.crash()

    admin = studio.admin
    assert "Points" in admin.refused("schema", "submit", hurt)
    assert admin.do("schema_get").body.decode() == strict
    assert [admin.do("export", at=at)["schema"] for at in (3, 4)] == ["generic", "strict"]
    admin.refused("schema", "publish", scene(entity(1, "Orc", Health={"Points": "many"})),
                  name="cave", scene=None, schema_text=strict)
    admin.publish(name="cave")


def test_a_digest_finds_the_latest_revision_that_means_the_same(studio):
    admin = studio.admin
    first = admin.do("digests", at=1)["digest"]
    admin.move(DOOR, 1)
    second = admin.do("digests", at=2)["digest"]
    assert admin.do("digests", digest=first)["revision"] == 1
    admin.move(DOOR, 0)
    admin.move(CRATE, 1)
    assert admin.do("digests", digest=first)["revision"] == 3
    studio.crash()
    assert studio.admin.do("digests", digest=second)["revision"] == 2
    assert studio.admin.do("digests", digest="f" * 32)["revision"] is None


def test_digests_worked_out_from_history_are_those_of_the_files(studio):
    admin = studio.admin
    admin.do("create", name="Lamp")
    admin.delete(CRATE)
    admin.do("submit", "Changes: [{Add: 101, Path: Health, To: {Points: 3}}]")
    admin.do("digests", at=4)
    admin.do("submit", f"Changes: [{{Remove: 101, Path: {MOVE}}}]")
    admin.move(BARREL, 2)
    for at in range(1, 7):
        admin.publish(admin.do("export", at=at).body, name=f"copy {at}")
        assert (admin.do("digests", at=at)["digest"]
                == admin.do("digests", scene=f"copy {at}", at=1)["digest"])
