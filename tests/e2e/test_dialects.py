"""Creating, deleting and merging in the spellings of other engines."""

import pytest
import yaml
from support import meaning

A, B, C, D = (str(7300000000000000001 + n) for n in range(4))
GUID = "5d2c9e0b7a414f63b8e1c0d94a7f3e26"


def write(user, name, entities, **settings):
    text = yaml.safe_dump({"Scene": "Yard", **settings, "Entities": entities}, sort_keys=False)
    user.write(name, text.replace("'", ""))


def read(user, name="a.scene"):
    return meaning.entities(user.read(name))


def create(user, *flags):
    made = user.run("create", "a.scene", "--name", "New", *flags).out.strip()
    return made, read(user)[made]


def merge(user, base, ours, theirs, code=0):
    for name, entities in (("base", base), ("a", ours), ("theirs", theirs)):
        write(user, f"{name}.scene", entities)
    result = user.json("merge", "base.scene", "a.scene", "theirs.scene", code=code)
    return read(user), [conflict["kind"] for conflict in result["conflicts"]]


def take_theirs(user):
    user.run("apply", "a.scene", "a.scene.theirs.diff", "--take")
    return read(user)


def test_a_new_actor_repeats_its_id_and_has_only_a_transform(local):
    components = [{"Transform": {"Position": [1, 2, 3], "Size": [4, 4, 4], "Rotation": 0.5}},
                  {"ComponentName": "Listener"}, {"Light": {"Power": 3}}]
    write(local, "a.scene", [{"Actor": A, "ID": A, "Name": "Sun", "Components": components}])
    made, new = create(local)
    still = {"Position": ["0"] * 3, "Size": ["1"] * 3, "Rotation": "0"}
    assert new == {"Actor": made, "ID": made, "Name": "New", "Components": [{"Transform": still}]}


def test_a_new_entity_has_the_usual_plain_keys_and_none_of_the_odd_ones(local):
    write(local, "a.scene", [
        {"Entity": A, "Name": "Odd", "Active": False, "Prefab": 12, "position": [1, 2]},
        {"Entity": B, "Name": "One", "Active": True, "position": [3, 4]},
        {"Entity": C, "Name": "Two", "Active": True, "position": [5, 6]}])
    made, new = create(local)
    assert new == {"Entity": made, "Name": "New", "Active": "true", "position": ["0", "0"]}


def test_a_listed_transform_gets_a_guid_of_its_own(local):
    transform = {"ComponentName": "Transform", "guid": GUID, "Position": [1, 2, 3]}
    write(local, "a.scene", [{"Entity": A, "Name": "Sun", "Components": [transform]}])
    (made,) = create(local)[1]["Components"]
    assert made["Position"] == ["0"] * 3 and made["guid"] != GUID


@pytest.mark.parametrize("seen, identity",
                         [([0.98, 0, 0.2, 0], "1000"), ([0, 0.2, 0, 0.98], "0001")])
def test_a_new_quaternion_has_w_where_the_scene_has_it(local, seen, identity):
    write(local, "a.scene", [{"Entity": A, "Name": "Sun", "Transform": {"Rotation": seen}}])
    assert create(local)[1]["Transform"]["Rotation"] == list(identity)


@pytest.mark.parametrize("order", [1, -1])
def test_only_a_child_gets_the_component_that_only_children_have(local, order):
    tie = {"Parent": A, "LocalPosition": [2, 0]}
    entities = [{"Entity": B, "Name": "Wheel", "ChildComponent": tie}, {"Entity": A, "Name": "Car"}]
    write(local, "a.scene", entities[::order])
    assert "ChildComponent" not in create(local)[1]
    child = create(local, "--parent", A)[1]
    assert child["ChildComponent"] == {**tie, "LocalPosition": ["0"] * 2}


def test_entities_nested_in_their_parent_are_never_overwritten(local):
    write(local, "a.scene", [{"Entity": A, "Children": [{"Entity": B, "Name": "Wheel"}]}])
    before = local.read("a.scene")
    assert "not a list of ids" in local.run("create", "a.scene", "--parent", A, code=2).err
    assert local.read("a.scene") == before


