"""Tilemaps, texts, order and coupled fields, between designers on a real server."""

import pytest
from support import entity, meaning, scene
from support.team import FILE, NAME, exported

GROUP = 7000000000000000000


def share(level, author, *others):
    author.write(FILE, level)
    author.run("publish", FILE, "--as", NAME)
    for user in others:
        user.run("clone", NAME, FILE)


def save(user, level, code=0):
    user.write(FILE, level)
    return user.run("sync", code=code)


def component(user, name):
    return meaning.entities(exported(user))["1"][name]


def tilemap(width, height, painted=None, rows=False):
    cells = [(painted or {}).get(cell, 0) for cell in range(width * height)]
    tiles = [cells[y * width:(y + 1) * width] for y in range(height)] if rows else cells
    return scene(entity(1, "Map", Tilemap={"Width": width, "Height": height, "Tiles": str(tiles)}))


def cost_of_save(user, proxy, level):
    """The bytes that a save sends beyond those of a sync with nothing to send, and those stored."""
    user.run("sync")
    start = proxy.bytes_up
    user.run("sync")
    idle = proxy.bytes_up - start
    save(user, level)
    sent = proxy.bytes_up - start - 2 * idle
    latest = user.json("log", NAME)[0]["revision"]
    return sent, len(user.json("show", NAME, latest)["diff"])


@pytest.fixture
def ada(join, proxy):
    user = join("ada")
    user.invite = proxy.route(user.invite)
    return user


@pytest.mark.parametrize("side, rows", [(1000, False), (300, True)], ids=["a million", "in rows"])
def test_one_cell_sends_and_stores_under_a_kilobyte(ada, proxy, side, rows):
    share(tilemap(side, side, rows=rows), ada)
    painted = tilemap(side, side, {54321: 7}, rows)
    sent, stored = cost_of_save(ada, proxy, painted)
    assert 0 < sent < 1000 and 0 < stored < 1000
    assert exported(ada) == painted


def test_so_does_one_more_child_in_a_group_of_twenty_thousand(ada, proxy):
    def level(children):
        handles = [{"Handle": GROUP + child} for child in children]
        return scene(entity(GROUP, "Group", Parent=0, Children=handles), *(
            f"  - Entity: {GROUP + child}\n    Parent: {GROUP}" for child in sorted(children)))

    children = list(range(1, 20001))
    share(level(children), ada)
    children.insert(9000, 20001)
    sent, stored = cost_of_save(ada, proxy, level(children))
    assert 0 < sent < 1000 and 0 < stored < 1000
    assert exported(ada) == level(children)


@pytest.mark.parametrize("rows", [False, True], ids=["flat", "in rows"])
def test_only_the_cell_that_both_painted_waits(admin, join, rows):
    ben = join("ben")
    share(tilemap(200, 4, rows=rows), admin, ben)
    save(admin, tilemap(200, 4, {0: 1, 205: 1}, rows))
    save(ben, tilemap(200, 4, {205: 2, 799: 2}, rows), code=1)
    assert exported(admin) == tilemap(200, 4, {0: 1, 205: 1, 799: 2}, rows)
    save(admin, tilemap(200, 4, {0: 1, 205: 3}, rows))
    conflict, = admin.json("conflicts", NAME)
    place = "at 1.5" if rows else "at 205"
    assert [conflict[side] for side in ("base", "current", "incoming")] == [
        f"{{{place}: [{tile}]}}" for tile in (0, 3, 2)]
    admin.run("resolve", NAME, "--all", "--take")
    assert exported(admin) == tilemap(200, 4, {0: 1, 205: 2, 799: 2}, rows)


def test_undo_takes_back_one_cell_and_blame_names_its_painter(admin, join):
    ben = join("ben")
    share(tilemap(40, 40), admin, ben)
    save(admin, tilemap(40, 40, {3: 1}))
    save(ben, tilemap(40, 40, {4: 2}))
    blamed = admin.json("blame", NAME, "Map")
    fields = {field["path"]: field["author"] for field in blamed["fields"]}
    assert (fields["Tilemap.Tiles"], fields["Tilemap.Width"]) == ("ben", "admin")
    admin.run("undo", NAME)
    assert exported(admin) == tilemap(40, 40, {4: 2})


def test_a_cell_waits_while_the_map_has_another_size(admin, join):
    ben = join("ben")
    share(tilemap(40, 40), admin, ben)
    save(admin, tilemap(41, 40))
    save(ben, tilemap(40, 40, {90: 2}), code=1)
    admin.run("resolve", NAME, "--all", "--take", code=None)
    assert exported(admin) == tilemap(41, 40) and len(admin.json("conflicts", NAME)) == 1
    admin.run("undo", NAME)
    admin.run("resolve", NAME, "--all", "--take")
    assert exported(admin) == tilemap(40, 40, {90: 2})


def test_a_resize_waits_whole_for_a_painted_cell(admin, join):
    ben = join("ben")
    share(tilemap(40, 40), admin, ben)
    save(admin, tilemap(40, 40, {90: 2}))
    save(ben, tilemap(41, 40), code=1)
    assert exported(admin) == tilemap(40, 40, {90: 2})
    admin.run("resolve", NAME, "--all", "--take")
    assert exported(admin) == tilemap(41, 40)


