"""SIGKILL of servers and clients at random moments, under load.

SCENESYNC_KILLS sets how many (12), and SCENESYNC_SEED the choices; the timing is the machine's.
"""

import collections
import itertools
import os
import random
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from support import Process, program, run, wait_for
from support.peer import Peer, batch
from support.team import DOOR, FILE, NAME, exported, moved, share

KILLS = int(os.environ.get("SCENESYNC_KILLS", "12"))
SEED = int(os.environ.get("SCENESYNC_SEED", "1"))


def submit_until(done, server, name, positions):
    """Sends each edit until it is answered. Returns the revision acknowledged for each."""
    acknowledged = {}
    waiting = None
    while waiting or not done.is_set():
        try:
            with Peer(server.port, server.token) as peer:
                while waiting or not done.is_set():
                    waiting = waiting or batch()
                    message = f"{name} {len(acknowledged)}"
                    # Each try has a new value, so carrying out a repeat would show in history.
                    diff = moved(DOOR, next(positions))
                    reply = peer.call("submit", diff, scene=NAME, batch=waiting, message=message)
                    acknowledged[message], waiting = reply["revision"], None
                    time.sleep(0.002)
        except OSError:
            if done.wait(0.01) and not server.running:
                raise
    return acknowledged


class Designer:
    """Creates entities and syncs, with commands that may be killed at any point."""

    def __init__(self, user):
        self.user = user
        self.command = None
        self.killed = 0

    def run(self, *arguments):
        user = self.user
        self.command = Process(user.command(*arguments), cwd=user.folder, env=user.variables())
        code = self.command.wait()
        assert code in (0, 3, -signal.SIGKILL), self.command.err
        self.killed += code == -signal.SIGKILL
        return code

    def work_until(self, done):
        """Returns the names of the entities whose creation was confirmed."""
        names = []
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            name = f"{self.user.name}-{number}"
            if self.run("create", FILE, "--name", name) == 0:
                names.append(name)
            self.run("sync")
        return names


def kill_at_random(server, designers, jobs):
    """Returns how many servers and how many clients it has killed."""
    chance = random.Random(SEED)
    servers = clients = 0
    while servers + clients < KILLS and not any(job.done() for job in jobs):
        time.sleep(chance.uniform(0, 0.25))
        clients = sum(designer.killed for designer in designers)
        if servers <= clients:
            server.kill()
            server.start()
            servers += 1
        elif command := chance.choice(designers).command:
            command.signal(signal.SIGKILL)
    return servers, clients


def whole_log(server):
    with Peer(server.port, server.token) as peer:
        page = peer.call("log", scene=NAME, limit=1000)
        log = page["log"]
        while page["more"]:
            page = peer.call("log", scene=NAME, limit=1000, before=log[-1]["revision"])
            log += page["log"]
    return log


def test_every_acknowledged_edit_is_found_exactly_once(server, admin, join):
    designers = [Designer(join(name)) for name in ("ada", "ben")]
    share(admin, *(designer.user for designer in designers))
    done = threading.Event()
    positions = itertools.count(1)
    with ThreadPoolExecutor(4) as pool:
        bots = [pool.submit(submit_until, done, server, name, positions) for name in "AB"]
        hands = [pool.submit(designer.work_until, done) for designer in designers]
        try:
            servers, clients = kill_at_random(server, designers, bots + hands)
            wait_for(lambda: server.metrics()["scenesync_revisions_total"], "more work")
        finally:
            done.set()
    acknowledged = {**bots[0].result(), **bots[1].result()}
    created = hands[0].result() + hands[1].result()

    for designer in designers * 2:
        designer.user.run("sync")
    scene = exported(admin)
    tags = collections.Counter(re.findall(r"Tag: (\S+)", scene))
    assert set(created) <= set(tags) and set(tags.values()) == {1}
    for designer in designers:
        assert sorted(designer.user.read(FILE).splitlines()) == sorted(scene.splitlines())
    logged = [(e["message"], e["revision"]) for e in whole_log(server) if e["author"] == "admin"]
    assert sorted(logged[:-1]) == sorted(acknowledged.items())
    assert admin.json("conflicts", NAME) == []
    run([program("scenesyncd"), "--data", server.data, "--verify"])
    print(f"killed {servers} servers and {clients} clients; "
          f"found {len(acknowledged)} edits and {len(created)} entities")