def test_the_settings_name_the_first_of_the_chained_roots(local):
    family = {"ParentID": 69420, "ChildID": 0, "NextSiblingID": 0, "PreviousSiblingID": 0}
    write(local, "a.scene", [{"Entity": A, "Name": "Cart", "Family": family}], RootEntityChildID=A)
    made, new = create(local)
    assert read(local)[A]["Family"]["NextSiblingID"] == made
    assert new["Family"]["PreviousSiblingID"] == A
    local.run("delete", "a.scene", A)
    assert meaning.load(local.read("a.scene"))["RootEntityChildID"] == made


def test_entity_zero_is_a_parent_however_long_its_list_of_children(local):
    ids = list(range(1, 200))
    root = {"Entity": 0, "Name": "Root", "Parent": -1, "Children": ids}
    write(local, "a.scene", [root] + [{"Entity": n, "Parent": 0, "Children": []} for n in ids])
    local.run("delete", "a.scene", "Root")
    assert meaning.load(local.read("a.scene"))["Entities"] == []


def lists(**children):
    """A scene that stores no parents, from each entity's letter and those of its children."""
    ids = dict(zip("abcd", (A, B, C, D)))
    return [{"Entity": ids[name], "Name": name, "Children": [ids[child] for child in listed]}
            for name, listed in children.items()]


def shape(found):
    return {entity["Name"]: "".join(found[id]["Name"] for id in entity["Children"])
            for entity in found.values()}


def test_lists_without_parents_gain_the_children_of_both_sides(local):
    found, _ = merge(local, lists(a=""), lists(a="b", b=""), lists(a="c", c=""))
    assert sorted(shape(found)["a"]) == ["b", "c"]


def test_lists_without_parents_never_hold_a_child_twice(local):
    found, kinds = merge(local, lists(a="d", b="", c="", d=""), lists(a="", b="d", c="", d=""),
                         lists(a="", b="", c="d", d=""), code=1)
    assert (shape(found), kinds) == ({"a": "", "b": "d", "c": "", "d": ""}, ["changed"])
    assert shape(take_theirs(local)) == {"a": "", "b": "", "c": "d", "d": ""}


def test_lists_without_parents_make_no_cycle(local):
    found, kinds = merge(local, lists(a="", b=""), lists(a="b", b=""), lists(a="", b="a"), code=1)
    assert (shape(found), kinds) == ({"a": "b", "b": ""}, ["cycle"])
    assert shape(take_theirs(local)) == {"a": "", "b": "a"}


def test_lists_without_parents_keep_our_order(local):
    found, _ = merge(local, lists(a="bc", b="", c=""), lists(a="cb", b="", c=""),
                     lists(a="bcd", b="", c="", d=""))
    assert shape(found)["a"] == "cbd"


def test_lists_without_parents_follow_create_copy_and_delete(local):
    write(local, "a.scene", lists(a="b", b="c", c=""))
    copy = create(local, "--copy", B)[0]
    child, new = create(local, "--parent", A)
    assert "Parent" not in new and len(read(local)) == 6
    local.run("delete", "a.scene", B)
    assert read(local)[A]["Children"] == [copy, child] and len(read(local)) == 4


def scripted(*names, empty=None):
    fields = {"Fields": [{"Name": name, "Type": "Float", "Data": 1} for name in names]}
    return [{"Entity": A, "Script": {"Class": "Door", **(fields if names else empty or {})}}]


@pytest.mark.parametrize("empty", [{}, {"Fields": None}, {"Fields": []}])
@pytest.mark.parametrize("base, ours, theirs, merged", [
    ("", "p", "q", "pq"), ("p", "", "pq", "q"), ("p", "pq", "", "q")])
def test_script_fields_merge_however_none_are_saved(local, empty, base, ours, theirs, merged):
    found, _ = merge(local, *(scripted(*side, empty=empty) for side in (base, ours, theirs)))
    assert "".join(field["Name"] for field in found[A]["Script"]["Fields"]) == merged


def test_a_component_that_both_added_merges_unless_it_disagrees(local):
    def lit(**fields):
        return [{"Entity": A, "Name": "Sun", **({"Light": fields} if fields else {})}]
    found, _ = merge(local, lit(), lit(Power=1, Tint=2), lit(Power=1, Range=3))
    assert found[A]["Light"] == {"Power": "1", "Tint": "2", "Range": "3"}
    found, _ = merge(local, lit(), lit(Power=1), lit(Power=2, Range=3), code=1)
    assert found[A]["Light"] == {"Power": "1"}


