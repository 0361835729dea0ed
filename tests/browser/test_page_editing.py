"""Editing on the page, alone and with others, online and off."""

import json

import pytest
import yaml

from support import entity, scene, set_field, wait_for
from support.page import entities, field, link, position, submit
from support.protocol_team import Member
from support.team import BARREL, CRATE, DOOR, FILE, NAME, POSITION, exported

RED, GREEN = [255, 0, 0, 255], [0, 255, 0, 255]
MARKUP = "<img src=x onerror=alert(1)>"


def test_two_pages_and_a_watcher_see_each_other(published, join, new_page):
    ada = new_page().enter(join("ada").invite, NAME)
    ben = new_page().enter(join("ben").invite, NAME)
    published.spawn("watch")

    ada.grab((0, 0), (0, 2))
    wait_for(lambda: ben.colors((0, 2)) == [GREEN], "ben to see the drag before it ends")
    ben.see('.faces [aria-label="ada"]')
    assert "ada" in ben.labels()
    ada.mouse("Moved", ada.at(2, 1))
    ada.mouse("Released", ada.at(2, 1))
    ada.saved()
    assert position(published, "Crate") == pytest.approx([2, 1, 0], abs=0.03)

    ben.select("Door")
    ben.set("Tag", "Gate")
    ada.see(".row", "Gate")
    wait_for(lambda: "Tag: Gate" in published.read(FILE), "the watcher to write ben's edit")
    published.write(FILE, published.read(FILE).replace("Tag: Barrel", "Tag: Keg"))
    ada.see(".row", "Keg")
    ben.see(".row", "Keg")

    ada.press("Ctrl+z")
    ada.saved()
    assert position(published, "Crate") == [0, 0, 0], "one undo takes back the whole drag"
    ada.press("Ctrl+Shift+z")
    wait_for(lambda: ben.colors((2, 1)) == [GREEN], "the redo")

    ada.click('[aria-label="Lock for an hour"]')
    ben.see('.row [aria-label="Locked by ada"]')
    ben.select("Crate")
    assert "Locked by ada" in ben.labels()
    assert ben.first(field("Tag"), "e.readOnly")
    assert published.json("conflicts", NAME) == []


def test_drags_travel_as_previews_both_ways(published, join, new_page):
    page = new_page().enter(published.invite, NAME)
    with Member(join("ben").invite) as ben:
        ben.do("open", view="json", previews=True)
        wait_for(lambda: ben.do("preview", set_field(DOOR, POSITION, [-4, 2, 0]))
                 and page.colors((-4, 2)) == [RED], "the door where ben holds it")
        ben.do("preview")
        wait_for(lambda: page.colors((-4, 0)) == [RED], "the door to go back")
        assert ben.revisions() == [1]

        page.drag((0, 0), (0, 2), held="Ctrl")
        assert json.loads(ben.event("preview").body)["changes"] == [
            {"entity": str(CRATE), "path": POSITION.split("."), "to": ["0", "2", "0"]}]
        assert [ben.event()["type"], ben.event().body] == ["revision", b""], "then it is withdrawn"


def test_conflicts_of_two_commands_are_resolved_on_the_page(published, join, new_page):
    ben = join("ben")
    page = new_page().enter(published.invite, NAME)
    for id, was in ((DOOR, [-4, 0, 0]), (BARREL, [4, 3, 0])):
        published.run("submit", NAME, "-", stdin=set_field(id, POSITION, [was[0], 1, 0], was))
        ben.run("submit", NAME, "-", stdin=set_field(id, POSITION, [was[0], 2.5, 0], was), code=1)

    page.click("#tab-conflicts", "2")
    values = "[...e.querySelectorAll('.sides .value')].map((value) => value.innerText)"
    assert page.each(".conflict", values, "Door") == [["-4, 1, 0", "-4, 2.5, 0"]]
    assert page.colors((-4, 1)) == [RED]
    assert page.colors((-4, 2.5), overlay=True)[0][3] > 0, "the waiting position is drawn too"
    page.click('[aria-label="Take this: Door"]')
    page.see("#tab-conflicts", "1")
    page.click('[aria-label="Keep this: Barrel"]')
    page.see(".empty", "No conflicts")
    assert (position(ben, "Door"), position(ben, "Barrel")) == ([-4, 2.5, 0], [4, 1, 0])

    page.click("#tab-inspector")
    page.select("Crate")
    page.fill(field("Translation X"), "7")
    ben.run("submit", NAME, "-", stdin=set_field(CRATE, POSITION, [0, 5, 0]))
    page.wait_for_value("Translation Y", "5")
    assert page.value("Translation X") == "7", "typing survives a colleague's edit"
    page.press("Enter")
    page.see(".notice", "conflict")
    assert position(ben, "Crate") == [0, 5, 0], "and does not overwrite it"


