"""A tracked scene that is also in git. Ada has both; Ben is the team, and has no git."""

import shutil

import pytest

from support import level, wait_for
from support.editor import positions
from support.git import Repository
from support.team import BARREL, CRATE, DOOR, FILE, NAME, exported, move

LEVEL = level("Door", "Crate", "Barrel", "Lamp", "Bench", "Well")


class Designer(Repository):
    """Ada, with or without `watch`. Each step that she takes ends when scenesync has seen it."""

    def __init__(self, user, team, watching):
        super().__init__(user, FILE)
        self.team = team
        self.watching = watching
        self.watcher = None

    def start(self):
        if self.watching:
            self.watcher = self.user.spawn("watch")
            self.watcher.wait_for_output("atching")

    def stop(self):
        if self.watcher:
            assert self.watcher.stop() == 0

    @property
    def here(self):
        return positions(self.user.read(FILE))

    @property
    def live(self):
        return positions(exported(self.team))

    @property
    def revision(self):
        return self.team.json("log", NAME)[0]["revision"]

    def settle(self, condition, what):
        if not self.watching:
            self.user.run("sync")
        wait_for(condition, what)

    def catch_up(self):
        self.settle(lambda: self.here == self.live, "the file to catch up")

    def send(self, name, x):
        self.settle(lambda: self.live[name] == x, f"{name} to reach the team")

    def assert_left_alone(self, code=0):
        """Through a colleague's edit, nothing is sent or written. Returns what `sync` says."""
        text, revision = self.user.read(FILE), self.revision
        self.user.run("sync", code=code)
        move(self.team, BARREL, 100 + revision)
        result = self.user.run("sync", code=code)
        assert (self.user.read(FILE), self.revision) == (text, revision + 1)
        return result.out + result.err

    def assert_nothing_sent_by(self, *commands):
        live, revision = self.live, self.revision
        for command in commands:
            self.git(*command.split())
        self.catch_up()
        self.user.run("sync")
        assert (self.live, self.revision) == (live, revision)


@pytest.fixture(params=["watching", "by hand"])
def ada(request, join, editor):
    """On main, whose scene has Door at 1. The branch `old` has it at 0."""
    made = Designer(join("ada"), join("ben"), request.param == "watching")
    made.git("init", "--initial-branch", "main")
    made.user.run("git-setup")
    made.user.write("Player.cs", "speed = 1\n")
    made.commit(LEVEL)
    made.git("branch", "old")
    made.user.run("publish", FILE, "--as", NAME)
    move(made.user, DOOR, 1)
    made.team.run("clone", NAME, FILE)
    made.commit_all()
    made.start()
    return made


@pytest.fixture
def remote(ada, make_user):
    """A programmer's clone, which Ada pulls from. It has no working copy."""
    clone = Repository(make_user("programmer"), FILE)
    clone.git("clone", ada.user.folder, ".")
    ada.git("remote", "add", "origin", clone.user.folder)
    ada.git("fetch")
    ada.git("branch", "--set-upstream-to", "origin/main")
    return clone


# For a variation of a case that runs both ways, and for one in which `watch` has no part.
watching = pytest.mark.parametrize("ada", ["watching"], indirect=True)
by_hand = pytest.mark.parametrize("ada", ["by hand"], indirect=True)


def edited(text, door=None, crate=None):
    """By a text editor."""
    for name, x in (("Door", door), ("Crate", crate)):
        if x is not None:
            head, tail = text.split(f"Tag: {name}")
            start = tail.index("[") + 1
            text = f"{head}Tag: {name}{tail[:start]}{x}{tail[tail.index(',', start):]}"
    return text


@pytest.mark.parametrize("target", ["old", "origin/colleague"])
def test_another_branch_is_left_alone_until_main_is_back(ada, remote, target):
    remote.git("switch", "--create", "colleague")
    remote.commit(edited(remote.user.read(FILE), crate=9))
    ada.git("fetch")
    ada.git("checkout", target)
    assert ("branch old" if target == "old" else "commit") in ada.assert_left_alone()
    ada.assert_nothing_sent_by("checkout main")
    assert (ada.live["Door"], ada.live["Crate"]) == (1, 0)


