"""What is different on Windows, with the packed client under Wine against the Linux server."""

import os
import re
import shutil
import ssl
import time
from pathlib import Path

import pytest

from support import Process, level, run, wait_for
from support.certificates import Authority
from support.team import CRATE, DOOR, FILE, NAME, POSITION, exported, move, moved, share

SYSTEM_DLLS = {"advapi32", "bcrypt", "crypt32", "iphlpapi", "kernel32", "msvcrt", "psapi",
               "shell32", "user32", "userenv", "ws2_32"}


def as_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def test_the_zip_needs_only_windows_and_holds_the_licences(package):
    for binary in [package / "scenesync.exe", *package.glob("sdk/bin/*.dll")]:
        headers = run(["x86_64-w64-mingw32-objdump", "-p", binary]).out.lower()
        assert "kernel32" in headers
        assert set(re.findall(r"dll name: (\S+)\.dll", headers)) <= SYSTEM_DLLS
    for library in ["jansson", "libsodium", "libuv1", "libyaml", "libzstd", "llhttp", "openssl",
                    "sqlite3", "mingw-w64", "scenesync"]:
        assert "copyright" in (package / "licences" / f"{library}.txt").read_text().lower()


def test_arguments_and_paths_are_unicode(admin, designer):
    path = designer.write("我的 关卡/第一关 🌍.hazel", level())
    designer.run("publish", as_windows(path), "--as", "第一关")
    made = designer.run("create", "我的 关卡\\第一关 🌍.hazel", "--name", "大门 é").out.strip()
    designer.run("sync", "-m", "加了大门")
    assert admin.json("log", "第一关")[0]["message"] == "加了大门"
    assert "大门 é" in admin.run("export", "第一关").out
    assert "大门 é" in designer.run("get", path.name, made, cwd=path.parent).out


def test_every_spelling_of_a_path_is_one_working_copy(admin, designer):
    share(admin, designer)
    spellings = [FILE.upper(), f".\\{FILE.title()}", as_windows(designer.folder / FILE).lower(),
                 f"../WORK/{FILE}"]
    for x, spelling in enumerate(spellings, 1):
        designer.run("set", spelling, DOOR, POSITION, f"[{x}, 0, 0]")
        designer.run("sync", spelling)
        assert f"[{x}, 0, 0]" in exported(admin)
    assert sorted(os.listdir(designer.folder)) == [".scenesync", FILE]


def test_settings_are_kept_under_appdata(server, make_user, client):
    user = make_user("designer", client=client)
    user.env = {"SCENESYNC_HOME": ""}
    user.run("login", server.invite)
    user.run("scenes")
    users = Path(os.environ["WINEPREFIX"]) / "drive_c" / "users"
    kept = [path for path in users.glob("*/AppData/Roaming/scenesync/**/*")
            if path.is_file() and server.token in path.read_text()]
    assert kept
    user.run("logout")
    assert not any(path.exists() and server.token in path.read_text() for path in kept)


def test_standard_streams_are_binary(admin, designer):
    share(admin)
    assert designer.run("export", NAME).raw == level().encode()
    designer.run("submit", NAME, "-", stdin=moved(DOOR, 3).replace("\n", "\r\n"))
    assert "[3, 0, 0]" in exported(admin)
    # In text mode, Ctrl+Z would end the input and leave a sound diff.
    designer.run("submit", NAME, "-", stdin=moved(DOOR, 4) + "\x1a]", code=2)


def test_crlf_and_lf_sync_with_no_spurious_change(admin, designer):
    share(admin, designer)
    designer.write(FILE, level().replace("\n", "\r\n"))
    designer.run("sync")
    assert len(admin.json("log", NAME)) == 1
    designer.run("create", FILE, "--name", "Lamp")
    move(designer, DOOR, 1)
    admin.run("create", FILE, "--name", "Torch")
    move(admin, CRATE, 2)
    designer.run("sync")
    theirs, ours = designer.read(FILE), admin.read(FILE)
    assert "\r" not in ours and theirs.count("\r\n") == theirs.count("\n")
    assert sorted(theirs.splitlines()) == sorted(ours.splitlines())
    assert all(part in ours for part in ["Lamp", "Torch", "[1, 0, 0]", "[2, 0, 0]"])


