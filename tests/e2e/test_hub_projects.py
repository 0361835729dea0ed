"""Projects, whole-scene locks and images, through the protocol alone."""

import sqlite3

import pytest

from support import level, program, run, set_field, wait_for
from support.images import image_hash, png
from support.protocol_team import CRATE, DOOR, MOVE, Team

MAIN, CAVE = "game/Levels/Main.hazel", "game/Levels/Cave.hazel"


@pytest.fixture
def game(studio):
    studio.admin.do("project_create", project="game", settings={"scenes": ["*.hazel"]})
    for name in MAIN, CAVE:
        studio.admin.publish(name=name)
    return studio


def listing(member, **fields):
    return {entry["path"]: entry
            for entry in member.do("project", project="game", **fields)["scenes"]}


def changes(member):
    return [(entry["kind"], entry["path"], entry.get("from"), entry["author"])
            for entry in reversed(member.do("project_log", project="game")["log"])]


def test_the_list_and_its_history_survive_a_crash(game):
    ada = game.join("ada", projects=["game"])
    ada.do("move", scene=MAIN, path="Main.hazel")
    ada.do("move", scene=CAVE, archived=True)
    game.admin.do("rename", name="game/Old.hazel")
    before = listing(ada)
    game.crash()
    assert listing(game.admin) == before
    assert before["Main.hazel"]["former"] == ["Levels/Main.hazel"]
    assert {path: entry["archived"] for path, entry in before.items()} == {
        "Main.hazel": False, "Levels/Cave.hazel": True, "Old.hazel": False}
    assert changes(game.admin)[2:] == [("move", "Main.hazel", "Levels/Main.hazel", "ada"),
                                       ("archive", "Levels/Cave.hazel", None, "ada"),
                                       ("add", "Old.hazel", "level", "admin")]
    (project,) = game.admin.do("projects")["projects"]
    assert (project["scenes"], project["settings"]) == (2, {"scenes": ["*.hazel"]})
    game.admin.refused("exists", "publish", level(), name="game/MAIN.hazel", scene=None)


def test_the_history_of_the_list_comes_in_pages(game):
    first = game.admin.do("project_log", project="game", limit=1)
    second = game.admin.do("project_log", project="game", before=first["before"])
    assert [([entry["number"] for entry in page["log"]], page["more"])
            for page in (first, second)] == [([2], True), ([1], False)]


def test_a_path_must_be_harmless_and_distinct_on_every_disk(game):
    for path in ["../Out.hazel", "a/../../Out.hazel", "/etc/x.hazel", ".git/hooks/x.hazel",
                 "GIT~1/x.hazel", "a\\b.hazel", "C:x.hazel", "aux.hazel", "a./x.hazel", "run.sh",
                 "Makefile", "sub/scenesync.yaml", "CMakeLists.txt", "\u200c.git/x.hazel", ""]:
        game.admin.refused("bad_input", "publish", level(), name="game/" + path, scene=None)
        game.admin.refused("bad_input", "move", scene=MAIN, path=path)
    for path in ["Levels/Cave.hazel", "levels/CAVE.hazel", "Levels/Cave.hazel/x.hazel"]:
        game.admin.refused("exists", "publish", level(), name="game/" + path, scene=None)
        game.admin.refused("exists", "move", scene=MAIN, path=path)
    game.admin.refused("bad_input", "rename", scene=MAIN, name="loose")
    assert game.admin.do("move", scene=MAIN, path="levels/main.hazel")["name"] == MAIN.lower()
    game.admin.refused("exists", "move", scene=CAVE, path="Levels/Main.hazel")
    assert len(changes(game.admin)) == 3


def test_a_path_is_taken_before_it_is_on_disk_and_free_after_a_refusal(game):
    def publish(text, name):
        return game.admin.send("publish", text, name=name, batch=game.admin.batch())

    sent = [publish(level(), "game/New.hazel"), publish(level(), "game/NEW.hazel")]
    assert [game.admin.reply(id).get("code") for id in sent] == [None, "exists"]
    assert game.admin.reply(publish("Entities: [", "game/Bad.hazel"))["code"] == "bad_input"
    game.admin.publish(name="game/BAD.hazel")


