"""Syncing beside an editor that never reloads."""

import re

import pytest
import yaml

from support import entity, level, scene
from support.editor import agreed, by_name
from support.team import FILE, NAME, POSITION, exported, move, share

FLAG = "Rigidbody2DComponent.FixedRotation"
BODY = {"Rigidbody2DComponent": {"BodyType": "Static", "FixedRotation": False}}
COLLIDER = {"Offset": (0, 0), "Size": (1, 1), "Density": 1, "Friction": 0.5, "Restitution": 0,
            "RestitutionThreshold": 0.5}


@pytest.fixture
def a(admin):
    return admin


@pytest.fixture
def b(join):
    return join("ben")


def start(a, b, text):
    a.write(FILE, text)
    a.run("publish", FILE)
    b.run("clone", NAME, FILE)


def revision(user):
    return user.json("log", NAME)[0]["revision"]


def three_edits(b, editor):
    editor(b).create("Lamp").move("Door", 5).delete("Barrel").save()
    b.run("sync")


def test_stale_saves_erase_nothing_and_their_author_is_told_to_reopen(a, b, editor):
    share(a, b)
    stale = editor(a)
    three_edits(b, editor)
    assert "reopen" in a.run("sync").err
    for x in (1, 2):
        stale.move("Crate", x).save()
        told = a.run("sync").err
        assert "added Lamp" in told and "--revert" in told and "reopen" in told
        assert agreed(a) == {"Door": 5, "Crate": x, "Lamp": 0}


def test_after_reopening_a_colleagues_entity_can_be_deleted(a, b, editor):
    share(a, b)
    three_edits(b, editor)
    a.run("sync")
    editor(a).delete("Lamp").save()
    a.run("sync")
    assert agreed(a) == {"Door": 5, "Crate": 0}


def test_a_stale_move_of_the_same_entity_is_a_conflict(a, b, editor):
    share(a, b)
    stale = editor(a)
    move(b, "Door", 5)
    a.run("sync")
    stale.move("Door", 7).save()
    conflict, = a.json("sync", code=1)["conflicts"]
    assert (conflict["current"], conflict["incoming"]) == ("[5, 0, 0]", "[7, 0, 0]")
    stale.move("Crate", 1).save()
    a.run("sync")
    assert agreed(a) == {"Door": 5, "Crate": 1, "Barrel": 0}


def test_stale_edits_of_a_deleted_entity_do_not_bring_it_back(a, b, editor):
    share(a, b)
    stale = editor(a)
    b.run("delete", FILE, "Barrel")
    b.run("sync")
    a.run("sync")
    stale.move("Barrel", 3).set("Barrel", "TransformComponent.Rotation", [0, 0, 1]).save()
    a.run("sync", code=1)
    assert "Barrel" not in agreed(a)
    a.run("resolve", NAME, "--all", "--take")
    a.run("sync")
    assert agreed(a)["Barrel"] == 3


def test_a_colleagues_new_entity_can_be_moved(a, b, editor):
    share(a, b)
    editor(b).create("Lamp").save()
    b.run("sync")
    a.run("sync")
    editor(a).move("Lamp", 4).save()
    a.run("sync")
    assert agreed(a) == {"Door": 0, "Crate": 0, "Barrel": 0, "Lamp": 4}


@pytest.mark.parametrize("how", ["set", "fresh", "unannounced"])
def test_an_edit_made_beside_the_editor_survives_its_save(a, b, editor, how):
    share(a, b)
    stale = editor(a)
    move(b, "Door", 5)
    a.run("sync")
    if how == "set":
        move(a, "Barrel", 6)
    else:
        a.write(FILE, a.read(FILE).replace(entity(103, "Barrel"), entity(103, "Barrel", (6, 0, 0))))
        a.run("sync", *["--fresh"] * (how == "fresh"))
    stale.move("Crate", 1).save()
    a.run("sync")
    assert agreed(a) == {"Door": 5, "Crate": 1, "Barrel": 6}


def test_a_fresh_edit_may_take_back_a_colleagues(a, b):
    share(a, b)
    move(b, "Door", 5)
    a.run("sync")
    a.write(FILE, level())
    a.run("sync", "--fresh")
    assert agreed(a)["Door"] == 0


