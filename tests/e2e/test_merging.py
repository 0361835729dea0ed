"""Three-way merges of small scenes, read back with an independent parser."""

import pytest
from support import entity, level, meaning, scene

COLLIDER = {"Offset": (0, 0), "Size": (0.5, 0.5), "Density": 1, "Friction": 0.5, "Restitution": 0,
            "RestitutionThreshold": 0.5}


def merge(user, base, ours, theirs, code=0):
    """Returns the merged entities, and the conflicts."""
    for name, text in (("base", base), ("ours", ours), ("theirs", theirs)):
        user.write(f"{name}.hazel", text)
    result = user.json("merge", "base.hazel", "ours.hazel", "theirs.hazel", code=code)
    return meaning.entities(user.read("ours.hazel")), result["conflicts"]


def take_theirs(user):
    user.run("apply", "ours.hazel", "ours.hazel.theirs.diff", "--take")
    return meaning.entities(user.read("ours.hazel"))


def script(*fields):
    listed = [{"Name": name, "Type": kind, "Data": data} for name, kind, data in fields]
    return {"ScriptComponent": {"ClassName": "Game.Door", "ScriptFields": listed}}


def relative(id, name, parent=0, children=()):
    listed = [{"Handle": child} for child in children]
    return entity(id, name, Relationship={"Parent": parent, "Children": listed})


def translation(found, id):
    return found[str(id)]["TransformComponent"]["Translation"]


def test_a_reversed_list_is_no_change_and_merges_with_any_edit(local):
    door, crate = entity(1, "Door"), entity(2, "Crate")
    found, _ = merge(local, scene(door, crate), scene(crate, door),
                     scene(entity(1, "Door", (5, 0, 0)), crate))
    assert list(found) == ["2", "1"] and translation(found, 1) == ["5", "0", "0"]
    local.write("reversed.hazel", scene(crate, door))
    assert local.json("diff", "base.hazel", "reversed.hazel")["changes"] == []


def test_one_moves_and_the_other_rotates(local):
    base = level("Door")
    moved = base.replace("Translation: [0, 0, 0]", "Translation: [1, 2, 3]")
    turn = ("Rotation: [0, 0, 0]", "Rotation: [0, 0, 1.5]")
    merge(local, base, moved, base.replace(*turn))
    assert local.read("ours.hazel") == moved.replace(*turn)


def test_two_lamps_made_offline_are_two_entities(local):
    made = []
    for name in ("a.hazel", "b.hazel"):
        local.write(name, level())
        made.append(local.run("create", name, "--name", "Lamp").out.strip())
    found, _ = merge(local, level(), local.read("a.hazel"), local.read("b.hazel"))
    assert len(found) == 5
    assert [found[id]["TagComponent"]["Tag"] for id in made] == ["Lamp", "Lamp"]


@pytest.mark.parametrize("was, noise", [("0.1", "0.100000001"), ("1", "0.999999881"), ("0", "-0")])
@pytest.mark.parametrize("order", [1, -1])
def test_respelling_and_drift_yield_to_a_real_edit(local, was, noise, order):
    base, *sides = (scene(entity(1, "Door", (x, 0, 0))) for x in (was, noise, 5))
    found, _ = merge(local, base, *sides[::order])
    assert translation(found, 1) == ["5", "0", "0"]


def test_a_flag_in_another_case_is_no_edit_but_a_name_is(local):
    def level(name, flag):
        return scene(entity(1, name, Lamp={"Lit": "FLAG"})).replace("FLAG", flag)

    base = level("False", "False")
    found, _ = merge(local, base, level("false", "false"), level("False", "TRUE"))
    assert (found["1"]["TagComponent"]["Tag"], found["1"]["Lamp"]["Lit"]) == ("false", "TRUE")


def test_a_schema_may_spell_required_in_any_case(local):
    local.write("level.scene", scene(entity(1, "Door", Lamp={"Power": 1})))
    for flag, code in [("False", 0), ("FALSE", 0), ("True", 1)]:
        local.write("schema.yaml", "Schema: s\nComponents:\n  Lamp:\n"
                                   f"    Lit: {{Type: bool, Required: {flag}}}\n")
        local.run("check", "level.scene", "--schema", "schema.yaml", code=code)


@pytest.mark.parametrize("file", ["hazel", "scene"])
def test_neighbouring_handles_and_numeric_names_differ(local, file):
    local.write(f"a.{file}", scene(entity(1, "007", Mesh={"Asset": 16704718035390383336})))
    local.write(f"b.{file}", scene(entity(1, "7", Mesh={"Asset": 16704718035390383337})))
    changes = local.json("diff", f"a.{file}", f"b.{file}", code=1)["changes"]
    assert {change["path"]: change["to"] for change in changes} == {
        "TagComponent.Tag": "7", "Mesh.Asset": "16704718035390383337"}


