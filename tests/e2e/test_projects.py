"""A project's folder: going up, coming down, and levels that are added, moved and deleted."""

import contextlib
import json
import os
import shutil

import pytest

from support import Process, entity, level, program, real_scenes, run, scene, wait_for
from support.git import Repository
from support.images import image_hash, png
from support.interference import interfere, steps
from support.meddler import Meddler
from support.protocol_client import ProtocolClient
from support.team import POSITION

MAIN, CAVE, PLAYER = "Levels/Main.hazel", "Levels/Cave.hazel", "Prefabs/Player.hprefab"
GAME = {MAIN: level(), CAVE: level("Rock", "Torch", "Bat"), PLAYER: level("Player")}


def files(user, folder="."):
    """Every file that a person sees, by its path."""
    root = (user.folder / folder).resolve()
    return {path.relative_to(root).as_posix(): path.read_bytes().decode("latin-1")
            for path in root.rglob("*") if path.is_file() and path.name != "scenesync.yaml"
            and not any(part.startswith(".") for part in path.relative_to(root).parts)}


def has_followed(user, other, folder="."):
    with contextlib.suppress(FileNotFoundError):  # files move while they are listed
        return files(user, folder) == files(other)


def listed(user):
    return sorted(found["path"] for found in user.json("scenes") if "path" in found)


def x_of(user, file, name="Door"):
    return user.json("get", file, name, POSITION)["value"][0]


def put(user, file, x, name="Door"):
    user.run("set", file, name, POSITION, f"[{x}, 0, 0]")


def move(user, old, new):
    (user.folder / new).parent.mkdir(parents=True, exist_ok=True)
    (user.folder / old).rename(user.folder / new)


def sync(*users):
    for user in users:
        user.run("sync")


@pytest.fixture
def newcomer(admin, make_user):
    """newcomer(name, *flags of `invite`) has an empty folder, no login, and an invite to paste."""
    def make(name, *flags):
        user = make_user(name)
        user.pasted = admin.run("invite", name, "--project", "game", *flags).out.strip()
        return user
    return make


@pytest.fixture
def ada(newcomer):
    user = newcomer("ada")
    for path, text in GAME.items():
        user.write(path, text)
    user.run("login", user.pasted)
    user.run("init", "--name", "game")
    return user


@pytest.fixture
def ben(ada, newcomer):
    user = newcomer("ben")
    user.run("join", user.pasted)
    return user


def test_a_game_goes_up_in_one_command_and_comes_down_in_one(ada, ben):
    assert files(ben) == files(ada) == GAME
    assert ben.read("scenesync.yaml") == ada.read("scenesync.yaml")
    assert "token" not in ada.read("scenesync.yaml").partition("server:")[2]
    put(ben, MAIN, 4)
    status = {found["file"].replace("\\", "/"): found["unsent"]
              for found in ben.json("status")["files"]}
    assert status == {MAIN: 1, CAVE: 0, PLAYER: 0}
    assert "2 other scenes with nothing to send" in ben.run("status").out
    assert "3 scenes in step" in ben.run("sync", cwd=ben.folder / "Prefabs").out
    assert [found["received"] for found in ada.json("sync")["files"]].count(1) == 1
    assert files(ada) == files(ben) and x_of(ada, MAIN) == "4"
    assert [entry["author"] for entry in ada.json("log", MAIN)] == ["ben", "ada"]


@pytest.mark.parametrize("engine", ["0GreenClover0__Engine", "Tycjan-Fortuna-IT__SW_II",
                                    "zong4__ZongEngine", "TheCherno__Hazel"])
def test_a_real_engine_s_folder_needs_no_configuration(admin, newcomer, engine):
    originals = {path.name: path.read_bytes() for path in real_scenes(f"files/{engine}/*")}
    for name, text in originals.items():
        admin.write(f"Scenes/{name}", text)
    repeating = {name for name in originals
                 if "share an id" in admin.run("ls", f"Scenes/{name}").err}
    admin.run("init", "--name", "game")
    ben = newcomer("ben")
    ben.run("join", ben.pasted, "game")
    assert files(ben, "game") == files(admin) and len(files(admin)) == len(originals)
    for name in originals.keys() - repeating:
        assert (ben.folder / "game/Scenes" / name).read_bytes() == originals[name]


