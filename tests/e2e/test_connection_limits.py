"""The limits on connections, each just below and past it, while a good client carries on."""

import contextlib
import json
import os
import resource
import secrets
import socket
import time

import pytest

from support import PATIENCE, level, set_field, wait_for
from support.bystander import Bystander
from support.caps import caps
from support.peer import Peer, batch
from support.protocol_client import MIB
from support.team import CRATE, NAME, exported, share


@pytest.fixture
def make_server(make_server):
    """Every server here has its memory and CPU capped."""

    def capped(*flags, wrapper=(), mib=256):
        cap = caps("scenesyncd", mib)
        return make_server(*flags, wrapper=[*cap["wrapper"], *wrapper], env=cap["env"])

    return capped


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), PATIENCE)


def everything_from(client):
    try:
        return client.makefile("rb").read()
    except ConnectionResetError:
        return b""


def test_signing_in_has_a_deadline_at_every_stage(make_server):
    server = make_server("--sign-in-timeout", "2s").start()
    with connect(server) as silent, connect(server) as in_tls, connect(server) as in_http, \
            Peer(server.port) as upgraded, Peer(server.port, server.token) as member:
        in_tls.sendall(b"\x16\x03\x01")
        in_http.sendall(b"GET / HTTP/1.1\r\n")
        assert "limit of 2 s" in upgraded.receive()["message"]
        assert [everything_from(client) for client in (silent, in_tls, in_http)] == [b""] * 3
        member.call("scenes")


def test_signing_in_may_be_slow_and_by_default_has_10_s(server):
    with Peer(server.port) as slow, Peer(server.port) as silent:
        time.sleep(5)  # any closer to the deadline, and a busy machine would miss it
        slow.call("hello", protocol=1, token=server.token)
        assert "limit of 10 s" in silent.receive()["message"]
        slow.call("scenes")


def test_a_stranger_may_send_16_kib(server):
    def greet(size):
        fields = {"protocol": 1, "token": server.token, "padding": ""}
        bare = 8 + len(json.dumps({"type": "hello", "id": 1, **fields}))  # with the frame's header
        with Peer(server.port) as peer:
            return peer.request("hello", **{**fields, "padding": "x" * (size - bare)})

    assert greet(16384)["type"] == "ok"
    refusal = greet(16385)
    assert refusal["code"] == "limit" and "16 KiB" in refusal["message"]
    assert server.get("/healthz", {"X-Padding": "x" * 16000})[0] == 200
    assert server.get("/healthz", {"X-Padding": "x" * 17000})[0] == 431


def test_a_large_request_may_follow_hello_without_waiting(server):
    with Peer(server.port) as peer:
        peer.send("hello", protocol=1, token=server.token)
        peer.call("scenes", "x" * 200000)


def test_a_reader_just_under_16_mib_behind_is_kept(make_server):
    server = make_server("--peer-timeout", "1h").start()
    with Peer(server.port, server.token) as writer, Peer(server.port, server.token) as reader:
        writer.call("publish", level(), name=NAME, batch=batch())
        reader.call("open", scene=NAME)
        # The system's own buffers take an unknown amount first, so go by the server's count.
        for _ in range(400):
            rename = set_field(CRATE, "TagComponent.Tag", f"n{secrets.token_hex(50_000)}")
            head = writer.call("submit", rename, scene=NAME, batch=batch())["revision"]
            if server.metrics()["scenesync_queued_bytes"] > 15.75 * MIB:
                break
        assert 15.75 * MIB < server.metrics()["scenesync_queued_bytes"] <= 16 * MIB
        assert [reader.receive()["revision"] for _ in range(1, head)] == list(range(2, head + 1))
        reader.call("scenes")


def test_a_client_past_the_limit_is_told_so_and_gets_in_later(make_server, make_user):
    server = make_server("--max-connections", 2).start()
    admin = make_user("admin", server.invite)
    with Peer(server.port, server.token), Peer(server.port, server.token):
        assert "limit of 2 connections" in admin.run("scenes", code=3).err
        assert server.get("/healthz")[0] == 200
    wait_for(lambda: server.metrics()["scenesync_connections"] == 0, "room")
    admin.run("scenes")


@pytest.mark.skipif(not os.environ.get("SCENESYNC_THOROUGH"), reason="set SCENESYNC_THOROUGH")
def test_4096_clients_may_sign_in_and_no_more(make_server, cleanup):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < 4500:
        pytest.skip("the hard limit on open files is too low")
    server = make_server("--peer-timeout", "1h").start()
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4500), hard))
    token = server.token
    members = [cleanup.enter_context(Peer(server.port, token)) for _ in range(4096)]
    with Peer(server.port) as late:
        assert "limit of 4096" in late.request("hello", protocol=1, token=token)["message"]
    members[0].call("scenes")


def test_a_flood_of_idle_sockets_keeps_nobody_out(make_server, make_user, cleanup):
    few_files = ["sh", "-c", 'ulimit -n 160 && exec "$@"', "sh"]
    server = make_server("--sign-in-timeout", "10m", wrapper=few_files).start()
    assert "allows only 72 clients" in server.log
    with contextlib.closing(Bystander(server)):
        for _ in range(300):
            cleanup.enter_context(connect(server))
        assert "Door" in exported(make_user("admin", server.invite))
    assert server.metrics()["scenesync_connections_refused_total"] >= 200


def test_the_soft_limit_on_open_files_is_raised(make_server):
    wrapper = ["sh", "-c", 'ulimit -Sn 100 && exec "$@"', "sh"]
    server = make_server("--max-connections", 500, wrapper=wrapper).start()
    assert server.metrics()["scenesync_connections_limit"] == 500


def test_a_peer_that_answers_no_ping_is_dropped(make_server):
    server = make_server("--peer-timeout", "3s").start()
    with Peer(server.port, server.token) as dead, Peer(server.port, server.token) as idle:
        while idle.pings < 4:
            idle.next_frame()
        assert server.metrics()["scenesync_connections_timed_out_total"] == 1
        idle.call("scenes")
        with pytest.raises(ConnectionError):
            dead.call("scenes")


def test_failed_sign_ins_are_slowed_but_a_good_token_is_not(server, cleanup):
    began = time.monotonic()
    mistaken = [cleanup.enter_context(Peer(server.port)) for _ in range(12)]
    for peer in mistaken:
        peer.send("hello", protocol=1, token="wrong")
    wait_for(lambda: server.metrics()["scenesync_sign_in_failures_total"] == 12, "the failures")
    Peer(server.port, server.token).close()
    assert [peer.receive()["code"] for peer in mistaken] == ["denied"] * 12
    assert time.monotonic() - began > 1.5
    assert server.log.count("refused a sign-in") == 5


def test_an_idle_scene_leaves_memory_and_comes_back(make_server, make_user):
    server = make_server("--unload-after", "200ms").start()
    admin = make_user("admin", server.invite)
    share(admin)
    before = exported(admin)
    wait_for(lambda: server.metrics()["scenesync_loaded_scenes"] == 0, "the scene to be unloaded")
    assert exported(admin) == before
