"""Files that are unusual, or no scenes at all, and what a new entity gets in them."""

import pytest
import yaml
from support import entity, meaning, scene

A, B, C, D = (str(7300000000000000001 + 1111 * n) for n in range(4))
PROPS = "Title: Yard\nProps:\n  - Serial: 7\n    Label: Door\n  - Serial: 8\n    Label: Crate\n"
PROPS_SCHEMA = "Schema: props\nList: Props\nId: Serial\nName: Label\n"


def write(user, entities, key="Entities"):
    user.write("a.scene", yaml.safe_dump({key: entities}, sort_keys=False).replace("'", ""))


def created(user, *flags, file="a.scene"):
    made = user.run("create", file, "--name", "New", *flags).out.strip()
    return meaning.load(user.run("get", file, made).out)


@pytest.mark.parametrize("path, old, new", [
    ("SpawnParams.ChildCount", "3", "5"), ("DialogueNode.Children", "[greet]", "[greet, trade]"),
    ("DialogueNode.Children", "[]", "[2, 2]"), ("BoneNode.Parent", "3", "7"),
    ("ListNode.NextSibling", "0", "12"), ("TreeParams.FirstChild", "left", "right")])
def test_a_key_that_only_sounds_like_a_hierarchy_is_an_ordinary_field(admin, path, old, new):
    component, key = path.split(".")
    before, after = (scene(entity(A, "Nest", Parent=0, **{component: {key: value}}),
                           entity(B, "Egg", Parent=A)) for value in (old, new))
    for name, text in (("base", before), ("ours", before), ("theirs", after), ("live", before)):
        admin.write(f"{name}.scene", text)
    admin.run("merge", "base.scene", "ours.scene", "theirs.scene")
    assert admin.read("ours.scene") == after
    assert admin.run("check", "ours.scene", "--strict").out == ""

    admin.run("publish", "live.scene")
    admin.run("set", "live.scene", "Nest", path, new)
    admin.run("sync")
    assert admin.run("export", "live").out == after


def test_the_first_child_is_listed_and_so_is_a_colleagues(admin, join):
    admin.write("a.scene", scene(entity(A, "Cart", Parent=0, Children=[])))
    admin.run("publish", "a.scene")
    ben = join("ben")
    ben.run("clone", "a", "a.scene")
    wheels = [user.run("create", "a.scene", "--parent", A).out.strip() for user in (admin, ben)]
    for user in (admin, ben, admin):
        user.run("sync")
    assert meaning.entities(admin.read("a.scene")) == meaning.entities(ben.read("a.scene"))
    listed = meaning.entities(ben.read("a.scene"))[A]["Children"]
    assert sorted(child["Handle"] for child in listed) == sorted(wheels)


COMPLEX_KEYS = ["        ? Tint: [1, 1, 1]\n          Radius: 4\n        : ~\n",
                "        ? - 1\n          - 2\n        : {Walkable: true}\n",
                "        [1, 2]: grass\n        {x: 3}: sand\n"]


@pytest.mark.parametrize("keys", COMPLEX_KEYS)
def test_a_map_or_list_as_a_key_passes_through(local, keys):
    def look(user, name, index):
        root = yaml.compose(user.read(name))
        widget = root.value[1][1].value[index].value[-1][1]
        return [(key.id, yaml.serialize(value)) for key, value in widget.value[1][1].value]

    text = scene(entity(A, "Button", Widget={"Size": 1})) + "\n      Look:\n" + keys
    local.write("a.scene", text)
    local.write("old.scene", text)
    local.run("set", "a.scene", "Button", "Widget.Size", 2)
    assert local.read("a.scene") == text.replace("Size: 1", "Size: 2")
    local.run("create", "a.scene", "--copy", "Button")
    local.write("copy.diff", local.run("diff", "old.scene", "a.scene", code=1).out)
    local.run("apply", "old.scene", "copy.diff")
    local.run("diff", "old.scene", "a.scene")
    assert [kind for kind, _ in look(local, "old.scene", 1)] == [
        kind for kind, _ in look(local, "a.scene", 0)]


@pytest.mark.parametrize("component, key", [("Tag", "ID"), ("NameComponent", "UUID"),
                                            ("Meta", "id")])
def test_an_id_beside_the_name_is_found(local, component, key):
    write(local, [{component: {"Name": name, key: id}, "Mesh": {"ID": 3}}
                  for name, id in (("Door", 50), ("Crate", 49))])
    assert [(e["id"], e["name"]) for e in local.json("ls", "a.scene")] == [("50", "Door"),
                                                                           ("49", "Crate")]
    assert created(local)[component][key] not in ("49", "50")


@pytest.mark.parametrize("text, hint", [
    (PROPS, "no entity is recognised in this file; if Props lists them"),
    ("Scene: A\nThings:\n  12: {Label: Door}\n", "if Things lists them"),
    ("Width: 3\n", "does not look like a scene"),
    ("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!29 &1\nOcclusionCullingSettings:\n"
     "  m_ObjectHideFlags: 0\n--- !u!1 &2 stripped\n", "Unity's format is not supported")])
def test_a_file_with_no_entities_does_not_pass_as_an_empty_scene(local, text, hint):
    local.write("a.scene", text)
    local.write("b.scene", scene(entity(A, "Door")))
    for command in ("ls a.scene", "check a.scene", "fix a.scene", "create a.scene",
                    "schema infer a.scene", "merge b.scene b.scene a.scene"):
        assert hint in local.run(*command.split(), code=2).err
    assert hint in local.run("diff", "b.scene", "a.scene", code=None).err
    assert local.read("a.scene") == text and "Door" in local.read("b.scene")