def test_the_inbox_shows_what_the_scene_holds_now(published, new_page):
    page = new_page().enter(published.invite, NAME)
    submit(published, set_field(DOOR, POSITION, [-4, 2.5, 0], [9, 9, 9]), code=1)
    submit(published, set_field(DOOR, POSITION, [-4, 1, 0]))
    submit(published, f"Changes: [{{Delete: {BARREL}}}]")
    submit(published, set_field(BARREL, POSITION, [2, 2, 0]), code=1)

    page.click("#tab-conflicts", "2")
    values = "[...e.querySelectorAll('.sides .value')].map((value) => value.innerText)"
    assert page.each(".conflict", values, "Door") == [["-4, 1, 0", "-4, 2.5, 0"]]
    assert page.each(".conflict", values, "Barrel") == [["deleted", "2, 2, 0"]]


def test_a_viewer_cannot_edit_and_names_stay_text(admin, join, new_page):
    admin.write(FILE, scene(entity(2**64 - 1, MARKUP, SpriteRendererComponent={"Color": [1] * 4})))
    admin.run("publish", FILE, "--as", NAME)
    page = new_page().enter(join("vera", "--role", "viewer").invite, NAME)

    page.select(MARKUP)
    assert page.texts(".row .name") == [MARKUP]
    assert page.see(".subject code") == str(2**64 - 1)
    assert page.each("main img", "e.src") == []
    assert page.alerts == []

    page.see(".toolbar", "View only")
    assert all(page.each(".panel input", "e.readOnly || e.disabled"))
    page.drag((0, 0), (1, 1))
    page.press("Delete", "n", "Ctrl+d", "ArrowLeft", "Ctrl+z")
    page.saved()
    assert page.texts(".notice, .banner") == [], "nothing was even sent"
    assert len(admin.json("log", NAME)) == 1


def test_edits_made_offline_arrive_once_after_a_reload(published, proxy, new_page):
    page = new_page().enter(proxy.route(published.invite), NAME)
    page.select("Door")
    proxy.drop_down = True
    page.set("Tag", "Gate")
    wait_for(lambda: "Gate" in exported(published), "the edit whose answer is lost")
    page.go_offline(proxy)

    page.drag((0, 0), (0, 2))
    page.press("Ctrl+d")
    page.set("Translation X", "2")
    page.see(".banner", "4 edits kept")
    assert page.colors((0, 2), (2, 2)) == [GREEN, GREEN]

    page.load("about:blank")
    proxy.refuse = proxy.drop_down = False
    tabs = [page, new_page()]
    for tab in tabs:
        tab.go(link(proxy.route(published.invite), scene=NAME))
    for tab in tabs:
        tab.see(".row", "Crate 2")
        tab.saved()
    assert position(published, "Crate 2") == pytest.approx([2, 2, 0], abs=0.03)
    assert len(published.json("log", NAME)) == 5
    assert published.json("conflicts", NAME) == []
    assert page.run("() => Object.keys(localStorage).filter((key) => /outbox/.test(key))") == []


def test_everything_by_keyboard(published, new_page):
    page = new_page().enter(published.invite, NAME)
    page.press("/")
    page.type("cra")
    assert page.texts(".row .name") == ["Crate"]
    page.press("Enter", "Enter", "Shift+ArrowUp", "ArrowRight")
    page.saved()
    assert position(published, "Crate") == [0.1, 1, 0]

    page.press("n", "Enter")
    page.saved()
    page.press("i", "Tab", "Tab", "Tab")
    assert page.each(":focus", "e.ariaLabel") == ["Tag"]
    page.type("Lamp: 007")
    page.press("Tab")
    page.first('[aria-label="Add a component"]', "(e.focus(), true)")
    page.press(*"box", "Enter")
    page.set("Rotation Z", "90")
    page.set("Friction", "a lot")
    page.see(".notice", "not a number")
    page.saved()
    lamp = entities(published)["Lamp: 007"]
    assert lamp["BoxCollider2DComponent"]["Friction"] == 0.5
    assert lamp["TransformComponent"]["Rotation"] == [0, 0, 1.57079633]

    page.press("Escape", "Delete")
    page.saved()
    assert sorted(entities(published)) == ["Barrel", "Crate", "Door"]
    page.press("Ctrl+z", "Ctrl+z")
    page.saved()
    assert entities(published)["Lamp: 007"]["TransformComponent"]["Rotation"] == [0, 0, 0]