def test_an_archived_scene_cannot_come_back_onto_another(game):
    game.admin.do("move", scene=CAVE, archived=True)
    game.admin.publish(name=CAVE.lower())
    game.admin.refused("exists", "archive", scene=CAVE, archived=False)
    game.admin.do("move", scene=CAVE, path="Old.hazel", archived=False)


def test_a_new_project_takes_in_the_scenes_that_bear_its_name(studio):
    studio.admin.publish(name=MAIN)
    studio.admin.publish(name="game/run.sh")
    assert "game/run.sh" in studio.admin.refused("bad_input", "project_create", project="game")
    studio.admin.do("rename", scene="game/run.sh", name="other")
    studio.admin.do("project_create", project="game")
    studio.admin.refused("exists", "project_create", project="game")
    for name in "", "a/b", "..", "a@b", "x" * 65:
        studio.admin.refused("bad_input", "project_create", project=name)
    studio.crash()
    assert list(listing(studio.admin)) == ["Levels/Main.hazel"]


def test_the_first_of_two_moves_stands_and_a_repeat_is_harmless(game):
    uid = listing(game.admin)["Levels/Main.hazel"]["scene"]
    for _ in range(2):
        game.admin.do("move", scene=uid, path="A.hazel", **{"from": "Levels/Main.hazel"})
    for wish in {"path": "B.hazel"}, {"archived": True}:
        assert "admin has moved it to A.hazel" in game.join("ben").refused(
            "conflict", "move", scene=uid, **wish, **{"from": "Levels/Main.hazel"})
    assert len(changes(game.admin)) == 3


def test_a_scene_that_has_been_brought_back_is_not_moved_aside(game):
    aside = {"scene": MAIN, "path": "Main (archived).hazel", "from_archived": True}
    assert "brought it back" in game.admin.refused("conflict", "move", **aside)
    game.admin.do("archive", scene=MAIN)
    assert game.admin.do("move", **aside)["path"] == aside["path"]


def test_a_lost_move_comes_back_unless_the_scene_has_moved_since(game):
    entry = listing(game.admin)["Levels/Main.hazel"]

    def bring_back(path, time):
        return game.admin.do("move", scene=entry["scene"], path=path,
                             recovered={"author": "ada", "time": time})

    assert bring_back("Stale.hazel", entry["listed"] - 1)["path"] == entry["path"]
    back = bring_back("Lost.hazel", entry["listed"] + 1)
    assert (back["path"], back["listed_by"]) == ("Lost.hazel", "ada")
    assert bring_back("Far.hazel", 1 << 60)["listed"] < 1 << 50
    assert game.admin.do("project_log", project="game")["log"][0]["recovered_by"] == "admin"


def test_one_who_never_heard_that_a_scene_was_published_attaches_to_its_republication(game):
    again = {"name": "game/New.hazel", "scene": "#" + "a" * 32}
    game.admin.publish(level("Moon"), batch="restored-" + "b" * 32 + ":3", **again)
    reply = game.admin.publish(**again)
    cursor = {"revision": reply["revision"], "hash": reply["hash"]}
    opened = game.admin.do("open", scene=again["scene"], cursor=cursor)
    assert opened["forked"] and opened.body == level("Moon").encode()


def test_a_follower_hears_of_every_scene_that_it_may_read_without_opening_any(game):
    ada, ben = game.join("ada", projects=["game"]), game.join("ben", scenes=[CAVE])
    assert list(listing(ben, follow=True)) == ["Levels/Cave.hazel"]
    listing(ada, follow=True)

    def hears(member, path, **wanted):
        while not any(entry["path"] == path and wanted.items() <= entry.items()
                      for entry in member.event("project")["scenes"]):
            pass

    for x in range(1, 30):
        game.admin.move(DOOR, x, scene=MAIN)
    hears(ada, "Levels/Main.hazel", revision=30)
    game.admin.publish(name="game/New.hazel")
    hears(ada, "New.hazel", revision=1, listed_by="admin")
    game.admin.do("open", scene=MAIN)
    hears(ada, "Levels/Main.hazel", people=["admin"])
    game.admin.do("lock", scene=CAVE, whole=True)
    hears(ada, "Levels/Cave.hazel", locks=1)
    assert [entry["name"] for entry in ben.event("project")["scenes"]] == [CAVE]
    assert {path for _, path, _, _ in changes(ben)} == {"Levels/Cave.hazel"}
    ben.refused("denied", "project_checkpoint", project="game", label="mine")


