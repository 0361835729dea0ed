"""Two Hazel-like editors, live through <scenesync/editor.hpp> and their own serializers."""

import pytest
import yaml

from support import entity, program, run, scene, wait_for
from support.editors import Conversation
from support.team import NAME, POSITION, exported, moved

DOOR, CRATE, HERO = 101, 102, 103
SPEED = "ScriptComponent.ScriptFields.Speed.Data"
TURNED = {"Translation": [0, 0, 0], "Rotation": [0.1, 0.7, 4.2], "Scale": [1.3, 1, 1]}
FIELDS = [{"Name": "Speed", "Type": "Float", "Data": 2},
          {"Name": "Range", "Type": "Int", "Data": 7}]
LEVEL = scene(
    entity(DOOR, "Door", TransformComponent=TURNED, Mystery={"Kept": 1}),
    entity(CRATE, "Crate", SpriteRendererComponent={
        "Color": [1, 1, 1, 1], "TexturePath": "Textures/Crate.png", "Gloss": 3}),
    entity(HERO, "Hero", ScriptComponent={"ClassName": "Game.Hero", "ScriptFields": FIELDS}))
STRICT = "Schema: strict\nComponents:\n  TagComponent: {Tag: {Type: string, Max: 5}}\n"


class Live(Conversation):
    """tests/sdk/live_editor.cpp"""

    def __init__(self, user):
        super().__init__([program("test-live-editor")], user.variables())
        self.user = user

    def attempt(self, *words):
        self.say("\t".join(map(str, words)))
        return self.hear()

    def do(self, *words):
        status, _, answer = self.attempt(*words).partition(" ")
        assert status == "ok", answer
        return answer

    def change(self, id, path, value):
        self.do("pick", id)
        self.do("set", id, path, value)

    def expect(self, id, path, value):
        wait_for(lambda: self.attempt("get", id, path) == f"ok {value}", f"{path} to be {value}")

    def expect_entities(self, *ids):
        wait_for(lambda: set(self.do("list").split()) == set(map(str, ids)), f"entities {ids}")


@pytest.fixture
def start(admin, cleanup):
    admin.write("level.hazel", LEVEL)
    admin.run("publish", "level.hazel", "--as", NAME)

    def open_editor(user, build="Game.Hero Speed:Float Range:Int Jump:Float"):
        editor = Live(user)
        cleanup.callback(editor.close)
        user.write("Game.hproj", "Project:\n  AssetDirectory: Assets\n")
        editor.do("project", user.folder / "Game.hproj")
        editor.do("build", build)
        editor.do("join", NAME)
        editor.do("settle")
        return editor

    return open_editor


@pytest.fixture
def pair(start, join):
    return start(join("ada")), start(join("ben"))


def on_server(admin, id):
    return next(each for each in yaml.safe_load(exported(admin))["Entities"]
                if each["Entity"] == id)


def revisions(admin):
    return len(admin.json("log", NAME)) - 1


def test_opening_and_selecting_send_nothing(admin, pair):
    ada, ben = pair
    for id in (DOOR, CRATE, HERO):
        ada.do("pick", id)
        ada.do("frame")
        ada.do("frame")
    ada.do("settle")
    assert revisions(admin) == 0
    ben.do("pick", HERO)
    wait_for(lambda: "selected by ada" in ben.do("team"), "Ada's selection")
    assert "nothing to undo" in ada.attempt("undo")


def test_an_edit_changes_its_field_alone_and_undo_gets_past_the_inspector(admin, pair):
    ada, ben = pair
    ada.change(DOOR, "TagComponent.Tag", "Gate")
    ada.change(DOOR, POSITION, "[1, 0, 0]")
    ben.expect(DOOR, POSITION, "[1, 0, 0]")
    assert exported(admin) == LEVEL.replace("Door", "Gate").replace("[0, 0, 0]", "[1, 0, 0]", 1)
    for _ in range(2):
        ada.do("undo")
        ada.do("frame")
    for editor in pair:
        editor.expect(DOOR, "TagComponent.Tag", "Door")
    assert exported(admin) == LEVEL
    ada.do("redo")
    ben.expect(DOOR, "TagComponent.Tag", "Gate")


def test_an_edit_undone_in_its_own_frame_leaves_the_engine_too(pair):
    ada, _ = pair
    ada.do("pick", DOOR)
    ada.do("set", DOOR, POSITION, "[1, 0, 0]", "now")
    ada.do("undo")
    assert ada.do("get", DOOR, POSITION) == "[0, 0, 0]"


