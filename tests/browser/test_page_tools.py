"""The handles, arranging, the tree and the inspector."""

import math

import pytest
import yaml

from support import entity, scene, wait_for
from support.page import entities, field, link, position, publish, transform
from support.team import NAME, exported

SPRITE = {"SpriteRendererComponent": {"Color": [1, 0, 0, 1]}}
HOUSE, ROOF, YARD = 7000000000000000001, 7000000000000000002, 7000000000000000003


def town():
    """A House, turned and doubled, with a Roof; and a Yard."""
    house = entity(HOUSE, "House", [2, 0, 0], Parent=0, Children=[{"Handle": ROOF}], **SPRITE)
    house = house.replace("Rotation: [0, 0, 0]", "Rotation: [0, 0, 1.57079637]")
    return scene(house.replace("[1, 1, 1]", "[2, 2, 2]"),
                 entity(ROOF, "Roof", [1, 0, 0], Parent=HOUSE, Children=[], **SPRITE),
                 entity(YARD, "Yard", [-3, 1, 0], Parent=0, Children=[], **SPRITE))


def test_a_drag_moves_the_selection_whatever_lies_over_it(admin, new_page):
    camera = {"Camera": {"ProjectionType": 1, "OrthographicSize": 10}}
    publish(admin, scene(entity(1, "Under", **SPRITE), entity(2, "Over", [0, 0, 1], **SPRITE),
                         entity(3, "Eye", [0.3, -0.3, 2], CameraComponent=camera)), "level.yaml")
    page = new_page().enter(admin.invite, NAME)
    page.press("g")
    page.click_at(page.at(0.3, -0.3))
    assert page.see(".subject h2") == "Over", "a hidden marker cannot be clicked"
    page.select("Under")
    page.press("g")
    page.drag((0.3, -0.3), (1.3, -0.3), held="Ctrl")
    page.saved()
    assert [position(admin, name)[0] for name in ("Under", "Over", "Eye")] == [1, 0, 0.3]


def test_handles_move_along_an_axis_rotate_and_scale(published, new_page):
    page = new_page().enter(published.invite, NAME)
    page.select("Crate")
    page.press("s")
    unit = page.at(1, 0)[0] - page.at(0, 0)[0]
    x, y = page.handle("x")
    page.slide((x, y), (x + 1.1 * unit, y - 50))
    page.press("e")
    x, y = page.at(1, 0)
    page.slide((x + 72, y), (x - 50, y - 52))
    page.saved()
    assert position(published, "Crate") == [1, 0, 0]
    assert transform(published, "Crate")["Rotation"] == [0, 0, pytest.approx(0.75 * math.pi)]

    page.press("r")
    tip = page.handle("x")
    page.slide(tip, (2 * tip[0] - x, 2 * tip[1] - y))
    page.saved()
    assert transform(published, "Crate")["Scale"] == [2, 1, 1]
    assert [entry["message"] for entry in published.json("log", NAME)[:3]] == [
        "Scale Crate", "Rotate Crate", "Move Crate"]


def test_snapping_keeps_a_selections_spacing_and_arranging_evens_it(admin, new_page):
    places = {"A": [-3.2, 0.1, 0], "B": [-1.87, 1, 0], "C": [2.8, 2, 0]}
    publish(admin, scene(*(entity(id, name, place, **SPRITE)
                           for id, (name, place) in enumerate(places.items(), 1))))
    page = new_page().enter(admin.invite, NAME)
    page.press("Ctrl+a")
    assert page.run("() => String(getSelection())") == ""
    page.drag((-3.2, 0.1), (-2.1, 0.1), held="Ctrl")
    page.saved()
    assert [position(admin, name)[:2] for name in places] == [[-2, 0], [-0.67, 0.9], [4, 1.9]]

    page.click('[aria-label="Align bottom"]')
    page.click('[aria-label="Distribute across"]')
    page.saved()
    assert [position(admin, name)[:2] for name in places] == [[-2, 0], [1, 0], [4, 0]]


WORLD_SPACE = """\
Entities:
  - EntityID: 1
    EntitySceneParams: {Name: Cart, Parent: -1}
    TransformComponent: {WorldTranslation: [0, 0, 0], WorldScale: [1, 1, 1]}
    SpriteComponent: {Color: [1, 0, 0, 1]}
  - EntityID: 2
    EntitySceneParams: {Name: Wheel, Parent: 1}
    TransformComponent: {WorldTranslation: [2, 0, 0], WorldScale: [1, 1, 1]}
"""


