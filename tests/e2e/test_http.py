"""The HTTP routes, and TLS: our own certificate, an operator's, and nginx in front."""

import http.client
import shutil
import socket
import ssl
import sys

import pytest

from support import PATIENCE, Process, program, run, set_field, wait_for
from support.certificates import Authority
from support.peer import Peer
from support.process import ROOT
from support.protocol_client import unchecked_tls
from support.server import reserve_port
from support.team import (CRATE, DOOR, FILE, NAME, POSITION, exported, move, need_namespace,
                          need_program, share)


def test_routes_share_one_connection_over_tls(server):
    connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=unchecked_tls())
    answers = []
    for method, path in [("GET", "/healthz?x=1"), ("HEAD", "/"), ("GET", "/../admin.invite"),
                         ("GET", "/sync"), ("POST", "/healthz")]:
        connection.request(method, path)
        response = connection.getresponse()
        answers.append((response.status, bool(response.read())))
    connection.close()
    assert answers == [(200, True), (200, False), (404, True), (426, True), (405, True)]


def test_the_page_comes_with_its_security_headers(server):
    status, headers, body = server.get("/")
    assert (status, headers.get_content_type()) == (200, "text/html") and b"<title>" in body
    assert "default-src 'none'" in headers["Content-Security-Policy"]


def test_pipelined_requests_are_all_answered_however_late_they_are_read(make_server):
    server = make_server("--sign-in-timeout", "10m").start()
    request = b"GET /metrics HTTP/1.1\r\nHost: x\r\n%s\r\n"
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as client:
        client.sendall(request % b"" * 999 + request % b"Connection: close\r\n")
        assert client.makefile("rb").read().count(b"HTTP/1.1 200") == 1000


def test_only_the_servers_own_page_may_open_a_websocket(make_server):
    server = make_server("--public-address", "https://levels.test").start()
    expected = {f"http://{server.address}": 101, "https://levels.test": 101, "null": 403,
                "http://levels.test": 403, "https://levels.test.other.test": 403,
                "http://127.0.0.1": 403, f"http://{server.address}0": 403}
    for origin, status in expected.items():
        with Peer(server.port, origin=origin) as peer:
            assert peer.status == status, origin


@pytest.mark.parametrize("flags, status", [([], "403"), (["--no-tls"], "200")])
def test_plain_http_from_another_address_needs_no_tls(tmp_path, cleanup, flags, status):
    # The address exists only in a network namespace that is made here.
    ip = need_program("ip")
    setup = f'{ip} link set lo up && {ip} address add 192.0.2.1/32 dev lo && exec "$@"'
    server = Process([*need_namespace("--net"), "sh", "-c", setup, "sh", program("scenesyncd"),
                      "--data", tmp_path / "data", "--listen", "0.0.0.0:7420", *flags])
    cleanup.callback(server.stop)
    server.wait_for_output("listening on")
    inside = ["nsenter", "--target", server.pid, "--user", "--net", "--preserve-credentials"]
    ask = ("import http.client as h; c = h.HTTPConnection('192.0.2.1', 7420); "
           "c.request('GET', '/healthz'); print(c.getresponse().status)")
    assert run([*inside, sys.executable, "-c", ask]).out.strip() == status
    for address in ("0.0.0.0:7420", "192.0.2.1:7420"):
        run([*inside, program("scenesyncd"), "--health-check", "--listen", address])

    # With no public address, an invite names the one by which the admin came.
    invite = server.out.strip().replace("127.0.0.1", "192.0.2.1")
    made = run([*inside, program("scenesync"), "invite", "ada"], env={"SCENESYNC_URL": invite})
    assert "://192.0.2.1:7420/" in made.out


