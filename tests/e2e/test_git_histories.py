"""The merge driver where history is more than one fork, under real git."""

import pytest
from support import entity, meaning, scene
from support.git import Repository

FILE = "Dock.hazel"
IDS = {"Door": 8100000000000000001, "Crate": 8200000000000000002, "Lamp": 8300000000000000003}


def dock(**places):
    return scene(*(entity(IDS[name], name, (x, 0, 0)) for name, x in places.items()))


def counted(**places):
    """As an editor saves it that numbers its entities from 1."""
    return scene(*(entity(id, name, (x, 0, 0)) for id, (name, x) in enumerate(places.items(), 1)))


def places(user):
    entities = meaning.load(user.read(FILE))["Entities"]
    found = {e["TagComponent"]["Tag"]: int(e["TransformComponent"]["Translation"][0])
             for e in entities}
    assert len(found) == len({e["Entity"] for e in entities}) == len(entities)
    return found


@pytest.fixture
def repository(local):
    made = Repository(local, FILE)
    made.git("init", "--initial-branch", "main")
    local.run("git-setup")
    return made


def criss_cross(repository, base, ours, theirs, code=0):
    """Leaves `main` and `theirs`, each of which has merged the other's first commit."""
    repository.commit(base)
    repository.diverge(ours, theirs)
    repository.git("tag", "ours-first")
    repository.git("tag", "theirs-first", "theirs")
    for branch, other in (("theirs", "ours-first"), ("main", "theirs-first")):
        repository.git("checkout", branch)
        repository.git("merge", other, code=code)
        if code:
            (repository.user.folder / f"{FILE}.theirs.diff").unlink()
            repository.commit_all()
    assert len(repository.git("merge-base", "--all", "main", "theirs").out.split()) == 2


def commit_on(repository, branch, text):
    repository.git("checkout", branch)
    repository.commit(text)
    repository.git("checkout", "main")


@pytest.mark.parametrize("undoer, other", [("main", "theirs"), ("theirs", "main")])
def test_what_is_deleted_or_taken_back_after_a_criss_cross_stays_so(repository, local, undoer,
                                                                    other):
    criss_cross(repository, dock(Door=0, Crate=0), dock(Door=1, Crate=0, Lamp=0),
                dock(Door=0, Crate=2))
    commit_on(repository, undoer, dock(Door=0, Crate=2))
    commit_on(repository, other, dock(Door=1, Crate=3, Lamp=0))
    repository.git("merge", "theirs")
    assert places(local) == {"Door": 0, "Crate": 3}
    assert repository.git("status", "--porcelain").out == ""


@pytest.mark.parametrize("ours", [1, 0])
def test_a_conflict_that_the_branches_settled_differently_is_one_again(repository, local, ours):
    criss_cross(repository, dock(Door=0, Crate=0), dock(Door=1, Crate=0), dock(Door=2, Crate=0),
                code=1)
    repository.commit(dock(Door=ours, Crate=5))
    assert "1 conflict." in repository.git("merge", "theirs", code=1).err
    assert places(local) == {"Door": ours, "Crate": 5}
    assert [path.name for path in local.folder.glob("*.diff")] == [f"{FILE}.theirs.diff"]
    local.run("apply", FILE, f"{FILE}.theirs.diff", "--take")
    assert places(local) == {"Door": 2, "Crate": 5}


def test_a_conflict_that_they_settled_alike_is_over(repository, local):
    criss_cross(repository, dock(Door=0, Crate=0), dock(Door=1, Crate=0), dock(Door=2, Crate=0),
                code=1)
    commit_on(repository, "theirs", dock(Door=1, Crate=4))
    repository.commit(dock(Door=1, Crate=0, Lamp=0))
    repository.git("merge", "theirs")
    assert places(local) == {"Door": 1, "Crate": 4, "Lamp": 0}


def test_an_entity_that_one_kept_and_one_deleted_is_a_conflict_again(repository, local):
    criss_cross(repository, dock(Door=0, Crate=0), dock(Door=0, Crate=1), dock(Door=0), code=1)
    commit_on(repository, "theirs", dock(Door=3))
    repository.git("merge", "theirs", code=1)
    assert places(local) == {"Door": 3, "Crate": 1}


def test_every_commit_of_a_rebase_reaches_its_own_counted_entity(repository, local):
    repository.commit(counted(Floor=0))
    repository.diverge(counted(Floor=0, Lamp=0), counted(Floor=0, Crate=0))
    repository.commit(counted(Floor=0, Lamp=9))
    repository.commit(counted(Floor=0, Lamp=8, Bulb=7))
    said = repository.git("rebase", "theirs").err
    assert "Both sides made an entity 2, so their Lamp has the id" in said
    assert places(local) == {"Floor": 0, "Crate": 0, "Lamp": 8, "Bulb": 7}


def test_branches_that_each_renumbered_the_other_agree_in_the_end(repository, local):
    criss_cross(repository, counted(Floor=0), counted(Floor=0, Crate=0), counted(Floor=0, Lamp=0))
    for branch, name, x in (("theirs", "Crate", 4), ("main", "Lamp", 6)):
        repository.git("checkout", branch)
        local.run("set", FILE, name, "TransformComponent.Translation.x", x)
        repository.commit_all()
    repository.git("merge", "theirs")
    assert places(local) == {"Floor": 0, "Crate": 4, "Lamp": 6}


def test_another_programs_yaml_is_merged_by_lines(repository, local):
    unity = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!1 &5\nGameObject:\n"
    for name, head in (("a.prefab", unity), ("b.prefab", "Recipe:\n")):
        repository.commit(head + "  a: 0\n  b: 0\n  c: 0\n  d: 0\n  e: 0\n", name)
    for branch, edit in (("-b theirs", ("a: 0", "a: 1")), ("main", ("e: 0", "e: 1"))):
        repository.git("checkout", *branch.split())
        for name in ("a.prefab", "b.prefab"):
            local.write(name, local.read(name).replace(*edit))
        repository.commit_all()
    repository.git("merge", "theirs")
    for name in ("a.prefab", "b.prefab"):
        assert local.read(name).endswith("  a: 1\n  b: 0\n  c: 0\n  d: 0\n  e: 1\n")


def test_merge_takes_revisions_from_the_server(admin):
    admin.write(FILE, dock(Door=0, Crate=0))
    admin.run("publish", FILE, "--as", "dock")
    admin.run("set", FILE, "Door", "TransformComponent.Translation.x", 1)
    admin.run("sync")
    admin.write("Old.hazel", dock(Door=0, Crate=2))
    admin.run("merge", "dock@1", "Old.hazel", "dock")
    assert admin.read("Old.hazel") == dock(Door=1, Crate=2)
    assert "-o" in admin.run("merge", "dock@1", "dock", "Old.hazel", code=2).err
    assert admin.run("merge", "dock@1", "dock", "Old.hazel", "-o", "-").out.rstrip() == dock(
        Door=1, Crate=2)
    assert "Gone.hazel" in admin.run("merge", "dock@1", "Old.hazel", "Gone.hazel", code=2).err
