"""Random work on a project's folders with the real programs, through kills and restores.

tests/project_simulation has the same rules at far greater length, but no files.
"""

import os
import random
import re
import shutil

import pytest

from support import entity, program, run, scene
from support.interference import interfere

SEEDS = int(os.environ.get("SCENESYNC_SEEDS", 1))
PATHS = [f"{folder}{name}.hazel" for folder in ("", "Caves/") for name in "ABC"]


def levels(user):
    return {path.relative_to(user.folder).as_posix(): path.read_text()
            for path in user.folder.glob("**/*.hazel") if ".scenesync" not in path.parts}


def names_in(texts):
    return sorted(name for text in texts for name in re.findall(r"Tag: (\w+)", text))


class Walk:
    def __init__(self, seed, admin, team, server, backup):
        self.random = random.Random(seed)
        self.admin, self.team, self.server, self.backup = admin, team, server, backup
        self.made = []

    def thing(self):
        self.made.append(f"T{len(self.made)}")
        return entity(self.random.getrandbits(60), self.made[-1])

    def use_a_path(self, user):
        """Makes a level at a free path or moves one there, or adds to the level that has it."""
        present = levels(user)
        path = self.random.choice([*PATHS, *sorted(present)])
        if path in present:
            user.write(path, present[path].rstrip("\n") + "\n" + self.thing())
        elif present and self.random.random() < 0.6:
            source = self.random.choice(sorted(present))
            (user.folder / path).parent.mkdir(exist_ok=True)
            (user.folder / source).rename(user.folder / path)
            path = f"{source} -> {path}"
        else:
            user.write(path, scene(self.thing(), self.thing(), self.thing()))
        print(user.name, path, self.made[-1])

    def archive(self, user):
        found = self.admin.json("scenes", "--archived")
        if found:
            chosen = self.random.choice(sorted(found, key=lambda each: each["name"]))
            print("archive", chosen["name"], not chosen["archived"])
            self.admin.run("archive", chosen["name"], *["--undo"][:chosen["archived"]], code=None)

    def sync(self, user):
        result = user.run("sync", code=None)
        print(user.name, "syncs:", result.err)
        assert result.code in (0, 1, 2)

    def be_killed(self, user):
        step = self.random.randint(1, 25)
        result = interfere(user, "kill", step, "sync")
        print(user.name, "is killed at", step, result and result.err)

    def restore(self, user):
        print("restore" if self.backup.exists() else "backup")
        if not self.backup.exists():
            self.admin.run("backup", self.backup)
            return
        self.server.stop()
        shutil.rmtree(self.server.data)
        run([program("scenesyncd"), "--data", self.server.data, "--restore", self.backup])
        self.server.start()
        self.backup.unlink()

    def step(self):
        user = self.random.choice(self.team)
        acts = [self.use_a_path, self.sync, self.be_killed, self.archive, self.restore]
        self.random.choices(acts, [10, 6, 3, 1, 2])[0](user)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_that_anyone_made_is_lost(seed, admin, join, server, tmp_path):
    team = [join("ada"), join("ben")]
    team[0].run("init", "--name", "game")
    team[1].run("join", team[1].invite)
    walk = Walk(seed, admin, team, server, tmp_path / "backup")
    for _ in range(40):
        walk.step()

    for user in team * 3:
        walk.sync(user)
    scenes = admin.json("scenes", "--archived")
    exports = {found["path"]: admin.run("export", found["name"]).out for found in scenes}
    # What the server lacks must wait in a file that its author is told of, or that is set aside.
    waiting = []
    for user in team:
        report = user.json("sync", code=None)
        flagged = {found["file"] for found in report["files"] if found["state"] != "in_step"}
        flagged |= {notice["file"] for notice in report["notices"]}
        waiting += [text for path, text in levels(user).items() if path in flagged]
        waiting += [path.read_text() for path in user.folder.glob(".scenesync/*/aside/*")]
        wanted = {found["path"] for found in scenes if not found["archived"]}
        assert {path: names_in([text]) for path, text in levels(user).items()
                if path not in flagged} == {path: names_in([exports[path]])
                                            for path in wanted - flagged}
    assert set(names_in([*exports.values(), *waiting])) == set(walk.made)
