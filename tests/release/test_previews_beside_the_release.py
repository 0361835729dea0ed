"""Drags between programs that were written against the released library."""

from support import wait_for
from support.build import BUILD
from support.editors import Puppet
from support.team import DOOR, FILE, NAME, POSITION, share

from test_release import released_puppet  # noqa: F401


def test_they_gain_previews_and_the_release_sees_the_result(
        admin, join, release, released_puppet, cleanup):  # noqa: F811
    designer = join("designer", client=release.client)
    share(admin, designer)
    editors = []
    for name, build in (("ada", BUILD), ("ben", BUILD), ("old", release.build)):
        editors.append(Puppet(join(name), NAME, binary=released_puppet,
                              env={"LD_LIBRARY_PATH": str(build / "lib")}))
        cleanup.callback(editors[-1].close)
        editors[-1].settle()
    ada, ben, old = editors
    ada.do("drag")
    for x in range(1, 41):
        ada.do("set", DOOR, POSITION, f"[{x}, 0, 0]")
        ben.expect_value(DOOR, POSITION, f"[{x}, 0, 0]")
    ada.do("drop")
    old.expect_value(DOOR, POSITION, "[40, 0, 0]")
    wait_for(lambda: designer.run("sync") and "[40, 0, 0]" in designer.read(FILE), "the file")
    assert len(admin.json("log", NAME)) < 20