@pytest.mark.parametrize("text", ["Scene: A\n", "Scene: A\nSky: {Sun: [0, 1, 0]}\n",
                                  "Layers:\n  - {Name: UI}\nEntities: []\n"])
def test_an_empty_scene_is_one(local, text):
    local.write("a.scene", text)
    assert local.json("ls", "a.scene") == []
    assert created(local)["TagComponent"] == {"Tag": "New"}


def test_every_command_that_reads_a_scene_takes_a_schema(local):
    local.write("props.yaml", PROPS_SCHEMA)
    local.write("a.scene", PROPS)
    local.write("old.scene", PROPS)

    def run(command, code=0):
        return local.run(*command.split(), "--schema", "props.yaml", code=code).out

    made = run("create a.scene --name Lamp").strip()
    run("set a.scene Lamp Power 3")
    run("set a.scene Door Open true")
    run("unset a.scene Door Open")
    run("delete a.scene Crate")
    assert run("ls a.scene").split() == ["7", "Door", made, "Lamp"]
    assert run("get a.scene Lamp Power") == "3\n"
    assert "Delete: 8" in run("diff old.scene a.scene", code=1)
    assert "List: Props" in run("schema infer a.scene")
    assert "# Lamp" in run("git-text a.scene")
    run("check a.scene --strict")


def test_a_diff_that_names_no_entity_says_which_is_nearest(admin):
    def change(target):
        return f"Changes:\n  - Set: {target}\n    Path: TagComponent.Tag\n    To: Gate\n"

    text = scene(entity(A, "Door"), entity(B, "Crate"))
    for name in ("a.hazel", "live.hazel"):
        admin.write(name, text)
    admin.run("publish", "live.hazel")
    hint = f"(did you mean {A}, which is Door?)"
    for target, code in (("Dor", 2), (A[:-1], 1)):
        admin.write("d.yaml", change(target))
        for said in (admin.run("apply", "a.hazel", "d.yaml", code=code).err,
                     admin.run("submit", "live", "d.yaml", code=2).err):
            assert f"no entity has the id {target}" in said and hint in said
    admin.write("d.yaml", change(999))
    done = admin.run("submit", "live", "d.yaml", code=1)
    assert "never existed" in done.out + done.err
    assert admin.read("a.hazel") == admin.run("export", "live").out == text


@pytest.mark.parametrize("file", ["a.scene", "a.hazel"])
def test_a_new_entity_has_what_all_others_have_at_its_usual_value(local, file):
    local.write(file, scene(
        entity(A, "Door", Render={"Layer": 9, "Follows": B}, Hinge={"Angle": 3}),
        entity(B, "Crate", Render={"Layer": 1, "Follows": A}, Hinge={"Angle": 3}),
        entity(C, "Cask", Render={"Layer": 1, "Follows": A})))
    new = created(local, file=file)
    assert new["Render"] == {"Layer": "1", "Follows": "0"} and "Hinge" not in new


def test_a_run_of_like_entities_at_the_top_is_not_all_of_them(local):
    tiles = [entity(n + 1, "Tile", Sprite={"Frame": 1}) for n in range(100)]
    local.write("a.scene", scene(*tiles, entity(A, "Camera")))
    assert "Sprite" not in created(local)


@pytest.mark.parametrize("holder, kind", [("component", "name"), ("Components", "TypeName")])
def test_a_new_entity_gets_its_list_of_components(local, holder, kind):
    def thing(id, name, own, *more):
        components = [{kind: "Transform", "UUID": own + "1", "position": [1, 2, 3]},
                      {kind: "Renderer", "UUID": own + "2", "visible": "true"}, *more]
        return {"name": name, "id": id, holder: components}

    write(local, [thing(A, "Door", C[:-1], {kind: "Hinge"}), thing(B, "Crate", D[:-1])], "child")
    transform, renderer = created(local)[holder]
    assert (transform[kind], transform["position"]) == ("Transform", ["0"] * 3)
    assert (renderer[kind], renderer["visible"]) == ("Renderer", "true")
    assert all(local.read("a.scene").count(c["UUID"]) == 1 for c in (transform, renderer))


def test_a_name_beside_the_id_is_found_in_any_component(local):
    write(local, [{"Info": {"Name": name, "Id": id}, "Transform": {"X": 0}}
                  for id, name in ((A, "Door"), (B, "Crate"))])
    local.run("create", "a.scene", "--name", "Lamp")
    assert local.run("get", "a.scene", "Lamp", "Info.Name").out.strip() == "Lamp"


def test_a_component_id_says_so_itself_where_there_is_no_transform(local):
    write(local, [{"Entity": A, "Name": "Door", "Light": {"ComponentID": C}, "Mesh": {"UUID": D}}])
    new = created(local, "--copy", A)
    assert new["Light"]["ComponentID"] != C and new["Mesh"]["UUID"] == D


@pytest.mark.parametrize("key", ["UUID", "guid", "ID"])
@pytest.mark.parametrize("listed", [True, False])
def test_a_copy_has_component_ids_of_its_own_and_the_same_assets(local, key, listed):
    own, asset = ("5D2C9E0B7A414F63B8E1C0D94A7F3E2" + digit for digit in "67")

    def thing(id, transform, follows):
        parts = {"Transform": {key: transform, "X": 1}, "Mesh": {key: asset, "Follows": follows}}
        if listed:
            parts = {"Components": [{"Type": kind, **part} for kind, part in parts.items()]}
        return {"Entity": id, "Name": id, **parts}

    write(local, [thing(A, own, own), thing(B, own[::-1], 0)])
    new = created(local, "--copy", A)
    transform, mesh = new["Components"] if listed else (new["Transform"], new["Mesh"])
    assert transform[key] != own and len(transform[key]) == 32 and transform[key].isupper()
    assert (mesh[key], mesh["Follows"]) == (asset, transform[key])
