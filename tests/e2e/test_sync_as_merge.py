"""Saves that go through `sync` come out as `merge` makes them, one save or several."""

import copy
import random

import pytest
import yaml

from support.meaning import entities
from support.team import NAME, exported

FILE = "level.yaml"
FIRST_ID = 7000000000000000000


def text_of(things):
    """Children lists follow from the parents."""
    listed = [{"Entity": id, **thing,
               "Children": [{"Handle": child} for child in things if things[child]["Parent"] == id]}
              for id, thing in things.items()]
    return yaml.safe_dump({"Scene": "S", "Entities": listed}, sort_keys=False)


def light(color, power=1):
    return {"Light": {"Color": color, "Power": power}}


def thing(name, parent=0):
    return {"Name": name, "Parent": parent,
            "Script": {"Fields": [{"Name": "Speed", "Type": "Float", "Data": 0},
                                  {"Name": "Range", "Type": "Float", "Data": 0}]},
            "Loot": {"Items": [{"Name": "Coin", "Count": 1}, {"Name": "Key", "Count": 1}]},
            "Components": [{"Mesh": {"Lod": 0}}, light("red"), light("blue"), light("green")]}


def edit_script(rng, things, id):
    field = rng.choice(things[id]["Script"]["Fields"])
    key, values = rng.choice([("Type", ["Float", "Int", "Short"]), ("Data", [0, 2, 3])])
    field[key] = rng.choice(values)


def edit_lights(rng, things, id):
    components = things[id]["Components"]
    at = rng.randint(1, len(components))
    if at == len(components):
        components.append(light(rng.choice(["red", "white"])))
    elif len(components) > 2 and rng.random() < 0.6:
        del components[at]
    else:
        components[at]["Light"]["Power"] = rng.randint(1, 3)


def edit_loot(rng, things, id):
    items = things[id]["Loot"]["Items"]
    name = rng.choice(["Coin", "Gem"])
    found = [item for item in items if item["Name"] == name]
    if not found:
        items.append({"Name": name, "Count": rng.randint(1, 2)})
    elif rng.random() < 0.5:
        items.remove(found[0])
    else:
        found[0]["Count"] = rng.randint(1, 3)


def edit_hierarchy(rng, things, id):
    choice = rng.random()
    if choice < 0.3:
        things[FIRST_ID + rng.randrange(10, 10**9)] = thing("New", id)
    elif choice < 0.6 and id > FIRST_ID + 1 and all(t["Parent"] != id for t in things.values()):
        del things[id]
    else:
        above = parent = rng.choice([0, *things])
        for _ in things:
            above = above if above in (0, id) else things[above]["Parent"]
        if above == 0:
            things[id]["Parent"] = parent


def versions(rng, base, count):
    """Each follows from the one before."""
    things, made = copy.deepcopy(base), []
    for _ in range(count):
        for _ in range(4):
            edit = rng.choice([edit_script, edit_lights, edit_loot, edit_hierarchy])
            edit(rng, things, rng.choice(list(things)))
        made.append(text_of(things))
    return made


def meaning(text):
    """Neither keyed lists nor children who came together have an order."""
    found = entities(text)
    for entity in found.values():
        entity["Children"].sort(key=str)
        entity.get("Loot", {"Items": []})["Items"].sort(key=str)
    return found


def places(conflicts):
    return sorted((c["entity"], c["path"] or "", c["kind"]) for c in conflicts)


def assert_sync_is_merge(a, b, name, base, ours, saves):
    """Returns the conflicts."""
    file = f"{name}.yaml"
    a.run("publish", a.write(file, base))
    b.run("clone", name, file)
    a.write(file, ours)
    a.run("sync", file)
    for save in saves[:-1]:
        b.write(file, save)
        b.run("set", file, "scene", "Scene", "S")  # captures it, and changes nothing
    b.write(file, saves[-1])
    synced = b.json("sync", file, code=None)
    assert "error" not in synced and not synced["files"][0]["held"], name

    sides = [a.write(f"merge/{n}.yaml", text) for n, text in enumerate([base, ours, saves[-1]])]
    merged = a.json("merge", *sides, code=None)
    assert meaning(a.run("export", name).out) == meaning(sides[1].read_text()), name
    assert places(synced["conflicts"]) == places(merged["conflicts"]), name
    return synced["conflicts"]


@pytest.mark.parametrize("saves", [1, 4])
def test_random_saves_give_the_scene_and_the_conflicts_of_a_merge(admin, join, saves):
    ben = join("ben")
    base = {FIRST_ID: thing("Ship"), FIRST_ID + 1: thing("Dock"),
            FIRST_ID + 2: thing("Mast", FIRST_ID)}
    conflicts = []
    for seed in range(15):
        rng = random.Random(seed)
        conflicts += assert_sync_is_merge(admin, ben, f"seed{seed}", text_of(base),
                                          versions(rng, base, 2)[-1], versions(rng, base, saves))
    assert conflicts


def lamp(*lights):
    return text_of({FIRST_ID: {"Name": "Lamp", "Parent": 0, "Components": list(lights)}})


def test_removing_one_of_two_lights_does_not_pass_its_edit_to_the_other(admin, join):
    assert assert_sync_is_merge(admin, join("ben"), NAME, lamp(light("red"), light("blue")),
                                lamp(light("red", 5), light("blue")), [lamp(light("blue"))])


def test_a_retyped_script_field_does_not_get_a_colleagues_value(admin, join):
    def door(type, data):
        fields = [{"Name": "Speed", "Type": type, "Data": data}]
        return text_of({FIRST_ID: {"Name": "Door", "Parent": 0, "Script": {"Fields": fields}}})

    assert assert_sync_is_merge(admin, join("ben"), NAME, door("Float", 0), door("Float", -3),
                                [door("Entity", 0)])


def tiles(painted):
    cells = {f"C{number}": int(number < painted) for number in range(5000)}
    return text_of({FIRST_ID: {"Name": "Map", "Parent": 0, "Tilemap": cells}})


@pytest.mark.parametrize("step", [2400, 400])
def test_thousands_of_changes_to_one_entity_stay_within_the_work_limit(admin, step):
    admin.run("publish", admin.write(FILE, tiles(0)))
    for painted in range(step, 2401, step):
        admin.write(FILE, tiles(painted))
        admin.run("sync", "--pull-only")
    admin.run("sync")
    assert meaning(exported(admin)) == meaning(tiles(2400))
