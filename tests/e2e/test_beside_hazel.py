"""Two designers of one game, each with an editor that has Hazel's habits."""

import pytest

from support import wait_for
from support.editor import by_name
from support.scenes import entity, scene
from support.team import NAME, POSITION, exported

LEVEL = "Game/Assets/Scenes/Main.hazel"
PROJECT = "Game/Game.hproj"
CURRENT = "Game.Door Speed:Float Range:Int; Game.Lamp Glow:Float"
LAGGING = "Game.Door Speed:Float; Game.Lamp Glow:Float"

FIELDS = "ScriptComponent.ScriptFields"
TEXTURE = "SpriteRendererComponent.TexturePath"
ROTATION = "TransformComponent.Rotation"
SCALE = "TransformComponent.Scale"


def field(name, kind, data):
    return {"Name": name, "Type": kind, "Data": data}


def turned(angle):
    return {"Translation": (0, 0, 0), "Rotation": (0, 0, angle), "Scale": (3, 1.5, 1)}


def body(kind):
    return {"BodyType": kind, "FixedRotation": "no"}


HARBOUR = scene(
    entity(7001, "Door", ScriptComponent={
        "ClassName": "Game.Door",
        "ScriptFields": [field("Range", "Int", 7), field("Speed", "Float", 2)]}),
    entity(7002, "Sign", SpriteRendererComponent={"Color": (1, 1, 1, 1),
                                                  "TexturePath": "Art/Sign.png"}),
    entity(7003, "Ramp", TransformComponent=turned(2.05)),
    entity(7004, "Wheel", TransformComponent=turned(4)),
    entity(7005, "Vane", TransformComponent=turned(0.88)),
    entity(7006, "Floor", Rigidbody2DComponent=body("Static")),
    entity(7007, "Crate", (0, 5, 0), Rigidbody2DComponent=body("Dynamic")),
    entity(7008, "Barrel", (2, 5, 0), Rigidbody2DComponent=body("Dynamic")),
    entity(7009, "Torch", ScriptComponent={"ClassName": "Game.Lamp"}),
    entity(7010, '""'), name="Harbour")


@pytest.fixture
def team(admin, join):
    admin.write("first.hazel", HARBOUR)
    admin.run("publish", "first.hazel", "--as", NAME)
    users = join("ada"), join("ben")
    for user in users:
        user.write(PROJECT, 'Project:\n  AssetDirectory: "Assets"\n')
        user.write("Game/Assets/Scenes/.keep", "")
        user.write("Game/Assets/Art/Sign.png", "")
        user.write("Game/Assets/Art/Rust.png", "")
        user.write("Game/Assets/Game.cs", "namespace Game { class Door {} class Lamp {} }")
        user.run("clone", NAME, LEVEL)
    return users


@pytest.fixture
def ada(team):
    return team[0]


@pytest.fixture
def ben(team):
    return team[1]


@pytest.fixture
def hazel(editor):
    def start(user, classes=CURRENT, project=None):
        return editor(user, file=LEVEL, project=project or user.folder / PROJECT, classes=classes)

    return start


def send(user, window, code=0):
    """Saves and syncs, and returns all that was said."""
    window.save()
    done = user.run("sync", LEVEL, code=code)
    return done.out + done.err


def value(user, name, path):
    found = by_name(exported(user))[name]
    for key in path.split("."):
        found = found[key]
    return found


def fields(user, name):
    return {item["Name"]: item["Data"]
            for item in value(user, name, "ScriptComponent").get("ScriptFields") or []}


def revisions(user):
    return len(user.json("log", NAME))


def assert_nothing_is_sent_or_said(user, window):
    idle = user.run("sync", LEVEL)
    before = revisions(user)
    assert send(user, window) == idle.out + idle.err
    assert revisions(user) == before