def test_init_leaves_out_what_is_no_scene(admin):
    registry = "".join(f"  - Handle: {n}\n    FilePath: a{n}.hazel\n    Type: Scene\n"
                       for n in (11, 12))
    others = {"Assets/AssetRegistry.hzr": "Assets:\n" + registry,
              "Levels/Registry.yaml": "Assets:\n" + registry,
              "Levels/fix.yaml": "Changes:\n  - Create: 5\n    To:\n      Entity: 5\n",
              "Game.hproj": "Project:\n  StartScene: Main.hazel\n  AssetDirectory: Assets\n",
              "Levels/Main.hazel.bak": level(), "docs/a.yaml": "Scene: none",
              "bin/A.hazel": level()}
    for path, text in {**others, MAIN: level(), "Levels/Two.yaml": level(),
                       "Levels/Empty.hazel": scene(), ".gitignore": "bin/\n"}.items():
        admin.write(path, text)
    Repository(admin, MAIN).git("init")
    said = admin.run("init", "--name", "game").err
    assert listed(admin) == ["Levels/Empty.hazel", MAIN, "Levels/Two.yaml"]
    assert "Registry.yaml has no entities" in said and "git ignores its folder" in said
    assert "assets: Assets" in admin.read("scenesync.yaml")
    admin.run("publish", "bin/A.hazel")
    assert "bin/A.hazel" in listed(admin)
    assert "has no entities" in admin.run("publish", "Levels/Registry.yaml").err
    assert "Levels/Registry.yaml" not in listed(admin)


def test_what_cannot_be_shared_is_named_and_stops_nothing(ada, ben):
    refused = {"a@2x.hazel": level(), "aux.hazel": level(), "levels/main.hazel": level("Q"),
               "Bad.hazel": level() + "\n  - {"}
    shared = {"-é x.hazel": level("Q"), "Crlf.hazel": "\ufeff" + level().replace("\n", "\r\n")}
    for path, text in {**refused, **shared, "Empty.hazel": ""}.items():
        ada.write(path, text)
    os.mkfifo(ada.folder / "Pipe.hazel")
    notices = ada.json("sync", code=1)["notices"]
    assert {notice["file"] for notice in notices if notice["kind"] == "refused"} == refused.keys()
    ben.run("sync")
    assert sorted(files(ben)) == sorted([*GAME, *shared])
    assert all(ben.read(path) == text for path, text in shared.items())


def test_init_does_not_walk_into_another_game_s_project(ada, admin):
    admin.write("Other.hazel", level())
    assert "choose another name" in admin.run("init", "--name", "game", code=2).err
    assert "lies in the project" in ada.run("init", "Levels", code=2).err
    assert listed(admin) == sorted(GAME) and not (admin.folder / "scenesync.yaml").exists()


@pytest.mark.parametrize("edited", [False, True])
def test_a_move_is_followed_with_history_and_unsent_edits(ada, ben, edited):
    put(ben, MAIN, 7, "Crate")
    move(ada, MAIN, "World/Arena.hazel")
    if edited:
        text = ada.read("World/Arena.hazel").replace("[0, 0, 0]", "[3, 0, 0]", 1)
        ada.write("World/Arena.hazel", text)
    assert "which the next sync sends" in ada.run("status").err
    ada.run("sync")
    assert f"ada moved it here from {MAIN}" in ben.run("sync").err
    ada.run("sync")
    assert sorted(files(ben)) == sorted(files(ada)) == [CAVE, PLAYER, "World/Arena.hazel"]
    for user in ada, ben:
        assert [x_of(user, "World/Arena.hazel", name) for name in ("Door", "Crate")] == [
            "3" if edited else "0", "7"]
    assert len(ben.json("log", "World/Arena.hazel")) == 2 + edited


def test_a_folder_of_identical_levels_is_renamed_and_two_levels_swap(ada, ben, server):
    for n in range(3):
        ada.write(f"Rooms/{n}.hazel", level())
    sync(ada, ben)
    before = {found["path"]: found["scene"] for found in ada.json("scenes")}
    move(ada, "Rooms", "Halls")
    server.stop()
    for old, new in (MAIN, "Levels/T.hazel"), (CAVE, MAIN), ("Levels/T.hazel", CAVE):
        move(ada, old, new)
        ada.run("sync", code=3)
    server.start()
    sync(ada, ben)
    swapped = {MAIN: CAVE, CAVE: MAIN}
    assert {found["path"]: found["scene"] for found in ada.json("scenes")} == {
        swapped.get(path, path.replace("Rooms", "Halls")): uid for path, uid in before.items()}
    assert files(ben) == files(ada) and not (ben.folder / "Rooms").exists()


def test_a_rename_that_changes_only_case_is_followed(ada, ben):
    put(ben, MAIN, 7)
    move(ada, MAIN, "Levels/MAIN.hazel")
    sync(ada, ben, ada)
    assert files(ben) == files(ada) and x_of(ada, "Levels/MAIN.hazel") == "7"


def test_of_two_moves_the_first_stands_and_the_other_is_told(ada, ben, server):
    move(ben, MAIN, "Hub.hazel")
    server.stop()
    ben.run("sync", code=3)
    server.start()
    move(ada, MAIN, "Arena.hazel")
    ada.run("sync")
    said = ben.run("sync", code=1).err
    assert "ada moved it to Arena.hazel before you" in said and "and not at Hub.hazel" in said
    assert files(ben) == files(ada)


