"""The requests that leave an engine's spelling to the server: `edit` and `defaults`."""

import json

import pytest
import yaml

from support import entity, scene, set_field
from support.protocol_team import DOOR, MOVE

HOUSE, ROOF, SWITCH, YARD = (str(7000000000000000001 + n) for n in range(4))
FIRST, SECOND, THIRD = (str(8000000000000000001 + n) for n in range(3))


def pointing_at(id):
    return {"ClassName": "Switch", "ScriptFields": [{"Name": "Of", "Type": "Entity", "Data": id}]}


def plan(**sections):
    return yaml.safe_dump(sections, sort_keys=False).replace("'", "")


def family(user):
    return {id: (str(item["Parent"]), [str(child["Handle"]) for child in item["Children"]])
            for id, item in user.entities().items()}


def target(item):
    return str(item["ScriptComponent"]["ScriptFields"][0]["Data"])


@pytest.fixture
def town(studio):
    """Ada, on a scene in which a Switch refers to a House that has a Roof."""
    studio.admin.do("rename", name="flat")
    studio.admin.publish(scene(
        entity(int(HOUSE), "House", Parent=0, Children=[{"Handle": int(ROOF)}]),
        entity(int(ROOF), "Roof", Parent=int(HOUSE), Children=[]),
        entity(int(SWITCH), "Switch", Parent=0, Children=[],
               ScriptComponent=pointing_at(int(HOUSE))),
        entity(int(YARD), "Yard", Parent=0, Children=[])), schema_text="Schema: generic\n")
    return studio.join("ada")


def test_defaults_are_what_create_and_set_would_give(studio):
    admin = studio.admin
    admin.do("schema_set", "Schema: ours\nComponents:\n  Lamp:\n    Tint: {Type: color3, Default: "
             "[1, 1, 0]}\n    Note: string?\nSettings: {Gravity: float?}\n")
    defaults = json.loads(admin.do("defaults").body)
    assert defaults["fields"] == [{"path": ["Lamp"], "value": {"Tint": ["1", "1", "0"]}},
                                  {"path": ["Lamp", "Tint"], "value": ["1", "1", "0"]},
                                  {"path": ["Lamp", "Note"], "value": ""}]
    assert defaults["settings"] == [{"path": ["Gravity"], "value": "0"}]
    assert "no hierarchy" in defaults["no_hierarchy"]

    blank = defaults["entity"]
    admin.do("create", entity=blank["id"])
    assert blank in json.loads(admin.do("export", view="json").body)["entities"]


def test_a_new_entity_is_made_and_changed_in_one_revision(studio):
    reply = studio.admin.do("edit", plan(New=[{"Id": 7, "Name": "Lamp"}],
                                         Changes=[{"Set": 7, "Path": MOVE, "To": [4, 0, 0]}]))
    assert (reply["revision"], studio.admin.x("7")) == (2, 4)
    studio.admin.do("undo")
    assert "7" not in studio.admin.entities()


def test_links_among_copies_lead_to_the_copies(town):
    pairs = {HOUSE: FIRST, ROOF: SECOND, SWITCH: THIRD}
    town.do("edit", plan(Copies=[{"Id": new, "Of": old} for old, new in pairs.items()]))
    assert (family(town)[FIRST], family(town)[SECOND]) == (("0", [SECOND]), (FIRST, []))
    assert (target(town.entities()[THIRD]), target(town.entities()[SWITCH])) == (FIRST, HOUSE)


def test_a_pasted_entity_loses_its_parent_and_what_this_scene_lacks(town):
    foreign = entity(55, "Bell", Parent=int(HOUSE), Children=[], ScriptComponent=pointing_at(66))
    town.do("edit", plan(Copies=[{"Id": FIRST, "Of": 55, "Entity": yaml.safe_load(foreign)[0]}]))
    assert family(town)[FIRST] == ("0", [])
    assert target(town.entities()[FIRST]) == "0"


def test_a_new_parent_conflicts_with_one_that_its_author_did_not_see(town):
    town.do("edit", plan(Parents=[{"Id": ROOF, "From": HOUSE, "To": YARD}]))
    assert (family(town)[HOUSE], family(town)[YARD]) == (("0", []), ("0", [ROOF]))

    stale = town.do("edit", plan(Parents=[{"Id": ROOF, "From": HOUSE, "To": None}]))
    assert len(stale["conflicts"]) == 1 and family(town)[ROOF] == (YARD, [])
    town.do("edit", plan(Parents=[{"Id": ROOF, "From": YARD, "To": None}]))
    assert family(town)[ROOF] == ("0", [])


def test_a_delete_clears_only_the_references_that_its_author_saw(town):
    deletes = [{"Delete": id, "From": town.entities()[id]} for id in (HOUSE, ROOF)]
    unseen = town.do("edit", plan(Changes=deletes), dry_run=True)
    assert [conflict["kind"] for conflict in unseen["conflicts"]] == ["in_use"]

    assert town.do("edit", plan(Referrers=[SWITCH], Changes=deletes))["conflicts"] == []
    assert set(town.entities()) == {SWITCH, YARD} and target(town.entities()[SWITCH]) == "0"


@pytest.mark.parametrize("body, code, cause", [
    ("Copys: []", "bad_input", "the plan:1: this key is unknown"),
    ("New:\n  - Name: Lamp", "bad_input", "the plan:2: this needs an Id"),
    ("Copies: [{Id: 8, Of: 999}]", "not_found", "no entity 999"),
    (f"New: [{{Id: {DOOR}}}]", "exists", "is taken"),
    ("New: [{Id: 8}]\n" + set_field("8", "Entity", 9), "bad_input", "id"),
])
def test_a_bad_plan_changes_nothing(studio, body, code, cause):
    before = studio.admin.entities()
    assert cause in studio.admin.refused(code, "edit", body)
    assert studio.admin.entities() == before


def test_the_name_of_a_published_file_picks_its_schema(studio):
    studio.admin.publish(name="plain")
    studio.admin.publish(name="strict", file="strict.hazel")
    schemas = {item["name"]: item["schema"] for item in studio.admin.ok("scenes")["scenes"]}
    assert (schemas["plain"], schemas["strict"]) == ("generic", "hazel")
