"""The canvas shows what the data says."""

import cmath
import itertools

import pytest
import yaml

from support import entity, real_scenes, scene, wait_for
from support.page import position, publish
from support.process import ROOT
from support.team import NAME, exported

SAMPLE = ROOT / "deploy" / "sample" / "lighthouse-bay.hazel"


def show(admin, page, path):
    admin.write(path.name, path.read_bytes())
    admin.run("publish", path.name, "--as", NAME)
    return page.enter(admin.invite, NAME)


def topmost(entities, x, y):
    """The entity that Hazel would show at this point, worked out from the file alone."""
    shown = None
    for item in sorted(entities, key=lambda item: item["TransformComponent"]["Translation"][2]):
        place, turn, scale = item["TransformComponent"].values()
        local = complex(x - place[0], y - place[1]) * cmath.exp(-1j * turn[2])
        u, v = 2 * local.real / scale[0], 2 * local.imag / scale[1]
        if (sprite := item.get("SpriteRendererComponent")) and max(abs(u), abs(v)) < 1:
            shown = item["Entity"], tuple(sprite["Color"])
        elif circle := item.get("CircleRendererComponent"):
            if 1 - circle["Thickness"] < abs(complex(u, v)) < 1:
                shown = item["Entity"], tuple(circle["Color"])
    return shown


def test_physics2d_looks_as_its_data_says(admin, new_page):
    path, = real_scenes("files/TheCherno__Hazel/Physics2D.0d8671e.hazel")
    entities = yaml.safe_load(path.read_bytes())["Entities"]
    page = show(admin, new_page(), path)
    page.press("g")

    expected = {}
    for x, y in itertools.product(range(-35, 50), range(-38, 15)):
        around = {topmost(entities, x / 10 + dx, y / 10 + dy)
                  for dx in (-0.025, 0.025) for dy in (-0.025, 0.025)}
        if len(around) == 1:
            expected[x / 10, y / 10] = around.pop()
    assert len(set(expected.values())) == 6, "two floors, a ring, two blocks and the ground"
    for (point, shown), pixel in zip(expected.items(), page.colors(*expected)):
        if shown:
            assert pixel == pytest.approx([255 * part for part in shown[1]], abs=2), point
        else:
            assert all(170 < part < 235 for part in pixel[:3]), point


def test_the_sample_pans_exactly_and_suits_each_window(admin, new_page):
    page = show(admin, new_page(), SAMPLE)
    admin.run("check", SAMPLE, "--schema", "hazel")
    places = [(-9.4, -2.8), (-12.2, -2.8), (-12, -4.5), (12, -0.8), (0, 8.5), (-15.5, 8.5)]
    before = page.colors(*places)
    assert before[0] == pytest.approx([0x6f, 0xe3, 0xe1, 255], abs=2)

    start = page.at(3, 5)
    page.mouse("Pressed", start)
    for offset in (-150, -300, -100, 0):
        page.mouse("Moved", (start[0] + offset, start[1] + offset / 2))
        assert page.at(3, 5) == pytest.approx([start[0] + offset, start[1] + offset / 2], abs=1)
    page.mouse("Released", start)
    assert page.colors(*places) == before, "what left the screen is painted again"
    assert len(admin.json("log", NAME)) == 1, "dragging the sky pans"

    page.drag(places[0], (-5, -1))
    assert page.colors((-5, -1)) == before[:1]
    assert page.colors(places[0]) != before[:1], "where it stood is painted again"

    page.prefer("dark")
    page.see("[data-theme=dark]")
    assert max(page.colors((0, 10))[0][:3]) < 64
    page.resize(900, 700)
    edges = page.each(".toolbar:not(.edit)", "e.getBoundingClientRect().toJSON()")
    assert edges[0]["right"] < edges[1]["left"], "the bars of a narrow canvas do not overlap"
    page.resize(360, 700)
    page.click("#tab-entities")
    page.see(".panel .row", "Barrel")
    assert page.run("() => document.documentElement.scrollWidth") == 360


def test_a_large_3d_scene_is_usable(admin, new_page):
    path, = real_scenes("files/*/z_Bistro.hscene")
    page = show(admin, new_page(), path)
    assert page.see(".count") == "4,941 entities"
    assert page.see(".plane [aria-pressed=true]") == "Top"

    page.press("/")
    page.type("bottle")
    assert " of 4,941" in page.see(".count")
    assert len(page.texts(".row")) < 100
    page.press("Enter", "Enter", "f", "ArrowRight")
    page.saved()
    assert page.see(".subject code") in admin.run("show", NAME, 2).out
    page.press("Ctrl+z")
    page.saved()
    assert exported(admin) == path.read_text()


def test_names_are_written_where_there_is_room_and_meshes_are_boxes(admin, new_page):
    mesh = {"MeshComponent": {"Asset": 1}}
    crowd = [entity(10 + n, f"Pebble {n}", [3, 0, 3 + n / 1000], **mesh) for n in range(20)]
    publish(admin, scene(entity(1, "Statue", [-3, 0, 0], **mesh), *crowd), "level.yaml")
    page = new_page().enter(admin.invite, NAME)
    page.press("-")
    wait_for(lambda: len(page.labels()) > 1, "the names")
    names = page.labels()
    assert len(names) == 2 and "Statue" in names
    page.press("t", "4")
    wait_for(lambda: not page.labels(), "the names to go")
    page.press("-", "-")

    def seen(*point):
        return page.on_stage("""const {left, top} = stage.element.getBoundingClientRect();
            const [x, y] = stage.lens.project(args);
            const {data} = stage.element.firstChild.getContext('2d').getImageData(x, y, 1, 1);
            return {at: [left + x, top + y], color: [...data]};""", *point)

    top, side, beside = seen(-3, 0.5, 0), seen(-3, 0, 0.5), seen(-3, 2, 0)
    assert len({str(face["color"]) for face in (top, side, beside)}) == 3
    page.slide(beside["at"], (beside["at"][0] + 60, beside["at"][1]))
    assert seen(-3, 0.5, 0)["at"] != top["at"] and len(admin.json("log", NAME)) == 1

    page.mouse("Moved", seen(-3, 0.5, 0)["at"], button="none")
    assert page.labels() == ["Statue"]
    page.click_at(seen(-3, 0.5, 0)["at"])
    page.slide(seen(-3, 0, 0)["at"], seen(-2, 0, 1)["at"], held="Ctrl")
    page.saved()
    assert position(admin, "Statue") == [-2, 0, 1]


def test_a_crowd_is_sharp_again_after_zooming_and_shows_from_afar(admin, new_page):
    colors = [[1, 0, 0, 1], [0, 0, 1, 1]]
    publish(admin, scene(*(entity(n + 1, "Tile", [n % 45, n // 45, 0],
                                  SpriteRendererComponent={"Color": colors[n % 2]})
                           for n in range(1800))))
    page = new_page().enter(admin.invite, NAME)
    page.press("-", "-", "=")
    row = [(x / 10, 20) for x in range(100, 200)]
    wait_for(lambda: {str(color) for color in page.colors(*row)} == {
        "[255, 0, 0, 255]", "[0, 0, 255, 255]"}, "no blended pixels")

    page.press("2", "4", *"-" * 5)
    middle = """const {width, height} = stage.element.firstChild;
        const context = stage.element.firstChild.getContext('2d');
        return [...context.getImageData(width / 2 - 4, height / 2 - 4, 8, 8).data];"""
    wait_for(lambda: 0 in page.on_stage(middle)[1::4], "far tiles to be specks of their colours")
