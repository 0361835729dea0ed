"""Branches, through the protocol alone."""

import json
import os
import sqlite3

import pytest

from support import level, program, run
from support.editor import positions
from support.images import png
from support.protocol_team import BARREL, CRATE, DOOR, MOVE
from support.random_edits import Author, read, written

MAIN, CAVE = "game/Main.hazel", "game/Cave.hazel"
NIGHT, NIGHT_CAVE = "game:night/Main.hazel", "game:night/Cave.hazel"
SEEDS = range(int(os.environ.get("SCENESYNC_MERGES", "20")))


@pytest.fixture
def game(studio):
    studio.admin.do("project_create", project="game")
    for name in MAIN, CAVE:
        studio.admin.publish(name=name)
    return studio


@pytest.fixture
def ada(game):
    member = game.join("ada", projects=["game"])
    branch(member, "create")
    return member


def branch(member, verb, name="night", **fields):
    return member.do("branch_" + verb, project="game", branch=name, **fields)


def refused(member, code, verb, **fields):
    return member.refused(code, "branch_" + verb, **{"project": "game", "branch": "night",
                                                     **fields})


def paths(member, project):
    return {entry["path"] for entry in member.do("project", project=project)["scenes"]
            if not entry["archived"]}


def conflicts(member, scene):
    return member.do("conflicts", scene=scene)["conflicts"]


def blamed(member, scene, entity):
    (field,) = (field for field in member.do("blame", scene=scene, entity=entity)["fields"]
                if field["path"] == MOVE)
    return field["author"], field.get("branch")


def dump(server):
    with sqlite3.connect(server.data / "scenesync.db") as store:
        return [line for line in store.iterdump() if "'probe'" not in line]


def test_a_branch_is_apart_from_main_and_sees_its_history(game):
    admin = game.admin
    admin.move(DOOR, 1, scene=MAIN)
    admin.delete(BARREL, scene=MAIN)
    admin.do("image_put", png(), scene=MAIN, name="Wall.png")
    admin.do("project_checkpoint", project="game", label="alpha")
    branch(admin, "create")
    admin.move(DOOR, 2, scene=MAIN)
    admin.do("checkpoint", scene=MAIN, label="later")
    game.join("ada", projects=["game"]).move(CRATE, 3, scene=NIGHT)
    for _ in "before", "after a crash":
        admin = game.admin
        assert (admin.x(DOOR, scene=NIGHT), admin.x(CRATE, scene=NIGHT)) == (1, 3)
        assert (admin.x(DOOR, scene=MAIN), admin.x(CRATE, scene=MAIN)) == (2, 0)
        assert admin.revisions(scene=NIGHT) == [4, 3, 2, 1]
        assert admin.revisions(scene=NIGHT, entity="Barrel") == [3, 1]
        assert [blamed(admin, NIGHT, id)[0] for id in (DOOR, CRATE)] == ["admin", "ada"]
        labels = admin.do("checkpoints", scene=NIGHT)["checkpoints"]
        assert [checkpoint["label"] for checkpoint in labels] == ["alpha"]
        assert admin.x(CRATE, scene=NIGHT, at="alpha") == 0
        assert len(admin.do("project", project="game:night", at="alpha")["scenes"]) == 2
        assert admin.do("images", scene=NIGHT)["images"][0]["name"] == "Wall.png"
        assert admin.do("export", scene=NIGHT_CAVE).body == level().encode()
        assert NIGHT not in [entry["name"] for entry in admin.do("scenes")["scenes"]]
        assert [(entry["branch"], entry["changed"]) for entry in
                admin.do("branches", project="game")["branches"]] == [("main", 0), ("night", 1)]
        game.crash()
    admin = game.admin
    assert admin.do("project_checkpoint", project="game:night", label="beta")["scenes"] == 2
    branch(admin, "create", "old", at="alpha")
    assert admin.x(DOOR, scene="game:old/Main.hazel") == 1
    game.server.stop()
    run([program("scenesyncd"), "--data", game.server.data, "--verify"])


