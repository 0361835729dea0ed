"""What the hazel schema lets through, yaml-cpp can read."""

import pytest

from support import level, set_field
from support.editor import assert_loads
from support.team import CRATE, DOOR, FILE, POSITION


def script(kind, data):
    fields = [{"Name": "Field", "Type": kind, "Data": data}]
    return {"ClassName": "Game.Door", "ScriptFields": fields}


@pytest.mark.parametrize("path, good, bad", [
    (POSITION, ["3.40282347e+38", "1e-60", ".inf"], ["3.5e38", 0, 0]),
    ("ScriptComponent", script("Float", "-3e38"), script("Float", "-" + "9" * 40)),
    ("ScriptComponent", script("Double", "1e300"), script("Double", "x")),
    ("ScriptComponent", script("Entity", 0), script("Entity", -1)),
    ("ScriptComponent", script("Entity", CRATE), script("Entity", "~")),
    ("ScriptComponent", script("Char", '"\\x00"'), script("Char", "abc"))])
def test_a_value_that_hazel_cannot_read_is_refused(local, path, good, bad):
    local.write(FILE, level())
    assert "would not load" in local.run("apply", FILE, "-", stdin=set_field(DOOR, path, bad),
                                         code=2).err
    local.run("apply", FILE, "-", stdin=set_field(DOOR, path, good))
    assert_loads(local.folder / FILE)


@pytest.mark.parametrize("id, code", [(2**64 - 1, 0), (2**64, 2), (-5, 2), ("lamp", 2)])
def test_an_id_that_hazel_cannot_read_is_refused(local, id, code):
    local.write(FILE, level())
    local.run("apply", FILE, "-", stdin=f"Changes: [{{Create: {id}, To: {{Entity: {id}}}}}]",
              code=code)
    assert_loads(local.folder / FILE)