def test_a_sync_of_one_new_level_first_sends_the_move_that_clears_its_path(ada, server):
    server.stop()
    move(ada, MAIN, "Arena.hazel")
    ada.run("sync", code=3)
    server.start()
    ada.write(MAIN, level("Moon"))
    ada.run("sync", MAIN)
    assert listed(ada) == sorted([*GAME, "Arena.hazel"])


def test_a_save_at_the_old_path_goes_to_the_moved_level(ada, ben):
    still_open = ben.read(MAIN)
    move(ada, MAIN, "Arena.hazel")
    sync(ada, ben)
    ben.write(MAIN, still_open.replace("[0, 0, 0]", "[5, 0, 0]", 1))
    assert "the save went to Arena.hazel" in ben.run("sync").err
    ada.run("sync")
    assert x_of(ada, "Arena.hazel") == "5" and files(ben) == files(ada)


def test_save_as_makes_a_new_scene(ada, ben):
    shutil.copy(ada.folder / MAIN, ada.folder / "Levels/Night.hazel")
    assert "Night.hazel: it is a new level" in ada.run("sync").err
    assert "ada added it" in ben.run("sync").err
    put(ben, "Levels/Night.hazel", 2)
    sync(ben, ada)
    assert (x_of(ada, "Levels/Night.hazel"), x_of(ada, MAIN)) == ("2", "0")


def test_a_deletion_is_held_and_confirming_sets_every_copy_aside(ada, ben, admin):
    (ada.folder / MAIN).unlink()
    ada.write("Levels/Other.hazel", level("A", "B", "C"))  # with the same counted ids
    for command in "sync", "status":
        held = [found["held"] for found in ada.json(command, code=1)["files"]]
        assert held.count("deleted") == 1
    assert MAIN in listed(admin)
    ada.run("sync", MAIN, "--discard")
    assert ada.read(MAIN) == level()

    (ada.folder / MAIN).unlink()
    ada.run("sync", MAIN, "--confirm")
    assert MAIN not in listed(admin)
    ben.write(MAIN, level().replace("[0, 0, 0]", "[9, 0, 0]", 1))
    assert "with any unsent work, is set aside as" in ben.run("sync", code=1).err
    sync(ada, ben)
    assert files(ben) == files(ada) and MAIN not in files(ben)
    for command in "sync", "status":
        assert "its scene is archived" in ben.run(command, MAIN).err

    admin.run("archive", f"game/{MAIN}", "--undo")
    sync(ben, ada)
    assert x_of(ada, MAIN) == "9" and files(ben) == files(ada)


def test_a_deleted_folder_is_decided_at_once(ada):
    (ada.folder / PLAYER).unlink()
    shutil.rmtree(ada.folder / "Levels")
    ada.run("sync", "Levels", "--discard")
    assert files(ada) == {MAIN: GAME[MAIN], CAVE: GAME[CAVE]}
    shutil.rmtree(ada.folder / "Levels")
    ada.run("sync", "Levels", "--confirm")
    assert listed(ada) == [PLAYER]
    assert "has no scene at Levles" in ada.run("sync", "Levles", code=2).err


def test_an_archived_level_s_path_takes_a_new_level_but_not_the_old_one_again(ada, ben, admin):
    admin.run("archive", f"game/{MAIN}")
    sync(ada, ben)
    ben.write(MAIN, level())
    assert "its scene is archived" in ben.run("sync", code=1).err
    ben.write(MAIN, level("Tower", "Moat"))
    sync(ben, ada)
    assert ada.read(MAIN) == level("Tower", "Moat")
    assert admin.run("export", "game/Levels/Main (archived).hazel").out == level()


@pytest.mark.parametrize("theirs", [("Tower", "Moat"), ("Door", "Crate", "Barrel", "Moat")])
def test_two_levels_made_at_one_path_are_both_kept(ada, ben, server, theirs):
    server.stop()
    for user, text in (ada, level()), (ben, level(*theirs)):
        user.write("New.hazel", text)
        user.run("sync", code=3)
    server.start()
    ada.run("sync")
    assert "both are kept, and yours is now New (ben).hazel" in ben.run("sync", code=1).err
    assert "both are kept" in ada.run("sync").err
    assert files(ada) == files(ben) == {**GAME, "New.hazel": level(),
                                        "New (ben).hazel": level(*theirs)}