def test_a_bisect_sends_nothing(ada):
    for x in (2, 3):
        move(ada.user, DOOR, x)
        ada.commit_all()
    ada.git("bisect", "start", "main", "old")
    assert "bisect" in ada.assert_left_alone()
    ada.git("bisect", "good")
    ada.assert_left_alone()
    ada.assert_nothing_sent_by("bisect reset")


@pytest.mark.parametrize("command", ["reset --hard", "reset --hard old", "checkout ."])
def test_throwing_changes_away_takes_nothing_from_the_team(ada, command):
    move(ada.team, CRATE, 2)
    move(ada.user, DOOR, 3)
    ada.catch_up()
    ada.assert_nothing_sent_by(command)
    assert (ada.here["Door"], ada.here["Crate"]) == (3, 2)


@pytest.mark.parametrize("command", ["reset --hard", "checkout ."])
@by_hand
def test_an_edit_of_what_git_put_back_takes_nothing_else_from_the_team(ada, editor, command):
    move(ada.team, CRATE, 2)
    editor(ada.user).move(DOOR, 3).save()
    ada.send("Door", 3)
    ada.catch_up()
    ada.git(*command.split())
    editor(ada.user).move(BARREL, 4).save()
    ada.send("Barrel", 4)
    assert (ada.live["Door"], ada.live["Crate"]) == (3, 2)


@pytest.mark.parametrize("command", [f"checkout old -- {FILE}", f"restore --source old {FILE}"])
@watching
def test_an_old_version_put_back_by_name_is_a_question(ada, command):
    ada.git(*command.split())
    assert "--confirm" in ada.assert_left_alone(code=1)
    ada.user.run("sync", FILE, "--discard")
    assert ada.here == ada.live and ada.live["Door"] == 1


def test_undoing_an_edit_by_hand_is_sent_though_the_file_is_heads_again(ada):
    committed = ada.user.read(FILE)
    ada.user.write(FILE, edited(committed, door=15))
    ada.send("Door", 15)
    # Git would not notice a write in place within the second of the commit.
    ada.user.write("saving.tmp", committed).rename(ada.user.folder / FILE)
    ada.send("Door", 1)


def test_a_save_on_another_branch_is_held(ada, editor):
    ada.git("checkout", "old")
    editor(ada.user).move(CRATE, 7).save()
    ada.assert_left_alone(code=1)
    assert (ada.here["Crate"], ada.live["Crate"]) == (7, 0)


@watching
def test_a_save_of_another_branchs_version_is_held_back_on_main(ada, remote, editor):
    remote.git("switch", "--create", "colleague")
    remote.commit(edited(remote.user.read(FILE), crate=9))
    ada.git("fetch")
    ada.git("checkout", "colleague")
    hazel = editor(ada.user)
    ada.git("checkout", "main")
    ada.catch_up()
    hazel.move(DOOR, 7).save()
    ada.assert_left_alone(code=1)
    assert ada.live["Crate"] == 0


def test_a_new_branch_goes_on_syncing(ada, editor):
    ada.git("switch", "--create", "feature")
    editor(ada.user).move(DOOR, 5).save()
    ada.send("Door", 5)
    move(ada.team, CRATE, 2)
    ada.catch_up()
    ada.commit_all()
    ada.user.run("sync")
    ada.git("checkout", "old")
    ada.assert_left_alone()
    ada.assert_nothing_sent_by("checkout feature")


@watching
def test_resume_makes_another_branch_follow(ada):
    ada.git("checkout", "old")
    ada.assert_left_alone()
    revision = ada.revision
    ada.user.run("resume")
    ada.catch_up()
    assert (ada.here["Door"], ada.revision) == (1, revision)


def test_a_stash_withdraws_nothing_and_pops(ada, editor):
    editor(ada.user).move(DOOR, 5).save()
    ada.send("Door", 5)
    move(ada.team, CRATE, 2)
    ada.catch_up()
    ada.git("stash")
    assert "stash" in ada.assert_left_alone()
    ada.assert_nothing_sent_by("stash pop")
    assert (ada.here["Door"], ada.here["Crate"]) == (5, 2)


@by_hand
def test_a_save_that_was_stashed_unsent_is_sent_after_the_pop(ada, editor):
    ada.stop()
    editor(ada.user).move(DOOR, 5).save()
    ada.git("stash")
    ada.start()
    ada.assert_left_alone()
    ada.git("stash", "pop")
    ada.send("Door", 5)


