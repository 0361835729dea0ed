"""Signing in, the token's secrecy, and what admins do."""

from support.page import sign_in_link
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

    assert any(url.startswith("ws:") for url in page.requested)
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
