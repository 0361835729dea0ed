"""Conflicts that wait on the server while the scene moves on, and taking them afterwards."""

import pytest

from support import entity, meaning, scene, set_field
from support.editor import assert_loads, positions
from support.team import CRATE, DOOR, FILE, NAME, POSITION, exported, share

SCALE = "TransformComponent.Scale"


def submit(user, *diffs, code=0):
    """Sends the changes of these diffs as one."""
    changes = "".join(diff.removeprefix("Changes:\n") for diff in diffs)
    return user.run("submit", NAME, "-", stdin="Changes:\n" + changes, code=code)


def delete(id):
    return f"  - Delete: {id}\n"


def test_a_conflict_shows_what_taking_it_would_replace(admin, join):
    share(admin)
    submit(admin, set_field(DOOR, POSITION, [1, 0, 0]))
    submit(join("ben"), set_field(DOOR, POSITION, [2, 0, 0], [0, 0, 0]), code=1)
    submit(join("cy"), set_field(DOOR, POSITION, [3, 0, 0]))
    conflict, = admin.json("conflicts", NAME)
    assert (conflict["current"], conflict["current_author"]) == ("[3, 0, 0]", "cy")


def test_all_of_an_authors_edits_of_a_deleted_entity_are_one_conflict(admin):
    share(admin)
    submit(admin, delete(DOOR))
    submit(admin, set_field(DOOR, POSITION, [11, 0, 0], [0, 0, 0]), code=1)
    submit(admin, set_field(DOOR, POSITION, [22, 0, 0], [11, 0, 0]),
           set_field(DOOR, SCALE, [5, 1, 1], [1, 1, 1]), code=1)
    submit(admin, set_field(DOOR, POSITION, [33, 0, 0], [22, 0, 0]), code=1)
    conflict, = admin.json("conflicts", NAME)
    assert conflict["base"] == f"{{{SCALE}: [1, 1, 1], {POSITION}: [0, 0, 0]}}"
    assert conflict["incoming"] == f"{{{SCALE}: [5, 1, 1], {POSITION}: [33, 0, 0]}}"
    admin.run("resolve", NAME, "--all", "--take")
    assert positions(exported(admin))["Door"] == 33 and "[5, 1, 1]" in exported(admin)


def test_an_edit_that_follows_ones_own_refused_delete_is_what_gets_taken(admin, join):
    share(admin)
    ben = join("ben")
    submit(ben, f"  - {{Delete: {DOOR}, From: {{Entity: {DOOR}}}}}\n", code=1)
    submit(admin, delete(DOOR))
    submit(ben, set_field(DOOR, POSITION, [7, 0, 0]), code=1)
    admin.run("resolve", NAME, "--all", "--take")
    assert positions(exported(admin))["Door"] == 7


def test_of_two_conflicts_that_overlap_the_later_stands(admin):
    share(admin)
    whole = {"Translation": [22, 0, 0], "Rotation": [0, 0, 0], "Scale": [1, 1, 1]}
    submit(admin, set_field(DOOR, POSITION, [11, 0, 0], [9, 9, 9]), code=1)
    submit(admin, set_field(DOOR, "TransformComponent", whole, {"Scale": 0}), code=1)
    submit(admin, set_field(DOOR, POSITION, [33, 0, 0], [9, 9, 9]), code=1)
    admin.run("resolve", NAME, "--all", "--take")
    assert positions(exported(admin))["Door"] == 33


def test_a_conflict_that_would_break_the_level_stays_open_and_blocks_no_other(admin):
    share(admin)
    submit(admin, delete(DOOR))
    submit(admin, set_field(DOOR, POSITION, [1, 2]),
           set_field(CRATE, POSITION, [4, 0, 0], [9, 9, 9]), code=1)
    assert "list of 3 numbers" in admin.run("resolve", NAME, "--all", "--take", code=1).err
    assert "list of 3 numbers" in admin.run("resolve", NAME, "--all", "--take", code=2).err
    assert [conflict["name"] for conflict in admin.json("conflicts", NAME)] == ["Door"]
    admin.run("sync", code=None)
    assert positions(admin.read(FILE)) == {"Crate": 4, "Barrel": 0}
    assert_loads(admin.folder / FILE)


def family(parents):
    """A level in which entity N has the parent parents[N], and one entity more."""
    children = {id: [] for id in (0, *parents)}
    for id, parent in parents.items():
        children[parent].append({"Handle": id})
    return scene(entity(9999, "Other"), *(
        entity(id, f"E{id}", Parent=parent, Children=children[id])
        for id, parent in parents.items()))


def edit_what_was_deleted(user, parents, edited):
    user.write("family.yaml", family(parents))
    user.run("publish", "family.yaml", "--as", NAME)
    submit(user, delete(1))
    submit(user, *(set_field(id, POSITION, [1, 0, 0]) for id in edited), code=1)


def test_an_edit_comes_back_with_any_number_of_ancestors(admin):
    parents = {id: id - 1 for id in range(1, 101)}
    edit_what_was_deleted(admin, parents, [100])
    admin.run("resolve", NAME, "--all", "--take")
    assert len(meaning.entities(exported(admin))) == 101


@pytest.mark.parametrize("parents, most_bytes", [
    pytest.param({1: 0, **{id: 1 for id in range(2, 601)}}, 1 << 20, id="wide"),
    pytest.param({id: id - 1 for id in range(1, 601)}, 20 << 20, id="deep")])
def test_conflicts_in_a_deleted_group_do_not_cost_the_square_of_its_size(admin, parents,
                                                                         most_bytes):
    edit_what_was_deleted(admin, parents, parents)
    conflicts = admin.json("conflicts", NAME)
    assert len(conflicts) == 600
    assert sum(len(conflict["diff"]) for conflict in conflicts) < most_bytes
    revision = admin.json("resolve", NAME, "--all", "--take")["revision"]
    assert len(admin.run("show", NAME, revision).out) < 1 << 20
    admin.write("taken.yaml", exported(admin))
    assert admin.read("taken.yaml").count("Translation: [1, 0, 0]") == 600
    assert "warning" not in admin.run("check", "taken.yaml").out


def test_status_counts_more_conflicts_than_one_message_holds(admin, join):
    share(admin)
    submit(admin, *(set_field(id, "Note", "x" * 2000) for id in range(1000, 1900)), code=1)
    admin.run("sync", code=None)
    latecomer = join("ben")
    latecomer.run("clone", NAME, FILE, code=None)
    for user in (admin, latecomer):
        assert "900 open conflicts" in user.run("status", code=1).out