def test_a_merge_is_live_keeps_its_authors_and_is_one_step_to_undo(game, ada):
    ben, admin = game.join("ben"), game.admin
    ada.move(DOOR, 1, scene=NIGHT)
    ben.move(CRATE, 2, scene=NIGHT)
    ada.move(DOOR, 3, scene=NIGHT_CAVE)
    ada.publish(name="game:night/Moon.hazel")
    ada.do("move", scene=NIGHT_CAVE, path="Deep.hazel")
    ben.move(BARREL, 4, scene=MAIN)
    ben.do("open", scene=MAIN, live=True)
    report = branch(admin, "merge", batch="m:1")
    assert [(entry["path"], entry["status"], entry["authors"]) for entry in report["scenes"]] == [
        ("Deep.hazel", "changed", ["ada"]), ("Main.hazel", "changed", ["ada", "ben"]),
        ("Moon.hazel", "added", ["ada"])]
    assert ben.event("revision")["merged"]["branch"] == "night"
    again = branch(admin, "merge", batch="m:1")
    assert again["duplicate"] and again["scenes"] == report["scenes"]

    game.crash()
    admin = game.admin
    assert [admin.x(id, scene=MAIN) for id in (DOOR, CRATE, BARREL)] == [1, 2, 4]
    assert [blamed(admin, MAIN, id) for id in (DOOR, CRATE, BARREL)] == [
        ("ada", "night"), ("ben", "night"), ("ben", None)]
    assert blamed(admin, "game/Moon.hazel", DOOR)[0] == "ada"
    assert admin.revisions(scene=MAIN, author="ada") == [3]

    branch(admin, "undo")
    assert paths(admin, "game") == {"Main.hazel", "Cave.hazel"}
    assert [admin.x(id, scene=MAIN) for id in (DOOR, CRATE, BARREL)] == [0, 0, 4]
    assert admin.x(DOOR, scene=CAVE) == 0
    # The branch keeps its work, which returns to main only when that is asked for.
    branch(admin, "update")
    assert [admin.x(id, scene=NIGHT) for id in (DOOR, CRATE, BARREL)] == [1, 2, 4]
    assert "--again" in refused(admin, "conflict", "merge")
    assert branch(admin, "diff")["undone"]
    branch(admin, "merge", again=True)
    assert paths(admin, "game") == {"Main.hazel", "Deep.hazel", "Moon.hazel"}
    assert admin.x(DOOR, scene=MAIN) == 1
    assert branch(admin, "merge")["scenes"] == []


def test_what_was_taken_back_stays_so_in_any_order(game, ada):
    ada.move(DOOR, 1, scene=NIGHT)
    lamp = ada.do("create", scene=NIGHT, name="Lamp")["entity"]
    ada.move(CRATE, 2, scene=MAIN)
    branch(ada, "merge")
    branch(ada, "update")
    ada.move(DOOR, 0, scene=MAIN)
    ada.delete(lamp, scene=MAIN)
    ada.move(CRATE, 0, scene=NIGHT)
    for verb in "merge", "merge", "update", "merge", "update":
        assert branch(ada, verb)["conflicts"] == 0
        assert ada.x(DOOR, scene=MAIN) == ada.x(CRATE, scene=NIGHT) == 0
        assert lamp not in ada.entities(scene=MAIN)
    assert ada.entities(scene=MAIN) == ada.entities(scene=NIGHT)


def test_undoing_an_update_does_not_take_mains_work_back(game, ada):
    game.admin.move(DOOR, 1, scene=MAIN)
    ada.move(CRATE, 2, scene=NIGHT)
    branch(ada, "update")
    ada.do("undo", scene=NIGHT)
    assert ada.x(DOOR, scene=NIGHT) == 0
    branch(ada, "merge")
    assert (ada.x(DOOR, scene=MAIN), ada.x(CRATE, scene=MAIN)) == (1, 2)