@pytest.mark.parametrize("reopens", [True, False])
def test_a_colleagues_move_is_carried_on_only_by_one_who_has_seen_it(ada, ben, hazel, reopens):
    window = hazel(ada)
    send(ben, hazel(ben).move("Door", 5))
    ada.run("sync", LEVEL)
    if reopens:
        window.reopen()
    send(ada, window.move("Door", 9), code=0 if reopens else 1)
    assert value(ada, "Door", POSITION)[0] == (9 if reopens else 5)
    assert len(ada.json("conflicts", NAME, code=None)) == (0 if reopens else 1)


@pytest.mark.parametrize("reopens", [True, False])
def test_a_colleagues_entity_is_deleted_only_by_one_who_has_seen_it(ada, ben, hazel, reopens):
    window = hazel(ada)
    send(ben, hazel(ben).create("Lamp"))
    ada.run("sync", LEVEL)
    if reopens:
        window.reopen().delete("Lamp")
    send(ada, window)
    assert ("Lamp" in by_name(exported(ada))) != reopens


def test_two_designers_take_turns_with_one_entity(ada, ben, hazel):
    turns = [(ada, hazel(ada)), (ben, hazel(ben))]
    for x, (user, window) in enumerate(turns * 3, 1):
        user.run("sync", LEVEL)
        send(user, window.reopen().move("Crate", x / 7))
        assert value(user, "Crate", POSITION)[0] == pytest.approx(x / 7)


@pytest.mark.parametrize("project", [None, PROJECT, "Game/../Game/./Game.hproj"])
def test_a_save_with_no_edit_sends_and_says_nothing(ada, hazel, project):
    window = hazel(ada, LAGGING, project)
    for _ in range(2):
        window.do("select", "Vane")
        window.do("drag", "Ramp", 0, 600)
        window.do("drag", "Wheel", 0, 1)
        assert_nothing_is_sent_or_said(ada, window)
        assert_nothing_is_sent_or_said(ada, window)
        window.reopen()
    assert exported(ada) == HARBOUR


def test_the_editor_has_the_habits_that_these_tests_rely_on(ada, hazel):
    window = hazel(ada, LAGGING, PROJECT)
    window.do("select", "Vane")
    window.do("drag", "Ramp", 0, 600)
    window.do("drag", "Wheel", 0, 1)
    window.save()
    window.reopen().save()
    saved = by_name(ada.read(LEVEL))
    assert saved["Sign"]["SpriteRendererComponent"] == {
        "Color": [1, 1, 1, 1], "TexturePath": "Game/Assets/Game/Assets/Art/Sign.png",
        "TilingFactor": 1}
    assert saved["Door"]["ScriptComponent"]["ScriptFields"] == [field("Speed", "Float", 2)]
    assert saved["Torch"]["ScriptComponent"]["ScriptFields"] == [] and "Entity" in saved
    assert 1e-8 < abs(saved["Vane"]["TransformComponent"]["Rotation"][2] - 0.87999999523) < 1e-6
    assert 1e-5 < abs(saved["Ramp"]["TransformComponent"]["Scale"][0] - 3) < 3e-4
    assert saved["Wheel"]["TransformComponent"]["Rotation"][2] < 0


@pytest.mark.parametrize("habit_comes_first", [True, False])
def test_a_habit_never_meets_a_colleagues_edit_of_that_field(ada, ben, hazel, habit_comes_first):
    mine, theirs = hazel(ada, LAGGING), hazel(ben)
    mine.do("select", "Vane")
    mine.do("drag", "Ramp", 4, 600)
    mine.do("drag", "Wheel", 2, 5)
    mine.do("field", "Door", "Speed", 3)
    theirs.set("Vane", ROTATION, [0, 0, 2]).set("Wheel", ROTATION, [0, 0, 1])
    theirs.set("Ramp", SCALE, [5, 5, 1]).set("Sign", "SpriteRendererComponent.TilingFactor", 4)
    theirs.set(7010, "TagComponent.Tag", "Buoy")
    theirs.set("Floor", "Rigidbody2DComponent.FixedRotation", "true")
    theirs.do("texture", "Sign", "Art/Rust.png")
    theirs.do("field", "Door", "Range", 9)
    theirs.do("field", "Torch", "Glow", 1)
    for user, window in [(ada, mine), (ben, theirs)][::1 if habit_comes_first else -1]:
        user.run("sync", LEVEL)
        send(user, window)
    level = by_name(exported(ada))
    assert level["Ramp"]["TransformComponent"] == {
        "Translation": [4, 0, 0], "Rotation": [0, 0, 2.05], "Scale": [5, 5, 1]}
    assert level["Wheel"]["TransformComponent"] == {
        "Translation": [2, 0, 0], "Rotation": [0, 0, 1], "Scale": [3, 1.5, 1]}
    assert level["Vane"]["TransformComponent"]["Rotation"] == [0, 0, 2]
    assert level["Sign"]["SpriteRendererComponent"] == {
        "Color": [1, 1, 1, 1], "TexturePath": "Art/Rust.png", "TilingFactor": 4}
    assert level["Floor"]["Rigidbody2DComponent"]["FixedRotation"] and "Buoy" in level
    assert (fields(ada, "Door"), fields(ada, "Torch")) == ({"Range": 9, "Speed": 3}, {"Glow": 1})


