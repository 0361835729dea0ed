"""The released client follows a scene through each kind of change that came after it."""

import re

import pytest
import yaml

from support import wait_for
from support.protocol_team import Team

FILE, NAME = "world.scene", "world"
SCHEMA = "Schema: world\nTogether:\n  - [Map.Width, Map.Depth]\n"
WORLD = """Scene: World
Entities:
  - Entity: 7001000001
    Name: Ground
    Parent: 0
    Children: [7001000002, 7001000003]
    Map:
      Width: 20
      Depth: 20
      Tiles: [%s]
    Sign:
      Text: |
%s
    Patrol:
      Waypoints:
        - {Name: Gate, Wait: 1}
        - {Name: Tower, Wait: 2}
        - {Name: Well, Wait: 3}
  - Entity: 7001000002
    Name: Hut
    Parent: 7001000001
    Children: []
  - Entity: 7001000003
    Name: Barn
    Parent: 7001000001
    Children: []
""" % (", ".join(map(str, range(1000, 1400))),
       "\n".join(f"        Line {number} of what the sign says" for number in range(60)))
GATE, WELL = "        - {Name: Gate, Wait: 1}\n", "        - {Name: Well, Wait: 3}\n"
SHED = "  - Entity: 7001000004\n    Name: Shed\n    Parent: 7001000001\n    Children: []\n"

# Each is a save by today's client, made from the one before.
SAVES = [
    lambda text: text.replace("1200,", "7,"),
    lambda text: text.replace("Line 30 of", "The middle of"),
    lambda text: text.replace(GATE, "").replace(WELL, WELL + GATE),
    lambda text: text.replace(WELL, "        - {Name: Pond, Wait: 9}\n" + WELL),
    lambda text: text.replace("[7001000002, 7001000003]", "[7001000003, 7001000002]"),
    lambda text: text.replace("[7001000003, ", "[7001000003, 7001000004, ") + SHED,
    lambda text: text.replace("Width: 20", "Width: 40"),
]


def meaning(text):
    """To the release, which does not write the order of a keyed list into a file that it has."""
    entities = {entity["Entity"]: entity for entity in yaml.safe_load(text)["Entities"]}
    entities[7001000001]["Patrol"]["Waypoints"].sort(key=lambda point: point["Name"])
    return entities


def route(text):
    return re.findall(r"Name: (\w+), Wait", text)


@pytest.fixture
def both(join, release):
    old, new = join("old", client=release.client), join("new")
    new.write(FILE, WORLD)
    new.run("publish", FILE)
    old.run("clone", NAME, FILE)
    return old, new


def revisions(new):
    """Makes them, one for each step."""
    new.write("world.yaml", SCHEMA)
    yield new.run("schema", "set", NAME, "world.yaml")
    for save in SAVES:
        text = save(new.read(FILE))
        assert text != new.read(FILE)
        new.write(FILE, text)
        yield new.run("sync")
    for _ in SAVES:
        new.run("undo", NAME, "--further")
        yield new.run("sync")


def test_it_follows_live(both):
    old, new = both
    watch = old.spawn("watch")
    for _ in revisions(new):
        wait_for(lambda: meaning(old.read(FILE)) == meaning(new.read(FILE)), "the file to follow")
    assert watch.running


def test_it_catches_up_from_the_log_and_its_own_edit_merges(both):
    old, new = both
    steps = revisions(new)
    for _ in range(1 + len(SAVES)):
        next(steps)
    old.write(FILE, old.read(FILE).replace("1003,", "3,"))
    old.run("sync")
    new.run("sync")
    assert meaning(old.read(FILE)) == meaning(new.read(FILE))
    tiles = meaning(old.read(FILE))[7001000001]["Map"]["Tiles"]
    assert (tiles[3], tiles[200]) == (3, 7)
    old.run("clone", NAME, "again.scene")
    assert meaning(old.read("again.scene")) == meaning(new.read(FILE))
    assert route(old.read("again.scene")) == route(new.read(FILE)) == [
        "Tower", "Pond", "Well", "Gate"]


def test_show_leaves_out_a_long_list_of_children_that_it_can_work_out(both):
    old, new = both
    ids = range(7002000001, 7002000401)
    group = (f"Scene: Group\nEntities:\n  - Entity: 7001000001\n    Name: Ground\n    Parent: 0\n"
             f"    Children: {list(ids)}\n") + "".join(
        f"  - Entity: {id}\n    Name: N{id}\n    Parent: 7001000001\n    Children: []\n"
        for id in ids)
    new.write("group.scene", group)
    new.run("publish", "group.scene", "--as", "group")
    new.write("group.scene", group.replace("0400]", "0400, 7001000004]") + SHED)
    new.run("sync", "group.scene")
    shown = old.run("show", "group", 2).out
    assert "7002000001" not in shown
    old.write("replayed.scene", group)
    old.run("apply", "replayed.scene", "-", stdin=shown)
    assert yaml.safe_load(old.read("replayed.scene")) == yaml.safe_load(new.read("group.scene"))


def test_it_can_apply_what_show_prints_and_history_says_what_happened(both):
    old, new = both
    head = 1 + len(list(revisions(new)))
    old.write("replayed.scene", WORLD)
    for number in range(2, head + 1):
        old.run("apply", "replayed.scene", "-", stdin=old.run("show", NAME, number).out)
        assert meaning(old.read("replayed.scene")) == meaning(
            old.run("export", NAME, "--at", number).out)

    assert "- Patch:" in new.run("show", NAME, 3).out and "- Order:" in new.run("show", NAME, 5).out
    summaries = {entry["revision"]: entry["summary"] for entry in old.json("log", NAME)}
    assert summaries[3] == "changed Ground (part of Map.Tiles)"
    assert summaries[5] == "changed Ground (the order of Patrol.Waypoints)"
    blamed = {field["path"]: field["revision"]
              for field in old.json("blame", NAME, "Ground")["fields"]}
    assert (blamed["Map.Tiles"], blamed["Patrol.Waypoints.Gate.Wait"]) == (head, 1)


def test_the_log_reaches_it_as_events_in_the_forms_that_it_knows(both, server, cleanup):
    _, new = both
    follower = Team(server, cleanup).admin
    start = follower.do("export", scene=NAME)
    count = len(list(revisions(new)))
    cursor = {"revision": 1, "hash": start["hash"]}
    assert follower.do("open", scene=NAME, cursor=cursor)["mode"] == "log"
    events = [follower.event("revision") for _ in range(count)]
    assert "Together" not in events[0]["schema_text"]
    keys = {key for event in events for change in yaml.safe_load(event.body)["Changes"]
            for key in change}
    assert "Set" in keys
    assert keys <= {"Create", "Set", "Add", "Remove", "Delete", "Path", "From", "To", "Refers"}