def test_an_invite_covers_future_scenes_and_no_way_leads_into_a_project_without_one(game):
    ada, ben = game.join("ada", projects=["game", "sequel"]), game.join("ben", scenes=["level"])
    game.admin.publish(name="game/New.hazel")
    ada.move(DOOR, 1, scene="game/New.hazel")
    ada.do("project_create", project="sequel")
    ben.refused("denied", "rename", name="game/Mine.hazel")
    users = {user["user"]: (user["scenes"], user["projects"])
             for user in game.admin.do("users")["users"]}
    assert users == {"admin": (None, None), "ada": ([], ["game", "sequel"]), "ben": (["level"], [])}


def test_a_checkpoint_and_a_date_give_the_list_as_it_was(game):
    admin = game.admin
    admin.move(DOOR, 1, scene=MAIN)
    then = admin.do("log", scene=MAIN)["log"][0]["time"]
    for _ in range(2):
        assert admin.do("project_checkpoint", project="game", label="beta")["scenes"] == 2
    wait_for(lambda: admin.do("lock", entities=[DOOR], seconds=1)["locks"][0]["expires"]
             > then + 1000, "the clock to move on")
    admin.move(DOOR, 2, scene=MAIN)
    admin.refused("exists", "project_checkpoint", project="game", label="beta")
    admin.do("move", scene=MAIN, path="Moved.hazel")
    admin.do("move", scene=CAVE, archived=True)
    admin.publish(name="game/New.hazel")
    for moment in {"at": "beta"}, {"time": then}:
        assert {path: entry["revision"] for path, entry in listing(admin, **moment).items()} == {
            "Levels/Main.hazel": 2, "Levels/Cave.hazel": 1}
    assert admin.x(DOOR, scene="game/Moved.hazel", at="beta") == 1
    assert [(made["label"], made["scenes"]) for made in
            admin.do("project_checkpoints", project="game")["checkpoints"]] == [("beta", 2)]
    admin.refused("not_found", "project", project="game", at="gamma")


def test_a_checkpoint_is_all_or_nothing(game):
    game.admin.do("checkpoint", scene=MAIN, label="beta")
    game.admin.move(DOOR, 1, scene=MAIN)
    game.admin.refused("exists", "project_checkpoint", project="game", label="beta")
    assert game.admin.do("checkpoints", scene=CAVE)["checkpoints"] == []


def test_a_lock_on_a_whole_scene_holds_against_every_kind_of_change(game):
    ada, ben = game.join("ada"), game.join("ben")
    ben.move(DOOR, 1, scene=MAIN)
    ben.do("lock", scene=MAIN, entities=[CRATE])
    assert "Crate is locked by ben" in ada.refused("conflict", "lock", scene=MAIN, whole=True)
    ben.do("unlock", scene=MAIN, entities=[CRATE])
    ada.do("lock", scene=MAIN, whole=True)
    game.crash()
    ada, ben = game.connect("ada"), game.connect("ben")
    before = ada.do("export", scene=MAIN).body

    for diff in (set_field(DOOR, MOVE, [5, 0, 0]), set_field("scene", "Scene", "Mine"),
                 f"Changes:\n  - Delete: {CRATE}\n"):
        (conflict,) = ben.do("submit", diff, scene=MAIN)["conflicts"]
        assert (conflict["kind"], conflict["current_author"]) == ("locked", "ada")
    for type, fields in [("create", {"name": "Lamp"}), ("undo", {}), ("restore", {"at": 1}),
                         ("resolve", {"all": True, "take": True})]:
        ben.ask(type, scene=MAIN, **fields)
    for type, fields in [("move", {"path": "A.hazel"}), ("move", {"archived": True}),
                         ("rename", {"name": "game/A.hazel"}), ("lock", {"entities": [DOOR]}),
                         ("lock", {"whole": True}), ("schema_set", {"body": "Schema: ours\n"})]:
        ben.refused("conflict", type, scene=MAIN, **fields)
    ben.refused("denied", "unlock", scene=MAIN, whole=True)
    assert ada.do("export", scene=MAIN).body == before

    assert ada.move(DOOR, 2, scene=MAIN)["changes"] == 1
    assert game.admin.do("unlock", scene=MAIN, whole=True)["locks"] == []
    assert ben.move(DOOR, 3, scene=MAIN)["changes"] == 1


