"""The commands that ask the server about a whole project, and which login each one uses."""

import re
import socket
import time

import pytest

from support import entity, level, scene, set_field, wait_for
from support.protocol_team import MOVE
from support.server import invite_field

MAIN, CAVE = "game/Levels/Main.hazel", "game/Levels/Cave.hazel"


def config(server, project="game", more=""):
    return (f"server: scenesync://{server.address}/\nproject: {project}\n"
            f"scenes: ['*.hazel']\n{more}")


@pytest.fixture
def game(studio, admin):
    """The project on the server, and a checkout of it that tracks nothing, as a build has."""
    studio.admin.do("project_create", project="game")
    for name in MAIN, CAVE:
        studio.admin.publish(name=name)
    admin.write("scenesync.yaml", config(studio.server))
    return studio


def conflict(studio, name):
    studio.admin.do("submit", set_field(101, MOVE, (1, 0, 0), (9, 9, 9)), scene=name)


def files_below(folder):
    return {path.relative_to(folder).as_posix(): path.read_text()
            for path in folder.rglob("*") if path.is_file()}


def test_log_tells_every_scene_and_move_by_time(game, admin):
    ada = game.join("ada")
    for x in range(1, 4):
        time.sleep(0.002)
        ada.move("101", x, scene=(MAIN, CAVE)[x % 2])
    time.sleep(0.002)
    game.admin.do("move", scene=MAIN, path="Main.hazel")

    def log(*flags):
        return [(entry["scene"], entry["revision"]) for entry in admin.json("log", *flags)]

    assert log()[:4] == [("game/Main.hazel", None), (CAVE, 3), ("game/Main.hazel", 2), (CAVE, 2)]
    assert len(log()) == 6
    assert log("-n", 2) == log()[:2]
    assert log("--author", "ada") == log()[1:4]
    text = admin.run("log").out
    assert "moved it from Levels/Main.hazel" in text and f"{CAVE}@3  ada" in text


def test_log_goes_past_a_scene_s_first_page(game, admin):
    sent = [game.admin.send("submit", set_field(101, MOVE, (x, 0, 0)), scene=MAIN,
                            batch=game.admin.batch()) for x in range(1, 251)]
    game.admin.reply(sent[-1])
    for flags, count in ((), 252), (("-n", 230), 230):
        revisions = [entry["revision"] for entry in admin.json("log", *flags)]
        assert (len(revisions), revisions[:230]) == (count, list(range(251, 21, -1)))


def test_conflicts_who_and_projects(game, admin, join):
    conflict(game, CAVE)
    assert [found["scene"] for found in admin.json("conflicts")] == [CAVE]
    assert admin.run("projects").out.split() == "game 2 scenes, 1 conflict".split()

    ada = game.join("ada")
    ada.do("project", project="game", follow=True)
    ada.do("open", scene=MAIN)
    ben = join("ben", "--project", "game")
    assert "The whole scene is locked by ben" in ben.run("lock", CAVE).out
    who = ben.json("who", "--project", "game")
    assert who["following"] == ["ada"]
    assert [(person["user"], person["scene"]) for person in who["people"]] == [("ada", MAIN)]
    assert [(lock["entity"], lock["scene"]) for lock in who["locks"]] == [("*", CAVE)]
    assert ben.json("unlock", CAVE)["locks"] == []
    assert "all of game" in admin.run("users").out
    assert "run it in a project" in ben.run("conflicts", code=2).err


def test_export_writes_one_moment_at_the_real_paths(game, admin):
    assert admin.json("checkpoint", "beta")["scenes"] == 2
    assert [made["label"] for made in admin.json("checkpoints")] == ["beta"]
    then = int(time.time()) + 1
    wait_for(lambda: time.time() > then + 0.01, "the next second")
    game.admin.move("101", 7, scene=MAIN)
    game.admin.do("move", scene=MAIN, path="Main.hazel")
    game.admin.do("move", scene=CAVE, archived=True)

    out = admin.folder / "out"
    for at in "beta", time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(then)):
        admin.run("export", "--at", at, "-o", "out")
        assert files_below(out) == {"Levels/Main.hazel": level(), "Levels/Cave.hazel": level()}
    admin.write("out/Other.hazel", "not ours")
    assert sorted(admin.json("export", "-o", "out", "--prune")["removed"]) == [
        "Levels/Cave.hazel", "Levels/Main.hazel"]
    assert files_below(out) == {"Main.hazel": level().replace("[0, 0, 0]", "[7, 0, 0]", 1),
                                "Other.hazel": "not ours"}
    assert "no checkpoint called gamma" in admin.run("export", "--at", "gamma", "-o", "x",
                                                     code=2).err
    early = admin.run("export", "--at", "2001-01-01", "-o", "out", "--prune", code=2)
    assert "had no scenes at 2001-01-01" in early.err and (out / "Main.hazel").exists()
    admin.run("export", "game/Main.hazel", "--at", "beta", "-o", "build/game/Main.hazel")
    assert admin.read("build/game/Main.hazel") == level()


def test_export_writes_nothing_through_a_link(game, admin, tmp_path):
    game.admin.publish(name="game/A.hazel")
    (tmp_path / "elsewhere").mkdir()
    (admin.folder / "Levels").symlink_to(tmp_path / "elsewhere")
    assert "through a link" in admin.run("export", "-o", ".", code=2).err
    assert not list((tmp_path / "elsewhere").iterdir()) and not (admin.folder / "A.hazel").exists()