def test_script_fields_merge_by_name_whatever_their_order(local):
    def door(*fields):
        return scene(entity(1, "Door", **script(*((n, "Float", v) for n, v in fields))))

    found, _ = merge(local, door(("Speed", 1), ("Delay", 2)), door(("Delay", 2), ("Speed", 10)),
                     door(("Speed", 1), ("Delay", 20)))
    listed = found["1"]["ScriptComponent"]["ScriptFields"]
    assert [(item["Name"], item["Data"]) for item in listed] == [("Delay", "20"), ("Speed", "10")]


def test_each_adds_a_child_to_one_parent(local):
    def with_child(id):
        return scene(relative(1, "Ship", 0, [2, id]), relative(2, "Mast", 1), relative(id, "N", 1))

    base = scene(relative(1, "Ship", 0, [2]), relative(2, "Mast", 1))
    found, _ = merge(local, base, with_child(3), with_child(4))
    assert found["1"]["Relationship"]["Children"] == [{"Handle": id} for id in "234"]


def test_opposite_reparenting_makes_no_cycle(local):
    ours = scene(relative(1, "X", 2), relative(2, "Y", 0, [1]))
    _, conflicts = merge(local, scene(relative(1, "X"), relative(2, "Y")), ours,
                         scene(relative(1, "X", 0, [2]), relative(2, "Y", 1)), code=1)
    assert [(c["kind"], c["name"]) for c in conflicts] == [("cycle", "Y")]
    assert local.read("ours.hazel") == ours


@pytest.mark.parametrize("order", [1, -1])
def test_a_delete_and_a_new_reference_conflict_in_either_order(local, order):
    def door(key):
        return entity(1, "Door", **script(("Key", "Entity", key)))

    key = entity(2, "Key")
    ours, theirs = [scene(door(0)), scene(door(2), key)][::order]
    _, conflicts = merge(local, scene(door(0), key), ours, theirs, code=1)
    assert len(conflicts) == 1 and local.read("ours.hazel") == ours
    assert take_theirs(local) == meaning.entities(theirs)


@pytest.mark.parametrize("order", [1, -1])
def test_a_removed_collider_never_comes_back_as_one_field(local, order):
    rough = scene(entity(1, "Crate", BoxCollider2DComponent={**COLLIDER, "Friction": 0.9}))
    ours, theirs = [scene(entity(1, "Crate")), rough][::order]
    merge(local, scene(entity(1, "Crate", BoxCollider2DComponent=COLLIDER)), ours, theirs, code=1)
    assert local.read("ours.hazel") == ours
    assert take_theirs(local) == meaning.entities(theirs)


def test_ids_at_the_edges_of_every_number_type_survive(admin):
    ids = [str(id) for id in (2**53 + 1, 2**63, 2**64 - 1, 0)]
    base, moved = (scene(*(entity(id, "Post", (x, 0, 0)) for id in ids)) for x in (0, 1))
    merge(admin, base, base, moved)
    assert admin.read("ours.hazel") == moved
    assert [listed["id"] for listed in admin.json("ls", "ours.hazel")] == ids
    changes = admin.run("diff", "base.hazel", "ours.hazel", code=1).out
    admin.run("publish", "base.hazel", "--as", "posts")
    admin.run("submit", "posts", "-", stdin=changes)
    assert admin.run("export", "posts").out == moved


def one_id(door=0, crate=0):
    return [entity(12837192831273, "Door", (door, 0, 0)), entity(12837192831273, "Crate"),
            entity(12837192831273, "Barrel", (crate, 0, 0))]


def test_entities_that_share_one_id_are_paired_by_name(local):
    local.write("base.hazel", scene(*one_id()))
    local.write("ours.hazel", scene(*one_id(door=1)[::-1]))
    local.write("theirs.hazel", scene(*one_id(crate=2)))
    changes = local.json("diff", "base.hazel", "ours.hazel", code=1)["changes"]
    assert [change["name"] for change in changes] == ["Door"]
    local.run("merge", "base.hazel", "ours.hazel", "theirs.hazel")
    assert local.read("ours.hazel") == scene(*one_id(1, 2)[::-1])


@pytest.mark.parametrize("command", ["fix", "publish"])
def test_one_id_for_all_is_mended_aloud_and_the_old_file_kept(admin, command):
    admin.write("old.hazel", scene(*one_id()))
    done = admin.run(command, "old.hazel")
    assert " id" in done.out + done.err
    assert len({e["Entity"] for e in meaning.load(admin.read("old.hazel"))["Entities"]}) == 3
    assert scene(*one_id()).encode() in [f.read_bytes() for f in admin.folder.rglob("*.*")
                                         if f.is_file()]