def test_history_shows_marks_and_restores(published, new_page):
    diff = set_field(DOOR, POSITION, [-4, 2, 0]) + f"  - Delete: {BARREL}\n"
    published.run("submit", NAME, "-", "-m", "Raise the door", stdin=diff)
    published.run("submit", NAME, "-", "-m", "Hide it", stdin=set_field(DOOR, POSITION, [9, 9, 0]))
    page = new_page().enter(published.invite, NAME)

    page.press("h")
    page.click(".log button", "Raise the door")
    page.see(".past", "Revision 2")
    page.press("0", "-", "-", "-")
    assert page.colors((-4, 2)) == [RED]
    assert sorted(page.labels()) == ["Barrel deleted", "Door changed"]
    assert "-4, 0, 0 → -4, 2, 0" in page.see(".differences")

    page.fill('[aria-label="Checkpoint name"]', "playtest")
    page.press("Enter")
    page.see(".log .chosen .badge", "playtest")
    page.click(".past button", "Restore")
    assert "in 1 entity" in page.see("dialog") and len(published.json("log", NAME)) == 3
    page.click("dialog button", "Restore")
    page.saved()
    assert exported(published) == published.run("export", NAME, "--at", "playtest").out


def test_a_refused_edit_is_kept_until_it_is_discarded(published, proxy, new_page):
    page = new_page().enter(proxy.route(published.invite), NAME)
    page.select("Door")
    page.go_offline(proxy)
    page.set("Tag", "Gate")
    published.write("strict.yaml", "Schema: strict\nComponents:\n  TagComponent:\n"
                    "    Tag: {Type: enum, Values: [Door, Crate, Barrel]}\n")
    published.run("schema", "set", NAME, "strict.yaml")
    proxy.refuse = False
    page.load()

    page.click(".banner.bad button", "Review")
    assert "To: Gate" in page.see("dialog pre")
    page.click("dialog button", "Discard")
    assert page.texts(".banner, dialog") == []
    page.select("Door")
    assert page.texts(field("Tag") + " option") == ["Door", "Crate", "Barrel"]


def test_a_reference_is_chosen_by_name_and_cleared_with_its_target(admin, new_page):
    script = {"ClassName": "Lock", "ScriptFields": [{"Name": "Key", "Type": "Entity", "Data": 0}]}
    admin.write(FILE, scene(entity(1, "Door", ScriptComponent=script), entity(2**53 + 1, "Gem")))
    admin.run("publish", FILE, "--as", NAME)
    page = new_page().enter(admin.invite, NAME)
    page.select("Door")
    page.set("Key", "Gem")
    page.saved()
    assert f"Data: {2**53 + 1}" in exported(admin)

    page.click('[aria-label="Go to Gem"]')
    page.click('[aria-label="Delete"]')
    page.saved()
    assert str(2**53 + 1) not in exported(admin), "as `scenesync delete` clears it"
    page.press("Ctrl+z")
    page.saved()
    assert f"Data: {2**53 + 1}" in exported(admin)


OTHER_ENGINE = b"""\
Actors:
  - ID: 11111111-1111-4111-8111-111111111111
    Name: Caf\xe9
    Parent: ""
    Components:
      - Transform: {Position: [2, 0, 0], Rotation: [0, 0, 0.70710678, 0.70710678], Scale: [2, 2, 2]}
      - Notes: {Line: one, Line: two, Empty: ~}
  - ID: 22222222-2222-4222-8222-222222222222
    Name: Sign
    Parent: 11111111-1111-4111-8111-111111111111
    Components:
      - Transform: {Position: [1, 0, 0], Rotation: [0, 0, 0, 1], Scale: [0.5, 0.5, 0.5]}
      - Sprite: {Color: [1, 0, 0, 1]}
"""


def test_another_engine_is_drawn_and_edited_in_its_own_spelling(admin, new_page):
    admin.write("town.scene", OTHER_ENGINE)
    admin.run("publish", "town.scene", "--as", NAME)
    page = new_page().enter(admin.invite, NAME)
    assert page.colors((2, 2)) == [RED]

    page.drag((2, 2), (2, 1))
    page.saved()
    sign = yaml.safe_load(admin.run("export", NAME).raw.decode("latin-1"))["Actors"][1]
    assert sign["Components"][0]["Transform"]["Position"] == pytest.approx([0.5, 0, 0], abs=0.01)

    page.select("Sign")
    page.set("Parent", "")
    page.saved()
    assert page.each(".row", "e.ariaLevel") == ["1", "1"]
    page.set("Parent", "Café")
    page.saved()
    page.select("Café")
    page.press("Delete")
    page.saved()
    assert admin.json("conflicts", NAME) == [], "its From matched, stray byte and repeated key too"
    assert "Sign" not in exported(admin)