def test_an_update_waits_for_the_conflicts_that_the_branchs_merge_left_on_main(game, ada):
    branch(ada, "create", "dusk")
    ada.move(DOOR, 2, scene=NIGHT)
    game.admin.ok("lock", scene=MAIN, entities=[DOOR])
    assert branch(ada, "merge")["conflicts"] == 1
    assert "left conflicts open" in refused(ada, "conflict", "update")
    assert "left conflicts open" in branch(ada, "diff", update=True)["blocked"]
    branch(ada, "update", "dusk")
    branch(ada, "undo")
    branch(ada, "update")
    assert ada.x(DOOR, scene=NIGHT) == 2 and conflicts(ada, MAIN) == []


def test_an_undone_merge_leaves_the_conflicts_that_alone_hold_the_branchs_values(game, ada):
    ada.move(DOOR, 1, scene=MAIN)
    ada.move(DOOR, 2, scene=NIGHT)
    branch(ada, "merge")
    kept = ada.do("resolve", scene=MAIN, all=True, take=False)["revision"]
    branch(ada, "update")
    ada.do("undo", scene=MAIN, revision=kept)
    assert "stay open" in branch(ada, "undo")["scenes"][0]["note"]
    assert [conflict["incoming"] for conflict in conflicts(ada, MAIN)] == ["[2, 0, 0]"]


@pytest.mark.parametrize("take", [False, True])
@pytest.mark.parametrize("first", ["update", "merge"])
def test_a_settled_conflict_is_not_raised_again(game, ada, first, take):
    game.join("ben").move(DOOR, 1, scene=MAIN)
    ada.move(DOOR, 2, scene=NIGHT)
    refused(game.admin, "conflict", first, atomic=True)
    assert branch(game.admin, first)["conflicts"] == 1
    target, authors, values = ((NIGHT, ["ben", "ada"], [2, 1]) if first == "update" else
                               (MAIN, ["ada", "ben"], [1, 2]))
    (conflict,) = conflicts(ada, target)
    assert [conflict["author"], conflict["current_author"]] == authors
    if first == "update":
        assert "open conflicts" in refused(ada, "conflict", "merge")
    ada.do("resolve", scene=target, all=True, take=take)
    for verb in first, "merge", "update", "merge":
        assert branch(ada, verb)["conflicts"] == 0
    assert ada.x(DOOR, scene=MAIN) == ada.x(DOOR, scene=NIGHT) == values[take]


@pytest.mark.parametrize("first", ["update", "merge"])
def test_two_entities_made_under_one_counted_id_stay_two(game, ada, first):
    for scene, name in (MAIN, "Sun"), (NIGHT, "Moon"):
        ada.do("create", scene=scene, name=name, entity="104")
    branch(ada, first)
    for x, verbs in enumerate([("merge", "update"), ("update", "merge")], 1):
        ada.move("104", x, scene=MAIN)
        ada.move("104", -x, scene=NIGHT)
        assert [branch(ada, verb)["conflicts"] for verb in verbs] == [0, 0]
        for scene in MAIN, NIGHT:
            found = positions(ada.do("export", scene=scene).body)
            assert found == {"Door": 0, "Crate": 0, "Barrel": 0, "Sun": x, "Moon": -x}


def test_lists_merge_and_what_the_target_has_stands(game, ada):
    ada.do("move", scene=NIGHT, path="Spare.hazel")
    ada.do("move", scene=NIGHT_CAVE, path="Main.hazel")
    ada.do("move", scene="game:night/Spare.hazel", path="Cave.hazel")
    ada.publish(level("Moon"), name="game:night/New.hazel")
    ada.publish(level("Sun"), name="game/New.hazel")
    ada.move(DOOR, 1, scene=MAIN)
    branch(ada, "merge")
    branch(ada, "update")
    game.crash()
    admin = game.admin
    assert admin.x(DOOR, scene=CAVE) == admin.x(DOOR, scene=NIGHT_CAVE) == 1
    assert paths(admin, "game") == paths(admin, "game:night") == {
        "Main.hazel", "Cave.hazel", "New.hazel", "New (night).hazel"}
    for name in NIGHT, NIGHT_CAVE:
        admin.do("move", scene=name, archived=True)
    admin.move(CRATE, 2, scene=CAVE)
    cave, main = branch(admin, "merge")["scenes"]
    assert (cave["status"], main["status"]) == ("unchanged", "archived")
    assert "so it stays" in cave["note"]