def test_the_least_edits_are_still_edits(ada, hazel):
    window = hazel(ada).set("Sign", "SpriteRendererComponent.TilingFactor", 2)
    send(ada, window)
    window.set("Sign", "SpriteRendererComponent.TilingFactor", 1)
    send(ada, window.set("Ramp", SCALE, [3.0001, 1.5, 1]).move("Vane", 0.000001))
    assert value(ada, "Sign", "SpriteRendererComponent.TilingFactor") == 1
    assert value(ada, "Ramp", SCALE)[0] == pytest.approx(3.0001, abs=1e-6)
    assert float(value(ada, "Vane", POSITION)[0]) > 0


@pytest.mark.parametrize("project", [None, PROJECT])
def test_a_new_texture_reaches_the_team_relative_to_the_asset_folder(ada, hazel, project):
    window = hazel(ada, project=project).create("Flag")
    window.do("add", "Flag", "SpriteRendererComponent")
    for name in ("Flag", "Sign"):
        window.do("texture", name, "Art/Rust.png")
    send(ada, window)
    assert value(ada, "Flag", TEXTURE) == value(ada, "Sign", TEXTURE) == "Art/Rust.png"
    assert_nothing_is_sent_or_said(ada, window)


def test_a_field_that_the_team_removed_does_not_come_back(ada, ben, hazel):
    window = hazel(ada)
    ben.run("unset", LEVEL, "Door", f"{FIELDS}.Range")
    ben.run("sync", LEVEL)
    ada.run("sync", LEVEL)
    assert_nothing_is_sent_or_said(ada, window.reopen())
    send(ada, window.move("Door", 1))
    assert fields(ada, "Door") == {"Speed": 2}
    window.do("field", "Door", "Range", 8)
    send(ada, window)
    assert fields(ada, "Door") == {"Range": 8, "Speed": 2}


def test_a_field_removed_in_a_text_editor_is_removed(ada, hazel):
    send(ada, hazel(ada).move("Door", 1))
    text = ada.read(LEVEL)
    start = text.index("        - Name: Range")
    ada.write(LEVEL, text[:start] + text[text.index("        - Name: Speed"):])
    ada.run("sync", LEVEL)
    assert fields(ada, "Door") == {"Speed": 2}


@pytest.mark.parametrize("saved_before", [False, True])
def test_a_save_during_play_is_held_until_the_next(ada, hazel, saved_before):
    window = hazel(ada)
    if saved_before:
        send(ada, window.move("Door", 1))
    before = exported(ada)
    window.move("Sign", 3).do("play", 30)
    assert "Play" in send(ada, window, code=1)
    assert exported(ada) == before
    window.do("stop")
    send(ada, window)
    assert (value(ada, "Sign", POSITION)[0], value(ada, "Crate", POSITION)) == (3, [0, 5, 0])


def test_play_is_held_after_reopening_ones_own_save_too(ada, hazel):
    window = hazel(ada).move("Door", 1)
    window.save()
    window.reopen().do("play", 30)
    ada.run("sync", LEVEL)
    assert "Play" in send(ada, window, code=1)


