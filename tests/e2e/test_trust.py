"""Whom the client will hand its token to."""

import re

from support.certificates import Authority


def test_a_different_fingerprint_is_refused(server, make_user):
    user = make_user("ada", re.sub("fingerprint=.*", "fingerprint=" + "0" * 64, server.invite))
    refusal = user.run("scenes", code=4).err
    assert "fingerprint" in refusal and server.token not in refusal


def test_a_self_signed_certificate_needs_its_fingerprint(server, make_user):
    user = make_user("ada", re.sub("&fingerprint=.*", "", server.invite))
    assert "not trusted" in user.run("scenes", code=4).err


def test_an_authority_vouches_only_for_the_name_it_signed(tmp_path, make_server, make_user):
    authority = Authority(tmp_path)
    certificate, key = authority.issue("site")
    server = make_server("--tls-cert", certificate, "--tls-key", key).start()
    user = make_user("ada", server.invite)
    user.env = authority.variables
    user.run("scenes")
    user.invite = server.invite.replace("127.0.0.1", "localhost")
    assert "not for the host localhost" in user.run("scenes", code=4).err


def test_a_server_without_tls_is_not_fallen_back_to(make_server, make_user):
    server = make_server("--no-tls").start()
    user = make_user("ada", server.invite.replace("scenesync+plain:", "scenesync:"))
    assert "TLS" in user.run("scenes", code=3).err
