"""The drivers, under real git."""

import shlex

import pytest
from support import entity, meaning, scene
from support.git import Repository

FILE = "my levels/it's 100%.hazel"


def dock(door=0, crate=0, order=1):
    return scene(*[entity(1, "Door", (door, 0, 0)), entity(2, "Crate", (crate, 0, 0))][::order])


@pytest.fixture
def repository(local):
    made = Repository(local, FILE)
    made.git("init", "--initial-branch", "main")
    local.run("git-setup")
    made.commit(dock())
    return made


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_edits_to_a_reversed_list_merge_cleanly(repository, local, command):
    repository.diverge(dock(door=1, order=-1), dock(crate=2))
    repository.git(command, "theirs")
    assert meaning.entities(local.read(FILE)) == meaning.entities(dock(1, 2))
    assert repository.git("status", "--porcelain").out == ""


def test_a_conflict_leaves_a_file_that_loads_and_advice_that_works(repository, local):
    repository.diverge(dock(door=1), dock(door=2, crate=3, order=-1))
    said = repository.git("merge", "theirs", code=1).err
    assert "UU" in repository.git("status", "--porcelain").out
    assert local.read(FILE) == dock(1, 3)
    advice = shlex.split(said.split("To take theirs:")[1].splitlines()[0])
    assert advice == ["scenesync", "apply", FILE, FILE + ".theirs.diff", "--take"]
    local.run(*advice[1:])
    assert local.read(FILE) == dock(2, 3)


def test_a_file_that_both_sides_added_holds_both_sides(repository, local):
    door = entity(1, "Door")
    repository.diverge(scene(door, entity(2, "Crate"), name="Ours"),
                       scene(entity(3, "Lamp"), door, name="Theirs"), "new.hazel")
    said = repository.git("merge", "theirs", code=1).err
    assert "1 conflict." in said and "Theirs" in local.read("new.hazel.theirs.diff")
    both = scene(door, entity(2, "Crate"), entity(3, "Lamp"), name="Ours")
    assert local.read("new.hazel") == both


def test_an_unreadable_side_stops_the_merge_and_leaves_ours(repository, local):
    repository.diverge(dock(door=1), dock().replace("      Tag: Crate", "\tTag: Crate"))
    said = repository.git("merge", "theirs", code=1).err
    assert f"on their side: {FILE}:12:" in said
    assert local.read(FILE) == dock(door=1)


def test_another_programs_file_with_the_same_extension_is_merged_by_lines(repository, local):
    text = "<scene>\n<a/>\n<b/>\n<c/>\n<d/>\n</scene>\n"
    repository.commit(text, "other.scene")
    repository.diverge(text.replace("<a/>", "<A/>"), text.replace("<d/>", "<D/>"), "other.scene")
    repository.git("merge", "theirs")
    assert local.read("other.scene") == text.replace("<a/>", "<A/>").replace("<d/>", "<D/>")
    assert "+<D/>" in repository.git("diff", "HEAD~1").out


def test_git_diff_hides_reordering_and_names_the_entity(repository, local):
    local.write(FILE, dock(order=-1))
    assert repository.git("diff").out == ""
    repository.commit(dock(crate=5, order=-1))
    lines = repository.git("show", "--format=", "--unified=1").out.splitlines()
    assert [line[1:].strip() for line in lines[4:] if line[0] in "+-"] == [
        "Translation: [0, 0, 0]", "Translation: [5, 0, 0]"]
    assert lines[4].endswith("@@ Crate")


def test_setup_finds_other_engines_scenes_and_can_be_repeated(repository, local):
    local.write(".gitattributes", "*.png binary")
    for name in ("a.moonlevel", "data/dock [2].yaml"):
        local.write(name, dock())
    local.write("data/settings.yaml", "Volume: 3\n")
    local.run("git-setup", cwd=local.folder / "data")
    once = local.read(".gitattributes")
    local.run("git-setup")
    assert local.read(".gitattributes") == once and once.startswith("*.png binary\n")
    drivers = repository.git("check-attr", "merge", "b.moonlevel", "data/dock [2].yaml",
                             "data/settings.yaml").out
    assert [line.split()[-1] for line in drivers.splitlines()] == [
        "scenesync", "scenesync", "unspecified"]


def test_setup_needs_a_repository(local):
    outside = {"GIT_CEILING_DIRECTORIES": str(local.folder.parent)}
    assert "git repository" in local.run("git-setup", env=outside, code=2).err
    assert list(local.folder.iterdir()) == []


def test_setup_says_what_it_changed_and_only_that(repository, local):
    repository.git("config", "merge.autoStash", "false")
    assert "Set merge.autoStash, which was false" in local.run("git-setup").out
    repository.git("config", "--unset", "rebase.autoStash")
    said = local.json("git-setup", "*.level")
    assert said["settings"] == [{"name": "rebase.autoStash", "value": "true", "was": None}]
    assert said["files"] == [".git/info/attributes", ".gitattributes"]
    assert local.json("git-setup", "*.level") == {
        "patterns": ["*.level"], "settings": [], "files": []}
