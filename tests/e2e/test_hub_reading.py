"""Questions about a whole scene: its checksum, and their order among edits."""

import hashlib

from support.protocol_team import CRATE, DOOR, cursor


def checksum_of(exported):
    return hashlib.blake2b(exported.body, digest_size=16).hexdigest()


def test_the_checksum_is_that_of_the_latest_file(studio):
    seen = set()
    for step in (lambda: None, lambda: studio.admin.move(DOOR, 1), studio.crash):
        step()
        exported = studio.admin.do("export")
        for _ in range(2):
            reply = studio.admin.do("checksum")
            assert (cursor(reply), reply["checksum"]) == (cursor(exported), checksum_of(exported))
        seen.add(reply["checksum"])
    assert len(seen) == 2


def test_revoking_a_user_ends_their_locks_and_nobody_elses(studio):
    ada, ben = studio.join("ada"), studio.join("ben")
    studio.admin.publish(name="cave")
    ada.do("lock", entities=[DOOR])
    ada.do("lock", scene="cave", whole=True)
    ben.do("lock", entities=[CRATE])
    studio.admin.ok("revoke", user="ada")
    for _ in range(2):
        assert [lock["user"] for lock in studio.admin.do("who")["locks"]] == ["ben"]
        assert studio.admin.do("who", scene="cave")["locks"] == []
        assert studio.admin.move(DOOR, 1)["conflicts"] == []
        studio.crash()
