"""The branch picker, and the review that ends in a merge."""

import pytest

from support import entity, scene, wait_for
from support.page import link, sign_in_link
from support.protocol_team import BARREL, CRATE, DOOR

MAIN, NIGHT = "game/Levels/Bay.hazel", "game:night/Levels/Bay.hazel"
BRANCH = {"project": "game", "branch": "night"}
RED, GREEN, BLUE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]
MERGE = ".review footer .primary"


@pytest.fixture
def game(studio):
    """The admin, in a project whose scene has a red Door at x = -4, a green Crate at 0 and a blue
    Barrel at 4."""
    things = ((DOOR, "Door", -4, RED), (CRATE, "Crate", 0, GREEN), (BARREL, "Barrel", 4, BLUE))
    studio.admin.ok("project_create", project="game")
    studio.admin.publish(scene(*(
        entity(id, name, [x, 0, 0], SpriteRendererComponent={"Color": [n // 255 for n in color]})
        for id, name, x, color in things)), MAIN)
    return studio.admin


@pytest.fixture
def ben(studio, game):
    """An editor, who has made the branch "night"."""
    ben = studio.join("ben")
    ben.ok("branch_create", **BRANCH)
    return ben


def review(page, invite):
    page.load(sign_in_link(invite, project="game:night", page="review"))
    page.see(".stage")
    return page


def pick(page, item):
    page.click(".picker")
    page.click(".menu li", item)


def merge(page):
    page.see(f'{MERGE}[aria-disabled="false"]')
    page.click(MERGE)
    page.click("dialog .primary", "Merge")


def test_a_branch_is_made_edited_and_left_with_the_picker(studio, game, new_page):
    page = new_page().enter(studio.server.invite, MAIN)
    pick(page, "New branch")
    page.fill("dialog [name=branch]", "night")
    page.press("Enter")
    page.see(".picker", "night")
    page.see(".stage")
    page.drag((0, 0), (2, 0), held="Ctrl")
    page.saved()
    assert (game.x(CRATE, scene=NIGHT), game.x(CRATE, scene=MAIN)) == (2, 0)

    pick(page, "main")
    page.see(".picker", "main")
    page.see(".stage")
    assert page.colors((0, 0)) == [GREEN]
    assert page.first('[aria-label="Undo"]', "e.ariaDisabled") == "true", "that is the branch's"

    game.publish(name="game:night/Levels/Cave.hazel")
    page.click(".folder", "Levels")
    page.see(".scenes", "Bay")
    pick(page, "night")
    page.click(".scenes a", "Cave")
    page.see(".stage")
    pick(page, "main")
    page.see(".page h1", "game")
    page.see(".scenes", "Bay")
    assert page.texts(".scenes h2") == ["Levels/Bay.hazel"], "main has no such scene"


def test_an_admin_protects_main_and_branches_from_a_checkpoint(studio, game, new_page):
    game.ok("project_checkpoint", project="game", label="alpha")
    game.move(CRATE, 2, scene=MAIN)
    page = new_page().enter(studio.server.invite, MAIN)
    pick(page, "Protect main")
    wait_for(lambda: game.ok("branches", project="game")["protected"], "main to be protected")
    pick(page, "New branch")
    page.choose("dialog [name=at]", "alpha")
    page.fill("dialog [name=branch]", "night")
    page.press("Enter")
    page.see(".picker", "night")
    assert game.x(CRATE, scene=NIGHT) == 0


def test_a_review_shows_both_sides_and_changes_nothing_until_it_merges(studio, game, ben, new_page):
    ben.move(DOOR, -2, scene=NIGHT)
    ben.delete(BARREL, scene=NIGHT)
    ben.do("create", scene=NIGHT, entity="7", name="Lamp")
    ben.publish(scene(entity(1, "Bat")), "game:night/Levels/Cave.hazel")
    game.move(CRATE, 2, scene=MAIN)
    page = review(new_page(), studio.server.invite)
    page.press("-", "-")

    places = [(-4, 0), (-2, 0), (2, 0), (4, 0)]
    shown = page.colors(*places)
    assert shown[1:3] == [RED, GREEN] and shown[0] != RED and shown[3] != BLUE
    assert sorted(page.labels()) == ["Barrel deleted", "Door changed", "Lamp created"]
    assert "-4, 0, 0 → -2, 0, 0" in page.see(".differences li", "Door")
    page.click(".segments button", "Before")
    shown = page.colors(*places)
    assert [shown[0], *shown[2:]] == [RED, GREEN, BLUE] and shown[1] != RED
    page.click(".reviewed button", "Cave")
    assert page.see(".differences li", "Bat") == "createdBat"
    assert game.revisions(scene=MAIN) == [2, 1]

    merge(page)
    page.see(".empty", "night is merged into main")
    assert sorted(game.entities(scene=MAIN)) == [DOOR, CRATE, "7"]
    assert (game.x(DOOR, scene=MAIN), game.x(CRATE, scene=MAIN)) == (-2, 2)
    page.click("button", "Undo the merge")
    page.see(MERGE, "Merge again")
    assert game.entities(scene=MAIN) == game.entities(scene=MAIN, at=2)
    merge(page)
    page.see(".empty", "night is merged into main")
    page.go(link(studio.server.invite, scene=MAIN))
    page.click("#tab-history")
    page.see(".log .badge", "night: ben")


def test_a_review_tells_of_scenes_that_move_or_go(studio, game, new_page):
    game.publish(scene(entity(1, "Bat")), "game/Cave.hazel")
    game.ok("branch_create", **BRANCH)
    game.ok("move", scene=NIGHT, path="Levels/Cove.hazel")
    game.ok("move", scene="game:night/Cave.hazel", archived=True)
    studio.join("vera", role="viewer")
    page = review(new_page(), studio.invites["vera"])
    assert page.texts(".reviewed .kind") == ["archived", "moved"]
    assert page.see(".differences li") == "deletedBat"
    page.click(".reviewed button", "Cove")
    page.see(".side .subject", "Was Levels/Bay.hazel")
    assert page.texts(".differences li, .review footer button") == []


def test_conflicts_to_come_are_shown_and_settled_on_the_branch(studio, game, ben, new_page):
    ben.move(CRATE, 2, scene=NIGHT)
    page = review(new_page(), studio.server.invite)
    game.move(CRATE, -2, scene=MAIN)
    assert page.first(".conflict", "[...e.querySelectorAll('.sides > div')]"
                      ".map((side) => side.innerText.split(/\\n+/))") == [
        ["On main", "admin", "-2, 0, 0"], ["On night", "ben", "2, 0, 0"]]
    assert "Crate in conflict" in page.labels()

    page.click("button", "Update from main")
    page.see(".caveat a", "1 conflict in Bay.hazel")
    assert page.first(MERGE, "e.ariaDisabled") == "true"
    page.click(".caveat a")
    page.click('[aria-label="Keep this: Crate"]')
    page.saved()
    page.click(".bar a", "Review")
    merge(page)
    page.see(".empty", "night is merged into main")
    assert game.x(CRATE, scene=MAIN) == 2 and game.do("conflicts", scene=MAIN)["conflicts"] == []


def test_only_what_was_reviewed_is_merged(studio, game, ben, new_page):
    ben.move(DOOR, -2, scene=NIGHT)
    page = review(new_page(), studio.server.invite)
    page.click(MERGE)
    ben.delete(BARREL, scene=NIGHT)
    page.click("dialog .primary", "Merge")
    page.see(".notice.bad")
    assert game.revisions(scene=MAIN) == [1]

    page.see(".caveat", "night has changed")
    assert page.texts(".differences .link") == ["Door"]
    page.click(".caveat button", "Show the latest")
    page.see(".differences li", "Barrel")
    merge(page)
    page.click("button", "Delete the branch")
    page.click("dialog .danger")
    page.see(".picker", "main")
    assert BARREL not in game.entities(scene=MAIN)
    pick(page, "deleted")
    page.click("dialog .primary", "Bring it back")
    page.see(".picker", "night")
    page.click(".scenes a", "Bay")
    page.see(".stage")
    ben.ok("branch_delete", **BRANCH)
    page.see(".toolbar", "This branch is deleted")


def test_undoing_a_merge_never_takes_back_a_later_one(studio, game, ben, new_page):
    ben.move(DOOR, -2, scene=NIGHT)
    page = review(new_page(), studio.server.invite)
    merge(page)
    page.see(".empty", "night is merged into main")
    ben.move(CRATE, 2, scene=NIGHT)
    ben.do("branch_merge", **BRANCH)
    page.click("button", "Undo the merge")
    page.see(".notice.bad", "nothing was undone")
    assert (game.x(DOOR, scene=MAIN), game.x(CRATE, scene=MAIN)) == (-2, 2)


def test_a_protected_main_is_only_looked_at_by_an_editor(studio, game, ben, new_page):
    page = new_page().enter(studio.invites["ben"], MAIN)
    page.see(".picker")
    game.ok("project_protect", project="game")
    page.see(".toolbar", "Main is protected")
    pick(page, "night")
    page.see('.toolbar [aria-label="Delete"]')
    page.drag((0, 0), (2, 0))
    page.saved()
    page.click(".bar a", "Review")
    page.see(".review footer", "an admin must merge")
    assert page.texts(MERGE) == []


def test_unsent_edits_stay_on_their_branch(studio, game, ben, proxy, new_page):
    invite = proxy.route(studio.server.invite)
    page = new_page().enter(invite, NIGHT)
    page.go_offline(proxy)
    page.drag((0, 0), (2, 0), held="Ctrl")
    page.go(link(invite, scene=MAIN))
    page.gone(".picker.branched")
    page.go_online(proxy)
    page.see(".stage")
    assert page.colors((0, 0)) == [GREEN]
    assert (game.x(CRATE, scene=NIGHT), game.x(CRATE, scene=MAIN)) == (2, 0)