def test_check_covers_the_server_s_scenes_with_this_folder_s_assets(game, admin):
    game.admin.publish(scene(entity(1, "Wall", SpriteRendererComponent={
        "Color": (1, 1, 1, 1), "TexturePath": "Wall.png"})), name="game/Wall.hazel")
    admin.write("scenesync.yaml", config(game.server, more="assets: Assets\n"))
    admin.write("Levels/Main.hazel", "Entities: [ # stale and broken, but not what is built")
    assert [(fault["file"], fault["kind"]) for fault in admin.json("check")["faults"]] == [
        ("game/Wall.hazel", "missing_asset")]
    admin.run("check", "--strict", code=1)
    admin.write("Assets/Wall.png", "")
    admin.run("check", "--strict")
    conflict(game, CAVE)
    assert [found["scene"] for found in admin.json("check", code=1)["conflicts"]] == [CAVE]
    game.server.stop()
    (admin.folder / "Levels/Main.hazel").unlink()
    assert "were not checked" in admin.run("check", code=3).err


def test_check_of_a_name_that_a_file_has_too_sees_the_server_s_conflicts(studio, admin):
    admin.write("level", level())
    admin.run("check", "level")
    conflict(studio, "level")
    for word in "level", "level@":
        assert len(admin.json("check", word, code=1)["conflicts"]) == 1
    studio.server.stop()
    assert "Only files are checked" in admin.run("check", "level").err


def test_a_project_s_folder_picks_the_login_of_its_server(game, make_server, local):
    other = make_server().start()
    ada = game.admin.ok("invite", user="ada", projects=["game"])["invite"]
    ben = game.admin.ok("invite", user="ben", projects=["sequel"])["invite"]
    for invite in ada, ben, other.invite:
        local.run("login", invite)
    for name, text in ("one", config(game.server)), ("two", config(game.server, "sequel")):
        local.write(f"{name}/scenesync.yaml", text)

    def whoami(folder):
        found = local.run("whoami", "--json", cwd=local.folder / folder).json()
        return found["address"], found["user"]

    assert [whoami("one"), whoami("two"), whoami(".")] == [
        (game.server.address, "ada"), (game.server.address, "ben"), (other.address, "admin")]
    assert len(local.json("log", "--project", "game")) == len(local.json("log", MAIN)) + 1
    assert (local.home / "logins").stat().st_mode & 0o077 == 0
    local.run("logout", cwd=local.folder / "one")
    local.run("whoami", cwd=local.folder / "one", code=2)
    assert whoami(".") == (other.address, "admin")


def test_the_login_of_an_earlier_release_serves_and_is_kept(game, make_server, local):
    (local.home / "invite").write_text(game.server.invite + "\n")
    local.write("scenesync.yaml", config(game.server))
    local.run("conflicts")
    local.run("login", make_server().start().invite)
    local.run("conflicts")


def test_no_token_goes_to_a_server_that_scenesync_yaml_names(game, admin):
    admin.run("login", admin.invite)
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        address = f"127.0.0.1:{stranger.getsockname()[1]}"
        text = config(game.server).replace(game.server.address, address)
        admin.write("scenesync.yaml", text)
        for command in "whoami", "log", "sync", "open":
            assert f"{address}, for which you have no login" in admin.run(command, code=2).err
        # Claiming our server's certificate only leads to our server.
        fingerprint = invite_field(admin.invite, "fingerprint")
        admin.write("scenesync.yaml", text.replace("/\n", f"/#fingerprint={fingerprint}\n", 1))
        assert admin.json("whoami")["address"] == game.server.address
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()


@pytest.mark.parametrize("line, said", [
    ("asets: Assets", r":4: there is no key `asets` \(did you mean assets\?\)"),
    ("project: other", ":4: `project` is given twice"),
    ("assets: ../shared", ":4: assets: .* leads out of its folder"),
    ("ignore:\n  - a\n  - [b]", ":6: ignore: expected a list of patterns"),
    ("ignore: 'Build\\*'", ":4: ignore: write / between folders"),
    ("ignore: [", ":[45]: "),
])
def test_a_fault_in_scenesync_yaml_is_named_with_its_line(server, admin, line, said):
    admin.write("scenesync.yaml", config(server, more=line + "\n"))
    assert re.search("scenesync.yaml" + said, admin.run("log", code=2).err)


def test_scenesync_yaml_may_be_saved_in_any_way_but_with_a_token(game, admin):
    text = config(game.server).replace("\n", "\r\n")
    for encoding in "utf-8-sig", "utf-16":
        admin.write("scenesync.yaml", text.encode(encoding))
        assert len(admin.json("log")) == 2
    admin.write("scenesync.yaml", text.replace("/\r", "/#token=SECRET\r", 1))
    said = admin.run("log", code=2).err
    assert "holds a token" in said and "SECRET" not in said


def test_open_gives_the_browser_a_private_file_and_no_token(game, admin):
    browser = admin.write("browser", '#!/bin/sh\nprintf "%s" "$*" > "$0.tmp"; mv "$0.tmp" asked\n')
    browser.chmod(0o755)
    game.admin.publish(name="game/a &'b.hazel")
    asked = admin.folder / "asked"
    for arguments, place in ((), "project=game"), (("game/a &'b.hazel",),
                                                   "scene=game/a%20%26%27b.hazel"):
        result = admin.run("open", *arguments, env={"BROWSER": str(browser)})
        wait_for(asked.exists, "the browser to start")
        page = admin.home / "open.html"
        assert asked.read_text() == str(page) and game.server.token not in result.out + result.err
        assert page.stat().st_mode & 0o077 == 0
        assert f'http://{game.server.address}/#token={game.server.token}&amp;{place}"' in (
            page.read_text())
        asked.unlink()
    assert "set BROWSER" in admin.run("open", env={"BROWSER": "/no/such"}, code=2).err
    admin.run("logout")
    assert not page.exists()
