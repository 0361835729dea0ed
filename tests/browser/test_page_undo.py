"""One undo, online and off; unsent edits across tabs, reloads and releases."""

import pytest

from support import set_field, wait_for
from support.page import entities, link, position, submit
from support.protocol_team import Member
from support.team import CRATE, DOOR, NAME, POSITION, exported

GREEN = [0, 255, 0, 255]


def test_undo_goes_on_past_a_cancelled_drag_and_a_colleagues_change(published, join, new_page):
    before = exported(published)
    page = new_page().enter(published.invite, NAME)
    page.select("Door")
    page.set("Tag", "Gate")
    page.drag((4, 3), (4, 1))
    page.grab((0, 0), (0, 2))
    wait_for(lambda: position(published, "Crate") != [0, 0, 0], "a commit during the drag")
    page.press("Escape")
    page.mouse("Released", page.at(0, 2))
    page.saved()
    assert position(published, "Crate") == [0, 0, 0]

    join("ben").run("submit", NAME, "-", stdin=set_field(103, POSITION, [2, 2, 0]))
    page.press("Ctrl+z")
    assert "left 1 change alone" in page.see(".notice.bad")
    page.press("Ctrl+z")
    page.saved()
    assert exported(published) == before.replace("[4, 3, 0]", "[2, 2, 0]")
    assert published.json("conflicts", NAME) == []


def test_undo_takes_back_nothing_that_was_not_done_in_this_tab(published, new_page):
    submit(published, set_field(DOOR, POSITION, [-4, 1, 0]))
    page = new_page().enter(published.invite, NAME)
    page.drag((0, 0), (0, 2))
    submit(published, set_field(DOOR, POSITION, [-4, 2, 0]))
    page.saved()
    page.load()
    page.see(".row", "Crate")
    page.press("Ctrl+z", "Ctrl+z", "Ctrl+z")
    page.saved()
    assert (position(published, "Crate"), position(published, "Door")) == ([0, 0, 0], [-4, 2, 0])


def test_undo_and_redo_show_at_once_offline(published, proxy, new_page):
    page = new_page().enter(proxy.route(published.invite), NAME)
    page.select("Door")
    page.set("Tag", "Gate")
    page.saved()
    page.go_offline(proxy)

    page.select("Barrel")
    page.press("Delete")
    assert page.names() == ["Crate", "Gate"]
    page.press("Ctrl+z")
    assert page.names() == ["Barrel", "Crate", "Gate"]
    page.press("Ctrl+z")
    assert page.names() == ["Barrel", "Crate", "Door"]
    page.press("Ctrl+Shift+z")
    page.select("Crate")
    page.set("Translation X", "1")
    page.press("Ctrl+z")
    assert page.value("Translation X") == "0"
    page.set("Translation X", "2")

    page.go_online(proxy)
    assert page.names() == sorted(entities(published)) == ["Barrel", "Crate", "Gate"]
    assert position(published, "Crate") == [2, 0, 0]
    assert published.json("conflicts", NAME) == []


def test_an_edit_that_was_undone_offline_leaves_no_conflict(published, join, proxy, new_page):
    page = new_page().enter(proxy.route(published.invite), NAME)
    page.go_offline(proxy)
    page.drag((0, 0), (0, 2))
    page.press("Ctrl+z")
    submit(join("ben"), set_field(CRATE, POSITION, [1, 1, 0]))
    page.go_online(proxy)
    assert position(published, "Crate") == [1, 1, 0]
    assert published.json("conflicts", NAME) == []


def test_tabs_build_on_each_others_unsent_edits(published, proxy, new_page):
    tabs = [new_page().enter(proxy.route(published.invite), NAME) for _ in range(2)]
    for tab in tabs:
        tab.go_offline(proxy)
        tab.select("Crate")
    tabs[0].set("Translation X", "1")
    tabs[1].wait_for_value("Translation X", "1")
    tabs[1].set("Translation Y", "2")
    tabs[0].wait_for_value("Translation Y", "2")

    for tab in reversed(tabs):
        tab.go_online(proxy)
    assert position(published, "Crate") == [1, 2, 0]
    assert len(published.json("log", NAME)) == 3
    assert published.json("conflicts", NAME) == []


def test_five_duplicates_are_one_step(published, new_page):
    page = new_page().enter(published.invite, NAME)
    page.press("Ctrl+a", "Ctrl+d", "Ctrl+a")
    page.click(".row", "Door 2", held="Ctrl")
    page.press("Ctrl+d")
    page.saved()
    assert len(entities(published)) == 11 and len(published.json("log", NAME)) == 3
    page.press("Ctrl+z")
    assert len(page.names()) == 6
    page.saved()
    assert len(entities(published)) == 6


def test_the_page_reopens_with_no_server(published, proxy, new_page):
    page = new_page().enter(proxy.route(published.invite), NAME)
    page.drag((0, 0), (0, 2), held="Ctrl")
    page.saved()
    wait_for(lambda: page.run("async () => Boolean(await caches.match('main.js'))"),
             "the page's files to be kept")
    page.load("about:blank")
    page.enter(proxy.route(published.invite), NAME)
    kept = page.run("""async () => (await (await caches.open((await caches.keys())[0])).keys())
        .map(({url}) => url)""")
    assert not any("token" in url for url in kept)
    page.go_offline(proxy)
    page.select("Door")
    page.set("Tag", "Gate")

    page.load()
    page.see(".row", "Gate")
    assert page.colors((0, 2)) == [GREEN]
    page.drag((0, 2), (2, 2))
    page.click(".brand")
    page.click(".cached a", NAME)
    page.see(".banner", "2 edits kept")
    page.go_online(proxy)
    assert position(published, "Crate") == pytest.approx([2, 2, 0], abs=0.03)
    assert "Gate" in entities(published) and published.json("conflicts", NAME) == []


def test_what_the_released_page_left_unsent_is_shown_and_sent(release, make_server, make_user,
                                                              new_page):
    server = make_server(binary=release.server).start()
    admin = make_user("admin", server.invite)
    with Member(server.invite) as member:
        member.publish()
    page = new_page().enter(server.invite, NAME)
    server.stop()
    page.see(".banner", "No connection")
    page.select("Crate")
    page.set("Translation Y", "2")
    page.select("Door")
    page.set("Tag", "Gate")
    page.select("Barrel")
    page.press("Ctrl+d")
    page.select("Gate")
    page.press("Delete", "Ctrl+z")
    page.see(".banner", "5 edits kept")
    page.load("about:blank")

    server.binary = None
    server.start()
    page.load(link(server.invite, scene=NAME))
    page.see(".row", "Barrel 2")
    page.saved()
    assert page.names() == sorted(entities(admin)) == ["Barrel", "Barrel 2", "Crate", "Gate"]
    assert position(admin, "Crate")[1] == 2 and page.texts(".banner, .notice") == []