def test_new_moved_and_archived_levels_arrive_under_watch(ada, ben, admin):
    watches = [user.spawn("watch") for user in (ada, ben)]

    def arrives():
        wait_for(lambda: has_followed(ben, ada), "ben's folder to follow")

    for watch in watches:
        watch.wait_for_output("connected")
    ada.write("New/Deep/Night.hazel", level("Moon"))
    arrives()
    put(ada, "New/Deep/Night.hazel", 3, "Moon")
    arrives()
    move(ada, "New", "Old")
    arrives()
    ada.write("Old/Deep/Night.hazel", ada.read("Old/Deep/Night.hazel").replace("Moon", "Sun"))
    arrives()
    assert len(admin.json("log", "game/Old/Deep/Night.hazel")) == 3
    (ada.folder / CAVE).unlink()
    watches[0].wait_for_output("it is deleted, and that is held")
    assert CAVE in files(ben)
    ada.run("sync", CAVE, "--confirm")
    arrives()
    assert sorted(admin.json("who", "--project", "game")["following"]) == ["ada", "ben"]
    assert [watch.stop() for watch in watches] == [0, 0]
    assert watches[0].err.count("that is held") == 1 and "ada archived it" in watches[1].err


@pytest.mark.parametrize("has_the_copy", [False, True])
def test_a_save_over_a_level_that_took_the_path_of_the_open_one_is_held(ada, ben, has_the_copy):
    ada.write("Next.hazel", GAME[MAIN])
    ada.run("sync")
    put(ada, "Next.hazel", 1)
    sync(*[ada, ben][:1 + has_the_copy])
    for old, new in (MAIN, "Old.hazel"), ("Next.hazel", MAIN):
        move(ada, old, new)
        ada.run("sync")
    ben.run("sync")
    ben.write(MAIN, GAME[MAIN].replace("Barrel", "Keg"))
    assert "another level was at this path" in ben.run("sync", code=1).err
    ben.run("sync", MAIN, "--discard")
    ben.write(MAIN, files(ben)[MAIN].replace("Crate", "Box"))
    ben.run("sync", MAIN, "--confirm")
    ben.write(MAIN, files(ben)[MAIN].replace("Box", "Chest"))
    sync(ben, ada)
    assert [x_of(ada, MAIN, name) for name in ("Door", "Chest", "Barrel")] == ["1", "0", "0"]


@pytest.fixture
def repositories(ada, newcomer, tmp_path):
    """Ada's folder is in git, and Ben has cloned it and joined."""
    ben = newcomer("ben")
    first, second = Repository(ada, MAIN), Repository(ben, MAIN)
    first.git("init", "--initial-branch", "main")
    first.commit_all()
    second.git("clone", ada.folder, ".")
    ben.run("join", ben.pasted)
    ada.run("sync")
    return first, second


def test_a_level_that_git_brought_is_adopted_with_its_edit(ada, repositories):
    first, second = repositories
    ben = second.user
    first.commit(level("Moon", "Star"), "Night.hazel")
    ada.run("sync")
    put(ada, "Night.hazel", 1, "Moon")
    ada.run("sync")
    second.git("pull")
    put(ben, "Night.hazel", 2, "Star")
    sync(ben, ada)
    assert listed(ada) == sorted([*GAME, "Night.hazel"])
    for user in ada, ben:
        assert [x_of(user, "Night.hazel", name) for name in ("Moon", "Star")] == ["1", "2"]


def test_what_another_branch_adds_or_moves_is_not_the_project_s(ada, repositories):
    git = repositories[1].git
    ben = repositories[1].user
    git("switch", "-c", "idea")
    git("mv", MAIN, "Moved.hazel")
    repositories[1].commit(level("Secret"), "Secret.hazel")
    git("switch", "main")
    ben.run("sync")
    git("switch", "idea")
    ada.write("Night.hazel", level("Moon"))
    ada.run("sync")
    assert "another branch" in ben.run("sync", code=None).err
    assert listed(ada) == sorted([*GAME, "Night.hazel"]) and "Night.hazel" not in files(ben)
    git("switch", "main")
    ben.run("sync")
    assert files(ben) == files(ada)


def test_a_file_that_git_still_has_at_an_old_path_is_no_new_level(ada, admin, repositories,
                                                                  newcomer):
    move(ada, MAIN, "Arena.hazel")
    ada.run("sync")
    admin.run("archive", f"game/{CAVE}")
    cy = newcomer("cy")
    Repository(cy, MAIN).git("clone", ada.folder, ".")
    cy.run("join", cy.pasted)
    said = cy.run("sync").err
    assert "has moved to Arena.hazel" in said and "its scene is archived" in said
    assert listed(admin) == ["Arena.hazel", PLAYER]


def test_a_save_where_git_has_put_a_moved_level_back_does_not_move_it(ada, repositories):
    git = repositories[0].git
    put(ada, MAIN, 1)
    git("mv", MAIN, "Arena.hazel")
    ada.run("sync")
    git("reset", "--hard")
    ada.write(MAIN, GAME[MAIN].replace("Barrel", "Keg"))
    assert "the save went to Arena.hazel" in ada.run("sync").err
    assert listed(ada) == sorted(files(ada)) == ["Arena.hazel", CAVE, PLAYER]
    assert [x_of(ada, "Arena.hazel", name) for name in ("Door", "Keg")] == ["1", "0"]
    ada.run("sync")
    move(ada, "Arena.hazel", MAIN)
    ada.run("sync")
    assert listed(ada) == sorted(GAME)