def test_an_undo_reaches_an_entity_that_is_edited_in_the_same_frame(admin, start):
    ada = start(admin)
    ada.change(DOOR, POSITION, "[1, 0, 0]")
    ada.do("undo", "now")
    ada.do("set", DOOR, "TagComponent.Tag", "Gate")
    assert ada.do("get", DOOR, POSITION) == "[0, 0, 0]"
    assert ada.do("get", DOOR, "TagComponent.Tag") == "Gate"


def test_an_undo_that_fails_still_ends_the_drag(admin, start):
    ada = start(admin)
    ada.do("hold")
    assert ada.attempt("undo", "now").startswith("error")
    ada.do("release")
    for x in (1, 2):
        ada.change(DOOR, POSITION, f"[{x}, 0, 0]")
    ada.do("undo")
    assert ada.do("get", DOOR, POSITION) == "[1, 0, 0]"


def test_a_drag_is_seen_moving_is_one_step_and_spares_a_colleagues_rescale(admin, pair):
    ada, ben = pair
    ada.do("pick", DOOR)
    ada.do("hold")
    for step in range(12):
        ada.do("drag", DOOR, 0.25, 10)
        ben.expect(DOOR, POSITION, ada.do("get", DOOR, POSITION))
        if step == 4:
            ben.change(DOOR, "TransformComponent.Scale", "[2, 2, 2]")
    ada.do("release")
    ada.do("undo")
    for editor in pair:
        editor.do("settle")
    ben.expect(DOOR, POSITION, "[0, 0, 0]")
    assert on_server(admin, DOOR)["TransformComponent"] == {**TURNED, "Scale": [2, 2, 2]}
    assert admin.json("conflicts", NAME) == []


def test_entities_and_components_come_and_go(admin, pair):
    ada, ben = pair
    lamp = int(ada.do("create", "Lamp"))
    ben.expect_entities(DOOR, CRATE, HERO, lamp)
    ben.do("pick", lamp)
    ben.do("add", lamp, "CircleRendererComponent")
    ada.expect(lamp, "CircleRendererComponent.Thickness", 1)
    ada.do("pick", CRATE)
    ada.do("remove", CRATE, "SpriteRendererComponent")
    ada.do("delete", DOOR)
    ben.expect_entities(CRATE, HERO, lamp)
    assert "SpriteRendererComponent" not in on_server(admin, CRATE)
    ada.do("undo")
    ada.do("undo")
    for editor in pair:
        editor.expect_entities(DOOR, CRATE, HERO, lamp)
        editor.do("settle")
    assert on_server(admin, DOOR)["Mystery"] == {"Kept": 1}
    assert on_server(admin, CRATE)["SpriteRendererComponent"]["Gloss"] == 3


def test_lagging_scripts_and_texture_folders_stay_on_their_own_disk(admin, join, start):
    ada, ben = start(join("ada"), build="Game.Hero Speed:Float"), start(join("ben"))
    ada.do("pick", HERO)
    ada.do("field", HERO, "Speed", 5)
    ben.expect(HERO, SPEED, 5)
    ada.change(CRATE, "SpriteRendererComponent.TilingFactor", 4)
    ben.expect(CRATE, "SpriteRendererComponent.TilingFactor", 4)
    assert on_server(admin, HERO)["ScriptComponent"]["ScriptFields"][1] == FIELDS[1]
    assert on_server(admin, CRATE)["SpriteRendererComponent"]["TexturePath"] == "Textures/Crate.png"


def test_a_field_that_a_rebuild_shows_as_zero_is_sent_only_once_it_is_set(admin, join, start):
    ada = start(join("ada"), build="Game.Hero Speed:Float")
    ada.do("pick", HERO)
    ada.do("build", "Game.Hero Speed:Float Range:Int")
    ada.expect(HERO, "ScriptComponent.ScriptFields.Range.Data", 0)
    ada.do("field", HERO, "Speed", 5)
    ada.do("settle")
    assert on_server(admin, HERO)["ScriptComponent"]["ScriptFields"][1] == FIELDS[1]
    ada.do("field", HERO, "Range", 3)
    ada.do("settle")
    assert on_server(admin, HERO)["ScriptComponent"]["ScriptFields"][1]["Data"] == 3


def test_a_script_field_that_the_editor_never_forgets_can_be_set_again(admin, pair):
    ada, ben = pair
    ada.do("pick", HERO)
    ada.do("field", HERO, "Jump", 1)
    ada.do("undo")
    ada.do("settle")
    assert on_server(admin, HERO)["ScriptComponent"]["ScriptFields"] == FIELDS
    ada.do("field", HERO, "Jump", 3)
    ben.expect(HERO, "ScriptComponent.ScriptFields.Jump.Data", 3)