def test_a_dry_run_and_a_review_change_nothing(game, ada):
    ada.move(DOOR, 1, scene=NIGHT)
    ada.move(CRATE, 2, scene=NIGHT)
    ada.delete(BARREL, scene=NIGHT)
    ada.publish(name="game:night/Moon.hazel")
    ada.move(CRATE, 3, scene=MAIN)
    ada.move(CRATE, 3, scene=CAVE)
    viewer = game.join("cy", role="viewer")
    before = dump(game.server), ada.do("export", scene=MAIN).body
    report = branch(viewer, "diff")
    assert branch(ada, "merge", dry_run=True)["changes"] == report["changes"] == 5
    assert branch(ada, "update", dry_run=True)["changes"] == 1
    review = branch(viewer, "review", scene=MAIN)
    assert review["entities"] == {"created": [], "changed": [DOOR], "deleted": [BARREL]}
    assert [conflict["entity"] for conflict in review["conflicts"]] == [CRATE]
    assert b"Delete: 103" in branch(viewer, "review", scene=NIGHT, diff=True).body
    added = branch(viewer, "review", scene="game:night/Moon.hazel", view="json")
    assert len(json.loads(added.body)["entities"]) == len(added["entities"]["created"]) == 3
    assert branch(viewer, "review", scene=CAVE)["status"] == "unchanged"
    viewer.do("open", scene=NIGHT_CAVE)
    ada.move(DOOR, 9, scene=MAIN, dry_run=True)
    assert (dump(game.server), ada.do("export", scene=MAIN).body) == before

    ada.move(DOOR, 5, scene=NIGHT_CAVE)
    assert "since it was reviewed" in refused(ada, "conflict", "merge", version=report["version"])
    branch(ada, "merge", version=branch(ada, "diff")["version"])
    assert ada.do("export", scene=MAIN).body == review.body


def test_a_merge_that_one_scene_refuses_changes_none(game, ada):
    ada.move(DOOR, 1, scene=NIGHT_CAVE)
    ada.move(DOOR, 1, scene=NIGHT)
    ada.do("schema_set", "Schema: ours\n", scene=NIGHT)
    assert "schema set" in refused(ada, "schema", "merge")
    assert ada.x(DOOR, scene=CAVE) == 0 and ada.revisions(scene=CAVE) == [1]
    ada.do("schema_set", "Schema: ours\n", scene=MAIN)
    assert branch(ada, "merge")["changes"] == 2


def test_large_merges_of_several_scenes_survive_a_crash_and_are_undone_whole(game, ada):
    def many(x):
        return "Changes:\n" + "".join(
            f"  - {{Set: {id}, Path: {MOVE}, To: [{x}, 0, 0]}}\n" for id in range(101, 1101))

    for name in "Big", "Bigger":
        ada.publish(level(*map(str, range(1000))), name=f"game/{name}.hazel")
    branch(ada, "update")
    for name in "Big", "Bigger":
        ada.do("submit", many(1), scene=f"game:night/{name}.hazel")
    ada.do("submit", many(2), scene="game/Bigger.hazel")
    report = branch(ada, "merge")
    assert (report["changes"], report["conflicts"]) == (1000, 1000)
    game.crash()
    admin = game.admin
    assert len(conflicts(admin, "game/Bigger.hazel")) == 1000
    assert blamed(admin, "game/Big.hazel", "1100") == ("ada", "night")
    branch(admin, "undo")
    assert conflicts(admin, "game/Bigger.hazel") == []
    assert admin.do("export", scene="game/Big.hazel").body == level(*map(str, range(1000))).encode()