def test_a_save_of_another_branch_s_version_at_an_old_path_is_held(ada, repositories):
    second = repositories[1]
    ben = second.user
    idea = GAME[MAIN].replace("[0, 0, 0]", "[9, 0, 0]", 1)
    ben.run("pause")
    second.git("switch", "-c", "idea")
    second.commit(idea)
    second.git("switch", "main")
    ben.run("resume")
    move(ada, MAIN, "Arena.hazel")
    sync(ada, ben, ben)
    second.git("switch", "idea")
    second.git("switch", "main")
    ben.write(MAIN, idea.replace("Barrel", "Keg"))
    assert "another git branch's version" in ben.run("sync", code=1).err
    ben.run("sync", "Arena.hazel", "--confirm")
    ada.run("sync")
    assert files(ada)["Arena.hazel"] == GAME[MAIN].replace("Barrel", "Keg")


def test_a_level_that_git_removed_is_a_held_deletion(ada, repositories):
    first, second = repositories
    ben = second.user
    first.git("rm", MAIN)
    first.git("commit", "-m", "No more of that")
    second.git("pull")
    for user in ada, ben:
        assert "it is deleted, and that is held" in user.run("sync", code=1).err
    ben.run("sync", MAIN, "--discard")
    assert files(ben) == GAME
    ada.run("sync", MAIN, "--confirm")
    ben.run("sync")
    assert listed(ada) == sorted(files(ben)) == [CAVE, PLAYER]


def test_git_pull_of_levels_that_have_arrived_already(ada, repositories):
    first, second = repositories
    ben = second.user
    ben.run("git-setup")
    first.git("mv", MAIN, "Arena.hazel")
    ada.run("sync")
    put(ada, "Arena.hazel", 3)
    first.git("add", "Arena.hazel")
    first.commit(level("Moon", "Star"), "Night.hazel")
    ada.run("sync")
    put(ada, "Night.hazel", 1, "Moon")
    sync(ada, ben)
    put(ben, "Night.hazel", 2, "Star")
    ben.run("sync")
    for path in "Arena.hazel", "Night.hazel":  # those that git says are in its way
        (ben.folder / path).unlink()
    second.git("restore", MAIN)
    second.git("pull")
    assert not second.git("ls-files", "--unmerged").out
    sync(ben, ada)
    assert files(ben) == files(ada) and listed(ada) == ["Arena.hazel", CAVE, "Night.hazel", PLAYER]
    assert [x_of(ben, "Night.hazel", name) for name in ("Moon", "Star")] == ["1", "2"]


@pytest.mark.parametrize("syncs_before_popping", [False, True])
def test_a_pull_that_moves_a_stashed_level_takes_nothing_back(ada, repositories,
                                                              syncs_before_popping):
    first, second = repositories
    ben = second.user
    ben.run("git-setup", "--local")
    put(ada, MAIN, 1)
    sync(ada, ben)
    put(ada, MAIN, 0)
    put(ada, MAIN, 2, "Crate")
    first.git("mv", MAIN, "Arena.hazel")
    ada.run("sync")
    first.commit_all()
    ben.write(MAIN, files(ben)[MAIN].replace("Barrel", "Keg"))
    if syncs_before_popping:
        second.git("stash")
    second.git("pull")
    if syncs_before_popping:
        ben.run("sync")
        second.git("stash", "pop")
    sync(ben, ada)
    for user in ada, ben:
        assert [x_of(user, "Arena.hazel", name) for name in ("Door", "Crate", "Keg")] == list("020")


@pytest.mark.parametrize("only_in_git", [False, True])
def test_what_git_wrote_before_a_level_moved_is_no_save(ada, repositories, only_in_git):
    first, second = repositories
    ben = second.user
    if only_in_git:
        ada.run("pause")
        first.commit(GAME[MAIN].replace("[0, 0, 0]", "[1, 0, 0]", 1))
        ada.run("rename", f"game/{MAIN}", "game/Arena.hazel")
    else:
        put(ada, MAIN, 1)
        ada.run("sync")
        first.commit_all()
        put(ada, MAIN, 0)
        move(ada, MAIN, "Arena.hazel")
        ada.run("sync")
    second.git("pull")
    if only_in_git:
        assert "this pull is held" in ben.run("sync", code=1).err
        ben.run("sync", MAIN, "--discard")
    ben.run("sync")
    assert x_of(ben, "Arena.hazel") == "0" and MAIN not in files(ben)