def test_lines_of_a_long_text_merge_after_they_have_shifted(admin, join):
    def sign(lines):
        return scene(entity(1, "Sign", Sign={"Text": '"' + "\\n".join(lines) + '"'}))

    ben = join("ben")
    lines = [f"This is line {number} of the credits." for number in range(100)]
    share(sign(lines), admin, ben)
    save(admin, sign(["Credits", "", *lines[:20], "Ours", *lines[21:]]))
    said = save(ben, sign([*lines[:20], "Theirs", *lines[21:70], "More", *lines[70:]]), code=1)
    assert "{line 23: [Theirs]}" in said.out + said.err
    admin.run("resolve", NAME, "--all", "--take")
    assert component(admin, "Sign")["Text"].split("\n") == [
        "Credits", "", *lines[:20], "Theirs", *lines[21:70], "More", *lines[70:]]


@pytest.mark.parametrize("key", ["Name", "Spot"], ids=["keyed", "not keyed"])
def test_a_thousand_edits_a_side_merge_in_one_long_list(local, key):
    def route(*editors):
        stops = [{key: f"s{i}", "Wait": int(i % 3 in editors)} for i in range(3000)]
        return scene(entity(1, "Guard", Patrol={"Stops": stops}))

    files = [local.write(f"{i}.scene", route(*editors))
             for i, editors in enumerate([(), (0,), (1,)])]
    local.run("merge", *files)
    assert local.read("1.scene") == route(0, 1)


def layered(width, painted=None):
    layers = [{"Name": name, "Tiles": str([(painted or {}).get(i, 0) for i in range(width * 20)])}
              for name in ("ground", "props")]
    return scene(entity(1, "Map", Tilemap={"Width": width, "Height": 20, "Layers": layers}))


@pytest.mark.parametrize("order", [1, -1], ids=["painted first", "widened first"])
def test_layers_and_their_width_wait_together(admin, join, order):
    ben = join("ben")
    share(layered(20), admin, ben)
    first, second = [layered(20, {205: 7}), layered(21)][::order]
    save(admin, first)
    save(ben, second, code=1)
    assert exported(admin) == first


def patrol(*names):
    stops = [{"Name": name, "Wait": 1} for name in names]
    return scene(entity(1, "Guard", Patrol={"Stops": stops}))


def test_a_reordering_reaches_colleagues_and_history_knows_it(admin, join):
    ben = join("ben")
    share(patrol("Gate", "Tower", "Well"), admin, ben)
    save(admin, patrol("Gate", "Pond", "Tower", "Well"))
    save(ben, patrol("Well", "Gate", "Tower"))
    admin.run("sync")
    assert admin.read(FILE) == ben.read(FILE) == patrol("Well", "Gate", "Pond", "Tower")
    order, = (field for field in admin.json("blame", NAME, "Guard")["fields"]
              if field["path"] == "Patrol.Stops")
    assert (order["author"], order["value"]) == ("ben", "[Well, Gate, Pond, Tower]")
    ben.run("undo", NAME)
    assert exported(admin) == patrol("Gate", "Pond", "Tower", "Well")


def test_two_reorderings_show_as_their_keys(admin, join):
    ben = join("ben")
    share(patrol("Gate", "Tower", "Well"), admin, ben)
    save(admin, patrol("Tower", "Gate", "Well"))
    save(ben, patrol("Gate", "Well", "Tower"), code=1)
    conflict, = admin.json("conflicts", NAME)
    assert (conflict["current"], conflict["incoming"]) == ("[Tower, Gate, Well]",
                                                           "[Gate, Well, Tower]")


def test_the_order_of_entities_is_synced_where_a_schema_says_so(admin, join):
    def level(*ids):
        return scene(*(entity(id, f"Layer{id}") for id in ids))

    ben = join("ben")
    admin.write("schema.yaml", "Schema: layers\nEntityOrder: matters\n")
    admin.write(FILE, level(1, 2, 3))
    admin.run("publish", FILE, "--as", NAME, "--schema", "schema.yaml")
    ben.run("clone", NAME, FILE)
    save(admin, level(3, 1, 2))
    save(ben, level(1, 4, 2, 3))
    admin.run("sync")
    assert admin.read(FILE) == ben.read(FILE) == exported(admin) == level(3, 1, 4, 2)


def test_a_field_of_a_class_that_is_gone_waits(admin, join):
    def door(script):
        return scene(entity(1, "Door", ScriptComponent=script))

    ben = join("ben")
    share(door({"ClassName": "Game.Hinge"}), admin, ben)
    save(admin, door({"ClassName": "Game.Slider"}))
    angle = [{"Name": "Angle", "Type": "Float", "Data": 5}]
    save(ben, door({"ClassName": "Game.Hinge", "ScriptFields": angle}), code=1)
    conflict, = admin.json("conflicts", NAME)
    assert (conflict["kind"], conflict["current"]) == (
        "coupled", "{ScriptComponent.ClassName: Game.Slider}")
    assert component(admin, "ScriptComponent") == {"ClassName": "Game.Slider"}
