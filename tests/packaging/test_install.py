"""The main job, run from a fresh git clone and from the packages that are built there."""

import re
import signal
import urllib.request

import pytest

from support import Process, process, run
from support.process import ROOT
from support.team import CRATE, DOOR, FILE, exported, move, need_program, share

BUILD_SECONDS = 1800


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """What is committed, built as README.md says."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("clone") / "scene sync"
    run(["git", "clone", "--quiet", ROOT.as_uri(), folder])
    run(["cmake", "-S", ".", "-B", "build"], cwd=folder, timeout=BUILD_SECONDS)
    run(["cmake", "--build", "build", "--parallel", 4], cwd=folder, timeout=BUILD_SECONDS)
    return folder


def test_the_quick_start_does_what_it_prints(clone, tmp_path, cleanup):
    for start in ("first", "second"):
        quick_start = Process([clone / "deploy" / "run", "--listen", "127.0.0.1:0"], cwd=tmp_path)
        cleanup.callback(quick_start.stop)
        quick_start.wait_for_output("Ctrl-C stops")
        link, *commands = re.findall(r"^    (.*)", quick_start.out, re.MULTILINE)
        assert re.fullmatch(r"http://127.0.0.1:\d+/#token=[^&]+&scene=bay/lighthouse-bay.hazel",
                            link)
        assert urllib.request.urlopen(link).status == 200
        typed = "\n".join([*commands, "scenesync check --strict",
                           "scenesync export bay/lighthouse-bay.hazel"])
        result = run(["sh", "-ec", typed], env={"SCENESYNC_HOME": str(tmp_path / "home")})
        assert "[0.6, -0.6, 0]" in result.out, f"the {start} start"
        assert quick_start.stop(signal.SIGTERM) == 0
        assert "stopping" in quick_start.err


def from_install(clone, folder):
    run(["cmake", "--install", clone / "build", "--prefix", folder])
    return folder


def from_deb(clone, folder):
    run(["cpack", "-G", "DEB", "-B", folder.parent], cwd=clone / "build")
    [package] = folder.parent.glob("*.deb")
    assert "libsqlite3" in run(["dpkg-deb", "--field", package, "Depends"]).out
    run(["dpkg-deb", "--extract", package, folder])
    return folder / "usr"


def from_tarball(clone, folder):
    run(["cpack", "-G", "TGZ", "-B", folder.parent], cwd=clone / "build")
    [package] = folder.parent.glob("*.tar.gz")
    run(["tar", "-xf", package, "-C", folder, "--strip-components=1"])
    return folder


@pytest.mark.parametrize("install", [from_install, from_deb, from_tarball])
def test_an_installed_copy_runs_the_main_job(clone, tmp_path, monkeypatch, cleanup, make_server,
                                             make_user, install):
    (tmp_path / "root").mkdir()
    prefix = install(clone, tmp_path / "root")
    monkeypatch.setattr(process, "BIN", prefix / "bin")
    away = clone.rename(clone.with_name("out of reach"))
    cleanup.callback(away.rename, clone)

    server = make_server().start()
    ada = make_user("ada", server.invite)
    ben = make_user("ben", ada.run("invite", "ben").out.strip())
    share(ada, ben)
    server.stop()
    move(ada, DOOR, 1, code=3)
    move(ben, CRATE, 2, code=3)
    server.start()
    for user in (ada, ben, ada):
        user.run("sync")
    assert ada.read(FILE) == ben.read(FILE) == exported(ada)
    assert "[1, 0, 0]" in ben.read(FILE) and "[2, 0, 0]" in ada.read(FILE)
    assert server.get("/")[0] == 200
    assert (prefix / "lib" / "systemd" / "system" / "scenesyncd.service").is_file()


def test_systemd_rates_the_unit_as_well_confined():
    run([need_program("systemd-analyze"), "security", "--offline=true", "--threshold=20",
         ROOT / "deploy" / "scenesyncd.service"])
