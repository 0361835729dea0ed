"""Projects and their folders, files coming and going, and a level made from nothing."""

import base64
import random

import pytest

from support import entity, level, scene, set_field, wait_for
from support.images import png
from support.page import entities, sign_in_link
from support.protocol_team import DOOR, MOVE, Member
from support.team import NAME

DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) {
        const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt());
        dataTransfer.items.add(new File([bytes], name,
            {type: name.endsWith('.png') ? 'image/png' : ''}));
    }
    const event = new Event('drop', {bubbles: true, cancelable: true});
    document.querySelector('.page, .stage').dispatchEvent(Object.assign(event, {dataTransfer}));
}"""
# Keeps what the page hands to the browser to be saved.
CATCH_DOWNLOADS = """() => {
    const {createObjectURL} = URL;
    URL.createObjectURL = (blob) => createObjectURL(window.saved = blob);
    HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download; };
}"""
SAVED = """async () => window.savedAs && [savedAs, await new Promise((done) =>
    Object.assign(new FileReader(), {onload: ({target}) => done(target.result.split(',')[1])})
        .readAsDataURL(saved))]"""


def test_folders_show_what_is_new_in_conflict_or_occupied(studio, new_page):
    admin, ben = studio.admin, studio.join("ben")
    admin.ok("project_create", project="game")
    for path in ("Levels/Bay.hazel", "Levels/Caves/Deep.hazel", "Prefabs/Coin.hazel"):
        admin.publish(name=f"game/{path}")
    page = new_page()
    page.load(sign_in_link(studio.server.invite, project="game"))
    page.see(".scenes", "Coin")
    assert page.texts(".folders b") == ["All scenes", "game", "Levels", "Prefabs"]
    assert page.texts(".signs .badge") == []

    admin.publish(name="game/Levels/Pier.hazel")
    ben.do("submit", set_field(DOOR, MOVE, [1, 0, 0], [9, 9, 9]), scene="game/Levels/Bay.hazel")
    ben.do("open", scene="game/Levels/Caves/Deep.hazel", presence=True)
    page.click(".folders a", "Levels")
    page.see(".scenes", "Pier")
    assert page.texts(".scenes h2") == ["Bay.hazel", "Caves/Deep.hazel", "Pier.hazel"]
    assert page.texts(".signs") == ["changed1 conflict", "B", "new"]
    assert page.each(".folders a", "e.querySelectorAll('.dot, .badge, .avatar').length",
                     "Levels") == [3]


def test_files_go_up_and_come_down_byte_for_byte(admin, new_page):
    padding = "".join(f"# {n}\r\n" for n in random.Random(1).sample(range(10**9), 100_000))
    harbour = b"\xef\xbb\xbf" + (padding + level("Caf\xe9").replace("\n", "\r\n")).encode("latin-1")
    assert len(harbour) > 2**20, "so that it travels in chunks"
    page = new_page().enter(admin.invite)
    page.see("button", "Upload")
    page.run(DROP, {name: base64.b64encode(data).decode() for name, data in
                    {"torn.hazel": b"Entities:\n\t- Entity: 1", "harbour.hazel": harbour}.items()})
    assert "torn.hazel:2" in page.see(".notice.bad", "was not uploaded")
    page.run(DROP, {"Crate.png": base64.b64encode(png(seed=1)).decode()})
    assert "folder is synced" in page.see(".notice.bad", "Crate.png")
    page.click(".scenes a", "harbour")
    assert admin.run("export", "harbour").raw == harbour
    assert admin.json("scenes")[0]["schema"] == "hazel"

    page.select("Café")
    page.set("Tag", "Inn")
    page.run(CATCH_DOWNLOADS)
    page.click("#tab-history")
    page.see(".log", "Tag")
    page.click(".log button", "published")
    page.click('[aria-label="Download this revision"]')
    name, data = wait_for(lambda: page.run(SAVED), "the download")
    assert (name, base64.b64decode(data)) == ("harbour@1.hazel", harbour)


def test_a_drop_that_reaches_no_folder_says_why(studio, new_page):
    studio.admin.ok("project_create", project="game", settings={"scenes": ["*.hazel"]})
    studio.admin.publish(name="game/Bay.hazel")
    studio.join("ben")
    data = base64.b64encode(level().encode()).decode()
    page = new_page()
    page.load(sign_in_link(studio.invites["ben"], project="game"))
    page.see(".picker")
    page.see(".scenes", "Bay")
    page.run(DROP, {"Pier.yaml": data, "Cave.hazel": data})
    page.see(".notice", "Uploaded game/Cave.hazel")
    assert ["Pier.yaml" in text and "patterns" in text
            for text in page.texts(".notice.bad")] == [True]

    page.click(".scenes a", "Bay")
    page.see(".stage")
    page.run(DROP, {"Moon.hazel": data})
    page.see(".notice.bad", "list of scenes")
    studio.admin.ok("project_protect", project="game")
    page.see(".toolbar", "Main is protected")
    page.run(DROP, {"Moon.hazel": data})
    page.see(".notice.bad", "Nothing was uploaded. Main is protected")
    assert len(studio.admin.ok("project", project="game")["scenes"]) == 3


def test_a_sprite_is_drawn_with_its_texture_and_tint(studio, new_page):
    name, image = "game/Bay.hazel", png(seed=3)
    sprite = {"Color": [1, 1, 0.5, 1], "TexturePath": "Textures/Wall.png"}
    studio.admin.ok("project_create", project="game")
    studio.admin.publish(scene(entity(1, "Wall", SpriteRendererComponent=sprite)), name)
    page = new_page().enter(studio.server.invite, name)
    assert page.colors((0.25, 0.25)) == [[255, 255, 128, 255]]

    studio.admin.ok("image_put", image, scene=name, name="Textures/Wall.png")
    noise = random.Random(3)
    texels = [row[at:at + 3] for row in (noise.randbytes(6), noise.randbytes(6)) for at in (0, 3)]
    wait_for(lambda: page.colors((0.25, 0.25)) != [[255, 255, 128, 255]], "the texture")
    corners = [(-0.25, 0.25), (0.25, 0.25), (-0.25, -0.25), (0.25, -0.25)]
    for shown, (red, green, blue) in zip(page.colors(*corners), texels):
        assert shown == pytest.approx([red, green, blue / 2, 255], abs=2)


def test_a_new_scene_that_is_a_copy_has_the_whole_schema(published, new_page):
    published.write("ordered.yaml", "Schema: ordered\nEntityOrder: matters\n")
    published.run("schema", "set", NAME, "ordered.yaml")
    page = new_page().enter(published.invite)
    page.see(".scenes a")
    page.click("button", "New scene")
    page.choose("dialog [name=model]", published.json("scenes")[0]["scene"])
    page.fill("dialog [name=title]", "again")
    page.press("Enter")
    page.see(".row", "Crate")
    with Member(published.invite, hello=False) as member:
        member.ok("hello", protocol=1, token=member.token, features=["diffs-2", "schemas-2"])
        assert "EntityOrder: matters" in member.do("export", scene="again")["schema_text"]


def test_a_platform_level_is_built_from_nothing(admin, new_page):
    page = new_page().enter(admin.invite)
    page.click("button", "New scene")
    page.fill("dialog [name=title]", "jump")
    page.press("Enter")
    page.see(".count", "0 entities")
    page.press("s")
    for start, name, place in (("Platform", "ground", (0, -2)), ("Ball", "hero", (-1, 1))):
        page.pick("New entity", start)
        page.press(*name, "Enter")
        page.drag((0, 0), place)
    page.select("ground")
    page.set("Color R", "0.5")
    page.press("Ctrl+d")
    page.drag((0, -2), (5, 0))
    page.drag((-5, 4), (-8, 4))
    page.pick("New entity", "Camera")
    page.press("Enter")
    page.saved()

    admin.run("check", "jump")
    found = entities(admin, "jump")
    assert {name: item["TransformComponent"]["Translation"] for name, item in found.items()} == {
        "ground": [0, -2, 0], "hero": [-1, 1, 0], "ground 2": [5, 0, 0], "Camera": [3, 0, 0]}
    assert found["ground 2"]["TransformComponent"]["Scale"] == [4, 0.5, 1]
    assert found["ground 2"]["Rigidbody2DComponent"]["BodyType"] == "Static"
    assert found["hero"]["Rigidbody2DComponent"]["BodyType"] == "Dynamic"
    assert "CircleCollider2DComponent" in found["hero"]
    assert found["Camera"]["CameraComponent"]["Primary"] is True
