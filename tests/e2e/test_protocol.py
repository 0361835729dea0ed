"""A client that was written from docs/protocol.md alone, on another WebSocket library."""

import pytest

from support import entity, scene
from support.protocol_client import MIB, Closed, ProtocolClient, encode
from support.team import DOOR, FILE, NAME, exported, moved, share


def test_it_joins_edits_and_follows(admin):
    share(admin)
    with ProtocolClient(admin.run("invite", "script").out.strip()) as client:
        assert (client.hello["user"], client.hello["role"]) == ("script", "editor")
        opened = client.ok("open", scene=NAME)
        assert (opened["mode"], opened.body.decode()) == ("snapshot", admin.read(FILE))

        batch = client.batch()
        result = client.ok("submit", moved(DOOR, 5), scene=opened["scene"], batch=batch)
        assert (result["revision"], result["changes"], result["conflicts"]) == (2, 1, [])
        assert client.event("revision")["batch"] == batch
        assert client.ok("submit", moved(DOOR, 5), scene=NAME, batch=batch)["duplicate"]

        admin.run("sync")
        assert "[5, 0, 0]" in admin.read(FILE)
        admin.run("submit", NAME, "-", stdin=moved(DOOR, 6))
        event = client.event("revision")
        assert (event["revision"], event["author"]) == (3, "admin")
        assert b"[6, 0, 0]" in event.body


def test_a_large_body_crosses_in_chunks_both_ways(admin):
    text = scene(*(entity(id, "x" * (MIB // 2)) for id in range(1, 6)))
    with ProtocolClient(admin.invite) as client:
        client.ok("publish", text, name=NAME, batch=client.batch())
        reply = client.ok("export", scene=NAME)
    assert reply["chunks"] >= 3
    assert reply.body.decode() == text == exported(admin)


def test_text_frames_fragments_pings_and_closing(server):
    with ProtocolClient(server.invite) as client:
        client.send_raw('{"type":"scenes","id":100,"unknown":"é"}')
        assert client.reply(100)["scenes"] == []
        request = encode({"type": "scenes", "id": 101})
        client.wait(client.socket.send([request[:5], request[5:9], request[9:]]))
        assert client.reply(101)["type"] == "ok"
        client.wait(client.wait(client.socket.ping(b"anyone there?")))
        assert client.call("no_such_request")["code"] == "bad_input"
    assert client.socket.close_code == 1000


@pytest.mark.parametrize("protocol, token, code", [(1, "wrong", "denied"), (2, None, "version")])
def test_a_refused_hello_ends_the_connection(server, protocol, token, code):
    with ProtocolClient(server.invite, hello=False) as client:
        client.send("hello", protocol=protocol, token=token or client.token)
        assert client.take()["code"] == code
        with pytest.raises(Closed):
            client.call("scenes")
