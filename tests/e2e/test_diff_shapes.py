"""Applying a diff gives the second scene, whatever the shape of its maps and lists."""

import copy
import json
import random

import pytest
import yaml

# Few words, and most of them ones that paths give a meaning to, so that they often collide.
KEYS = ["Name", "name", "Type", "Component", "ComponentName", "Components", "Fields", "Data",
        "Camera", "Light", "Light#2", "x", "y", ""]
WORDS = ["Camera", "Light", "Light#2", "Data", "1", "2", ""]
DEPTH = 4


def any_map(dice, depth):
    return {dice.choice(KEYS): any_value(dice, depth - 1)
            for _ in range(dice.choice([0, 1, 1, 1, 2, 2, 3]))}


def any_value(dice, depth):
    roll = dice.random()
    if depth <= 0 or roll < 0.35:
        return dice.choice(WORDS)
    if roll < 0.65:
        return any_map(dice, depth)
    return [any_map(dice, depth - 1) for _ in range(dice.choice([0, 1, 1, 2, 2, 3]))]


def edited(dice, value, depth):
    roll = dice.random()
    if isinstance(value, str) or roll > 0.95:
        return any_value(dice, depth)
    places = list(value) if isinstance(value, dict) else range(len(value))
    if places and roll < 0.5:
        place = dice.choice(places)
        value[place] = edited(dice, value[place], depth - 1)
    elif places and roll < 0.65:
        del value[dice.choice(places)]
    elif isinstance(value, dict):
        value[dice.choice(KEYS)] = any_value(dice, depth - 1)
    else:
        value.insert(dice.randint(0, len(value)), any_map(dice, 2))
    return value


def unordered(value):
    if isinstance(value, dict):
        return {key: unordered(part) for key, part in sorted(value.items())}
    return sorted(map(unordered, value), key=json.dumps) if isinstance(value, list) else value


def text_of(key, values):
    return "Scene: S\nEntities:\n" + "".join(
        f"  - Entity: {9000000 + i}\n    {key}: {json.dumps(value)}\n"
        for i, value in enumerate(values))


@pytest.mark.parametrize("key", ["Components", "Fields"])
def test_a_diff_leads_to_the_second_scene(local, key):
    dice = random.Random(key)
    before = [any_value(dice, DEPTH) for _ in range(5000)]
    after = [edited(dice, edited(dice, value, DEPTH), DEPTH) for value in copy.deepcopy(before)]
    local.write("a.yaml", text_of(key, before))
    local.write("b.yaml", text_of(key, after))
    local.write("a.diff", local.run("diff", "a.yaml", "b.yaml", code=1).out)
    local.run("apply", "a.yaml", "a.diff")
    found = yaml.load(local.read("a.yaml"), yaml.CBaseLoader)["Entities"]
    assert len(found) == len(after)
    for was, wanted, entity in zip(before, after, found):
        assert unordered(entity[key]) == unordered(wanted), f"from {was}"
