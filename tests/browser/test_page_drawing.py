"""The canvas shows what the data says."""

import math
import shutil

import pytest
import yaml

from support import real_scenes
from support.process import ROOT
from support.team import NAME, exported

SAMPLE = ROOT / "deploy" / "sample" / "lighthouse-bay.hazel"


def show(admin, page, path):
    shutil.copy(path, admin.folder)
    admin.run("publish", path.name, "--as", NAME)
    return page.enter(admin.invite, NAME)


def inside(transform, u, v):
    """The point of the world at (u, v) of an entity's own plane."""
    (x, y, _), (width, height, _) = transform["Translation"], transform["Scale"]
    sine, cosine = math.sin(transform["Rotation"][2]), math.cos(transform["Rotation"][2])
    return x + u * width * cosine - v * height * sine, y + u * width * sine + v * height * cosine


def test_physics2d_looks_as_its_data_says(admin, new_page):
    path, = real_scenes("files/TheCherno__Hazel/Physics2D.0d8671e.hazel")
    page = show(admin, new_page(), path)
    page.press("g")
    checked = 0
    for item in yaml.safe_load(path.read_bytes())["Entities"]:
        transform = item["TransformComponent"]
        if sprite := item.get("SpriteRendererComponent"):
            color, painted, bare = sprite["Color"], [(0, 0), (0.4, 0.3), (-0.4, -0.3)], [(0, 0.7)]
        elif circle := item.get("CircleRendererComponent"):
            color, bare = circle["Color"], [(0.45, 0.45)] + [(0, 0)] * (circle["Thickness"] < 1)
            painted = [(0, 0.5 - circle["Thickness"] / 4)]
        else:
            continue
        page.select(item["TagComponent"]["Tag"])
        page.press("f")
        expected = pytest.approx([255 * part for part in color], abs=2)
        seen = page.colors(*(inside(transform, *point) for point in painted + bare))
        assert [pixel == expected for pixel in seen] == [True] * len(painted) + [False] * len(bare)
        checked += 1
    assert checked >= 3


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

    page.prefer("dark")
    page.see("[data-theme=dark]")
    assert max(page.colors((0, 10))[0][:3]) < 64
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
    page.type("lamp")
    assert " of 4,941" in page.see(".count")
    assert len(page.texts(".row")) < 100
    page.press("Enter", "Enter", "f", "ArrowRight")
    page.saved()
    assert page.see(".subject code") in admin.run("show", NAME, 2).out
    page.press("Ctrl+z")
    page.saved()
    assert exported(admin) == path.read_text()
