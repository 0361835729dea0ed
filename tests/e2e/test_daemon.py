"""Starting and stopping scenesyncd: settings, the first start, the data folder and logs."""

import json
import re
import signal
import stat

import pytest

from support import Process, level, program, run, wait_for
from support.peer import Peer, batch
from support.server import invite_field
from support.team import DOOR, NAME, moved, need_namespace, share


def scenesyncd(*flags, **options):
    return run([program("scenesyncd"), *flags], **options)


def test_the_first_start_prints_the_invite_and_keeps_it_private(server):
    invite = server.invite
    assert re.fullmatch(rf"scenesync://{server.address}/#token=\S+&fingerprint=\w{{64}}", invite)
    assert server.process.out == invite + "\n" == (server.data / "admin.invite").read_text()
    assert stat.S_IMODE((server.data / "admin.invite").stat().st_mode) == 0o600
    assert all(path.stat().st_mode & 0o077 == 0 for path in [server.data, *server.data.iterdir()])

    server.restart()
    assert (server.invite, server.process.out) == (invite, "")


def test_only_the_invite_file_holds_the_token(server):
    token = server.token.encode()
    assert [p.name for p in server.data.iterdir() if token in p.read_bytes()] == ["admin.invite"]


def test_an_invite_file_that_was_taken_away_stays_away(server):
    token = server.token
    (server.data / "admin.invite").unlink()
    server.restart()
    assert not (server.data / "admin.invite").exists()
    Peer(server.port, token).close()


def test_a_lost_admin_invite_is_replaced_while_the_server_runs(server, make_user):
    old = server.invite
    new = scenesyncd("--data", server.data, "--new-admin-invite").out.strip()
    assert new == server.invite != old
    make_user("operator", new).run("users")


def test_with_no_flags_but_port_zero_it_uses_the_current_folder(tmp_path, cleanup, make_user):
    process = Process([program("scenesyncd"), "--listen=127.0.0.1:0"], cwd=tmp_path)
    cleanup.callback(process.stop)
    process.wait_for_output("listening on")
    invite = (tmp_path / "scenesync-data" / "admin.invite").read_text().strip()
    assert make_user("admin", invite).json("scenes") == []


def test_a_flag_beats_its_variable(make_server):
    variables = {"SCENESYNCD_MAX_CONNECTIONS": "5", "SCENESYNCD_NO_TLS": "true"}
    server = make_server("--max-connections", 9, env=variables).start()
    assert server.metrics()["scenesync_connections_limit"] == 9
    assert server.invite.startswith("scenesync+plain://")


@pytest.mark.parametrize("flags, start, pinned", [
    (["--public-address", "levels.test:99"], "scenesync://levels.test:99/#", True),
    (["--public-address", "[2001:db8::1]:99"], "scenesync://[2001:db8::1]:99/#", True),
    (["--no-tls", "--public-address", "levels.test:443"], "scenesync://levels.test:443/#", False),
    (["--no-tls", "--public-address", "https://a.test/s/"], "scenesync://a.test:443/s/#", False),
    (["--no-tls", "--public-address", "http://a.test"], "scenesync+plain://a.test:80/#", False),
])
def test_invites_name_the_public_address(server, flags, start, pinned):
    token = server.token
    server.flags = flags
    server.restart()
    with Peer(server.port, token) as admin:
        invites = [server.invite, admin.call("invite", user="ada")["invite"]]
    assert server.token == token
    assert all(url.startswith(start) and ("fingerprint" in url) == pinned for url in invites)


@pytest.mark.parametrize("flags, words", [
    (["--lisen", "x"], "--lisen is not a flag"),
    (["--data"], "--data needs a value"),
    (["--data", "--no-tls"], "--data needs a value"),
    (["--listen", "127.0.0.1:70000"], "port is not a number"),
    (["--public-address", "two words"], "--public-address"),
    (["--tls-cert", "a.pem"], "give both"),
    (["--tls-cert", "a.pem", "--tls-key", "a.key", "--no-tls"], "contradict"),
    (["--backup-every", "6"], "such as 500ms"),
    (["--max-connections", "0"], "a number from 1"),
    (["--log-format", "xml"], "give text|json"),
    (["--verify", "--trim", "1d"], "only one of"),
    (["--verify"], "name the server's folder with --data"),
    (["--restore", "absent.backup"], "cannot read absent.backup"),
])
def test_bad_settings_are_explained_and_change_nothing(tmp_path, flags, words):
    assert words in scenesyncd(*flags, cwd=tmp_path, code=2).err
    assert list(tmp_path.iterdir()) == []


def test_a_bad_variable_is_named(tmp_path):
    result = scenesyncd(env={"SCENESYNCD_PEER_TIMEOUT": "soon"}, cwd=tmp_path, code=2)
    assert "SCENESYNCD_PEER_TIMEOUT" in result.err


def test_a_second_server_is_refused_the_folder_or_the_port(server, tmp_path):
    same_folder = scenesyncd("--data", server.data, "--listen", "127.0.0.1:0", code=2)
    assert "in use by another scenesyncd" in same_folder.err
    same_port = scenesyncd("--data", tmp_path / "other", "--listen", server.address, code=2)
    assert "address already in use" in same_port.err
    assert server.get("/healthz")[0] == 200


def test_the_health_check_flag_follows_the_server(server):
    scenesyncd("--health-check", "--listen", server.address)
    server.stop()
    assert "no answer" in scenesyncd("--health-check", "--listen", server.address, code=1).err


def test_sigterm_answers_or_refuses_every_request_and_says_why(server, admin):
    share(admin)
    with Peer(server.port, server.token) as peer:
        for x in range(1, 201):
            peer.send("submit", moved(DOOR, x), scene=NAME, batch=batch())
        messages = [peer.receive()]
        server.process.signal(signal.SIGTERM)
        while "re" in messages[-1]:
            messages.append(peer.receive())
    assert messages[-1]["code"] == "unreachable" and "stopping" in messages[-1]["message"]
    assert server.process.wait() == 0

    server.start()
    acknowledged = sum(message["type"] == "ok" for message in messages)
    assert admin.json("scenes")[0]["revision"] == 1 + acknowledged


def test_sigterm_works_on_process_number_one(make_server):
    wrapper = need_namespace("--pid", "--fork", "--mount-proc", "--kill-child")
    server = make_server(wrapper=wrapper).start()
    with open(f"/proc/{server.process.pid}/task/{server.process.pid}/children") as children:
        run(["sh", "-c", f"kill -TERM {children.read()}"])
    assert server.process.wait() == 0


@pytest.mark.parametrize("format", ["text", "json"])
def test_logs_are_whole_lines_and_hold_no_token(make_server, make_user, format):
    server = make_server("--log-format", format, "--log-level", "debug").start()
    admin = make_user("admin", server.invite)
    token = invite_field(admin.run("invite", "ada").out.strip(), "token")
    admin.write("a.hazel", level())
    admin.run("publish", "a.hazel", "--as", 'The "Bay"')
    with Peer(server.port) as stranger:
        assert stranger.request("hello", protocol=1, token=token + "x")["code"] == "denied"
    server.get(f"/?token={token}")
    wait_for(lambda: "refused a sign-in from 127.0.0.1" in server.log, "the refusal to be logged")
    server.stop()

    assert token not in server.log and server.token not in server.log
    lines = server.log.splitlines()
    if format == "json":
        lines = ["{time} {level} {message}".format(**json.loads(line)) for line in lines]
    assert all(re.match(r"\d{4}-\d\d-\d\dT[\d:.]{12}Z (warning|info|debug) ", s) for s in lines)
    assert any('The "Bay"' in line for line in lines)
