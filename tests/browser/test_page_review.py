"""The inbox and history say what is so, and ask before they do much."""

import json

from support import entity, scene, set_field
from support.page import entities, link, position, publish, submit
from support.protocol_team import Member
from support.team import BARREL, CRATE, DOOR, NAME, POSITION

STALE = [9, 9, 9]
VALUES = "[...e.querySelectorAll('.sides .value')].map((value) => value.textContent)"


def test_keep_settles_one_and_keep_all_asks_and_can_be_undone(published, join, new_page):
    ben = join("ben")
    for id in (DOOR, CRATE, BARREL):
        submit(ben, set_field(id, POSITION, [1, 1, 0], STALE), code=1)
    page = new_page().enter(published.invite, NAME)
    page.select("Door")
    page.set("Tag", "Gate")
    page.click("#tab-conflicts", "3")
    page.double_click('[aria-label="Keep this: Door"]')
    page.saved()
    assert len(published.json("conflicts", NAME)) == 2

    page.double_click(".heading button", "Keep all")
    assert "2 waiting changes" in page.see("dialog")
    page.click("dialog button", "Keep all")
    page.see(".empty", "No conflicts")
    page.press("Ctrl+z")
    page.saved()
    page.see("#tab-conflicts", "2")
    assert len(published.json("conflicts", NAME)) == 2 and "Gate" in entities(published)


def test_thousands_are_counted_paged_filtered_and_grouped(admin, join, new_page):
    count = 2400
    publish(admin, scene(*(entity(id, f"Tile {id}") for id in range(1, count + 1))))
    long = "x" * 400
    for name, ids in (("ben", range(1, count + 1)), ("cy", (7, 8))):
        changes = [{"Set": id, "Path": "TagComponent.Tag", "From": "old", "To": long} for id in ids]
        submit(join(name), json.dumps({"Changes": changes}), code=1)
    page = new_page().enter(admin.invite, NAME)
    page.click("#tab-conflicts", "2,402")
    assert page.see(".pager") == "1–25 of 2,402"
    page.click('[aria-label="Next page"]')
    assert page.see(".conflict .link") == "Tile 26"

    page.click(".segments button", "By entity")
    assert page.texts(".group")[:3] == ["Tile 72", "Tile 82", "Tile 11"], "names, then counts"
    page.click(".segments button", "By author")
    page.click(".group", "ben")
    page.fill(".sifting input", "tile 239")
    assert page.see(".heading span") == "ben: 13 of 2,402 conflicts"
    page.click(".heading button", "Take all")
    page.click("dialog button", "Take all")
    page.saved()
    page.see("#tab-conflicts", "2,389")
    assert admin.run("export", NAME).out.count(long) == 13


def test_cards_show_what_the_scene_has_in_the_inspectors_units(admin, new_page):
    tiles = list(range(100))
    publish(admin, scene(entity(DOOR, "Door"), entity(CRATE, "Crate"),
                         entity(BARREL, "Map", Tilemap={"Tiles": tiles})), "level.yaml")
    submit(admin, set_field(DOOR, POSITION, [1, 1, 0], STALE), code=1)
    submit(admin, f"Changes: [{{Delete: {DOOR}}}]")
    submit(admin, set_field(CRATE, "TransformComponent.Rotation", [0, 0, 1.57079637], STALE), 1)
    for value, code in ((777, 0), (888, 1)):
        submit(admin, set_field(BARREL, "Tilemap.Tiles", [*tiles[:63], value, *tiles[64:]], tiles),
               code)
    page = new_page().enter(admin.invite, NAME)
    page.click("#tab-conflicts", "3")
    assert page.each(".conflict", VALUES, "Door") == [["deleted", "1, 1, 0"]]
    assert page.each(".conflict", VALUES, "Crate") == [["0°, 0°, 0°", "0°, 0°, 90°"]]
    ours, theirs = page.each(".conflict .sides > div", "e.textContent", "at 63")
    assert "777" in ours and "888" in theirs and len(ours) < 80


