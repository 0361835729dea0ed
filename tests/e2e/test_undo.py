"""Undo and conflicts: no decision destroys a value, and going back never sticks."""

import yaml

from support import set_field
from support.protocol_team import BARREL, CRATE, DOOR, MOVE
from support.team import NAME, POSITION, move, share


def clash(studio):
    """Ada's 1 stands, and Ben's 2 waits."""
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.move(DOOR, 1, was=0)
    conflict, = ben.move(DOOR, 2, was=0)["conflicts"]
    return ada, ben, conflict


def waiting(member):
    conflicts = member.do("conflicts")["conflicts"]
    assert member.do("scenes")["scenes"][0]["conflicts"] == len(conflicts)
    return [(conflict["id"], conflict["author"], conflict["incoming"]) for conflict in conflicts]


def test_history_shows_a_dismissed_value_and_undo_brings_it_back(studio):
    ada, _, conflict = clash(studio)
    kept = ada.do("resolve", all=True, take=False)["revision"]
    studio.crash()
    ada = studio.connect("ada")
    assert ada.do("show", at=kept)["closed"] == [conflict]
    latest = ada.do("log", entity="Door")["log"][0]
    assert latest["summary"] == f"dismissed ben's change to Door ({MOVE}: [2, 0, 0])"
    assert ada.revisions(entity="Crate") == [1]

    reply = ada.do("undo")
    assert (reply["undone"], reply["changes"], reply["conflicts"]) == (kept, 0, [])
    assert reply["reopened"] == ada.do("conflicts")["conflicts"] == [{**conflict, "reopened": 5}]
    assert ada.do("undo", at=kept)["revision"] == 5
    ada.do("resolve", conflicts=[conflict["id"]], take=True)
    assert (ada.x(DOOR), waiting(ada)) == (2, [])


def test_undoing_a_take_reopens_and_undoing_that_takes_again(studio):
    ada, _, conflict = clash(studio)
    ada.do("resolve", all=True, take=True)
    for _ in range(2):
        ada.do("undo")
        assert (ada.x(DOOR), waiting(ada)) == (1, [(conflict["id"], "ben", "[2, 0, 0]")])
        assert ada.do("undo")["resolved"] == [conflict["id"]]
        assert (ada.x(DOOR), waiting(ada)) == (2, [])


def test_a_take_that_cannot_be_taken_back_stays_settled(studio):
    ada, ben, _ = clash(studio)
    ada.do("resolve", all=True, take=True)
    ben.move(DOOR, 9)
    assert len(ada.do("undo")["left"]) == 1
    assert (ada.x(DOOR), waiting(ada)) == (9, [])


def test_a_reopened_conflict_does_not_replace_its_authors_later_one(studio):
    ada, ben, _ = clash(studio)
    ada.do("resolve", all=True, take=False)
    later, = ben.move(DOOR, 3, was=0)["conflicts"]
    ada.do("undo")
    assert waiting(ada) == [(later["id"], "ben", "[3, 0, 0]")]


def test_further_steps_past_what_has_nothing_left(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    first = ada.move(BARREL, 1)["revision"]
    second = ada.move(CRATE, 1)["revision"]
    ada.move(CRATE, 2)
    ada.move(DOOR, 1, gesture="drag")
    ada.move(DOOR, 2, gesture="drag")
    ben.move(DOOR, 7)
    ben.move(CRATE, 1)
    reply = ada.do("undo", further=True)
    assert (reply["undone"], reply["left"]) == (second, [])
    assert ada.do("undo", further=True)["undone"] == first
    ada.refused("not_found", "undo", further=True)
    assert [ada.x(id) for id in (DOOR, CRATE, BARREL)] == [7, 0, 0]


def test_further_says_why_when_nothing_at_all_is_left(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.move(DOOR, 1)
    latest = ada.move(DOOR, 2)["revision"]
    ben.move(DOOR, 7)
    reply = ada.do("undo", further=True)
    assert (reply["undone"], reply["changes"], len(reply["left"])) == (latest, 0, 1)


def test_further_goes_through_a_dismissal_to_the_edit_before(studio):
    ada, _, conflict = clash(studio)
    ada.do("resolve", all=True, take=False)
    ada.do("undo", further=True)
    ada.do("undo", further=True)
    assert (ada.x(DOOR), waiting(ada)) == (0, [(conflict["id"], "ben", "[2, 0, 0]")])


def test_batches_are_taken_back_together_with_the_conflicts_that_they_raised(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    ada.move(DOOR, 1, was=0)
    ben.move(CRATE, 1, batch="b:1", gesture="g")
    ada.move(BARREL, 1)
    ben.move(BARREL, 1, batch="b:2")  # makes no revision
    conflict, = ben.move(DOOR, 2, was=0, batch="b:3")["conflicts"]
    log = ben.do("log", author="ben")["log"]
    assert [(entry.get("gesture"), entry.get("opened")) for entry in log] == [
        (None, 1), ("g", None)]

    ben.do("undo", batches=["b:1", "b:3", "b:2", "b:1", "unknown:1"], batch="b:4")
    assert ([ben.x(id) for id in (DOOR, CRATE, BARREL)], waiting(ben)) == ([1, 0, 1], [])
    ben.do("undo", batches=["b:4"])
    assert (ben.x(CRATE), waiting(ben)) == (1, [(conflict["id"], "ben", "[2, 0, 0]")])
    assert ben.do("undo", batches=["unknown:1"])["changes"] == 0
    ben.refused("bad_input", "undo", batches="b:1")


def test_the_commands_show_and_reverse_a_dismissal(join):
    ada, ben = join("ada"), join("ben")
    share(ada, ben)
    move(ada, DOOR, 1)
    ben.run("submit", NAME, "-", stdin=set_field(DOOR, POSITION, [2, 0, 0], [0, 0, 0]), code=1)
    kept = ada.json("resolve", NAME, "--all", "--keep")["revision"]
    shown = ada.run("show", NAME, kept).out
    assert "What ben had waiting" in shown and "To: [2, 0, 0]" in shown
    assert yaml.safe_load(shown) == {"Changes": []}
    assert "[2, 0, 0]  by ben" in ada.run("undo", NAME).err
    ada.run("check", NAME, code=1)
