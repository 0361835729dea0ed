"""Runs the shell steps of the recipes in deploy/ci, as their runners would."""

import os
import re
import shutil

import pytest
import yaml
from support import level, run, set_field
from support.process import BIN, ROOT
from support.server import invite_field

MAIN, PREFAB = "Assets/Scenes/Main.hazel", "Assets/Prefabs/Player.hprefab"
MOVE = "TransformComponent.Translation"


def github_job(name):
    recipe = yaml.safe_load((ROOT / "deploy/ci/github-actions.yml").read_text())
    job = recipe["jobs"][name]
    return {**recipe["env"], **job.get("env", {})}, [s["run"] for s in job["steps"] if "run" in s]


def gitlab_job(name):
    recipe = yaml.safe_load((ROOT / "deploy/ci/gitlab-ci.yml").read_text())
    job = recipe[name]
    return {**recipe["variables"], **job.get("variables", {})}, ["\n".join(job["script"])]


@pytest.mark.parametrize("job", [github_job, gitlab_job])
def test_a_recipe_gates_exports_commits_and_pushes(job, admin, local, tmp_path):
    origin = tmp_path / "origin.git"
    runner = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "HOME": str(local.home),
              "GITHUB_SHA": "abc123", "CI_COMMIT_SHA": "abc123", "CI_COMMIT_BRANCH": "main",
              "PUSH_URL": str(origin)}

    def git(*arguments):
        return run(["git", "-c", "user.name=a", "-c", "user.email=a@example.invalid", *arguments],
                   cwd=local.folder, env=runner).out

    for path in MAIN, PREFAB:
        admin.write(path, level())
    admin.run("init", "--name", "game")
    admin.run("checkpoint", "beta")
    secrets = {}
    for role in "viewer", "editor":
        invite = admin.run("invite", f"ci-{role}", "--role", role, "--project", "game").out.strip()
        token = invite_field(invite, "token")
        secrets |= {f"SCENESYNC_{role.upper()}_URL": invite,
                    f"SCENESYNC_{role.upper()}_TOKEN": token,
                    "SCENESYNC_SERVER": invite.replace(f"token={token}&", "")}

    def run_job(name, code=0):
        git("clean", "-fdxq")
        variables, steps = job(name)
        url = re.sub(r"\$(?:\{\{ secrets\.)?(\w+)(?: \}\})?", lambda name: secrets[name[1]],
                     variables["SCENESYNC_URL"])
        for step in steps:
            run(["sh", "-ec", step], cwd=local.folder, code=code,
                env={**runner, **variables, "SCENESYNC_URL": url, "SCENE_BRANCH": "night"})

    def in_git():
        return git("-C", origin, "ls-tree", "-r", "--name-only", "main", "Assets").split()

    git("init", "--bare", "--initial-branch", "main", origin)
    git("clone", origin, ".")
    generator = f"#!/bin/sh\nscenesync set \"$1\" Door {MOVE} '[7, 0, 0]'\n"
    local.write("tools/generate", generator).chmod(0o755)
    local.write("scenesync.yaml", admin.read("scenesync.yaml"))
    git("add", "--all")
    git("commit", "-m", "Begin")

    run_job("check")
    for _ in range(2):
        run_job("push-generated")
        run_job("commit-to-git")
    assert [entry["message"] for entry in admin.json("log", MAIN)][:-1] == ["Generated from abc123"]
    assert git("-C", origin, "rev-list", "--count", "main") == "2\n"
    assert in_git() == [PREFAB, MAIN]
    assert git("-C", origin, "show", f"main:{MAIN}") == level().replace("[0, 0, 0]", "[7, 0, 0]", 1)

    admin.run("rename", PREFAB, "game/Assets/Hero.hprefab")
    run_job("commit-to-git")
    assert in_git() == ["Assets/Hero.hprefab", MAIN]
    run_job("export")
    assert [local.read(f"build/{path}") for path in (MAIN, PREFAB)] == [level(), level()]

    admin.run("branch", "create", "night")
    admin.run("submit", MAIN, "-", "--branch", "night", stdin=set_field(102, MOVE, (1, 0, 0)))
    run_job("check-branch")
    admin.run("submit", MAIN, "-", stdin=set_field(102, MOVE, (2, 0, 0)))
    run_job("check-branch", code=1)

    admin.run("submit", MAIN, "-", stdin=set_field(101, MOVE, (1, 0, 0), (9, 9, 9)), code=1)
    run_job("check", code=1)


def test_a_workspace_restored_from_a_cache_sends_each_edit_once(admin, make_user):
    admin.write("dock.hazel", level())
    admin.run("publish", "dock.hazel")
    admin.run("create", "dock.hazel", "--name", "Cached")
    restored = make_user("restored", admin.invite)
    shutil.copytree(admin.folder, restored.folder, dirs_exist_ok=True)
    for user in (admin, restored):
        user.run("create", "dock.hazel", "--name", user.name)
        user.run("sync")
    assert [entity["name"] for entity in admin.json("ls", "dock")][3:] == [
        "Cached", "admin", "restored"]