def test_set_captures_an_unseen_save_first(a, b, editor):
    share(a, b)
    stale = editor(a)
    move(b, "Door", 5)
    a.run("sync")
    stale.move("Crate", 1).save()
    move(a, "Barrel", 6)
    assert agreed(a) == {"Door": 5, "Crate": 1, "Barrel": 6}


def test_ones_own_move_can_be_moved_back(a, b, editor):
    share(a, b)
    move(b, "Door", 5)
    a.run("sync")
    own = editor(a)
    for x in (3, 0):
        own.move("Crate", x).save()
        a.run("sync")
        assert agreed(a)["Crate"] == x


def test_revert_takes_back_what_the_save_lacked(a, b, editor):
    share(a, b)
    editor(b).create("Lamp").save()
    b.run("sync")
    a.run("sync")
    editor(a).delete("Lamp").save()
    a.run("sync")
    assert "Lamp" in agreed(a)
    assert a.json("status")["files"][0]["kept"] == 1
    a.run("sync", FILE, "--revert")
    assert "Lamp" not in agreed(a)


def test_a_flag_turned_on_and_off_offline_does_not_undo_a_colleague(a, b, server, editor):
    start(a, b, scene(entity(1, "Door", **BODY), entity(2, "Crate")))
    move(b, "Door", 5)
    a.run("sync")
    own = editor(a)
    server.stop()
    own.set("Door", FLAG, "true").save()
    a.run("sync", code=3)
    own.set("Door", FLAG, "false").move("Crate", 1).save()
    a.run("sync", code=3)
    server.start()
    b.run("set", FILE, "Door", FLAG, "true")
    b.run("sync")
    a.run("sync")
    assert agreed(a) == {"Door": 5, "Crate": 1}
    assert a.run("get", FILE, "Door", FLAG).out.strip() == "true"


def test_clone_onto_a_past_revision_brings_it_up_to_date(a, b, editor):
    share(a)
    b.write(FILE, level())
    stale = editor(b)
    stale.save()
    three_edits(a, editor)
    b.run("clone", NAME, FILE)
    assert agreed(b) == {"Door": 5, "Crate": 0, "Lamp": 0}
    assert revision(a) == 2
    stale.move("Crate", 1).save()
    b.run("sync")
    assert agreed(b) == {"Door": 5, "Crate": 1, "Lamp": 0}


def test_clone_onto_any_other_file_holds_it(a, b):
    share(a)
    other = level().replace("[0, 0, 0]", "[9, 0, 0]", 1)
    b.write(FILE, other)
    assert b.json("clone", NAME, FILE, code=1)["held"] == "unknown_base"
    b.run("sync", code=1)
    assert (b.read(FILE), revision(a)) == (other, 1)
    b.run("sync", FILE, "--confirm")
    assert agreed(b)["Door"] == 9


@pytest.mark.parametrize("script", ["colleague", "set", "text", "published"])
def test_a_component_that_the_editor_drops_stays(a, b, editor, script):
    lit = scene(entity(101, "Door", Light={"Range": 3}), entity(102, "Crate"))
    start(a, b, lit if script == "published" else level("Door", "Crate"))
    if script == "text":
        a.write(FILE, lit)
    elif script != "published":
        (a if script == "set" else b).run("set", FILE, "Door", "Light", "{Range: 3}")
    b.run("sync")
    a.run("sync")
    own = editor(a)
    for x in (1, 2):
        own.reopen().move("Crate", x).save()
        assert "Light" in a.run("sync").err
        assert agreed(a)["Crate"] == x
        assert by_name(exported(a))["Door"]["Light"] == {"Range": 3}


@pytest.mark.parametrize("author", ["publisher", "cloner"])
def test_the_first_of_two_components_of_one_kind_can_be_removed(a, b, author):
    def lamp(*colors):
        return scene(entity(1, "Lamp", Components=[{"Light": {"Color": c}} for c in colors]))

    a.run("publish", a.write(FILE, lamp("red", "blue")), "--schema", "generic")
    b.run("clone", NAME, FILE)
    user = a if author == "publisher" else b
    user.write(FILE, lamp("blue"))
    assert "kept" not in user.run("sync").err
    assert by_name(exported(a)) == by_name(lamp("blue"))


