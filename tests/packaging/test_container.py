"""Builds the image with podman, and runs it. It takes minutes and root, so it is asked for with
`tests/run container`. SCENESYNC_BASE_IMAGE names a Debian image to use in place of debootstrap.
"""

import os
import secrets

import pytest

from support import run, wait_for
from support.process import ROOT
from support.server import reserve_port
from support.team import DOOR, FILE, NAME, exported, move, need_program, share

pytestmark = pytest.mark.skipif(not os.environ.get("SCENESYNC_TEST_CONTAINER"),
                                reason="it builds an image for minutes; use tests/run container")

BUILD_SECONDS = 3600
# These let podman run inside another sandbox.
NESTED = ["--network=host", "--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024"]


def podman(*arguments, **options):
    return run([need_program("podman"), "--runtime", "runc", *arguments], **options)


@pytest.fixture
def name():
    return f"scenesync-test-{secrets.token_hex(4)}"


@pytest.fixture
def base(name, tmp_path, cleanup):
    if given := os.environ.get("SCENESYNC_BASE_IMAGE"):
        return given
    run([need_program("debootstrap"), "--variant=minbase", "bookworm", tmp_path / "base"],
        timeout=BUILD_SECONDS)
    run(["tar", "-cf", tmp_path / "base.tar", "-C", tmp_path / "base", "."], timeout=BUILD_SECONDS)
    podman("import", tmp_path / "base.tar", f"localhost/{name}-base", timeout=BUILD_SECONDS)
    cleanup.callback(podman, "rmi", f"localhost/{name}-base")
    return f"localhost/{name}-base"


@pytest.fixture
def image(name, base, cleanup):
    podman("build", *NESTED, "--format=docker", "--layers=false", f"--build-arg=BASE={base}",
           "--file=deploy/Dockerfile", f"--tag={name}", ".", cwd=ROOT, timeout=BUILD_SECONDS)
    cleanup.callback(podman, "rmi", name)
    return name


def test_work_outlives_the_container(image, name, cleanup, make_user):
    size, user = podman("image", "inspect", "--format={{.Size}} {{.User}}", image).out.split()
    print(f"the image has {size} bytes")
    assert int(size) < 20_000_000 and user == "65532:65532"
    port = cleanup.enter_context(reserve_port()).getsockname()[1]
    cleanup.callback(podman, "volume", "rm", "--force", name)

    def start():
        podman("run", *NESTED, "--detach", f"--name={name}", "--read-only",
               "--read-only-tmpfs=false", "--cap-drop=all", f"--volume={name}:/data",
               f"--env=SCENESYNCD_LISTEN=127.0.0.1:{port}", image)
        wait_for(lambda: podman("healthcheck", "run", name, code=None).code == 0, "good health")

    start()
    invite = podman("logs", name).out.strip()
    ada = make_user("ada", invite)
    share(ada)
    move(ada, DOOR, 7)
    ada.run("backup", "night.backup")
    podman("stop", name)
    assert podman("inspect", "--format={{.State.ExitCode}}", name).out.strip() == "0"
    podman("rm", name)

    start()
    assert exported(ada) == ada.read(FILE)
    inside = podman("exec", f"--env=SCENESYNC_URL={invite}", name, "scenesync", "export", NAME)
    assert "[7, 0, 0]" in inside.out
