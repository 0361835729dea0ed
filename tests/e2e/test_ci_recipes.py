"""Runs the shell steps of the recipes in deploy/ci, as their runners would."""

import os
import re
import shutil

import pytest
import yaml
from support import level, run, set_field
from support.process import BIN, ROOT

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
    admin.write("harbour.hazel", level())
    admin.run("publish", "harbour.hazel")
    admin.write("cave.hazel", level())
    admin.run("publish", "cave.hazel", "--as", "../old cave")
    admin.run("checkpoint", "harbour", "beta")
    secrets = {role.upper(): admin.run("invite", f"ci-{role}", "--role", role).out.strip()
               for role in ("viewer", "editor")}
    origin = tmp_path / "origin.git"
    runner = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "HOME": str(local.home),
              "GITHUB_SHA": "abc123", "CI_COMMIT_SHA": "abc123", "CI_COMMIT_BRANCH": "main",
              "PUSH_URL": str(origin)}

    def run_job(name, code=0):
        variables, steps = job(name)
        role = re.search("SCENESYNC_(.*)_URL", variables["SCENESYNC_URL"])[1]
        for step in steps:
            run(["sh", "-ec", step], cwd=local.folder, code=code,
                env={**runner, **variables, "SCENESYNC_URL": secrets[role]})

    def git(*arguments):
        return run(["git", *arguments], cwd=local.folder, env=runner).out

    git("init", "--bare", "--initial-branch", "main", origin)
    git("clone", origin, ".")
    generator = f"#!/bin/sh\nscenesync set \"$1\" Door {MOVE} '[7, 0, 0]'\n"
    local.write("tools/generate", generator).chmod(0o755)

    run_job("check")
    for _ in range(2):
        run_job("push-generated")
        run_job("commit-to-git")
    assert [entry["message"] for entry in admin.json("log", "harbour")][:-1] == [
        "Generated from abc123"]
    assert git("-C", origin, "rev-list", "--count", "main") == "1\n"
    assert git("-C", origin, "show", "main:assets/scenes/harbour.hazel") == level().replace(
        "[0, 0, 0]", "[7, 0, 0]", 1)
    assert local.read("assets/scenes/..%2Fold cave.hazel") == level()
    run_job("export")
    assert local.read("build/harbour.hazel") == level()

    admin.run("submit", "harbour", "-", stdin=set_field(101, MOVE, (1, 0, 0), (9, 9, 9)), code=1)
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
