"""The steps of a drag: relayed at once and never stored."""

import json
import time

import pytest
import yaml

from support import set_field, wait_for
from support.editors import Puppet
from support.protocol_team import CRATE, DOOR, MOVE
from support.team import NAME, POSITION, exported, share


def step(x, entity=DOOR):
    return set_field(entity, MOVE, [x, 0, 0])


def shown(event):
    """The x of each entity in a preview."""
    changes = yaml.safe_load(event.body)["Changes"] if event.body else []
    return {str(change["Set"]): change["To"][0] for change in changes}


@pytest.fixture
def watchers(studio):
    people = studio.join("ada"), studio.join("ben")
    for person in people:
        assert person.do("open", previews=True)["previews"] is True
    return people


def test_a_preview_reaches_those_who_want_it_and_is_not_stored(studio, watchers):
    ada, ben = watchers
    page = studio.join("page", role="viewer")
    page.do("open", previews=True, view="json")
    assert "previews" not in studio.admin.do("open")
    ada.do("preview", set_field(DOOR, MOVE, [4, 0, 0], [9, 9, 9]))

    event = ben.event()
    assert (event["user"], event["connection"]) == ("ada", ada.hello["connection"])
    assert shown(event) == {DOOR: 4} and b"From" not in event.body
    assert json.loads(page.event().body) == {"changes": [
        {"entity": DOOR, "path": ["TransformComponent", "Translation"], "to": ["4", "0", "0"]}]}
    assert (ada.x(DOOR), ada.revisions()) == (0, [1])
    ada.move(DOOR, 4)
    ada.do("preview")
    assert [ben.event()["type"], shown(ben.event())] == ["revision", {}]
    assert [person.event()["type"] for person in (ada, studio.admin)] == ["revision"] * 2


@pytest.mark.parametrize("how", ["disconnects", "closes", "reopens", "is refused", "hangs"])
def test_it_is_withdrawn_when_its_author(how, watchers):
    ada, ben = watchers
    ada.do("preview", step(1))
    assert shown(ben.event("preview")) == {DOOR: 1}
    {"disconnects": ada.close, "closes": lambda: ada.do("close"), "reopens": lambda: ada.do("open"),
     "is refused": lambda: ada.refused("bad_input", "preview", "Changes: ["),
     "hangs": lambda: None}[how]()
    assert shown(ben.event("preview")) == {}


def test_it_is_held_to_locks(watchers):
    ada, ben = watchers
    ada.do("preview", step(1))
    assert shown(ben.event("preview")) == {DOOR: 1}
    ben.do("lock", entities=[DOOR])
    assert shown(ben.event("preview")) == {}
    ada.do("preview", step(2) + step(3, CRATE).removeprefix("Changes:\n"))
    assert shown(ben.event("preview")) == {CRATE: 3}


def test_what_is_no_preview_is_refused(studio, watchers):
    ada, _ = watchers
    assert "only Set" in ada.refused("bad_input", "preview", f"Changes: [{{Delete: {DOOR}}}]")
    assert "64 KiB" in ada.refused("limit", "preview", set_field(DOOR, "Note", "a" * 66000))
    assert "open the scene" in studio.admin.refused("bad_input", "preview", step(1))
    viewer = studio.join("viewer", role="viewer")
    viewer.do("open", previews=True)
    viewer.refused("denied", "preview", step(1))
    studio.admin.do("archive")
    assert "archived" in ada.refused("bad_input", "preview", step(1))


def test_a_slow_reader_gets_the_latest_and_keeps_its_connection(studio, watchers):
    ada, ben = watchers
    sent = 400  # more bytes than would get a reader of revisions dropped
    for number in range(1, sent + 1):
        ada.do("preview", step(number) + f"  - {{Set: {CRATE}, Path: Note, To: {'a' * 60000}}}\n")
    heard = 1
    while f"[{sent}, 0, 0]".encode() not in ben.event("preview").body:
        heard += 1
    assert heard < sent
    ben.do("who")