@pytest.mark.parametrize("schema", ["hazel", "generic"])
def test_untitled_is_no_rename(a, editor, schema):
    a.write(FILE, scene(entity(1, "Door"), name="Harbour"))
    a.run("publish", FILE, "--schema", schema)
    editor(a).move("Door", 1).save()
    assert "reopen" not in a.run("sync").err.lower()
    assert yaml.safe_load(exported(a))["Scene"] == "Harbour"
    assert agreed(a) == {"Door": 1}


MANY = level(*(f"Prop {number}" for number in range(30)))
ACCIDENTS = {
    "empty": scene(),
    "unrelated": scene(entity(7, "Menu")),
    "mostly_gone": level(*(f"Prop {number}" for number in range(15))),
    "cut_short": MANY[:MANY.index("    TransformComponent", MANY.index("Prop 25"))],
}


@pytest.mark.parametrize("kind", ACCIDENTS)
def test_an_accident_is_held_until_it_is_discarded_or_confirmed(a, kind):
    a.write(FILE, MANY)
    a.run("publish", FILE)
    a.write(FILE, ACCIDENTS[kind])
    told = a.run("sync", code=1).err
    assert "--confirm" in told and "--discard" in told
    assert a.json("status", code=1)["files"][0]["held"] == kind
    assert (a.read(FILE), exported(a)) == (ACCIDENTS[kind], MANY)

    a.run("sync", FILE, "--discard")
    assert a.read(FILE) == MANY
    assert a.read(a.json("status")["files"][0]["copies"][-1]) == ACCIDENTS[kind]

    a.write(FILE, ACCIDENTS[kind])
    a.run("sync", FILE, "--confirm")
    assert by_name(exported(a)) == by_name(ACCIDENTS[kind])


@pytest.mark.parametrize("edited", [False, True])
def test_a_fresh_save_that_is_held_stays_fresh(a, edited):
    share(a)
    a.write(FILE, level("Door", "Crate", "Barrel", *(f"Wall {number}" for number in range(20))))
    a.run("sync", "--fresh")
    a.write(FILE, level("Gate", "Crate", "Barrel"))
    a.run("sync", "--fresh", code=1)
    if edited:
        a.run("set", FILE, "Crate", POSITION, "[1, 0, 0]")
    assert a.json("status", code=1)["files"][0]["held"] == "mostly_gone"
    a.run("sync", code=1)
    assert revision(a) == 2
    a.run("sync", FILE, "--confirm")
    assert agreed(a) == {"Gate": 0, "Crate": int(edited), "Barrel": 0}


def test_the_next_save_supersedes_a_held_one(a, editor):
    share(a)
    own = editor(a)
    a.write(FILE, scene())
    a.run("sync", code=1)
    own.move("Door", 1).save()
    a.run("sync")
    assert agreed(a) == {"Door": 1, "Crate": 0, "Barrel": 0}


@pytest.mark.parametrize("offline_first", [False, True])
def test_a_checkout_of_last_week_is_held(a, b, server, editor, offline_first):
    share(a)
    three_edits(a, editor)
    b.run("clone", NAME, FILE)
    b.write(FILE, level())
    if offline_first:
        server.stop()
        b.run("sync", code=3)
        server.start()
    b.run("sync", code=1)
    assert b.json("status", code=1)["files"][0]["held"] == "past_revision"

    # Nor does it get through with an edit on top.
    editor(b).move("Crate", 1).save()
    b.run("sync", code=1)
    assert revision(a) == 2
    b.run("sync", FILE, "--confirm")
    assert agreed(b) == {"Door": 0, "Crate": 1, "Barrel": 0}


@pytest.mark.parametrize("good, bad, field", [
    ("      Friction: 0.5\n", "", "Friction"),
    ("Translation: [1, 0, 0]", "Translation: [1, 0]", "Translation"),
])
def test_a_save_that_would_not_load_is_refused_and_the_next_goes_through(a, b, good, bad, field):
    text = scene(entity(1, "Door", (1, 0, 0), BoxCollider2DComponent=COLLIDER), entity(2, "Crate"))
    start(a, b, text)
    edited = text.replace(entity(2, "Crate"), entity(2, "Crate", (2, 0, 0)))
    a.write(FILE, edited.replace(good, bad))
    move(b, "Door", 1)
    told = a.run("sync", code=2).err
    assert re.search(rf"{FILE}:\d+: Door .*{field}", told)
    b.run("sync")
    assert (a.read(FILE), b.read(FILE)) == (edited.replace(good, bad), text)
    a.write(FILE, edited)
    a.run("sync")
    assert agreed(a) == {"Door": 1, "Crate": 2}


