"""Which version a save was made from, in a level that is large enough for its order to tell."""

import re
import shutil

import pytest

from support import entity, scene, set_field, wait_for
from support.editor import agreed, by_name, positions
from support.team import FILE, NAME, POSITION, exported, move, moved

NAMES = ["Door", "Crate", "Barrel", "Bench", "Well", "Cart", "Sign", "Tree", "Rock", "Gate"]
FIRST_ID = 7100000001111111111


def village(*more):
    return scene(*(entity(id, name) for id, name in enumerate(NAMES, FIRST_ID)), *more)


@pytest.fixture
def ben(join):
    user = join("ben")
    user.run("publish", user.write(FILE, village()))
    return user


@pytest.fixture
def ada(join, ben):
    user = join("ada")
    user.run("clone", NAME, FILE)
    return user


def ben_adds_lamp_and_moves_door(ben, editor):
    editor(ben).create("Lamp").move("Door", 5).save()
    ben.run("sync")


def test_two_designers_take_turns_with_one_door(ada, ben, editor):
    editors = {user: editor(user) for user in (ada, ben)}
    for x, user in enumerate([ben, ada, ben, ada], 1):
        user.run("sync")
        editors[user].reopen().move("Door", x).save()
        assert "kept" not in user.run("sync").err
    assert agreed(ada)["Door"] == 4


def test_after_reopening_a_colleagues_move_can_be_taken_back(ada, ben, editor):
    move(ben, "Door", 5)
    ada.run("sync")
    editor(ada).move("Door", 0).save()
    ada.run("sync")
    assert agreed(ada)["Door"] == 0


@pytest.mark.parametrize("reopens", [True, False])
def test_a_save_without_the_new_lamp_deletes_it_only_after_reopening(ada, ben, editor, reopens):
    hazel = editor(ada)
    editor(ben).create("Lamp").save()
    ben.run("sync")
    ada.run("sync")
    if reopens:
        hazel.reopen().delete("Lamp")
    hazel.save()
    told = ada.run("sync").err
    assert ("Lamp" in agreed(ada), "ben added Lamp" in told) == (not reopens, not reopens)


def test_without_reopening_a_move_of_the_same_door_is_a_conflict(ada, ben, editor):
    hazel = editor(ada)
    ben_adds_lamp_and_moves_door(ben, editor)
    ada.run("sync")
    hazel.move("Door", 6).save()
    conflict, = ada.json("sync", code=1)["conflicts"]
    assert (conflict["current"], conflict["incoming"]) == ("[5, 0, 0]", "[6, 0, 0]")
    assert "Lamp" in agreed(ada)


def test_cameras_keep_their_order_and_so_does_an_export(join, admin):
    camera = {"Camera": {"ProjectionType": 1, "PerspectiveFOV": 0.7, "PerspectiveNear": 0.01,
                         "PerspectiveFar": 1000, "OrthographicSize": 10, "OrthographicNear": -1,
                         "OrthographicFar": 1}, "Primary": True, "FixedAspectRatio": False}
    text = village(*(entity(id, f"Eye{id}", CameraComponent=camera) for id in (1, 2, 3)))
    admin.run("publish", admin.write(FILE, text))
    orders = {tuple(by_name(text))}
    for x in range(1, 5):
        move(admin, "Door", x)
        order = tuple(by_name(admin.read(FILE)))
        assert [name for name in order if name.startswith("Eye")] == ["Eye1", "Eye2", "Eye3"]
        orders.add(order)
    assert len(orders) == 5
    assert list(by_name(exported(admin))) == list(by_name(text))


def test_an_editor_that_names_its_base_is_believed(ada, ben, editor):
    opened = ada.write("opened.hazel", ada.read(FILE))
    ben_adds_lamp_and_moves_door(ben, editor)
    ada.run("sync")
    latest = ada.write("latest.hazel", ada.read(FILE))
    ada.write(FILE, village().replace("Tag: Crate", "Tag: Chest"))
    ada.run("sync", FILE, "--base", opened)
    assert agreed(ada).items() >= {"Chest": 0, "Lamp": 0, "Door": 5}.items()
    ada.write(FILE, village())
    ada.run("sync", FILE, "--base", latest)
    assert agreed(ada) == dict.fromkeys([*NAMES[:1], "Chest", *NAMES[2:]], 0)