def test_play_in_the_scene_itself_sends_only_what_is_kept(admin, pair):
    ada, ben = pair
    ada.do("begin-play")
    for id in (DOOR, CRATE, HERO):
        ada.change(id, POSITION, "[9, 0, 0]")
    ada.do("create", "Bullet")
    ben.change(CRATE, POSITION, "[2, 0, 0]")
    ben.do("settle")
    ada.do("settle")
    assert ada.do("get", CRATE, POSITION) == "[9, 0, 0]"
    ada.do("keep", HERO)
    assert ada.attempt("keep", CRATE).startswith("error")
    ada.do("end-play")
    ada.do("settle")
    ada.expect_entities(DOOR, CRATE, HERO)
    assert [ada.do("get", id, POSITION) for id in (DOOR, CRATE, HERO)] == [
        "[0, 0, 0]", "[2, 0, 0]", "[9, 0, 0]"]
    assert revisions(admin) == 2


def test_play_keeps_an_untouched_edit_and_pressed_twice_spares_a_colleagues(admin, pair):
    ada, ben = pair
    ada.do("set", DOOR, "TagComponent.Tag", "Gate")
    ada.do("begin-play")
    ada.change(CRATE, POSITION, "[9, 0, 0]")
    ben.change(CRATE, POSITION, "[2, 0, 0]")
    ben.do("settle")
    ada.do("settle")
    ada.do("begin-play")
    assert ada.attempt("keep", CRATE).startswith("error")
    ada.do("end-play")
    assert ada.do("get", DOOR, "TagComponent.Tag") == "Gate"
    assert ada.do("get", CRATE, POSITION) == "[2, 0, 0]"


def test_edits_made_apart_merge_and_the_panel_shows_what_does_not(admin, join, start, proxy):
    user = join("ada")
    user.invite = proxy.route(user.invite)
    ada, ben = start(user), start(join("ben"))
    proxy.refuse = True
    proxy.cut()
    ada.change(DOOR, POSITION, "[1, 0, 0]")
    ada.change(CRATE, POSITION, "[3, 0, 0]")
    ben.change(DOOR, POSITION, "[2, 0, 0]")
    ben.do("lock", HERO)
    ben.do("settle")
    proxy.refuse = False
    ben.expect(CRATE, POSITION, "[3, 0, 0]")
    ada.expect(DOOR, POSITION, "[2, 0, 0]")
    ada.do("pick", HERO)
    wait_for(lambda: ada.do("team") == "locked by 'ben'; ada wanted [1, 0, 0]; ", "the conflict")
    if (panel := ada.do("panel")) == "no panel":
        pytest.skip("Dear ImGui was not found")
    for text in ("Live as ada", "ben: Door", "Hero, by ben", "ada wanted [1, 0, 0]", "Take"):
        assert text in panel


def test_a_refused_new_entity_holds_up_no_other_and_is_not_dropped_in_silence(admin, start):
    admin.write("strict.yaml", STRICT)
    admin.run("schema", "set", NAME, "strict.yaml")
    ada = start(admin)
    mended = int(ada.do("create", "Far too long"))
    ada.do("pick", mended)
    lamp = int(ada.do("create", "Lamp"))
    ada.do("settle")
    assert on_server(admin, lamp)["TagComponent"]["Tag"] == "Lamp"
    ada.do("pick")
    ada.do("frame")
    ada.do("set", mended, "TagComponent.Tag", "Short")
    ada.do("settle")
    assert on_server(admin, mended)["TagComponent"]["Tag"] == "Short"
    ada.do("create", "Never mended")
    assert ada.do("close") == "lost"
    assert "Tag: Never mended" in ada.do("team")


def test_an_edit_that_the_schema_refuses_goes_back_with_a_notice(admin, pair):
    ada, _ = pair
    admin.write("strict.yaml", STRICT)
    admin.run("schema", "set", NAME, "strict.yaml")
    admin.run("submit", NAME, "-", stdin=moved(CRATE, 1))
    ada.expect(CRATE, POSITION, "[1, 0, 0]")
    ada.change(DOOR, "TagComponent.Tag", "Far too long")
    assert "notice" in ada.do("team") and revisions(admin) == 2
    ada.expect(DOOR, "TagComponent.Tag", "Door")


def test_an_edit_that_was_not_touched_is_not_lost_in_silence(pair):
    ada, ben = pair
    ada.do("set", DOOR, "TagComponent.Tag", "Unseen")
    ben.change(DOOR, POSITION, "[1, 0, 0]")
    ada.expect(DOOR, POSITION, "[1, 0, 0]")
    assert "Tag: Unseen" in ada.do("team")