def test_children_in_world_space_follow_their_parent(admin, new_page):
    publish(admin, WORLD_SPACE, "level.scene")
    page = new_page().enter(admin.invite, NAME)
    page.press("Ctrl+a")
    page.drag((-0.3, 0), (-0.3, 1), held="Ctrl")
    page.saved()
    listed = yaml.safe_load(exported(admin))["Entities"]
    assert [item["TransformComponent"]["WorldTranslation"] for item in listed] == [
        [0, 1, 0], [2, 1, 0]]


def test_typing_is_never_taken_for_commands(published, new_page):
    page = new_page().enter(published.invite, NAME)
    page.press("n", *"lantern", "Enter")
    page.press("/", *"door", "Enter", "Backspace")
    assert page.first("#search", "e.value") == "doo"
    page.press("ArrowDown", "Backspace")
    page.first('[aria-label="Add a component"]', "(e.focus(), true)")
    page.press(*"can", "Backspace")
    assert page.texts(".menu li") == ["Camera"]
    page.press("Escape", "Backspace")

    page.set("Translation Y", "5")
    page.set("Translation Y", "6")
    page.fill(field("Translation Y"), "7")
    page.press("Ctrl+z")
    assert page.value("Translation Y") == "6", "the first gives up the typing"
    page.press("Ctrl+z")
    assert page.value("Translation Y") == "5"
    page.saved()
    found = entities(published)
    assert sorted(found) == ["Barrel", "Crate", "Door", "lantern"]
    assert "CameraComponent" not in found["Door"] and position(published, "Door") == [-4, 5, 0]


def test_numbers_read_true_and_step_and_scrub(admin, new_page):
    publish(admin, scene(entity(1, "Dust", [0.0004, -123456.789, 2.5e-7], **SPRITE,
                                MeshComponent={"Asset": 2**64 - 1})), "level.yaml")
    page = new_page().enter(admin.invite, NAME)
    page.select("Dust")
    assert [page.value(f"Translation {axis}") for axis in "XYZ"] == ["0.0004", "-123457", "2.5e-7"]
    assert page.value("Asset") == str(2**64 - 1)
    assert not any(page.each(".panel input.number", "e.scrollWidth > e.clientWidth"))

    page.set("Translation X", "010")
    page.press("ArrowUp", "Shift+ArrowDown")
    x, y = page.middle(f'.axis:has({field("Scale Y").removeprefix(".panel ")}) i')
    page.slide((x, y), (x + 40, y))
    page.saved()
    assert position(admin, "Dust") == [9.1, -123456.789, 2.5e-7]
    assert transform(admin, "Dust")["Scale"] == [1, 2, 1]
    page.press("Ctrl+z")
    assert page.value("Scale Y") == "1"


def test_the_inspector_edits_several_at_once(published, new_page):
    page = new_page().enter(published.invite, NAME)
    page.select("Door", "Crate")
    assert (page.value("Translation X"), page.value("Translation Y")) == ("", "0")
    page.set("Translation Y", "2")
    page.pick("Add a component", "Rigidbody 2D")
    page.choose(field("Body Type"), "Dynamic")
    page.saved()
    found = entities(published)
    assert [position(published, name) for name in ("Door", "Crate")] == [[-4, 2, 0], [0, 2, 0]]
    assert [item.get("Rigidbody2DComponent", {}).get("BodyType") for item in found.values()] == [
        "Dynamic", "Dynamic", None]
    assert len(published.json("log", NAME)) == 4


