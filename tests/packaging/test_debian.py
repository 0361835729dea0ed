"""The README's two commands, each on a Debian that has nothing but its base system. It takes root
and many minutes, so it is asked for with `tests/run debian`.

SCENESYNC_DEBIAN_PARTS names the parts of `tests/run` to run there, in place of all.
"""

import os
import re
import shutil
import signal
import urllib.request

import pytest

from support import Process, run, wait_for
from support.process import ROOT
from support.team import need_program

pytestmark = pytest.mark.skipif(not os.environ.get("SCENESYNC_TEST_DEBIAN"),
                                reason="it installs two systems; use tests/run debian")

SECONDS = 2 * 3600
OWN_CERTIFICATES = "usr/local/share/ca-certificates"


class System:
    """A root with what is committed in /scenesync."""

    def __init__(self, folder, suite):
        self.folder = folder
        folder.chmod(0o755)  # some tests run as another user
        run([need_program("debootstrap"), "--variant=minbase", suite, folder], timeout=SECONDS)
        run(["git", "clone", "--quiet", ROOT.as_uri(), folder / "scenesync"])
        # A network that needs certificates of its own needs them in there too.
        shutil.copytree(f"/{OWN_CERTIFICATES}", folder / OWN_CERTIFICATES, dirs_exist_ok=True)
        # No package may start a service.
        (folder / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (folder / "usr/sbin/policy-rc.d").chmod(0o755)

    def command(self, script):
        """The mounts are in a namespace of their own, so they end with the command."""
        enter = ('mount --bind "$0" "$0" && mount --rbind /dev "$0/dev" && '
                 'mount --rbind /proc "$0/proc" && mount --rbind /sys "$0/sys" && '
                 'exec chroot "$0" env -i HOME=/root LANG=C.UTF-8 '
                 'NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt '
                 'PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -ec "$1"')
        return ["unshare", "--mount", "sh", "-c", enter, self.folder, f"cd /scenesync; {script}"]


@pytest.fixture(scope="module", params=["bookworm", "trixie"])
def system(request, tmp_path_factory):
    return System(tmp_path_factory.mktemp(request.param), request.param)


def test_the_quick_start_serves_the_sample(system, cleanup):
    quick_start = Process(system.command("exec deploy/run --listen 127.0.0.1:0"))
    cleanup.callback(quick_start.stop)
    wait_for(lambda: "Ctrl-C stops" in quick_start.out or not quick_start.running,
             "the quick start to build", timeout=SECONDS)
    assert quick_start.running, quick_start.err
    link, *commands = re.findall(r"^    (.*)", quick_start.out.partition("is running")[2], re.M)
    assert urllib.request.urlopen(link).status == 200
    run(system.command("\n".join(commands)))
    assert "[0.6, -0.6, 0]" in "".join(
        path.read_text() for path in system.folder.glob("scenesync/scenesync-demo/**/*.hazel")
        if path.is_file())
    assert quick_start.stop(signal.SIGTERM) == 0


def test_the_tests_pass(system):
    parts = os.environ.get("SCENESYNC_DEBIAN_PARTS", "")
    result = run(system.command(f"tests/run {parts} 2>&1"), code=None, timeout=SECONDS)
    print(result.out)
    assert result.code == 0
