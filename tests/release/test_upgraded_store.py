"""A store that the released server wrote, served by today's."""

import pytest

from support.protocol_team import DOOR, Team


@pytest.fixture
def old(make_server, release, cleanup):
    return Team(make_server(binary=release.server).start(), cleanup)


def upgraded(old, make_server, cleanup):
    old.server.stop()
    return Team(make_server(data=old.server.data).start(), cleanup).admin


def test_a_value_that_was_dismissed_before_the_upgrade_can_be_had_again(old, make_server, cleanup):
    ben = old.join("ben")
    for name in ("other", "level"):
        old.admin.publish(name=name)
        old.admin.move(DOOR, 1, scene=name)
        ben.move(DOOR, 2, was=0, scene=name)
    conflict, = ben.move(DOOR, 3, was=0)["conflicts"]
    kept = old.admin.do("resolve", all=True, take=False)["revision"]

    admin = upgraded(old, make_server, cleanup)
    assert admin.do("show", at=kept)["closed"] == [conflict]
    admin.do("undo")
    admin.do("resolve", conflicts=[conflict["id"]], take=True)
    assert admin.x(DOOR) == 3
