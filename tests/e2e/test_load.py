"""Every kind of work at once. `tests/run threads` runs this under ThreadSanitizer."""

from concurrent.futures import ThreadPoolExecutor

from support import entity, scene, wait_for
from support.peer import Peer, batch
from support.team import FILE, NAME, exported, moved

WRITERS = 4
EDITS = 60
FOLLOWERS = 80  # more than one turn of the server's loop writes to
LAST = 1 + WRITERS * EDITS


def write(server, number):
    with Peer(server.port, server.token, tls=True) as peer:
        for x in range(1, EDITS + 1):
            peer.call("submit", moved(number + 1, x), scene=NAME, batch=batch())


def entities(text):
    return sorted(block.strip() for block in text.split("- Entity:"))


def look_around(server, admin, writers):
    for round in range(100):
        admin.run("export", NAME, "--at", 1)
        admin.run("log", NAME)
        admin.run("blame", NAME, "Prop1")
        admin.run("backup", f"{round}.backup")
        admin.write(f"copy{round}.hazel", admin.read(FILE))
        admin.run("publish", f"copy{round}.hazel")
        assert server.get("/healthz")[0] == server.get("/metrics")[0] == 200
        if all(writer.done() for writer in writers):
            return


def test_followers_see_every_revision_in_order_amid_other_work(make_server, make_user, cleanup):
    server = make_server("--backup-every", "300ms", "--unload-after", "100ms",
                         "--peer-timeout", "1h").start()
    admin, ada = make_user("admin", server.invite), make_user("ada", server.invite)
    # Large enough for the work on it to leave the server's loop.
    admin.write(FILE, scene(*(entity(id, f"Prop{id}") for id in range(1, 1001))))
    admin.run("publish", FILE, "--as", NAME)
    ada.run("clone", NAME, FILE)
    ada.spawn("watch")
    followers = [cleanup.enter_context(Peer(server.port, server.token)) for _ in range(FOLLOWERS)]
    for follower in followers:
        follower.call("open", scene=NAME, live=True)

    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(write, server, number) for number in range(WRITERS)]
        look_around(server, admin, writers)
    for writer in writers:
        writer.result()

    for follower in followers:
        assert [follower.receive()["revision"] for _ in range(1, LAST)] == [*range(2, LAST + 1)]
    final = exported(admin)
    assert final.count(f"[{EDITS}, 0, 0]") == WRITERS
    # A working file has its entities in an order of its own.
    wait_for(lambda: entities(ada.read(FILE)) == entities(final), "the watcher to catch up")