def test_metrics_count_the_work_and_name_nobody(server, admin, join):
    ada = join("ada")
    share(ada)
    move(ada, DOOR, 1)
    admin.run("submit", NAME, "-", stdin=set_field(DOOR, POSITION, [2, 0, 0], [0, 0, 0]), code=1)
    with Peer(server.port, server.token):
        wait_for(lambda: server.metrics()["scenesync_connections"] == 1, "the others to leave")
    metrics = server.metrics()
    assert metrics["scenesync_conflicts_total"] == metrics["scenesync_open_conflicts"] == 1
    assert metrics["scenesync_revisions_total"] == 3
    assert metrics["scenesync_commit_duration_seconds_count"] >= 3
    assert metrics["scenesync_disk_sync_duration_seconds_sum"] > 0
    assert metrics["scenesync_store_size_bytes"] > 0 == metrics["scenesync_queue_depth"]
    text = server.get("/metrics")[2]
    assert b"ada" not in text and NAME.encode() not in text


def test_promtool_accepts_the_metrics(server):
    run([need_program("promtool"), "check", "metrics"], stdin=server.get("/metrics")[2])


def test_a_renewed_certificate_is_taken_up_with_no_restart(tmp_path, make_server, make_user):
    authority = Authority(tmp_path)
    live, renewed = authority.issue("live"), authority.issue("renewed")
    server = make_server("--tls-cert", live[0], "--tls-key", live[1]).start()
    admin = make_user("admin", server.invite)
    assert "fingerprint" not in server.invite
    assert "certificate" in admin.run("scenes", code=4).err
    admin.env = authority.variables

    def served():
        return ssl.get_server_certificate(("127.0.0.1", server.port))

    with Peer(server.port, server.token, tls=True) as connected:
        first = served()
        shutil.copy(renewed[0], live[0])
        server.process.wait_for_output("keeping the present certificate")
        assert served() == first
        shutil.copy(renewed[1], live[1])
        wait_for(lambda: served() == renewed[0].read_text(), "the new certificate")
        connected.call("scenes")
    admin.run("scenes")


def test_a_certificate_with_the_wrong_key_is_refused_by_name(tmp_path):
    authority = Authority(tmp_path)
    result = run([program("scenesyncd"), "--listen", "127.0.0.1:0", "--tls-cert",
                  authority.issue("one")[0], "--tls-key", authority.issue("two")[1]],
                 cwd=tmp_path, code=2)
    assert "one.pem with" in result.err and "two.key" in result.err


@pytest.mark.parametrize("prefix", ["", "/scenes"])
def test_it_works_behind_nginx(tmp_path, cleanup, make_server, make_user, prefix):
    nginx = need_program("nginx")
    port = cleanup.enter_context(reserve_port()).getsockname()[1]
    server = make_server("--no-tls", "--public-address", f"127.0.0.1:{port}{prefix}").start()
    authority = Authority(tmp_path)
    for file, name in zip(authority.issue("site"), ["fullchain.pem", "privkey.pem"]):
        file.rename(tmp_path / name)
    site = (ROOT / "deploy" / "nginx.conf").read_text()
    for shipped, here in [("listen 443", f"listen 127.0.0.1:{port}"),
                          ("127.0.0.1:7420", server.address),
                          ("location / ", f"location {prefix}/ "),
                          ("/etc/letsencrypt/live/levels.example.com", str(tmp_path))]:
        site = site.replace(shipped, here)
    folders = "".join(f"{kind}_temp_path {kind};"
                      for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
        f"http {{ access_log off; {folders}\n{site}}}")
    proxy = Process([nginx, "-p", tmp_path, "-c", "nginx.conf"])
    cleanup.callback(proxy.stop)

    admin = make_user("admin", server.invite)
    wait_for(lambda: admin.run("scenes", code=None).code == 4, "nginx, which is not yet trusted")
    admin.env = authority.variables
    ada = make_user("ada", admin.run("invite", "ada").out.strip())
    ada.env = authority.variables
    assert ada.invite.startswith(f"scenesync://127.0.0.1:{port}{prefix}/#")
    share(admin, ada)
    ada.spawn("watch")
    move(admin, CRATE, 7)
    wait_for(lambda: "[7, 0, 0]" in ada.read(FILE), "the edit to come through nginx")
    assert ada.read(FILE) == exported(admin)
