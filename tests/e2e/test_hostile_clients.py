"""Input at and past each of the protocol's limits, with the server's memory and CPU capped. A
bystander edits throughout, and must notice none of it."""

import os
import random
import socket
import ssl
import struct

import pytest

from support import PATIENCE
from support.caps import caps
from support.protocol_client import MIB, Closed, ProtocolClient, encode, unchecked_tls
from support.team import NAME

ZSTD_CHUNK = {"type": "chunk", "encoding": "zstd"}

pytestmark = pytest.mark.usefixtures("bystander")


def zeros_in_zstd(size: int) -> bytes:
    """A frame that does not state its size, of blocks that each repeat one byte (RFC 8878)."""
    block = 128 << 10
    sizes = [min(block, size - start) for start in range(0, size, block)]
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(
        struct.pack("<I", count << 3 | 2 | (index == len(sizes) - 1))
        for index, count in enumerate(sizes))


@pytest.fixture
def server(make_server, request):
    """A test that needs more memory says how many MiB, as this fixture's parameter."""
    return make_server(**caps("scenesyncd", getattr(request, "param", 256))).start()


def assert_dropped(client: ProtocolClient, code: str, cause: str) -> None:
    reason = client.event("error")
    assert reason["code"] == code and cause in reason["message"], reason
    with pytest.raises(Closed):
        client.take()


def test_a_message_may_be_20_mib(server, bystander):
    request = encode({"type": "scenes", "id": 100}, "x")
    with ProtocolClient(server.invite) as client:
        length = struct.pack(">Q", 20 * MIB)
        client.socket.transport.write(b"\x82\xff" + length + bytes(4) + request)
        bystander.assert_undisturbed()
        client.socket.transport.write(b" " * (20 * MIB - len(request)))
        assert client.reply(100)["type"] == "ok"


def test_a_larger_frame_is_refused_before_its_payload(server):
    for size in (20 * MIB + 1, 1 << 40, (1 << 64) - 1):
        with ProtocolClient(server.invite) as client:
            client.socket.transport.write(b"\x82\xff" + struct.pack(">Q", size))
            assert_dropped(client, "limit", "20 MiB")
            assert client.socket.close_code == 1009


def test_a_chunk_may_hold_1_mib(server, bystander):
    with ProtocolClient(server.invite) as client:
        client.send_raw(encode(ZSTD_CHUNK, zeros_in_zstd(MIB)))
        client.send_raw(encode({"type": "chunk"}, bytes(MIB)))
        bystander.assert_undisturbed()
        client.ok("scenes", chunks=2)


def test_a_larger_chunk_or_a_bomb_is_refused(server, bystander):
    for chunk in (encode({"type": "chunk"}, bytes(MIB + 1)),
                  encode(ZSTD_CHUNK, zeros_in_zstd(MIB + 1)),
                  encode(ZSTD_CHUNK, zeros_in_zstd(16 << 30))):
        with ProtocolClient(server.invite) as client:
            client.send_raw(chunk)
            bystander.assert_undisturbed()
            assert_dropped(client, "limit", "1 MiB")


@pytest.mark.skipif("SCENESYNC_TEST_LARGE" not in os.environ,
                    reason="it takes gigabytes of memory: set SCENESYNC_TEST_LARGE")
@pytest.mark.parametrize("server", [2600], indirect=True)
def test_a_body_may_hold_1_gib(server, bystander):
    chunk = encode(ZSTD_CHUNK, zeros_in_zstd(MIB))
    with ProtocolClient(server.invite) as client:
        for _ in range(1024):
            client.send_raw(chunk)
        client.ok("scenes")
        bystander.assert_undisturbed()
        client.send_raw(encode({"type": "chunk"}, "x"))
        assert_dropped(client, "limit", "1024 MiB")


def test_a_stranger_cannot_send_chunks(server):
    with ProtocolClient(server.invite, hello=False) as client:
        client.send_raw(encode(ZSTD_CHUNK, zeros_in_zstd(MIB)))
        assert_dropped(client, "denied", "hello")


def test_headers_that_are_costly_or_broken_are_refused(server):
    start = b'{"type":"scenes","x":'
    for header, code, cause in [(start + b"[" * MIB, "limit", "nested"),
                                (start + b"[" + b"{}," * MIB + b"{}]}", "limit", "values"),
                                (start + b'"\xff"}', "bad_input", "JSON"),
                                (b"", "bad_input", "JSON")]:
        with ProtocolClient(server.invite) as client:
            client.send_raw(header)
            assert_dropped(client, code, cause)


def test_an_http_request_may_be_16_kib(server):
    for size, status in [(16384, b"200"), (16385, b"431")]:
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as peer:
            peer.sendall(b"GET /healthz HTTP/1.1\r\nX: ".ljust(size - 4, b"x") + b"\r\n\r\n")
            assert peer.makefile("rb").readline().split()[1] == status


def test_tls_before_1_3_is_refused(server):
    context = unchecked_tls()
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as peer:
        with pytest.raises(ssl.SSLError, match="(?i)protocol.version"):
            context.wrap_socket(peer)


def test_noise_at_each_layer_ends_only_its_own_connection(server):
    generator = random.Random(1)
    for start in (b"", b"\x16\x03\x01\x00\x20", b"GET / HTTP/1.1\r\n") * 5:
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as peer:
            peer.sendall(start + generator.randbytes(2000))
            assert b"200 OK" not in peer.makefile("rb").read()
    for _ in range(5):
        with ProtocolClient(server.invite) as client:
            client.socket.transport.write(generator.randbytes(100000))
            assert client.event("error")["code"] in ("bad_input", "limit")


def test_stalled_handshakes_and_frames_hold_nobody_up(server, bystander, cleanup):
    for start in (b"", b"\x16", b"\x16\x03\x01\x02\x00\x01", b"GET /sync HTTP/1.1\r\nHo") * 50:
        peer = cleanup.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE))
        peer.sendall(start)
    stalled = cleanup.enter_context(ProtocolClient(server.invite))
    stalled.socket.transport.write(b"\x82\xff" + struct.pack(">Q", 20 * MIB) + bytes(1000))
    bystander.assert_undisturbed()
    with ProtocolClient(server.invite) as newcomer:
        assert b"Door" in newcomer.ok("export", scene=NAME).body
