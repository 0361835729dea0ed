"""What is different about a project on Windows."""

from support import Process, level, wait_for
from support.team import DOOR, moved

MAIN = "Levels/第一关.hazel"


def put_up(admin):
    admin.write(MAIN, level())
    admin.run("init", "--name", "game")


def test_a_double_click_asks_once_and_from_then_on_just_watches(admin, make_user, desktop, package,
                                                                cleanup):
    put_up(admin)
    invite = admin.run("invite", "designer", "--project", "game").out.strip()
    designer = make_user("designer", client=["wine"])
    questions = {"Paste the invite": invite, "Which folder": '"我的 游戏"'}
    for x, asked in (1, questions), (2, {}):
        window = Process([*desktop, package / "scenesync.exe"], cwd=designer.folder,
                         env=designer.variables())
        cleanup.callback(window.stop)
        for question, answer in asked.items():
            window.wait_for_output(question)
            designer.write("typing", answer + "\r").rename(designer.folder / "typed")
        window.wait_for_output("connected")
        admin.run("submit", f"game/{MAIN}", "-", stdin=moved(DOOR, x))
        wait_for(lambda: f"[{x}, 0, 0]" in designer.read(f"我的 游戏/{MAIN}"), "the edit to arrive")
        assert ("Paste the invite" in window.err) == bool(asked)
        designer.write("release", "")
        assert window.wait() == 0


def test_a_path_in_another_case_is_the_same_scene(admin, designer):
    admin.write("Levels/Main.hazel", level())
    admin.run("init", "--name", "game")
    designer.run("join", designer.invite)
    designer.run("set", "LEVELS\\main.hazel", DOOR, "TransformComponent.Translation", "[4, 0, 0]")
    designer.run("sync", "LEVELS\\main.hazel")
    assert [found["path"] for found in admin.json("scenes")] == ["Levels/Main.hazel"]
    assert "[4, 0, 0]" in admin.run("export", "game/Levels/Main.hazel").out

    admin.run("rename", "game/Levels/Main.hazel", "game/Levels/MAIN.hazel")
    designer.run("sync")
    assert [path.name for path in (designer.folder / "Levels").iterdir()] == ["MAIN.hazel"]
    assert [found["path"] for found in admin.json("scenes")] == ["Levels/MAIN.hazel"]