def images(member, scene=MAIN):
    return {image["name"]: image["hash"] for image in member.do("images", scene=scene)["images"]}


def test_an_image_is_sent_once_and_served_only_through_a_scene_that_names_it(game):
    wall, secret = png(1, side=700), png(2)
    viewer = game.join("guest", role="viewer", scenes=[MAIN])
    viewer.do("open", scene=MAIN)
    put = {"name": "Wall.png", "hash": image_hash(wall)}
    assert not game.admin.do("image_put", scene=MAIN, **put)["stored"]
    assert game.admin.do("image_put", wall, scene=MAIN, **put)["stored"]
    assert game.admin.do("image_put", scene=CAVE, **put)["stored"]
    game.admin.do("image_put", secret, scene=CAVE, name="Secret.png")

    viewer.event("images")
    assert images(viewer) == {"Wall.png": image_hash(wall)}
    served = viewer.do("image", scene=MAIN, hash=image_hash(wall))
    assert (served["media"], served.body) == ("image/png", wall)
    viewer.refused("not_found", "image", scene=MAIN, hash=image_hash(secret))
    viewer.refused("denied", "image", scene=CAVE, hash=image_hash(secret))
    outsider = game.join("ben", scenes=[MAIN])
    assert not outsider.do("image_put", scene=MAIN, name="x", hash=image_hash(secret))["stored"]


def test_only_images_of_a_bounded_size_are_taken(game):
    def refused(code, body, **fields):
        game.admin.refused(code, "image_put", body, **{"scene": MAIN, "name": "a.png", **fields})

    refused("bad_input", "<svg xmlns='http://www.w3.org/2000/svg'><script/></svg>")
    refused("bad_input", png(), hash="0" * 64)
    refused("bad_input", png(), name="")
    refused("bad_input", png(), scene="level")
    refused("limit", png().ljust((16 << 20) + 1))
    game.admin.do("image_put", png().ljust(16 << 20), scene=MAIN, name="a.png")


def test_the_total_is_bounded_and_an_image_goes_with_its_last_name(make_server, cleanup):
    server = make_server("--image-megabytes", 1).start()
    admin = Team(server, cleanup).admin
    admin.do("project_create", project="game")
    admin.publish(name=MAIN)
    for name in "a", "b":
        admin.do("image_put", png(1, side=500), scene=MAIN, name=name)
    for name in "a", "b":
        assert "1 MiB" in admin.refused("limit", "image_put", png(2, 500), scene=MAIN, name="c")
        admin.do("image_put", scene=MAIN, name=name)
    admin.do("image_put", png(2, side=500), scene=MAIN, name="c")
    assert list(images(admin)) == ["c"]

    store = cleanup.enter_context(sqlite3.connect(f"file:{server.data}/scenesync.db?mode=ro",
                                                  uri=True))
    wait_for(lambda: store.execute("SELECT sum(size) FROM parts").fetchone()[0] < 1 << 20,
             "the first image to leave the store")


def test_a_backup_holds_projects_and_their_images(game, make_server, cleanup, tmp_path):
    game.admin.do("image_put", png(), scene=MAIN, name="Wall.png")
    (tmp_path / "backup").write_bytes(game.admin.do("backup").body)
    restored = make_server()
    run([program("scenesyncd"), "--data", restored.data, "--restore", tmp_path / "backup"])
    game.invites["admin"] = game.server.invite.replace(game.server.address, restored.address)
    restored.start()
    admin = game.connect("admin")
    assert listing(admin) == listing(game.admin)
    assert admin.do("image", scene=MAIN, hash=image_hash(png())).body == png()
