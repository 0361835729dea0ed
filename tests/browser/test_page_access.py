"""Signing in, the token's secrecy, and what admins do."""

from support import wait_for
from support.page import link, position, sign_in_link
from support.team import NAME


def test_the_token_leaves_the_address_and_is_in_no_request(server, published, new_page):
    page = new_page().enter(server.invite, NAME)
    assert page.run("() => location.hash") == f"#scene={NAME}"
    page.load()
    page.see(".row", "Door")

    published.run("rename", NAME, "harbour")
    page.see("h1", "harbour")
    assert page.run("() => location.hash") == "#scene=harbour"
    page.click(".brand")
    page.see(".scenes canvas")
    assert page.see(".scenes a") == "harbour3 entities · revision 1"

    assert any(url.startswith(page.REPORTED) for url in page.requested)
    for url in page.requested:
        assert url.split("/")[2] == server.address and server.token not in url
    assert server.token not in server.log
    policy = server.get("/")[1]["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy

    page.click('[aria-label="Sign out"]')
    page.load()
    page.fill('[aria-label="Invite"]', "wrong")
    page.press("Enter")
    page.see("[role=alert]", "refused")
    page.fill('[aria-label="Invite"]', server.invite)
    page.press("Enter")
    page.see(".scenes a", "harbour")


def test_an_admin_invites_and_revokes(server, published, new_page):
    page, guest = new_page(), new_page()
    page.load(sign_in_link(server.invite, page="people"))
    page.see(".users tbody th", "admin")
    page.choose("[name=role]", "viewer")
    page.fill("[name=user]", "vera")
    page.press("Enter")

    guest.load(page.first(".copyable", "e.querySelector('input').value", "browser"))
    guest.click(".scenes a", NAME)
    guest.see(".toolbar", "View only")
    assert guest.texts('[aria-label="People"]') == []

    page.click('[aria-label="Revoke vera"]')
    page.click("dialog .danger")
    page.see(".revoked", "vera")
    guest.see("[role=alert]", "refused")


def test_signing_out_ends_every_tab_and_tells_of_unsent_edits(published, proxy, new_page):
    invite = proxy.route(published.invite)
    first, second = new_page().enter(invite, NAME), new_page()
    second.load(link(invite, scene=NAME))
    second.see(".row", "Crate")
    first.go_offline(proxy)
    first.drag((0, 0), (0, 2))

    first.click('[aria-label="Sign out"]')
    assert "1 edit not sent yet" in first.see("dialog")
    first.click("dialog button", "Sign out")
    second.see(".welcome")
    proxy.refuse = False
    second.load()
    second.see(".welcome")
    token = published.invite.partition("token=")[2][:16]
    for tab in (first, second):
        assert token not in tab.run("() => JSON.stringify([localStorage, sessionStorage])")

    assert position(published, "Crate") == [0, 0, 0]
    second.fill('[aria-label="Invite"]', invite)
    second.press("Enter")
    wait_for(lambda: position(published, "Crate")[1] > 1.9, "the edit that was kept")


def test_a_second_invite_is_asked_about_and_an_ended_one_looks_it(published, join, new_page):
    ben = join("ben")
    join("guest", "--expires", "1s")
    page = new_page()
    page.load(sign_in_link(published.invite, page="people"))
    page.see(".users tbody th", "ben")
    page.choose("[name=role]", "viewer")
    page.fill("[name=user]", "ben")
    page.press("Enter")
    assert "editor of all scenes" in page.see("dialog")
    page.click("dialog button", "Replace")
    page.see(".invited", "ben")
    assert ben.run("scenes", code=None).code != 0, "the editor's invite has ended"

    page.fill("[name=user]", "vera")
    page.double_click(".invite button")
    page.see(".invited", "vera")
    live = [(row["user"], row["role"]) for row in published.json("users") if not row["revoked"]]
    assert sorted(live) == [("admin", "admin"), ("ben", "viewer"), ("guest", "editor"),
                            ("vera", "editor")]
    wait_for(lambda: page.load() or page.see(".users", "guest") and page.texts(".expired"),
             "the guest's invite to look expired")
    assert page.texts(".expired button") == []


def test_an_archived_scene_cannot_be_edited(published, new_page):
    published.run("archive", NAME)
    page = new_page().enter(published.invite, NAME)
    page.see(".toolbar", "Archived")
    page.select("Door")
    assert all(page.each(".panel input", "e.readOnly || e.disabled"))
    published.run("archive", NAME, "--undo")
    page.see('.toolbar [aria-label="Delete"]')


def test_the_page_works_over_https_with_the_servers_own_certificate(published, new_page):
    page = new_page()
    page.load(sign_in_link(published.invite, scene=NAME).replace("http:", "https:"))
    page.see(".row", "Crate")
    page.drag((0, 0), (0, 2), held="Ctrl")
    page.saved()
    assert position(published, "Crate") == [0, 2, 0]