def test_a_block_pasted_twice_is_named_by_both_lines(admin):
    admin.write("a.hazel", level())
    admin.run("publish", "a.hazel")
    admin.write("a.hazel", level() + "\n" + entity(101, "Door"))
    said = admin.run("sync", code=2).err
    assert ":24" in said and "line 3" in said and "fix" in said
    admin.run("fix", "a.hazel")
    admin.run("sync")
    assert len(meaning.entities(admin.run("export", "a").out)) == 4


UNREADABLE = {
    "conflict marker": (level().replace("      Tag: Crate", "<<<<<<< HEAD\n      Tag: Crate\n"
                                        "=======\n      Tag: Box\n>>>>>>> theirs"), 12),
    "tab": (level().replace("      Tag: Crate", "\tTag: Crate"), 12),
    "empty": ("", 1),
    "?": ("Scene: A\nEntities:\n  ? Entity: 1\n    Tag: Door\n  : Entity: 2\n    Tag: Crate\n", 3),
    "dash": (level().replace("  - Entity", "    Entity"), 10),
    "joined": (level().replace("Crate\n    Transform", "Crate    Transform"), 12),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_side_is_refused_with_line_and_cause(local, cause):
    text, line = UNREADABLE[cause]
    local.write("bad.hazel", text)
    local.write("good.hazel", level())
    for words in (["merge", "bad.hazel", "good.hazel", "good.hazel"], ["check", "bad.hazel"],
                  ["merge", "good.hazel", "good.hazel", "bad.hazel"], ["fix", "bad.hazel"],
                  ["diff", "good.hazel", "bad.hazel"], ["create", "bad.hazel"]):
        done = local.run(*words, code=2)
        assert f"bad.hazel:{line}:" in done.err and cause in done.err and done.out == ""
    assert (local.read("bad.hazel"), local.read("good.hazel")) == (text, level())


AS_SAVED = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "final newline": lambda text: text + b"\n",
    "gbk": lambda text: text.replace(b"Door", "大门".encode("gbk")),
    "windows-1252": lambda text: text.replace(b"Door", "Café’s".encode("cp1252")),
    "nul": lambda text: text.replace(b"Door", b'"\\x00"'),
    "backslashes": lambda text: text.replace(b"Door", b"assets\\new\\door.png"),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_files_as_people_save_them_merge_like_clean_ones_and_keep_their_bytes(local, way):
    def saved(x, *more):
        return AS_SAVED[way](scene(entity(1, "Door", (x, 0, 0)), *more).encode())

    lamp = entity(2, "Lamp")
    for name, text in (("base", saved(0)), ("ours", saved(1)), ("theirs", saved(0, lamp))):
        local.write(f"{name}.hazel", text)
    merged = local.run("merge", "base.hazel", "ours.hazel", "theirs.hazel", "-o", "-").raw
    assert merged == saved(1, lamp)


def test_a_conflict_keeps_ours_and_saves_theirs_without_replacing_an_earlier_one(local):
    def at(x, name="Crate"):
        return scene(entity(1, "Door", (x, 0, 0)), entity(2, name))

    merge(local, at(0), at(1), at(2, "Box"), code=1)
    assert local.read("ours.hazel") == at(1, "Box")
    local.write("theirs.hazel", at(3, "Box"))
    said = local.run("merge", "base.hazel", "ours.hazel", "theirs.hazel", code=1).err
    assert "Door" in said and "[1, 0, 0]" in said and "[3, 0, 0]" in said
    assert "scenesync apply ours.hazel ours.hazel.theirs-2.diff --take" in said
    assert translation(take_theirs(local), 1) == ["2", "0", "0"]


def test_a_side_that_does_not_fit_hazel_is_merged_as_generic(local):
    lean = entity(2, "Crate", BoxCollider2DComponent={"Size": (1, 1)})
    door, moved = entity(1, "Door"), entity(1, "Door", (1, 0, 0))
    merge(local, scene(door), scene(moved), scene(door, lean))
    assert local.read("ours.hazel") == scene(moved, lean)


def test_merging_into_a_tracked_file_waits_for_the_next_sync(admin):
    admin.write("ours.hazel", level())
    admin.run("publish", "ours.hazel")
    merge(admin, level(), level(), level("Gate", "Crate"))
    admin.run("sync")
    assert admin.run("export", "ours").out == level("Gate", "Crate")
