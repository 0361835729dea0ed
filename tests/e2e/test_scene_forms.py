"""The ways that engines spell a scene, each through the commands with no configuration."""

import re

import pytest
from support import meaning

A, B = "17000000000000000001", "9300000000000000002"
DECIMAL = r"[1-9]\d{0,19}"
UUID = r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"
PLAIN = "- Entity: {id}\n  TagComponent:\n    Tag: {name}\n  Body:\n    Mass: 1.5\n    Drag: 2.5"


def form(item=PLAIN, head="Scene: Dock\nEntities:", tail="", ids=(A, B), new_id=DECIMAL,
         body="Body", indent="  "):
    items = "\n".join(item.format(id=id, name=name) for id, name in zip(ids, ("Ship", "Mast")))
    text = "\n".join([head, *(indent + line for line in items.splitlines())]) + tail
    return text, ids, new_id, body


BODY = "\n  Body:\n    Mass: 1.5\n    Drag: 2.5"
FORMS = {
    "actors": form(PLAIN.replace("Entity", "Actor"), head="Scene: Dock\nActors:"),
    "prefab list": form(head="Prefab:"),
    "nested list": form(head="Prefab:\n  Name: Boat\n  Entities:", indent="    "),
    "keys after the list": form(tail="\nGravity: [0, -9.8]\nLayers:\n  - Name: Water\n"),
    "flush list": form(indent=""),
    "EntityID": form(PLAIN.replace("Entity", "EntityID")),
    "nested id": form("- Entity:\n    IDComponent:\n      ID: {id}\n    TagComponent:\n"
                      "      Tag: {name}\n    Body:\n      Mass: 1.5\n      Drag: 2.5",
                      body="Entity.Body"),
    "guid beside a name": form("- Entity: {name}\n  guid: {id}" + BODY),
    "ID beside an actor's name": form("- Actor: {name}\n  ID: {id}" + BODY, head="Actors:"),
    "ID beside itself": form("- Entity: {id}\n  ID: {id}\n  Name: {name}" + BODY),
    "uuids": form(ids=("3f2b8c1e-0d4a-4e6b-9a7c-5e1f2d3c4b5a",
                       "8a7b6c5d-4e3f-4a1b-8c9d-0e1f2a3b4c5d"), new_id=UUID),
    "hex ids": form(ids=("a1" * 32, "0b" * 32), new_id="[0-9a-f]{64}"),
    "small ids": form(ids=("0", "1")),
    "one-key components": form("- Entity: {id}\n  Name: {name}\n  Components:\n    - Sound: {{}}\n"
                               "    - Body:\n        Mass: 1.5\n        Drag: 2.5",
                               body="Components.Body"),
    "components with guids": form("- Entity: {name}\n  guid: {id}\n  Components:\n"
                                  "    - guid: 5550001112223334\n      Mass: 1.5\n      Drag: 2.5",
                                  body="Components.5550001112223334"),
    "odd keys": form(PLAIN.replace("Body", "class Sea::Rigid Body"), body="class Sea::Rigid Body"),
    "repeated keys": form(PLAIN + "\n  Body:\n    Mass: 7"),
    "comments": form(PLAIN.replace("\n  Body:", "\n  # heavy\n  Body:  # really") + "\n\n# end"),
    "odd scalars": form(PLAIN + '\n  Note: "one\n    - Entity: 5\n    two"\n  Icon: !!binary AAEC\n'
                        "  Path: a\\b.png\n  Sign: 港口\n  Tags:\n    []\n  More:\n    {{}}"),
    "aliases": form(PLAIN + "\n  Tint: *red", head="Palette: &red [1, 0, 0]\nEntities:"),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_is_listed_edited_merged_and_extended(local, name):
    text, ids, new_id, body = FORMS[name]
    for file in ("base", "ours", "theirs"):
        local.write(f"{file}.scene", text)
    listed = local.json("ls", "base.scene")
    assert [(e["id"], e["name"]) for e in listed] == list(zip(ids, ("Ship", "Mast")))

    local.run("set", "ours.scene", "Ship", f"{body}.Mass", "10")
    local.run("set", "theirs.scene", ids[0], f"{body}.Drag", "20")
    local.run("merge", "base.scene", "ours.scene", "theirs.scene")
    assert local.read("ours.scene") == text.replace("1.5", "10", 1).replace("2.5", "20", 1)

    made = local.run("create", "ours.scene", "--name", "Lamp").out
    assert re.fullmatch(new_id + "\n", made)
    assert local.json("get", "ours.scene", "Lamp")["entity"] == made.strip()
    changes = local.run("diff", "base.scene", "ours.scene", code=1).out
    local.run("apply", "base.scene", "-", stdin=changes)
    assert meaning.load(local.read("base.scene")) == meaning.load(local.read("ours.scene"))


@pytest.mark.parametrize("text", ["Scene: Dock\nEntities:\n  []", "Scene: Dock\nEntities: []\n",
                                  "Scene: Dock\nEntities:\n", "Scene: Dock"])
def test_an_empty_or_missing_list_takes_an_entity(local, text):
    local.write("a.scene", text)
    assert local.json("ls", "a.scene") == []
    made = local.run("create", "a.scene", "--name", "Lamp").out.strip()
    assert list(meaning.entities(local.read("a.scene"))) == [made]


def test_a_prefab_that_is_one_entity(local):
    text = f"Entity: {A}\nTagComponent:\n  Tag: Ship\nBody:\n  Mass: 1.5\n"
    local.write("a.prefab", text)
    local.run("set", "a.prefab", "Ship", "Body.Mass", "3")
    assert local.read("a.prefab") == text.replace("1.5", "3")


def handles(ids):
    return "".join(f"\n      - Handle: {id}" for id in ids) or " []"


def indexed(ids):
    return "".join(f"\n        {n}: {id}" for n, id in enumerate(ids)) or " {}"


# Each spells an entity's parent (None for a root) and its children.
FAMILIES = {
    "handles": lambda p, c: f"Parent: {p or 0}\n    Children:{handles(c)}",
    "bare ids": lambda p, c: f"ParentID: {p or -1}\n    Children: [{', '.join(c)}]",
    "counted map": lambda p, c: (f"Relationship:\n      Parent: {p or 69420}\n"
                                 f"      ChildCount: {len(c)}\n      Children:{indexed(c)}"),
    "not stored": lambda p, c: "Transform:\n      ParentEntity: " + (p or '""'),
    "no key for roots": lambda p, c: f"Parent: {p}" if p else "Static: true",
}


def family(spelling, *members):
    return "Scene: Dock\nEntities:\n" + "".join(
        f"  - Entity: {id}\n    Name: {name}\n    {FAMILIES[spelling](parent, children)}\n"
        for id, name, parent, children in members)


@pytest.mark.parametrize("spelling", FAMILIES)
def test_a_hierarchy_is_kept_through_create_merge_and_delete(local, spelling):
    base = family(spelling, (B, "Mast", A, []), (A, "Ship", None, [B]))
    made = []
    for side in ("ours", "theirs"):
        local.write(f"{side}.scene", base)
        made.append(local.json("create", f"{side}.scene", "--name", side, "--parent", "Ship")["id"])
    local.write("base.scene", base)
    local.run("merge", "base.scene", "ours.scene", "theirs.scene")

    expected = meaning.entities(family(spelling, (A, "Ship", None, [B, *made])))[A]
    assert meaning.entities(local.read("ours.scene"))[A] == expected
    assert [e["parent"] for e in local.json("ls", "ours.scene")] == [A, None, A, A]
    local.run("check", "ours.scene", "--strict")
    local.run("delete", "ours.scene", "Ship")
    assert local.json("ls", "ours.scene") == []


def test_a_chain_of_siblings_takes_a_child_from_each_side(local):
    def member(id, name, parent, first):
        return (f"  - Entity: {id}\n    Name: {name}\n    Relationship:\n      Parent: {parent}\n"
                f"      FirstChild: {first}\n      NextSibling: 0\n      PrevSibling: 0\n")

    base = "Scene: Dock\nEntities:\n" + member(A, "Ship", 0, B) + member(B, "Mast", A, 0)
    for side in ("base", "ours", "theirs"):
        local.write(f"{side}.scene", base)
    made = [local.json("create", f"{side}.scene", "--parent", "Ship")["id"]
            for side in ("ours", "theirs")]
    local.run("merge", "base.scene", "ours.scene", "theirs.scene")
    links = {id: e["Relationship"] for id, e in meaning.entities(local.read("ours.scene")).items()}
    chain = [links[A]["FirstChild"]]
    for _ in range(3):
        chain.append(links[chain[-1]]["NextSibling"])
    assert chain in ([B, *made, "0"], [B, *made[::-1], "0"])
    assert [links[id]["PrevSibling"] for id in chain[:3]] == ["0", *chain[:2]]


def test_a_copy_gets_fresh_ids_and_its_own_references(local):
    outside = "5550001112223334"
    local.write("a.scene", family("handles", (A, "Ship", None, [B]), (outside, "Quay", None, []),
                                  (B, "Mast", A, []))
                + f"    Joint:\n      Entity: {A}\n    Rope:\n      Entity: {outside}\n")
    ship = local.json("create", "a.scene", "--copy", "Ship", "--name", "Sister")["id"]
    found = meaning.entities(local.read("a.scene"))
    mast = found[found[ship]["Children"][0]["Handle"]]
    assert len(found) == 5 and mast["Entity"] != B and found[ship]["Name"] == "Sister"
    assert (mast["Parent"], mast["Joint"], mast["Rope"]) == (ship, {"Entity": ship},
                                                             {"Entity": outside})
