"""The limits on a scene, sent straight to a server whose memory and CPU are capped, while someone
else goes on editing."""

import pytest

from support import entity, set_field
from support.caps import caps
from support.extremes import HEAD, alias_bomb, aliased, nested, sized_entity
from support.protocol_client import MIB
from support.protocol_team import CRATE, Member


@pytest.fixture
def server(make_server):
    return make_server(**caps("scenesyncd")).start()


@pytest.fixture
def sender(server, bystander):
    with Member(server.invite) as member:
        yield member


def assert_refused(sender, limit, diff, scene="level"):
    """The diff leaves no revision, though the bystander's may come meanwhile."""
    assert limit in sender.refused("limit", "submit", diff, scene=scene, message="past")
    assert "past" not in [entry["message"] for entry in sender.do("log", scene=scene)["log"]]


@pytest.mark.parametrize("limit, below, past", [
    ("16 MiB", lambda: HEAD + sized_entity(1, 16 * MIB),
     lambda: HEAD + sized_entity(1, 16 * MIB + 1)),
    ("64", lambda: nested(64), lambda: nested(65)),
    ("64", lambda: nested(64), lambda: nested(1_000_000)),
    ("10 times", lambda: aliased(20, 50_000, 100_000), lambda: aliased(20, 50_000, 99_999)),
    ("10 times", lambda: aliased(64, 1024, 2000), alias_bomb),
], ids=["entity", "nesting", "deep_nesting", "aliases", "alias_bomb"])
def test_publishing(sender, limit, below, past):
    assert limit in sender.refused("limit", "publish", past(), name="other", scene=None)
    sender.publish(below(), "other")
    assert sender.do("export", scene="other").body == below().encode()


def test_a_diff_may_grow_an_entity_to_16_mib(sender):
    sender.do("submit", set_field(CRATE, "First", "x" * (8 * MIB)))
    room = 8 * MIB - len(entity(CRATE, "Crate", First="", Second="") + "\n")
    assert_refused(sender, "16 MiB", set_field(CRATE, "Second", "x" * (room + 1)))
    assert sender.do("submit", set_field(CRATE, "Second", "x" * room))["changes"] == 1


def test_a_diff_may_deepen_an_entity_to_64_levels(sender):
    def maps(levels):
        return "{K: " * levels + "0" + "}" * levels

    # In two steps, so that neither diff is itself too deep. The entity is the third level.
    sender.do("submit", set_field(CRATE, "K", maps(30)))
    innermost = ".".join("K" * 31)
    assert_refused(sender, "64", set_field(CRATE, innermost, maps(32)))
    assert sender.do("submit", set_field(CRATE, innermost, maps(31)))["changes"] == 1
    sender.publish(sender.do("export").body.decode(), "still readable")


def test_a_diff_may_spend_128_mib_on_one_entity(sender):
    def changes(count):
        return "Changes:\n" + "".join(f"  - {{Set: 1, Path: K{i}, To: 1}}\n" for i in range(count))

    fields = "".join(f"    K{i}: 0\n" for i in range(129))
    sender.publish(HEAD + sized_entity(1, MIB, fields), "other")
    assert_refused(sender, "128 MiB", changes(129), scene="other")
    assert sender.do("submit", changes(128), scene="other")["changes"] == 128