@pytest.mark.parametrize("name", ["aux", "act:1", "why?"])
def test_a_scene_name_that_no_file_may_have(admin, designer, name):
    admin.write(FILE, level())
    admin.run("publish", FILE, "--as", name)
    assert "Windows cannot" in designer.run("clone", name, f"{name}.hazel", code=2).err
    designer.run("clone", name, FILE)
    move(designer, DOOR, 1)
    assert "[1, 0, 0]" in admin.run("export", name).out


@pytest.fixture
def hold(admin, designer, neighbour, cleanup):
    """Has the designer's file held open, while a colleague's edit waits to be written to it."""
    def start(access: str) -> Process:
        share(admin, designer)
        move(admin, CRATE, 2)
        holder = Process([*neighbour, access, FILE], cwd=designer.folder)
        cleanup.callback(holder.stop)
        holder.wait_for_output("holding")
        return holder
    return start


def test_a_file_that_a_scanner_holds_is_replaced_once_it_lets_go(designer, hold):
    hold("read")
    sync = designer.spawn("sync")
    wait_for(lambda: list(designer.folder.glob(".scenesync-*.tmp")), "the first attempt")
    time.sleep(0.2)
    assert designer.read(FILE) == level()
    designer.write("release", "")
    assert sync.wait() == 0, sync.err
    assert "[2, 0, 0]" in designer.read(FILE)
    assert sorted(os.listdir(designer.folder)) == [".scenesync", FILE]


@pytest.mark.parametrize("access", ["read", "write"])
def test_a_file_that_stays_held_loses_nothing(admin, designer, hold, access):
    holder = hold(access)
    save = level().replace("Door", "Gate")
    designer.write(FILE, save)
    assert FILE in designer.run("sync", code=None).err
    assert designer.read(FILE) == save
    designer.write("release", "")
    holder.wait()
    designer.run("sync")
    assert "Gate" in exported(admin) and "[2, 0, 0]" in exported(admin)
    assert designer.read(FILE) == exported(admin)


def test_watch_follows_both_ways_and_ends_on_ctrl_c(admin, designer):
    share(admin, designer)
    watch = designer.spawn("watch")
    designer.write(FILE, level().replace("Door", "Gate"))
    wait_for(lambda: "Gate" in exported(admin), "the save to be sent")
    move(admin, CRATE, 2)
    wait_for(lambda: "[2, 0, 0]" in designer.read(FILE), "the colleague's edit")
    assert watch.stop() == 0, watch.err


def test_a_watched_file_is_untracked_only_after_the_watch_ends(admin, designer):
    share(admin, designer)
    watch = designer.spawn("watch")
    watch.wait_for_output("connected")
    assert "close any program" in designer.run("untrack", FILE, code=2).err
    designer.write(FILE, level().replace("Door", "Gate"))
    wait_for(lambda: "Gate" in exported(admin), "the watch to carry on")
    assert watch.stop() == 0
    designer.run("untrack", FILE)


def test_authorities_come_from_windows_or_ssl_cert_file(tmp_path, make_server, make_user, client,
                                                        neighbour):
    authority = Authority(tmp_path)
    certificate, key = authority.issue("site")
    server = make_server("--tls-cert", certificate, "--tls-key", key).start()
    user = make_user("designer", server.invite, client=client)
    user.env = {"SSL_CERT_FILE": ""}
    assert "no authority that Windows trusts" in user.run("scenes", code=4).err
    user.run("scenes", env={"SSL_CERT_FILE": as_windows(authority.certificate)})
    user.write("root.der", ssl.PEM_cert_to_DER_cert(authority.certificate.read_text()))
    run([*neighbour, "trust", "root.der"], cwd=user.folder)
    user.run("scenes")
    user.invite = server.invite.replace("127.0.0.1", "localhost")
    assert "not for the host" in user.run("scenes", code=4).err


def test_the_example_builds_and_runs_on_the_sdk_in_the_zip(admin, designer, package):
    share(admin)
    sdk = package / "sdk"
    shutil.copy(sdk / "bin" / "libscenesync.dll", designer.folder)
    run(["x86_64-w64-mingw32-gcc", sdk / "share/scenesync/examples/scatter.c",
         f"-I{sdk}/include", f"-L{sdk}/lib", "-lscenesync", "-o", "scatter.exe"],
        cwd=designer.folder)
    designer.client = ["wine", "scatter.exe"]
    designer.run(NAME, "Crate", 5)
    assert exported(admin).count("- Entity:") == 3 + 5