@pytest.mark.parametrize("commits", [False, True])
def test_what_git_wrote_before_i_moved_a_level_is_no_save(ada, repositories, commits):
    first, second = repositories
    ben = second.user
    put(ada, MAIN, 1)
    ada.run("sync")
    first.commit_all()
    put(ada, MAIN, 0)
    ada.run("sync")
    second.git("pull")
    move(ben, MAIN, "Arena.hazel")
    ben.write("Arena.hazel", files(ben)["Arena.hazel"].replace("Barrel", "Keg"))
    ben.write(CAVE, GAME[CAVE].replace("Bat", "Moth"))
    if commits:
        second.commit_all()
    move(ben, CAVE, "Grotto.hazel")
    sync(ben, ada)
    assert [x_of(ada, "Arena.hazel", name) for name in ("Door", "Keg")] == ["0", "0"]
    assert "Moth" in files(ada)["Grotto.hazel"]


def test_a_level_that_is_in_a_stash_moves_when_that_is_popped(ada, repositories):
    ben, git = repositories[1].user, repositories[1].git
    ben.write(MAIN, GAME[MAIN].replace("Barrel", "Keg"))
    git("stash")
    move(ada, MAIN, "Arena.hazel")
    ada.run("sync")
    assert "in a stash" in ben.run("sync").err and MAIN in files(ben)
    git("stash", "pop")
    sync(ben, ada)
    assert files(ben) == files(ada) and "Keg" in files(ada)["Arena.hazel"]


def test_a_pull_of_edits_to_a_level_that_has_moved_since_can_be_settled(ada, repositories):
    first, second = repositories
    ben = second.user
    ben.run("git-setup", "--local")
    put(ada, MAIN, 1)
    first.commit_all()
    move(ada, MAIN, "Arena.hazel")
    sync(ada, ben)
    put(ben, CAVE, 2, "Rock")
    second.git("pull")
    assert MAIN in second.git("ls-files", "--unmerged").out
    second.git("rm", MAIN)
    second.git("stash", "drop")
    sync(ben, ada)
    assert files(ben) == files(ada) and listed(ada) == ["Arena.hazel", CAVE, PLAYER]
    assert (x_of(ada, "Arena.hazel"), x_of(ada, CAVE, "Rock")) == ("1", "2")


@pytest.mark.parametrize("path, word", [("Café d'été.hazel", '"Café d\'été.hazel"'),
                                        ("Ben's $HOME `id`!.hazel", None)])
def test_suggested_commands_can_be_pasted(ada, path, word):
    move(ada, MAIN, path)
    ada.run("sync")
    for spoil in lambda: ada.write(path, scene()), (ada.folder / path).unlink:
        spoil()
        said = ada.run("sync", code=1).err
        typed = said.rsplit("`scenesync sync ", 1)[1].split(" --discard`")[0]
        assert run(["sh", "-c", f"printf %s {typed}"]).out == path
        assert typed == (word or typed)  # cmd.exe knows only double quotes


def test_an_export_does_not_become_new_levels(ada, repositories):
    assert "as new levels" in ada.run("export", "-o", "build", code=2).err
    ada.write(".gitignore", "build/\n")
    ada.write("scenesync.yaml", ada.read("scenesync.yaml") + "ignore: [Old/*]\n")
    for folder in "build", "Old/Friday", "../outside":
        ada.run("export", "-o", folder)
        assert files(ada, folder) == GAME
    ada.run("sync")
    assert listed(ada) == sorted(GAME)


def test_git_clean_and_a_moved_folder_keep_unsent_work(ada, repositories, server):
    ben = repositories[1].user
    put(ben, MAIN, 6)
    repositories[1].git("clean", "-fdx")
    ben.folder = ben.folder.rename(ben.folder.with_name("elsewhere"))
    sync(ben, ada)
    assert x_of(ada, MAIN) == "6"


def test_pause_keeps_the_list_still_until_resume(ada, repositories):
    ben = repositories[1].user
    ben.run("pause")
    put(ada, MAIN, 2)
    move(ada, MAIN, "Arena.hazel")
    sync(ada, ben)
    assert files(ben) == GAME
    ben.run("resume")
    ben.run("sync")
    assert files(ben) == files(ada)


def test_join_holds_a_file_that_differs_and_publishes_nothing(ada, newcomer):
    ben = newcomer("ben")
    ben.write(MAIN, level("Mine"))
    ben.write("Scratch.hazel", level())
    held = {found["name"]: found["held"] for found in ben.json("join", ben.pasted, code=1)["files"]}
    assert [name for name in held if held[name]] == [f"game/{MAIN}"]
    assert listed(ada) == sorted(GAME) and ben.read(MAIN) == level("Mine")


def test_a_viewer_follows_and_is_told_what_is_not_sent(ada, newcomer):
    guest = newcomer("guest", "--role", "viewer")
    guest.run("join", guest.pasted)
    guest.write("Mine.hazel", level("Mine"))
    move(guest, MAIN, "Moved.hazel")
    said = guest.run("sync", code=1).err
    assert "would not move it" in said and "it is not sent" in said
    assert files(guest) == {**GAME, "Mine.hazel": level("Mine")} and listed(ada) == sorted(GAME)