def test_dragging_in_the_tree_keeps_the_place_in_the_world(admin, new_page):
    publish(admin, town(), "level.yaml")
    page = new_page().enter(admin.invite, NAME)
    page.slide(page.middle(".row", "Yard"), page.middle(".row", "House"))
    assert page.each(".row", "e.ariaLevel") == ["1", "2", "2"]
    page.slide(page.middle(".row", "House"), page.middle(".row", "Roof"))
    page.see(".notice", "inside itself")
    page.slide(page.middle(".row", "Roof"), page.middle(".count"))
    page.saved()
    found = entities(admin)
    assert found["House"]["Children"] == [{"Handle": YARD}] and found["Roof"]["Parent"] == 0
    near = {"abs": 1e-5}
    assert transform(admin, "Yard") == {"Translation": pytest.approx([0.5, 2.5, 0], **near),
                                        "Rotation": pytest.approx([0, 0, -math.pi / 2], **near),
                                        "Scale": pytest.approx([0.5] * 3, **near)}
    assert position(admin, "Roof") == pytest.approx([2, 2, 0], **near)
    page.press("Ctrl+z", "Ctrl+z")
    page.saved()
    assert yaml.safe_load(exported(admin)) == yaml.safe_load(town())


def test_a_schema_with_no_hierarchy_says_so_and_names_are_edited_in_place(published, new_page):
    page = new_page().enter(published.invite, NAME)
    page.slide(page.middle(".row", "Door"), page.middle(".row", "Crate"))
    page.see(".notice", "the hazel schema has no hierarchy")
    page.double_click(".row .name", "Barrel")
    page.press(*"keg", "Enter", "F2", "x", "Escape")
    page.saved()
    assert page.names() == ["Crate", "Door", "keg"]
    assert [entry["message"] for entry in published.json("log", NAME)[:-1]] == [
        "Rename Barrel to keg"]

    x, y = page.middle(".outline .divider")
    page.slide((x, y), (400, y))
    page.load()
    assert page.first(".outline", "e.offsetWidth") == 400


def test_a_subtree_is_pasted_into_another_scene(admin, new_page):
    publish(admin, town(), "level.yaml")
    publish(admin, scene(entity(YARD, "Roof", Parent=0, Children=[])), "other.yaml", "other")
    page = new_page().enter(admin.invite, NAME)
    page.select("House")
    page.press("Ctrl+c")
    page.click(".twist")
    page.select("Roof")
    page.go(link(admin.invite, scene="other"))
    page.see("h1", "other")
    page.see(".row", "Roof")
    page.press("Ctrl+v")
    page.saved()
    _, house, roof = yaml.safe_load(admin.run("export", "other").out)["Entities"]
    assert house["Entity"] != HOUSE and house["Children"] == [{"Handle": roof["Entity"]}]
    assert roof["Parent"] == house["Entity"]
    assert house["TransformComponent"] == transform(admin, "House")

    page.click(".twist")
    page.click('.row[aria-level="2"]')
    page.press("Ctrl+x")
    page.see(".notice", "Cut Roof")
    page.press("Ctrl+v")
    page.saved()
    alone = entities(admin, "other")["Roof 2"]
    assert alone["Parent"] == 0
    assert alone["TransformComponent"]["Translation"] == pytest.approx([2, 2, 0], abs=1e-5)
    admin.run("check", "other")


def test_components_words_and_script_fields_are_learnt_from_other_scenes(admin, new_page):
    def script(*fields):
        return {"ClassName": "Guard", "ScriptFields": list(fields)}

    speed = {"Name": "Speed", "Type": "Float", "Data": 3}
    chases = {"Name": "Chases", "Type": "Entity", "Data": ROOF}
    publish(admin, scene(entity(HOUSE, "A", FanComponent={"Mode": "Gust", "Power": 2}),
                         entity(ROOF, "B", FanComponent={"Mode": "Steady", "Power": 2}),
                         entity(YARD, "C", FanComponent={"Mode": "Gust", "Power": 9},
                                ScriptComponent=script(speed, chases))), "other.yaml", "other")
    publish(admin, scene(entity(1, "Vent", ScriptComponent={"ClassName": "Guard"})), "level.yaml")
    page = new_page().enter(admin.invite, NAME)
    page.select("Vent")
    page.pick("Add a field", "Speed")
    page.saved()
    page.pick("Add a field", "Chases")
    page.pick("Add a component", "Fan")
    wait_for(lambda: page.each('[aria-label="Fan"] option', "e.value") == ["Gust", "Steady"],
             "the words that Mode takes")
    page.saved()
    vent = entities(admin)["Vent"]
    assert vent["FanComponent"] == {"Mode": "Gust", "Power": 2}
    assert vent["ScriptComponent"] == script(speed, {**chases, "Data": 0})