def test_a_field_that_the_editor_never_loaded_does_not_become_zero(ada, hazel):
    window = hazel(ada, LAGGING)
    send(ada, window)
    window.do("build", CURRENT)
    assert "kept" in send(ada, window.move("Door", 1))
    assert fields(ada, "Door") == {"Range": 7, "Speed": 2}
    ada.run("sync", LEVEL, "--revert")
    assert fields(ada, "Door") == {"Range": 0, "Speed": 2}


def test_saving_and_reopening_between_two_syncs_sends_no_habit(ada, hazel):
    window = hazel(ada, LAGGING, PROJECT)
    window.save()
    send(ada, window.reopen().move("Door", 1))
    assert ada.json("log", NAME)[0]["changes"] == 1


def test_a_confirmed_save_during_play_still_loses_its_habits(ada, hazel):
    window = hazel(ada, LAGGING)
    window.do("play", 30)
    send(ada, window, code=1)
    ada.run("sync", LEVEL, "--confirm")
    assert value(ada, "Crate", POSITION)[1] < 5
    assert (value(ada, "Sign", TEXTURE), len(fields(ada, "Door"))) == ("Art/Sign.png", 2)


@pytest.mark.parametrize("height", ["2.5", "1.01499879"])
def test_a_text_editors_change_to_one_body_is_not_play(ada, height):
    ada.write(LEVEL, ada.read(LEVEL).replace("[0, 5, 0]", f"[0, {height}, 0]"))
    ada.run("sync", LEVEL)
    assert value(ada, "Crate", POSITION)[1] == float(height)


def test_dragging_every_body_after_reopening_ones_own_save_is_not_play(ada, hazel):
    window = hazel(ada)
    for x in (1 / 7, 2 / 7, 3 / 7):
        send(ada, window.move("Crate", x).move("Barrel", x))
        window.reopen()
    assert value(ada, "Barrel", POSITION)[0] == pytest.approx(3 / 7)


def add_what_ada_lacks(ben, hazel):
    ben.write("Game/Assets/Art/Flag.png", "")
    window = hazel(ben, CURRENT + "; Game.Wind").create("Flag")
    window.do("add", "Flag", "ScriptComponent")
    window.set("Flag", "ScriptComponent.ClassName", "Game.Wind")
    window.do("texture", "Sign", "Art/Flag.png")
    send(ben, window)
    return window


def told_to_pull(said):
    return [line for line in said.splitlines() if "pull" in line]


def test_a_designer_hears_who_added_what_the_disk_lacks(admin, ada, ben, hazel):
    window = add_what_ada_lacks(ben, hazel)
    admin.run("sync")
    admin.run("set", "first.hazel", "Flag", POSITION, "[1, 0, 0]")
    admin.run("sync")
    lines = told_to_pull(ada.run("sync", LEVEL).err)
    assert len(lines) == 2 and all("ben" in line and "reopen" in line for line in lines)
    assert "Game.Wind" in "".join(lines) and "Art/Flag.png" in "".join(lines)
    window.do("texture", "Sign", "Art/Rust.png")
    send(ben, window)
    assert not told_to_pull(ada.run("sync", LEVEL).err)


def test_watch_says_so_too_but_not_of_what_was_pulled(ada, ben, hazel):
    watcher = ada.spawn("watch", LEVEL)
    watcher.wait_for_output("connected")
    ada.write("Game/Assets/Wind.cs", "namespace Game;\nclass Wind : Entity {}")
    add_what_ada_lacks(ben, hazel)
    wait_for(lambda: told_to_pull(watcher.out + watcher.err), "the notice")
    assert watcher.stop() == 0
    (line,) = told_to_pull(watcher.out + watcher.err)
    assert "ben" in line and "Art/Flag.png" in line


def test_the_content_browser_shows_nothing_of_ours(ada, hazel):
    window = hazel(ada)
    send(ada, window.move("Door", 1))
    assert "scenesync" not in window.do("browse")