def test_deleting_a_branch_destroys_nothing(game, ada):
    ada.move(DOOR, 1, scene=NIGHT)
    branch(ada, "delete")
    ada.refused("denied", "submit", "Changes: []\n", scene=NIGHT)
    game.crash()
    admin = game.admin
    assert admin.x(DOOR, scene=NIGHT) == 1
    assert "--undo" in refused(admin, "exists", "create")
    assert "--undo" in admin.refused("bad_input", "project", project="game:night")
    branch(admin, "delete", deleted=False)
    assert paths(admin, "game:night") == {"Main.hazel", "Cave.hazel"}
    branch(admin, "merge")
    assert admin.x(DOOR, scene=MAIN) == 1


def test_only_an_admin_changes_a_protected_main(game, ada):
    ada.move(DOOR, 1, scene=MAIN)
    game.admin.do("project_protect", project="game")
    assert "protected" in ada.refused("denied", "submit", "Changes: []\n", scene=MAIN)
    game.crash()
    ada = game.connect("ada")
    for type, fields in [("undo", {}), ("move", {"archived": True}), ("lock", {"whole": True}),
                         ("rename", {"name": "game/B.hazel"}),
                         ("publish", {"name": "game/B.hazel", "scene": None, "body": level()}),
                         ("project_set", {"project": "game", "settings": {}}),
                         ("branch_merge", {"project": "game", "branch": "night"})]:
        ada.refused("denied", type, **{"scene": MAIN, **fields})
    game.join("ben").refused("denied", "rename", name="game/B.hazel")
    ada.move(CRATE, 2, scene=NIGHT)
    branch(ada, "update")
    branch(game.admin, "merge")
    assert ada.x(CRATE, scene=MAIN) == 2


def test_names_that_are_no_branch(game, ada):
    for name in "a/b", "a:b", "", "-x", "x" * 65:
        refused(ada, "bad_input", "create", branch=name)
    for name in "main", "NIGHT":
        refused(ada, "exists", "create", branch=name)
    refused(ada, "not_found", "create", branch="day", at="alpha")
    refused(ada, "bad_input", "merge", branch="main")
    assert "no branch called day" in ada.refused("not_found", "export", scene="game:day/A.hazel")
    ada.refused("not_found", "publish", level(), scene=None, name="game:day/A.hazel")
    refused(game.join("ben", scenes=[MAIN]), "denied", "diff")


def test_merging_a_branch_gives_what_merge_gives_on_the_three_files(studio, local):
    admin = studio.admin
    admin.do("project_create", project="game")
    sides = {}
    for seed in SEEDS:
        author = Author(seed)
        base = author.scene()
        sides[seed] = base, *(author.edited(base, author.random.randint(1, 8)) for _ in range(2))
        admin.publish(written(base), name=f"game/{seed}.scene")
    branch(admin, "create")
    expected = {}
    for seed, (base, *edited) in sides.items():
        files = [local.write("base.scene", written(base))]
        for project, side in zip(("game", "game:night"), edited):
            diff = local.run("diff", files[0], local.write("side.scene", written(side)), code=None)
            admin.do("submit", diff.out, scene=f"{project}/{seed}.scene")
            text = admin.do("export", scene=f"{project}/{seed}.scene").body.decode()
            files.append(local.write(f"{len(files)}.scene", text))
        found = local.json("merge", *files, "-o", f"{seed}.scene", code=None)["conflicts"]
        expected[seed] = read(local.read(f"{seed}.scene")), found
    assert 0 < branch(admin, "merge")["conflicts"]

    def places(found):
        return sorted((c["entity"], c["path"] or "", c["kind"]) for c in found)

    for seed, (scene, found) in expected.items():
        assert read(admin.do("export", scene=f"game/{seed}.scene").body) == scene, seed
        assert places(conflicts(admin, f"game/{seed}.scene")) == places(found), seed