@pytest.fixture
def pair(admin, join, cleanup):
    share(admin)
    puppets = Puppet(join("ada"), NAME), Puppet(join("ben"), NAME)
    for puppet in puppets:
        cleanup.callback(puppet.close)
        puppet.expect("ready")
        puppet.settle()
    return puppets


def drag_to(dragger, watcher, x):
    dragger.do("set", DOOR, POSITION, f"[{x}, 0, 0]")
    watcher.expect_value(DOOR, POSITION, f"[{x}, 0, 0]")


def test_a_drag_is_seen_at_every_step_and_makes_few_revisions(admin, pair):
    ada, ben = pair
    start = time.monotonic()
    ada.do("drag")
    for x in range(1, 121):
        drag_to(ada, ben, x)
    ada.do("drop")
    seconds = time.monotonic() - start
    wait_for(lambda: "[120, 0, 0]" in exported(admin), "the end of the drag")
    assert len(admin.json("log", NAME)) - 1 <= 1 + seconds / 1.2
    assert admin.json("conflicts", NAME) == []
    ada.user.run("undo", NAME)
    ben.expect_value(DOOR, POSITION, "[0, 0, 0]")


def test_a_drag_that_rests_or_is_closed_is_committed(admin, pair, cleanup):
    ada, ben = pair
    ada.do("drag")
    drag_to(ada, ben, 1)
    wait_for(lambda: "[1, 0, 0]" in exported(admin), "the drag's commit")
    drag_to(ada, ben, 2)
    ada.close()
    again = Puppet(ada.user, NAME)
    cleanup.callback(again.close)
    again.settle()
    assert "[2, 0, 0]" in exported(admin)


def test_everyone_agrees_after_the_dragger_is_killed(admin, pair):
    ada, ben = pair
    ada.do("drag")
    drag_to(ada, ben, 7)
    ada.kill()
    ben.expect("left", user="ada")
    ben.settle()
    on_server = yaml.safe_load(exported(admin))["Entities"][0]["TransformComponent"]["Translation"]
    assert ben.do("get", DOOR, POSITION) == str(on_server)


def test_a_drag_goes_on_after_the_server_is_killed(server, admin, pair):
    ada, ben = pair
    ada.do("drag")
    drag_to(ada, ben, 7)
    server.kill()
    ada.expect("connection", code="unreachable")
    ada.do("set", DOOR, POSITION, "[8, 0, 0]")
    server.start()
    drag_to(ada, ben, 9)
    ada.do("drop")
    ada.settle()
    assert "[9, 0, 0]" in exported(admin) and admin.json("conflicts", NAME) == []


def test_the_echo_of_an_edit_is_ones_own_and_a_preview_is_not(pair):
    ada, ben = pair
    ada.do("drag")
    for x in range(1, 6):
        drag_to(ada, ben, x)
        ada.events += ada.rows("frame")
    ada.do("drop")
    ada.settle()
    ada.events += ada.rows("frame")
    for puppet, own in ((ada, "1"), (ben, "0")):
        assert [(event["own"], event["components"]) for event in puppet.events
                if event["kind"] == "changed"] == [(own, "TransformComponent")] * 5


def test_two_who_drag_one_thing_keep_their_own_hands_on_it_and_lose_nothing(admin, pair):
    ada, ben = pair
    for puppet in pair:
        puppet.do("drag")
    drag_to(ada, ben, 1)
    ben.do("set", DOOR, POSITION, "[2, 0, 0]")
    ada.do("set", DOOR, POSITION, "[3, 0, 0]")
    for puppet in pair:
        puppet.do("drop")
        puppet.settle()
    kept = exported(admin) + str(admin.json("conflicts", NAME, code=None))
    assert "[2, 0, 0]" in kept and "[3, 0, 0]" in kept
    wait_for(lambda: ada.settle() or ben.settle() or
             ada.do("get", DOOR, POSITION) == ben.do("get", DOOR, POSITION), "both to agree")