@watching
def test_a_dropped_stash_lets_syncing_resume(ada):
    move(ada.user, DOOR, 5)
    ada.git("stash")
    ada.assert_left_alone()
    ada.assert_nothing_sent_by("stash drop")


@pytest.mark.parametrize("command", ["rebase", "merge"])
def test_a_conflict_in_code_pauses_everything_until_it_is_over(ada, remote, command):
    remote.commit("speed = 2\n", "Player.cs")
    ada.commit("speed = 3\n", "Player.cs")
    move(ada.user, DOOR, 4)
    ada.commit_all()
    move(ada.team, CRATE, 2)
    ada.catch_up()
    ada.git("fetch")
    ada.git(command, "origin/main", code=1)
    assert command in ada.assert_left_alone()
    ada.user.write("Player.cs", "speed = 4\n")
    ada.assert_nothing_sent_by("add Player.cs", f"{command} --continue")
    assert (ada.here["Door"], ada.here["Crate"]) == (4, 2)
    assert ada.git("stash", "list").out == ""


@pytest.mark.parametrize("pull, later", [("pull --no-rebase", 0), ("pull --rebase", 3)])
def test_a_pull_of_what_the_server_has_sends_nothing(ada, remote, pull, later):
    move(ada.team, CRATE, 2)
    remote.commit(ada.team.read(FILE))
    move(ada.team, CRATE, later)
    move(ada.team, DOOR, 6)
    ada.git("add", ada.user.write("Jump.cs", "jump = 1\n"))
    ada.git("commit", "--message", "Jump")
    ada.catch_up()
    ada.assert_nothing_sent_by(pull)
    assert (ada.here["Crate"], ada.here["Door"]) == (later, 6)
    assert ada.git("status", "--porcelain").out == f" M {FILE}\n"
    assert ada.git("stash", "list").out == ""


@watching
def test_a_conflict_between_two_commits_of_the_live_scene_changes_nothing(ada, remote):
    move(ada.team, CRATE, 2)
    remote.commit(ada.team.read(FILE))
    move(ada.team, CRATE, 3)
    ada.catch_up()
    ada.commit_all()
    move(ada.team, CRATE, 4)
    ada.catch_up()
    ada.git("pull", "--no-rebase", code=1)
    ada.assert_nothing_sent_by(f"add {FILE}", "merge --continue")


@pytest.mark.parametrize("ahead", [False, True], ids=["file is HEAD's", "file is ahead"])
def test_edits_made_only_in_git_are_held_and_confirming_merges_just_those(ada, remote, ahead):
    move(ada.team, DOOR, 2)
    remote.commit(ada.team.read(FILE))
    remote.commit(edited(remote.user.read(FILE), crate=9))
    move(ada.team, DOOR, 3)
    ada.catch_up()
    if not ahead:
        ada.user.run("pause")
    revision = ada.revision
    ada.git("pull", "--no-rebase")
    if not ahead:
        ada.user.run("resume")
    result = ada.user.run("sync", code=1)
    assert "Crate" in result.out + result.err and ada.revision == revision
    ada.user.run("sync", FILE, "--confirm")
    assert (ada.live["Door"], ada.live["Crate"]) == (3, 9)
    assert ada.team.json("conflicts", NAME) == []


@pytest.mark.parametrize("then", [[], ["checkout old", "checkout main"], ["pull --rebase"]])
def test_a_save_that_was_committed_with_watch_off_is_sent(ada, remote, editor, then):
    remote.commit("speed = 2\n", "Player.cs")
    ada.stop()
    editor(ada.user).move(CRATE, 5).save()
    ada.commit_all()
    for command in then:
        ada.git(*command.split())
    ada.start()
    ada.send("Crate", 5)


@by_hand
def test_a_pull_between_unsent_saves_is_not_taken_back_by_the_later_one(ada, remote, editor):
    ada.stop()
    hazel = editor(ada.user)
    hazel.move(DOOR, 5).move("Lamp", 5).move("Bench", 5).save()
    ada.commit_all()
    move(ada.team, CRATE, 2)
    remote.commit(ada.team.read(FILE))
    hazel.move(BARREL, 6).save()
    ada.git("pull", "--no-rebase")
    ada.start()
    ada.send("Barrel", 6)
    assert (ada.live["Door"], ada.live["Crate"]) == (5, 2)