@pytest.mark.parametrize("made_by", ["this version", "the release"])
def test_scenes_and_copies_from_before_the_project_keep_their_history_and_work(admin, join, made_by,
                                                                               request):
    ben = join("ben")
    if made_by == "the release":
        admin.client = ben.client = request.getfixturevalue("release").client
    admin.write(MAIN, level())
    admin.run("publish", MAIN, "--as", "harbour")
    put(admin, MAIN, 1)
    admin.run("sync")
    ben.run("clone", "harbour", "Harbour.hazel")
    put(ben, "Harbour.hazel", 2, "Crate")
    put(admin, MAIN, 3, "Barrel")
    admin.client = ben.client = None
    admin.run("init", "--name", "game")
    ben.run("join", ben.invite)
    admin.run("sync")
    assert [found["name"] for found in admin.json("scenes")] == [f"game/{MAIN}"]
    assert [x_of(admin, MAIN, name) for name in ("Door", "Crate", "Barrel")] == ["1", "2", "3"]
    assert list(files(ben)) == [MAIN] and len(ben.json("log", MAIN)) == 4
    assert len(ben.json("status")["files"]) == 1


@pytest.mark.parametrize("servers", [1, 2])
def test_two_projects_with_a_main_each_and_a_login_each(admin, make_server, make_user, servers):
    owners = [admin, make_user("other", (make_server().start() if servers == 2 else admin).invite)]
    ben = make_user("ben")
    for owner, name in zip(owners, ("one", "two")):
        owner.write("Main.hazel", level(name))
        owner.run("init", "--name", name)
        ben.run("join", owner.run("invite", "ben", "--project", name).out.strip(), name)
    for owner, name in zip(owners, ("one", "two")):
        put(ben, f"{name}/Main.hazel", 5, name)
        ben.run("sync", f"{name}/Main.hazel")
        assert x_of(owner, f"{name}/Main.hazel", name) == "5"
    if servers == 1:
        assert "(one, two)" in ben.run("join", admin.invite, "three", code=2).err


def test_a_project_that_git_ignores_is_whole_and_can_be_got_again_or_made_anew(admin, make_server):
    game = {f"game/{path}": text for path, text in GAME.items()}
    for path, text in {**game, ".gitignore": "/game/\n"}.items():
        admin.write(path, text)
    Repository(admin, MAIN).git("init")
    admin.run("init", "game")
    assert listed(admin) == sorted(GAME)

    shutil.rmtree(admin.folder / "game")  # its state lives on, in .git
    admin.run("join", admin.invite, "game")
    assert files(admin) == game

    (admin.folder / "game/scenesync.yaml").unlink()
    admin.invite = make_server().start().invite
    admin.run("init", "game")
    assert listed(admin) == sorted(GAME) and files(admin) == game


def test_a_folder_is_not_mixed_with_a_namesake_on_another_server(ada, make_server, make_user):
    other = make_user("other", make_server().start().invite)
    other.write(MAIN, level("Theirs"))
    other.run("init", "--name", "game")
    assert "this invite is not for" in ada.run("join", other.invite, code=2).err
    ada.write("scenesync.yaml", other.read("scenesync.yaml"))
    assert "came from another server" in ada.run("join", other.invite, code=2).err
    assert files(ada) == GAME and listed(other) == [MAIN]


@pytest.mark.parametrize("backed_up", ["before the project", "before the changes"])
def test_the_list_comes_back_after_a_restore(admin, newcomer, server, tmp_path, backed_up):
    ada, ben = newcomer("ada"), newcomer("ben")
    admin.run("backup", tmp_path / "before the project")
    for path, text in GAME.items():
        ada.write(path, text)
    ada.run("login", ada.pasted)
    ada.run("init", "--name", "game")
    ben.run("join", ben.pasted)
    admin.run("backup", tmp_path / "before the changes")
    put(ada, CAVE, 8, "Bat")
    move(ada, MAIN, "Arena.hazel")
    ada.run("sync")
    ada.write(MAIN, level("Second"))
    sync(ada, ben)
    admin.run("archive", f"game/{CAVE}")
    sync(ada, ben)
    before = files(ada)

    server.stop()
    shutil.rmtree(server.data)
    run([program("scenesyncd"), "--data", server.data, "--restore", tmp_path / backed_up])
    server.start()
    for user in ben, ada, ben:
        user.run("sync", code=None)
    assert files(ada) == files(ben) == before and listed(admin) == sorted(before)
    assert x_of(admin, f"game/{CAVE}", "Bat") == "8"


