"""The filters of ls, set, unset and delete."""

import pytest

from support import entity, scene

FILE = "level.scene"
SPRITE = {"SpriteRendererComponent": {"Color": (1, 1, 1, 1)}}
BODY = {"Rigidbody2DComponent": {"BodyType": "Static", "FixedRotation": False}}
YARD = scene(
    entity(1001, "Yard", Parent=0),
    entity(1002, "Crate 1", Parent=1001, **SPRITE, **BODY),
    entity(1003, "Crate 2", Parent=1001, **SPRITE),
    entity(1004, "Label", Parent=1002, **SPRITE),
    entity(1005, "'Crate [old]'", Parent=0))


def names(user, *filters):
    return [found["name"] for found in user.json("ls", FILE, *filters)]


@pytest.fixture
def yard(local):
    local.write(FILE, YARD)
    return local


@pytest.mark.parametrize("filters, wanted", [
    (["--name", "Crate ?"], ["Crate 1", "Crate 2"]),
    (["--name", "Crate [old]"], ["Crate [old]"]),
    (["--component", "SpriteRenderer", "--component", "Rigidbody2DComponent"], ["Crate 1"]),
    (["--component", "Color"], []),
    (["--parent", "Yard"], ["Crate 1", "Crate 2"]),
    (["--under", "Yard", "--name", "L*"], ["Label"]),
])
def test_ls_lists_what_passes_every_filter(yard, filters, wanted):
    assert names(yard, *filters) == wanted


@pytest.mark.parametrize("item", [
    "Entity: {0}\n    Name: N{0}\n    Components:\n      - ComponentName: {1}\n        guid: 7{0}",
    "Entity: {0}\n    Name: N{0}\n    Components:\n      - {1}:\n          Size: 1",
    "Entity:\n      IDComponent:\n        ID: {0}\n      TagComponent:\n        Tag: N{0}\n"
    "      {1}:\n        Size: 1",
])
def test_a_component_is_found_wherever_the_engine_keeps_it(local, item):
    local.write(FILE, scene("  - " + item.format(11, "Light"), "  - " + item.format(12, "Mesh")))
    assert names(local, "--component", "Mesh") == ["N12"]


def test_unset_passes_over_those_without_the_field(yard):
    result = yard.json("unset", FILE, "--name", "Crate*", "SpriteRendererComponent")
    assert (result["ids"], result["changes"]) == (["1002", "1003", "1005"], 2)
    assert names(yard, "--component", "SpriteRenderer") == ["Label"]


def test_delete_takes_each_subtree_once(yard):
    assert yard.json("delete", FILE, "--component", "SpriteRenderer")["changes"] == 3
    assert names(yard) == ["Yard", "Crate [old]"]


@pytest.mark.parametrize("arguments, said", [
    (["delete", "--name", "Nothing*"], "no entity matches"),
    (["delete", "Yard", "--name", "*"], "not both"),
    (["delete"], "too few arguments"),
    (["delete", "--parent", "Yrad"], "Yard"),
    (["unset", "--name", "*", "Nowhere"], "Nowhere"),
    (["set", "--name", "*", "Parent", "1003"], FILE),
])
def test_a_refusal_changes_nothing(yard, arguments, said):
    assert said in yard.run(arguments[0], FILE, *arguments[1:], code=2).err
    assert yard.read(FILE) == YARD


def test_a_bulk_edit_is_one_revision_and_one_undo(admin):
    admin.write(FILE, YARD)
    admin.run("publish", FILE)
    admin.run("set", FILE, "--under", "Yard", "SpriteRendererComponent.Color", "[1, 0, 0, 1]")
    admin.run("sync")
    assert [entry["changes"] for entry in admin.json("log", FILE)][:-1] == [3]
    admin.run("undo", FILE)
    assert admin.run("export", "level").out == YARD
