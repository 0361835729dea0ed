"""What real engines save of a designer's window stays with that designer, with no configuration."""

import re

import pytest

from support import real_scenes
from support.team import FILE, NAME

WINDOWS = {
    "EditorCamera": (rb"(?ms)(^EditorCamera:.*?^  Translation: \[)[^,]+", b"3.5", b"-8"),
    "AspectRatio": (rb"(?m)(^ +Aspect ?Ratio: )[\d.]+", b"1.6518985", b"2.13432837"),
}
LABEL = rb"(?m)^( +(?:[Tt]ag|Name): )[^\r\n]+"


@pytest.mark.parametrize("habit", WINDOWS)
def test_two_windows_never_meet(admin, join, habit):
    pattern, *views = WINDOWS[habit]
    engines = {path.parent: path.read_bytes() for path in real_scenes()
               if re.search(pattern, path.read_bytes())}
    assert engines
    users = join("ada"), join("ben")
    for number, text in enumerate(engines.values()):
        name, file = f"{NAME}{number}", f"{number}{FILE}"
        (admin.folder / file).write_bytes(text)
        admin.run("publish", file, "--as", name)
        for user in users:
            user.run("clone", name, file)
        published = admin.run("export", name).raw
        for user, view in zip(users, views):
            path = user.folder / file
            path.write_bytes(re.sub(pattern, rb"\g<1>" + view, path.read_bytes()))
            user.run("sync", file)
        assert admin.run("export", name).raw == published

        path.write_bytes(re.sub(LABEL, rb"\1Renamed", path.read_bytes(), count=1))
        user.run("sync", file)
        assert [entry["changes"] for entry in admin.json("log", name)[:-1]] == [1]