@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_sync_that_is_cut_at_any_step_mixes_up_no_files(ada, ben, admin, tmp_path, how):
    for old, new in (MAIN, "T.hazel"), (CAVE, MAIN), ("T.hazel", CAVE):
        admin.run("rename", f"game/{old}", f"game/{new}")
    admin.run("archive", f"game/{PLAYER}")
    ada.write("Night.hazel", level("Moon"))
    ada.run("sync")
    ben.write(MAIN, level().replace("[0, 0, 0]", "[9, 0, 0]", 1))
    wanted = {**files(ada), CAVE: ben.read(MAIN)}
    shutil.copytree(ben.folder, tmp_path / "before")
    for step in steps():
        if not interfere(ben, how, step, "sync", "--pull-only"):
            break
        ben.run("sync", "--pull-only", code=None)
        assert files(ben) == wanted, step
        shutil.rmtree(ben.folder)
        shutil.copytree(tmp_path / "before", ben.folder)
    assert step > 8


def test_nothing_is_written_for_a_path_that_is_not_safe(ada, make_user, server, tmp_path, cleanup):
    bad = ["../Out.hazel", str(tmp_path / "outside/A.hazel"), ".git/hooks/a.hazel", "run.sh",
           "notes.txt", "aux.hazel", "Link/A.hazel", "levels/MAIN.hazel"]
    for n in range(len(bad)):
        ada.write(f"Z{n}.hazel", level())
    ada.run("sync")

    def lie(message):
        for entry in message.get("scenes", []) if "project" in message else []:
            if entry["path"].startswith("Z"):
                entry["path"] = bad[int(entry["path"][1])]

    meddler = cleanup.enter_context(contextlib.closing(Meddler(server, patient=True)))
    meddler.meddle = lie
    ben = make_user("ben")
    (tmp_path / "outside").mkdir()
    (ben.folder / "Link").symlink_to(tmp_path / "outside")
    notices = ben.json("join", meddler.invite, code=1)["notices"]
    assert len([notice for notice in notices if notice["kind"] == "refused"]) == len(bad)
    assert files(ben) == GAME and not list((tmp_path / "outside").iterdir())
    assert not (ben.folder / ".git").exists() and not (ben.folder.parent / "Out.hazel").exists()


def test_the_images_that_scenes_name_follow_their_files(admin, newcomer, server, tmp_path):
    def sprites(*names):
        return scene(*(entity(n, f"E{n}", SpriteRendererComponent={
            "Color": (1, 1, 1, 1), "TexturePath": name}) for n, name in enumerate(names, 101)))

    def on_server():
        with ProtocolClient(server.invite) as client:
            return {image["name"]: image["hash"]
                    for image in client.ok("images", scene="game/Main.hazel")["images"]}

    (tmp_path / "admin/Private.png").write_bytes(png(9))
    for path, contents in {"Assets/Wall.png": png(1), "Assets/Fake.png": "text",
                           "Assets/Unused.png": png(2), "Assets/Huge.png": png().ljust(17 << 20),
                           "Main.hazel": sprites("Wall.png", "Fake.png", "Late.png", "Huge.png",
                                                 "../../Private.png")}.items():
        admin.write(path, contents)
    assert "at most 16 MiB" in admin.run("init", "--name", "game").err
    assert on_server() == {"Wall.png": image_hash(png(1))}

    admin.write("Assets/Wall.png", png(3))
    admin.write("Assets/Late.png", png(4))
    admin.run("sync")
    ben = newcomer("ben")
    ben.write("Assets/Wall.png", png(1))  # he has yet to pull
    ben.run("join", ben.pasted)
    assert on_server() == {"Wall.png": image_hash(png(3)), "Late.png": image_hash(png(4))}
    assert sorted(files(ben)) == ["Assets/Wall.png", "Main.hazel"]

    admin.run("delete", "Main.hazel", "E101")
    admin.run("sync")
    assert list(on_server()) == ["Late.png"]


def test_start_asks_once_and_from_then_on_just_watches(ada, newcomer, cleanup):
    ben = newcomer("ben")
    answers = f'nonsense\n{ben.pasted}\n"my game"\n'
    for x, typed in (1, answers), (2, ""):
        ben.write(".typed", typed)
        started = Process(["sh", "-c", 'exec "$@" < .typed', "sh", *ben.command("start")],
                          cwd=ben.folder, env=ben.variables())
        cleanup.callback(started.kill)
        started.wait_for_output("connected")
        put(ada, MAIN, x)
        ada.run("sync")
        wait_for(lambda: has_followed(ben, ada, "my game"), "the edit to arrive")
        assert ("Paste the invite" in started.err) == bool(typed)
        started.kill()


def test_hundreds_of_scenes_need_few_descriptors(admin, newcomer):
    count = 2000 if os.environ.get("SCENESYNC_THOROUGH") else 150
    for n in range(count):
        admin.write(f"{n % 10}/{n}.hazel", level(f"Room {n}"))
    ben = newcomer("ben")
    for user, arguments in (admin, ["init", "--name", "game"]), (ben, ["join", ben.pasted]):
        result = run(["prlimit", "--nofile=48", *user.command(*arguments, "--json")],
                     cwd=user.folder, env=user.variables())
        assert len(json.loads(result.out)["files"]) == count
    assert files(ben) == files(admin)