@pytest.mark.parametrize("spell", [lambda kind, size: {kind: {"Size": size}},
                                   lambda kind, size: {"ComponentName": kind, "Size": size},
                                   lambda kind, size: {"Type": kind, "Size": size}])
def test_two_listed_components_of_one_kind_merge_separately(local, spell):
    def sized(*sizes):
        kinds = ("Mesh", "Collider", "Collider", "Collider")
        return [{"Entity": A, "Components": [spell(*pair) for pair in zip(kinds, sizes)]}]
    found, _ = merge(local, sized(*"123"), sized(*"523"), sized(*"1279"))
    assert found[A] == sized(*"5279")[0]


def test_namesakes_added_where_ids_repeat_are_both_kept(local):
    old = [{"Entity": A, "Name": "Cart"}, {"Entity": A, "Name": "Wheel"}]
    for name, added in (("base", []), ("a", [1]), ("theirs", [2])):
        lamps = [{"Entity": A, "Name": "Lamp", "Power": power} for power in added]
        write(local, f"{name}.scene", old + lamps)
    local.run("merge", "base.scene", "a.scene", "theirs.scene")
    entities = meaning.load(local.read("a.scene"))["Entities"]
    assert [entity.get("Power") for entity in entities] == [None, None, "1", "2"]


def test_sides_that_keep_ids_in_different_places_are_told_so(local):
    write(local, "a.scene", [{"Entity": A}])
    write(local, "theirs.scene", [{"Entity": "Cart", "guid": A}, {"Entity": "Lamp", "guid": B}])
    done = local.run("merge", "a.scene", "a.scene", "theirs.scene", code=2)
    assert "ours keeps each id in Entity and theirs in guid" in done.err


def aiming(*targets):
    fields = [{"Name": f"Goal{n}", "Type": "Entity", "Data": id} for n, id in enumerate(targets)]
    return {"Entity": A, "Name": "Turret", **({"Script": {"Fields": fields}} if fields else {})}


def test_taking_a_change_brings_back_every_entity_that_it_points_at(local):
    goals = [{"Entity": B, "Name": "One"}, {"Entity": C, "Name": "Two"}]
    merge(local, [aiming(), *goals], [aiming()], [aiming(B, C), *goals], code=1)
    found = take_theirs(local)
    assert set(found) == {A, B, C} and "Script" in found[A]


def test_their_side_brings_back_each_ancestor_once(local):
    def chain(size):
        return [{"Entity": id, "Parent": parent, "Size": size}
                for id, parent in ((A, 0), (B, A), (C, B))]
    merge(local, [*chain(1), {"Entity": D}], [{"Entity": D}], [*chain(2), {"Entity": D}], code=1)
    assert local.read("a.scene.theirs.diff").count("- Create:") == 3
    assert [take_theirs(local)[id]["Parent"] for id in (B, C)] == [A, B]


def test_deleting_what_thousands_of_fields_point_at_clears_them_all(local):
    ids = [str(int(D) + n) for n in range(1, 1800)]
    text = "Entities:\n  - Entity: 5\n    Script:\n      Fields:\n"
    text += "".join(f"        - Name: F{id}\n          Type: Entity\n          Data: {id}\n"
                    for id in ids)
    text += f"  - Entity: {B}\n" + "".join(f"  - Entity: {id}\n    Parent: {B}\n" for id in ids)
    local.write("a.scene", text)
    local.run("apply", "a.scene", "-", stdin=f"Changes:\n  - Delete: {B}\n")
    assert {field["Data"] for field in read(local)["5"]["Script"]["Fields"]} == {"0"}


def test_a_fix_that_cannot_be_written_leaves_no_copy(local):
    write(local, "a.scene", [{"Entity": A, "Name": "One"}, {"Entity": A, "Name": "Two"}])
    (local.folder / "a.scene").chmod(0o444)
    local.run("fix", "a.scene", code=2)
    assert not list(local.folder.glob("*.bak"))
