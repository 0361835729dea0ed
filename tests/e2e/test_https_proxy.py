"""The client behind a real forward proxy, tinyproxy."""

import pytest

from support import Process, wait_for
from support.server import reserve_port
from support.team import DOOR, FILE, exported, move, need_program, share


@pytest.fixture
def tinyproxy(tmp_path, cleanup, server):
    def start(*settings, allowed=server.port):
        port = cleanup.enter_context(reserve_port()).getsockname()[1]
        (tmp_path / "proxy.conf").write_text("\n".join(
            ["Listen 127.0.0.1", f"Port {port}", f"ConnectPort {allowed}", *settings, ""]))
        process = Process([need_program("tinyproxy"), "-d", "-c", tmp_path / "proxy.conf"])
        cleanup.callback(process.kill)
        process.wait_for_output("Accepting connections")
        return process, f"127.0.0.1:{port}"

    return start


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "https_proxy"])
def test_work_goes_through_the_proxy(server, admin, join, tinyproxy, variable):
    process, address = tinyproxy("BasicAuth ada open-sesame")
    ada = join("ada")
    ada.env[variable] = f"http://ada:open%2Dsesame@{address}/"
    share(admin, ada)
    ada.spawn("watch")
    move(admin, DOOR, 3)
    wait_for(lambda: ada.read(FILE) == exported(admin), "the edit to arrive")
    assert f"CONNECT {server.address} " in process.out


def test_no_proxy_goes_around_it(admin, tinyproxy):
    process, address = tinyproxy(allowed=443)
    admin.env["HTTPS_PROXY"] = address
    said = admin.run("scenes", code=3).err
    assert f"through the proxy at {address}" in said and "403" in said and "NO_PROXY" in said
    admin.run("scenes", env={"NO_PROXY": "studio.test,127.0.0.1"})
    assert process.out.count("CONNECT 127") == 1


def test_a_wrong_password_is_named_and_not_shown(admin, tinyproxy):
    _, address = tinyproxy("BasicAuth ada open-sesame")
    said = admin.run("scenes", env={"HTTPS_PROXY": f"ada:barley@{address}"}, code=3).err
    assert "user and password" in said and "barley" not in said


def test_a_setting_that_cannot_be_read_is_not_passed_over(admin):
    said = admin.run("scenes", env={"HTTPS_PROXY": "127.0.0.1:port"}, code=3).err
    assert "HTTPS_PROXY" in said and "port is not a number" in said
