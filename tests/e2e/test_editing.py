"""The commands that edit and check one file, with no server."""

import pytest
from support import entity, level, meaning, program, run, scene, set_field

MOVE = "TransformComponent.Translation"


def test_a_scene_made_by_commands_alone_loads_in_the_editor(local):
    local.run("new", "a.hazel")
    made = local.run("create", "a.hazel", "--name", "Lamp").out.strip()
    local.run("set", "a.hazel", "Lamp", "BoxCollider2DComponent.Friction", "0.2")
    local.run("set", "a.hazel", made, "SpriteRendererComponent", "{Color: [1, 0, 0, 1]}")
    run([program("test-editor"), "open", local.folder / "a.hazel"])
    assert local.run("ls", "a.hazel").out == f"{made}  Lamp\n"
    assert local.run("get", "a.hazel", "Lamp", "BoxCollider2DComponent.Friction").out == "0.2\n"
    assert local.run("get", "a.hazel", "Lamp", MOVE).out == "[0, 0, 0]\n"
    whole = meaning.load(local.run("get", "a.hazel", "Lamp").out)
    assert whole == meaning.entities(local.read("a.hazel"))[made]


def test_unset_and_delete_take_back_set_and_create_to_the_byte(local):
    local.write("a.hazel", level())
    local.run("set", "a.hazel", "Door", "Rigidbody2DComponent.BodyType", "Dynamic")
    local.run("create", "a.hazel", "--name", "Lamp")
    local.run("unset", "a.hazel", "Door", "Rigidbody2DComponent")
    local.run("delete", "a.hazel", "Lamp")
    assert local.read("a.hazel") == level()


@pytest.mark.parametrize("words, cause", [
    (["new"], "exists"),
    (["set", "Door", MOVE, "[1, 2]"], "Translation"),
    (["set", "Door", MOVE, "[1, 2"], "VALUE"),
    (["set", "Door", "TagComponent.Tag", "Door #2"], "comment"),
    (["set", "Door", "Entity", "5"], "id"),
    (["set", "Crate", MOVE, "[1, 2, 3]"], "102"),
    (["unset", "Door", MOVE], "Translation"),
    (["delete", "Ghost"], "Ghost"),
    (["create", "--parent", "Ghost"], "Ghost"),
    (["apply", "-"], "standard input:2"),
])
def test_a_bad_edit_names_its_cause_and_changes_nothing(local, words, cause):
    text = level("Door", "Crate", "Crate")
    local.write("a.hazel", text)
    done = local.run(words[0], "a.hazel", *words[1:], stdin="Changes:\n  - Paint: 101\n", code=2)
    assert cause in done.err and done.out == ""
    assert local.read("a.hazel") == text


def test_a_name_that_only_resembles_a_known_one_can_be_added(local):
    local.write("a.hazel", level("Door"))
    assert "TextComponent" in local.run("set", "a.hazel", "Door", "TestComponent.Runs", "3").err
    local.run("set", "a.hazel", "Door", "TagComponent.Tags", "[heavy]", "--add")
    door = meaning.entities(local.read("a.hazel"))["101"]
    assert (door["TestComponent"], door["TagComponent"]["Tags"]) == ({"Runs": "3"}, ["heavy"])


def test_a_diff_names_its_entities_in_comments(local):
    local.write("a.hazel", level())
    local.write("b.hazel", level().replace("[0, 0, 0]", "[1, 2, 0]", 1))
    assert local.run("diff", "a.hazel", "b.hazel", code=1).out == set_field(
        "101  # Door", MOVE, (1, 2, 0), was=(0, 0, 0))
    local.run("apply", "a.hazel", "-", stdin=local.run("diff", "a.hazel", "a.hazel").out)


def test_apply_leaves_a_conflict_out_unless_told_to_take_it(local):
    local.write("a.hazel", level())
    local.write("d.yaml", set_field(101, MOVE, (1, 2, 0), was=(9, 9, 9)))
    conflict, = local.json("apply", "a.hazel", "d.yaml", code=1)["conflicts"]
    assert (conflict["name"], conflict["current"], conflict["incoming"]) == (
        "Door", "[0, 0, 0]", "[1, 2, 0]")
    local.run("apply", "a.hazel", "d.yaml", "--take", "-o", "b.hazel")
    assert local.read("a.hazel") == level()
    assert local.read("b.hazel") == level().replace("[0, 0, 0]", "[1, 2, 0]", 1)


def test_check_gives_file_and_line_and_goes_on_after_a_bad_file(local):
    local.write("good.hazel", level())
    local.write("short.hazel", scene(entity(1, "Door", (1, 2))))
    assert local.run("check", "good.hazel").out == ""
    done = local.run("check", "none.hazel", "short.hazel", "--schema", "hazel", code=2)
    assert done.out.startswith("short.hazel:7: error:") and "none.hazel" in done.err
    fault, = local.json("check", "short.hazel", "--schema", "hazel", code=1)["faults"]
    assert (fault["line"], fault["name"], fault["path"]) == (7, "Door", MOVE)


def test_fix_mends_once_and_keeps_the_old_file(local):
    text = scene(entity(1, "Door"), entity(1, "Copy"), entity(2, "Orphan", Parent=999))
    local.write("a.scene", text)
    local.run("check", "a.scene", code=1)
    result = local.json("fix", "a.scene")
    assert local.read(result["copy"]) == text and len(result["fixed"]) == 2
    assert len(meaning.entities(local.read("a.scene"))) == 3
    local.run("check", "a.scene", "--strict")
    assert local.json("fix", "a.scene") == {"fixed": [], "faults": [], "copy": None}


def test_an_inferred_schema_passes_its_scenes_and_guards_a_published_one(admin):
    admin.write("a.scene", scene(entity(1, "Door", Hinge={"Angle": 0.5, "Locked": True})))
    schema = admin.run("schema", "infer", "a.scene").out
    admin.write("engine.yaml", schema)
    admin.run("check", "a.scene", "--schema", "engine.yaml")
    admin.run("publish", "a.scene")
    admin.run("schema", "set", "a", "engine.yaml")
    assert admin.run("schema", "get", "a").out == schema
    said = admin.run("submit", "a", "-", stdin=set_field(1, "Hinge.Angle", "wide"), code=2).err
    assert "Door" in said and "Hinge.Angle" in said