def test_a_save_that_only_the_server_refuses_goes_again_with_the_next(a, b):
    start(a, b, scene(entity(1, "Door", Light={"Range": 3}), entity(2, "Crate")))
    b.write("strict.yaml", "Schema: strict\nComponents:\n  Light: {Range: float}\n")
    b.run("schema", "set", NAME, "strict.yaml")
    bad = scene(entity(1, "Door", Light={"Range": "far"}), entity(2, "Crate", (2, 0, 0)))
    a.write(FILE, bad)
    for _ in range(2):
        assert "Range" in a.run("sync", code=2).err
        assert a.read(FILE) == bad
    a.write(FILE, bad.replace("far", "4"))
    a.run("sync")
    assert agreed(a) == {"Door": 0, "Crate": 2}


def test_an_editor_that_writes_one_id_for_all_is_paired_by_name(a, b):
    def one_id(**places):
        return scene(*(entity(12837192831273, name, (x, 0, 0)) for name, x in places.items()))

    a.write(FILE, one_id(Door=0, Crate=0, Barrel=0))
    assert "fresh ids" in a.run("publish", FILE).err
    assert a.read(a.json("status")["files"][0]["copies"][0]) == one_id(Door=0, Crate=0, Barrel=0)
    ids = {name: found["Entity"] for name, found in by_name(exported(a)).items()}
    b.run("clone", NAME, FILE)
    b.run("delete", FILE, "Barrel")
    move(b, "Door", 5)
    a.run("sync")
    a.write(FILE, one_id(Barrel=0, Crate=1, Door=0, Lamp=2))
    a.run("sync")
    assert agreed(a) == {"Door": 5, "Crate": 1, "Lamp": 2}
    assert by_name(exported(a))["Crate"]["Entity"] == ids["Crate"]


def test_two_entities_given_one_small_id_both_stay(a, b):
    share(a, b)
    b.write(FILE, level("Door", "Crate", "Barrel", "Lamp"))
    b.run("sync")
    a.run("sync")
    a.write(FILE, level("Door", "Crate", "Barrel", "Torch"))
    a.run("sync")
    assert set(agreed(a)) == {"Door", "Crate", "Barrel", "Lamp", "Torch"}


def test_drift_yields_to_an_edit_in_either_order(a, b):
    start(a, b, scene(entity(1, "Door", (1, 0, 0)), entity(2, "Crate", (1, 0, 0))))
    move(b, "Door", 5)
    a.write(FILE, a.read(FILE).replace("[1, 0, 0]", "[0.999999881, 0, 0]"))
    a.run("sync")
    b.run("set", FILE, "Crate", POSITION, "[5, 0, 0]")
    b.run("sync")
    a.run("sync")
    assert agreed(a, b) == {"Door": 5, "Crate": 5}


def test_a_stale_save_and_a_colleague_each_add_a_child(a, b):
    def family(*children):
        listed = [{"Handle": child} for child in children] or "[]"
        return scene(entity(1, "Ship", Relationship={"Parent": 0, "Children": listed}),
                     *(entity(child, f"Mast {child}", Relationship={"Parent": 1, "Children": "[]"})
                       for child in children))

    start(a, b, family(2))
    b.write(FILE, family(2, 3))
    b.run("sync")
    a.run("sync")
    a.write(FILE, family(2, 4))
    a.run("sync")
    assert len(agreed(a)) == 4
    children = by_name(a.read(FILE))["Ship"]["Relationship"]["Children"]
    assert sorted(child["Handle"] for child in children) == [2, 3, 4]


def test_another_scene_with_one_id_throughout_is_held_though_a_name_matches(a):
    mine = scene(*(entity(id, name) for id, name in enumerate(["Camera", "Door", "Crate"], 101)))
    a.write(FILE, mine)
    a.run("publish", FILE)
    lit = {"Light": {"Lux": 3, "Range": 9, "Angle": 1}}
    a.write(FILE, scene(*(entity(7, name, (4, 5, 6), **lit) for name in ("Cube", "Camera"))))
    assert "--confirm" in a.run("sync", code=1).err
    assert exported(a) == mine