def test_closing_never_waits_for_a_name_lookup(local):
    run([program("test-stuck-lookup"), local.folder / "store.db"], env=local.variables())


MAIN, OLD = "Assets/Main.hazel", "Assets/Old.hazel"


@pytest.fixture
def game(admin, make_user):
    """Ada's and Ben's folders of one project. Each has a saved login, and nothing else."""
    ada, ben = make_user("ada"), make_user("ben")
    invites = [admin.run("invite", name, "--project", "game").out.strip()
               for name in ("ada", "ben")]
    ada.write(MAIN, LEVEL)
    ada.run("login", invites[0])
    ada.run("init", "--name", "game")
    ben.run("join", invites[1])
    return ada, ben


@pytest.fixture
def open_file(cleanup):
    def start_on(user, file):
        editor = Live(user)
        cleanup.callback(editor.close)
        editor.do("live", user.folder / file)
        editor.do("settle")
        return editor

    return start_on


def test_a_projects_file_opens_live_beside_watch(game, open_file):
    ada, ben = game
    watcher = ada.spawn("watch")
    watcher.wait_for_output("connected")
    mine, theirs = open_file(ada, MAIN), open_file(ben, MAIN)
    mine.change(DOOR, POSITION, "[1, 0, 0]")
    theirs.expect(DOOR, POSITION, "[1, 0, 0]")
    wait_for(lambda: "[1, 0, 0]" in ada.read(MAIN), "watch to write the editor's work")
    ada.write(MAIN, ada.read(MAIN).replace("Tag: Hero", "Tag: Heroine"))
    mine.expect(HERO, "TagComponent.Tag", "Heroine")
    assert ben.read(MAIN) == LEVEL
    assert [entry["author"] for entry in ada.json("log", MAIN)] == ["ada"] * 3
    assert watcher.stop() == 0


def test_a_level_opens_on_the_folders_branch_and_stays_there(game, open_file):
    ada, ben = game
    ada.run("branch", "create", "night")
    ada.run("branch", "switch", "night")
    mine, theirs = open_file(ada, MAIN), open_file(ben, MAIN)
    ada.run("branch", "switch", "main")
    mine.change(DOOR, POSITION, "[1, 0, 0]")
    mine.do("settle")
    assert ben.run("export", MAIN).out == LEVEL
    ben.run("branch", "merge", "night")
    theirs.expect(DOOR, POSITION, "[1, 0, 0]")
    theirs.change(HERO, POSITION, "[2, 0, 0]")
    theirs.do("settle")
    ben.run("branch", "update", "night")
    mine.expect(HERO, POSITION, "[2, 0, 0]")


def test_unsent_edits_follow_their_scene_when_another_takes_its_path(server, game, open_file):
    ada, ben = game
    editor = open_file(ada, MAIN)
    server.kill()
    editor.change(DOOR, POSITION, "[1, 0, 0]")
    editor.close()
    server.start()
    (ben.folder / MAIN).rename(ben.folder / OLD)
    ben.run("sync")
    ben.write(MAIN, scene(entity(900, "Tower")))
    for user in (ben, ada):
        user.run("sync")
    open_file(ada, MAIN).expect_entities(900)
    open_file(ada, OLD)
    open_file(ben, OLD).expect(DOOR, POSITION, "[1, 0, 0]")


def test_unsent_edits_from_before_a_folder_joined_are_sent_after(server, admin, make_user, game,
                                                                 open_file):
    ada, _ = game
    cy = make_user("cy")
    invite = admin.run("invite", "cy", "--project", "game").out.strip()
    for file in (MAIN, "scenesync.yaml"):
        cy.write(file, ada.read(file))
    cy.run("login", invite)
    editor = open_file(cy, MAIN)
    server.kill()
    editor.change(DOOR, POSITION, "[1, 0, 0]")
    editor.close()
    server.start()
    cy.run("join", invite)
    open_file(cy, MAIN)
    assert "[1, 0, 0]" in ada.run("export", MAIN).out


@pytest.mark.parametrize("file, cause", [("Assets/New.hazel", "New.hazel"),
                                         ("../Loose.hazel", "in no project")])
def test_a_file_that_the_team_lacks_is_left_to_the_engine(game, cleanup, file, cause):
    editor = Live(game[0])
    cleanup.callback(editor.close)
    answer = editor.attempt("live", game[0].folder / file)
    assert answer.startswith("error") and cause in answer