@by_hand
def test_a_save_that_is_committed_while_it_waits_offline_is_sent(ada, server, editor):
    move(ada.team, CRATE, 2)
    hazel = editor(ada.user)
    ada.catch_up()
    server.stop()
    hazel.move(BARREL, 5).save()
    ada.commit_all()
    for _ in range(2):
        ada.user.run("sync", code=3)
    server.start()
    ada.send("Barrel", 5)


def test_unsent_work_outlives_git_clean(ada, server):
    server.stop()
    move(ada.user, CRATE, 5, code=3)
    ada.git("clean", "-fdx")
    server.start()
    ada.send("Crate", 5)
    move(ada.team, DOOR, 2)
    ada.catch_up()


def test_a_branch_that_lacks_the_file_deletes_nothing(ada):
    ada.git("switch", "--orphan", "docs")
    ada.commit("Read me\n", "README")
    move(ada.team, CRATE, 2)
    ada.user.run("sync")
    assert not (ada.user.folder / FILE).exists()
    ada.assert_nothing_sent_by("checkout main")


def test_pause_lets_any_git_command_run(ada, editor):
    move(ada.team, CRATE, 2)
    ada.catch_up()
    ada.git("checkout", "old", code=1)
    ada.user.run("pause")
    assert ada.git("status", "--porcelain").out == ""
    ada.git("checkout", "old")
    ada.assert_left_alone()
    ada.git("checkout", "main")
    ada.assert_left_alone()
    revision = ada.revision
    ada.user.run("resume")
    ada.catch_up()
    assert ada.revision == revision


def test_with_autocrlf_what_git_wrote_is_still_known(ada):
    ada.git("config", "core.autocrlf", "true")
    ada.git("checkout", "old")
    assert "\r\n" in ada.user.read(FILE)
    ada.assert_left_alone()
    ada.assert_nothing_sent_by("checkout main")
    ada.assert_nothing_sent_by("checkout .")
    ada.user.write(FILE, edited(ada.user.read(FILE), crate=4))
    ada.send("Crate", 4)


@by_hand
def test_a_linked_worktree_is_its_own(ada, make_user):
    other = Designer(make_user("linked", ada.user.invite), ada.team, watching=False)
    other.user.folder.rmdir()
    ada.git("worktree", "add", other.user.folder, "old")
    other.user.run("sync", FILE, code=2)
    other.user.run("clone", NAME, FILE)
    other.assert_nothing_sent_by("checkout .")
    other.git("stash")
    other.assert_left_alone()
    ada.catch_up()
    move(ada.user, CRATE, 4)
    other.assert_nothing_sent_by("stash pop")


@by_hand
def test_a_submodule_is_asked_about_its_own_files(ada, make_user):
    game = Repository(make_user("game", ada.user.invite), FILE)
    game.git("init")
    game.git("-c", "protocol.file.allow=always", "submodule", "add", ada.user.folder, "levels")
    game.commit_all()
    inside = Designer(make_user("inside", ada.user.invite), ada.team, watching=False)
    inside.user.folder = game.user.folder / "levels"
    inside.user.run("clone", NAME, FILE)
    inside.git("checkout", "old")
    inside.assert_left_alone()
    inside.assert_nothing_sent_by("checkout main")
    game.git("submodule", "foreach", "git", "clean", "-fdx")
    move(ada.team, CRATE, 4)
    game.user.run("sync")
    assert inside.here["Crate"] == 4


def test_without_git_installed_nothing_is_misread(ada, editor, tmp_path):
    ada.stop()
    ada.user.env["PATH"] = str(tmp_path / "nothing")
    ada.start()
    move(ada.team, CRATE, 2)
    editor(ada.user).move(DOOR, 5).save()
    ada.send("Door", 5)
    ada.catch_up()
    assert ada.live["Crate"] == 2


@by_hand
def test_a_copied_repository_goes_on_from_where_it_was(ada, make_user):
    ada.git("checkout", "old")
    ada.stop()
    copy = Designer(make_user("copy", ada.user.invite), ada.team, watching=False)
    shutil.copytree(ada.user.folder, copy.user.folder, dirs_exist_ok=True)
    copy.assert_left_alone()
    copy.git("status")
    copy.assert_nothing_sent_by("checkout main")
