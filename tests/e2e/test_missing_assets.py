"""`check` finds the textures and script classes that a scene names and its project lacks."""

import pytest

from support.scenes import entity, scene

LEVEL = "Game/Content/Scenes/Main.hazel"
PROJECT = 'Project:\n  Name: Game\n  AssetDirectory: "Content"\n'


def sprite(id, path):
    return entity(id, f"Sprite{id}", SpriteRendererComponent={"Color": [1, 1, 1, 1],
                                                              "TexturePath": path})


def scripted(id, name):
    return entity(id, f"Script{id}", ScriptComponent={"ClassName": name})


def faults(user, *files, code=0):
    return [(fault["kind"], fault["entity"])
            for fault in user.json("check", *files, code=code)["faults"]]


@pytest.fixture
def game(local):
    local.write("Game/Game.hproj", PROJECT)
    local.write("Game/Content/Art/Door.png", "")
    return local


def test_a_texture_that_the_asset_folder_lacks_is_named_with_its_line(game):
    there = game.folder / "Game/Content/Art/Door.png"
    game.write(LEVEL, scene(sprite(1, "Art/Door.png"), sprite(2, "Art\\Door.png"),
                            sprite(3, "Art/Gate.png"), sprite(4, "Art"), sprite(5, there)))
    assert faults(game, LEVEL) == [("missing_asset", id) for id in "345"]
    said = game.run("check", "--strict", LEVEL, code=1).out.splitlines()
    line = game.read(LEVEL).splitlines().index("      TexturePath: Art/Gate.png") + 1
    assert said[0].startswith(f"{LEVEL}:{line}: warning: entity 3 (Sprite3)")
    assert "Art/Gate.png" in said[0] and "one person's disk" in said[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_class_counts_only_where_a_source_declares_it(game, encoding):
    game.write("Game/Code/Doors.cs", "\r\n".join([
        "namespace Game { // class Note",
        "  namespace Doors { class Hinge : Entity { char c = '\"'; } }",
        '  /* class Note */ class Gate : Entity { string s = @"""} class Note\\"; }',
        "}",
        "class Bare {}"]).encode(encoding))
    game.write("Game/Code/Lamp.cs", "namespace Game.Lights;\npublic sealed class Lamp : Entity {}")
    game.write("Game/.vs/Old.cs", "class Old {}")
    known = ["Game.Doors.Hinge", "Game.Gate", "Bare", "Game.Lights.Lamp"]
    unknown = ["Game.Hinge", "Game.Note", "Gate", "Old"]
    game.write(LEVEL, scene(*(scripted(id, name) for id, name in enumerate(known + unknown, 1))))
    assert faults(game, LEVEL) == [("missing_script", id) for id in "5678"]


def test_each_scene_is_checked_against_its_own_project(game):
    other = "Other/Content/Main.hazel"
    game.write("Other/Other.hproj", PROJECT)
    game.write(LEVEL, scene(sprite(1, "Art/Door.png")))
    game.write(other, scene(sprite(2, "Art/Door.png")))
    game.write("Loose.hazel", scene(sprite(3, "Art/Door.png")))
    assert faults(game, LEVEL, other, "Loose.hazel", LEVEL) == [("missing_asset", "2")]


@pytest.mark.parametrize("folder", ["Content\\", "./Content", "../Game/Content"])
def test_the_asset_folder_may_be_spelled_in_any_way(game, folder):
    game.write("Game/Game.hproj", f"\ufeffProject:\r\n  AssetDirectory: '{folder}'\r\n")
    game.write(LEVEL, scene(sprite(1, "Art/Door.png"), sprite(2, "Door.png")))
    assert faults(game, LEVEL) == [("missing_asset", "2")]


def test_a_project_file_that_cannot_be_read_is_named(game):
    game.write("Game/Game.hproj", "Project:\n  Name: Game\n")
    game.write(LEVEL, scene(sprite(1, "Art/Gate.png")))
    assert "Game.hproj:1: this names no asset folder" in game.run("check", LEVEL).err