def test_a_forgotten_version_is_known_by_its_order_and_fetched(ada, ben, editor):
    """The first editor's save makes the working copy forget what the second has open."""
    ben_adds_lamp_and_moves_door(ben, editor)
    ada.run("sync")
    second = editor(ada)
    ben.run("delete", FILE, "Lamp")
    move(ben, "Door", 0)
    ada.run("sync")
    editor(ada).move("Bench", 1).save()
    ada.run("sync")
    second.move("Crate", 2).save()
    ada.run("sync")
    assert agreed(ada) == {**dict.fromkeys(NAMES, 0), "Bench": 1, "Crate": 2}


def test_a_forgotten_version_with_no_order_of_its_own_is_looked_for_in_history(admin, join):
    def tiled(door=0, crate=0):
        return scene(entity(1, "Door", (door, 0, 0)), entity(2, "Crate", (crate, 0, 0)),
                     entity(3, "Map", Tilemap={"Layer": 0, "Tiles": "a" * 4_300_000}))

    ada = join("ada")
    ada.run("publish", ada.write(FILE, tiled()))
    admin.run("submit", NAME, "-", stdin=moved(1, 5))
    admin.run("submit", NAME, "-", stdin=set_field(3, "TagComponent.Tag", "Cave"))
    ada.run("sync")
    admin.run("submit", NAME, "-", stdin=moved(1, 0))
    # The map is so large that a few changes to it push earlier versions out.
    for layer in (1, 2, 3):
        admin.run("submit", NAME, "-", stdin=set_field(3, "Tilemap.Layer", layer))
        ada.run("sync")
    ada.write(FILE, tiled(door=5, crate=2).replace("Tag: Map", "Tag: Cave"))
    assert "Confirming would send this: you moved Crate. " in ada.run("sync", code=1).err


def test_cloning_again_under_an_open_editor_takes_nothing_back(ada, ben, editor):
    hazel = editor(ada)
    ben_adds_lamp_and_moves_door(ben, editor)
    ada.run("sync")
    ada.run("untrack", FILE)
    ada.run("clone", NAME, FILE)
    hazel.move("Crate", 2).save()
    assert "Confirming would send this: you moved Crate. " in ada.run("sync", code=1).err
    assert positions(exported(ada))["Crate"] == 0
    ada.run("sync", FILE, "--confirm")
    assert agreed(ada).items() >= {"Lamp": 0, "Door": 5, "Crate": 2}.items()


def test_confirming_a_renamed_file_keeps_the_teams_newer_work(ada, ben, editor):
    editor(ada).move("Crate", 2).do("save", ada.folder / "dock.hazel")
    ben_adds_lamp_and_moves_door(ben, editor)
    assert "you moved Crate. " in ada.run("clone", NAME, "dock.hazel", code=1).err
    ada.run("sync", "dock.hazel", "--confirm")
    assert positions(exported(ada)).items() >= {"Lamp": 0, "Door": 5, "Crate": 2}.items()


def test_a_hold_names_whose_work_confirming_takes_back(ada, ben, editor):
    ben_adds_lamp_and_moves_door(ben, editor)
    ada.run("sync")
    ada.write(FILE, scene(entity(9, "Menu")))
    for command in ("sync", "status"):
        result = ada.run(command, code=1)
        assert re.search("Confirming would send this: you .*deleted.*which takes back work by ben",
                         result.out + result.err)
    assert "takes back work by ben" in ada.run("sync", FILE, "--confirm").err
    assert agreed(ada) == {"Menu": 0}


@pytest.mark.parametrize("moves", [1, 2])
def test_a_move_after_a_lock_has_ended_meets_no_conflict(ada, ben, editor, moves):
    hazel = editor(ada)
    ben.run("lock", FILE, "Door")
    for x in range(moves):
        hazel.move("Door", x + 1).save()
        conflict, = ada.json("sync", code=1)["conflicts"]
        assert conflict["kind"] == "locked"
    ben.run("unlock", FILE, "Door")
    hazel.move("Door", 7).save()
    assert ada.json("sync")["conflicts"] == []
    assert agreed(ada)["Door"] == 7


