"""Records what this release stores, for test_formats.py to open in every later one.

    PYTHONPATH=tests python3 tests/formats/record.py tests/formats/N.tar.xz

N is the format of the server's store. Record a new archive for each release in which a format has
changed. Never replace an old one.
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from support import Server, User, entity, level, scene, set_field
from support.images import png
from support.team import BARREL, CRATE, DOOR, FILE, NAME, POSITION, move, share


def start_project(artist: User) -> None:
    """Leaves the folder on a branch that is one edit ahead of main."""
    artist.write("Main.hazel", level("Door", "Lamp"))
    artist.write("Wall.hazel", scene(entity(7, "Wall", SpriteRendererComponent={
        "Color": (1, 1, 1, 1), "TexturePath": "Wall.png"})))
    artist.write("Assets/Wall.png", png())
    artist.run("init", "--name", "game")
    artist.run("checkpoint", "alpha")
    artist.run("branch", "create", "night")
    artist.run("branch", "switch", "night")
    artist.run("set", "Main.hazel", "Door", POSITION, "[4, 0, 0]")
    artist.run("sync")


def work_offline(artist: User) -> None:
    artist.run("set", "Main.hazel", "Lamp", POSITION, "[5, 0, 0]")
    (artist.folder / "Wall.hazel").rename(artist.folder / "Fence.hazel")
    artist.run("sync", code=3)


def record(root: Path, kept: Path) -> None:
    server = Server(root / "server").start()
    admin = User(root, "admin", server.invite)
    invite = admin.run("invite", "designer").out.strip()
    designer = User(root, "designer", invite)
    share(admin, designer)
    saved = designer.read(FILE)
    move(admin, DOOR, 1)
    admin.run("checkpoint", NAME, "first")
    designer.run("submit", NAME, "-", stdin=set_field(DOOR, POSITION, [2, 0, 0], [0, 0, 0]), code=1)
    admin.run("delete", FILE, BARREL)
    admin.run("sync")
    # The designer's editor has not seen those changes, and its next save waits in the outbox.
    designer.run("sync", code=None)
    artist = User(root, "artist", invite)
    start_project(artist)
    admin.run("backup", kept / "backup")
    (kept / "export.hazel").write_text(admin.run("export", NAME).out)
    (kept / "change.diff").write_text(set_field(CRATE, POSITION, [3, 0, 0], [0, 0, 0]))
    (kept / "designer.invite").write_text(invite)
    server.close()
    designer.write(FILE, saved.replace("Tag: Crate", "Tag: Chest"))
    designer.run("sync", code=3)
    work_offline(artist)
    shutil.copytree(artist.folder, kept / "project")
    shutil.copytree(server.data, kept / "server")
    shutil.copytree(designer.folder, kept / "work")


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as folder:
        record(Path(scratch), Path(folder))
        with tarfile.open(sys.argv[1], "x:xz") as archive:
            archive.add(folder, ".", filter=anonymous)