def test_a_lock_is_reported_for_what_it_stopped(admin, join, proxy, new_page):
    ids = range(7000000000000000001, 7000000000000000011)
    publish(admin, scene(entity(5, "Rack", Parent=0, Children=[{"Handle": id} for id in ids]),
                         *(entity(id, f"Cup {n}", Parent=5, Children=[])
                           for n, id in enumerate(ids))), "level.yaml")
    ben = join("ben")
    page = new_page().enter(proxy.route(admin.invite), NAME)
    page.go_offline(proxy)
    page.select("Rack")
    page.press("Delete")
    ben.run("lock", NAME, "Cup 3")
    page.go_online(proxy)
    assert "done in part" in page.see(".notice.bad", "waiting")
    assert sorted(entities(admin)) == ["Cup 3", "Rack"]
    page.press("Ctrl+z")
    page.saved()
    assert len(entities(admin)) == 11 and admin.json("conflicts", NAME) == []

    page.select("Rack")
    page.press("Delete")
    page.see(".notice.bad", "Nothing was deleted: Cup 3 is locked by ben")

    submit(ben, set_field(ids[3], POSITION, [1, 0, 0]))
    submit(ben, set_field(ids[4], POSITION, [1, 0, 0]))
    page.click("#tab-history")
    page.see(".log", "Cup 4")
    page.click(".log button", "published")
    page.click(".past button", "Restore")
    assert "locked 1 of them" in page.see("dialog")
    page.click("dialog button", "Restore")
    page.see(".notice.bad", "Restore revision 1 was done in part: 1 change made, and 1 conflict")
    assert (position(admin, "Cup 3")[0], position(admin, "Cup 4")[0]) == (1, 0)


def test_history_keeps_a_drag_whole_and_a_conflict_apart(published, new_page):
    with Member(published.invite) as ada:
        ada.do("checkpoint", label="start")
        for step in range(1, 206):
            ada.move(str(CRATE), step, was=step - 1, gesture="drag", message="Move Crate")
        ada.move(str(DOOR), 1, was=9, message="Move Door")
    page = new_page().enter(published.invite, NAME)
    page.click("#tab-history")
    assert "Not done" in page.see(".log li", "Move Door")
    assert page.texts(".log .revision") == ["207", "2–206", "1"]
    page.click(".log button", "Move Crate")
    assert "0, 0, 0 → 205, 0, 0" in page.see(".differences")

    page.click(".segments button", "Checkpoints")
    page.gone(".log li", "Move")
    page.click(".log button", "start")
    page.see(".past", "Revision 1")


def test_history_breaks_a_long_path_between_its_words(published, new_page):
    word = "RestitutionThreshold"
    with Member(published.invite) as ada:
        ada.move(str(DOOR), 1, was=-4, message=f"CircleCollider2DComponent.{word}")
    page = new_page().enter(published.invite, NAME)
    page.resize(900, 700)
    page.click("#tab-history")
    page.see(".log b", word)
    assert page.run("""(word) => {
        const text = [...document.querySelector('.log b').childNodes].find(
            (node) => node.textContent.includes(word));
        const range = new Range();
        range.selectNodeContents(text);
        range.setStart(text, text.data.indexOf(word));
        return [...range.getClientRects()].filter(({width}) => width > 0).length;
    }""", word) == 1


def test_a_refusal_stays_with_its_scene(published, new_page):
    publish(published, scene(entity(1, "Well")), "other.hazel", "other")
    page = new_page().enter(published.invite, NAME)
    page.select("Door")
    page.set("Translation X", "1e99")
    page.see(".banner.bad")
    page.go(link(published.invite, scene="other"))
    page.see(".row", "Well")
    assert page.texts(".banner, .notice") == []
    page.click(".brand")
    page.see(".banner.bad")


def test_a_script_field_waits_if_its_class_was_changed_meanwhile(admin, join, proxy, new_page):
    script = {"ClassName": "Hinge", "ScriptFields": [{"Name": "Speed", "Type": "Float", "Data": 1}]}
    publish(admin, scene(entity(DOOR, "Door", ScriptComponent=script)))
    page = new_page().enter(proxy.route(admin.invite), NAME)
    page.go_offline(proxy)
    page.select("Door")
    page.set("Speed", "5")
    submit(join("ben"), set_field(DOOR, "ScriptComponent.ClassName", "Slider"))
    page.go_online(proxy)
    page.click(".notice button", "Review")
    assert "Slider" in page.see(".conflict .current")
    assert entities(admin)["Door"]["ScriptComponent"] == {**script, "ClassName": "Slider"}