@pytest.mark.parametrize("watchers", [1, 2])
def test_every_refused_save_is_sent_when_the_cause_has_gone(admin, ada, editor, proxy, watchers):
    """With the link stalled, the later saves overtake the server's refusal of the first."""
    hazel = editor(ada)
    ada.invite = proxy.route(ada.invite)
    running = [ada.spawn("watch") for _ in range(watchers)]
    for watcher in running:
        watcher.wait_for_output("connected")
    admin.run("archive", NAME)
    proxy.pause()
    wanted = {name: x for x, name in enumerate(NAMES[:4], 1)}
    for name, x in wanted.items():
        hazel.move(name, x).save()
        if x == 3:
            proxy.resume()
        wait_for(lambda: ada.json("status", code=None)["files"][0]["unsent"] >= x, "the save")
    wait_for(lambda: any("archived" in watcher.err for watcher in running), "the refusal")
    admin.run("archive", NAME, "--undo")
    wait_for(lambda: wanted.items() <= positions(exported(admin)).items(), "every save to be sent")
    wait_for(lambda: wanted.items() <= positions(ada.read(FILE)).items(), "the file to have them")
    assert admin.json("conflicts", NAME) == []


def test_an_author_is_told_when_their_new_entity_gets_another_id(admin, join):
    ben = join("ben")
    start = [entity(1, "Floor"), entity(2, "Wall")]
    admin.run("publish", admin.write(FILE, scene(*start)))
    ben.run("clone", NAME, FILE)
    ben.write(FILE, scene(entity(3, "Crate"), *start[::-1]))
    assert "has the id" not in ben.run("sync").err
    admin.write(FILE, scene(entity(3, "Lamp"), *start[::-1]))
    told = admin.run("sync").err
    lamp = by_name(exported(admin))["Lamp"]["Entity"]
    assert f"used the id 3, so your new entity has the id {lamp};" in told
    assert "ben added Crate" in told and "renamed" not in told
    admin.write(FILE, scene(entity(3, "Lamp", (9, 0, 0)), *start[::-1]))
    assert "has the id" not in admin.run("sync").err
    assert agreed(admin) == {"Floor": 0, "Wall": 0, "Crate": 0, "Lamp": 9}


def test_watch_says_each_thing_once_and_names_its_author(ada, ben, editor):
    hazel = editor(ada)
    watcher = ada.spawn("watch")
    editor(ben).create("Lamp").save()
    ben.run("sync")
    watcher.wait_for_output("ben added Lamp")
    for name in NAMES[:3]:
        hazel.move(name, 1).save()
        watcher.wait_for_output(f"you moved {name}")
        wait_for(lambda: "Lamp" in ada.read(FILE), "the lamp to be put back")
    assert watcher.stop() == 0
    said = watcher.err.splitlines()
    assert len(said) == len(set(said))
    assert sum("kept" in line for line in said) == 1


@pytest.mark.parametrize("how", ["moved", "untracked"])
def test_watch_ends_when_nothing_is_left_to_watch(ada, how):
    watcher = ada.spawn("watch", ada.folder / FILE)
    watcher.wait_for_output("connected")
    if how == "moved":
        shutil.move(ada.folder, ada.folder.with_name("elsewhere"))
    else:
        ada.run("untrack", FILE)
    assert watcher.wait() == 2
    assert "nothing left to watch" in watcher.err


def test_a_tracked_file_behind_a_link_to_a_folder_is_synced(ada, tmp_path):
    (tmp_path / "real").mkdir()
    (ada.folder / "Scenes").symlink_to(tmp_path / "real")
    ada.run("clone", NAME, "Scenes/dock.hazel")
    ada.run("set", "Scenes/dock.hazel", "Door", POSITION, "[4, 0, 0]")
    ada.run("sync")
    assert positions(exported(ada))["Door"] == 4
