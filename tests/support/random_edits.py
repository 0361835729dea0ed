"""Random scenes whose key names mislead, random edits of them, and an oracle for their merges.

A scene is a dict of entities by id, made of dicts, lists and strings. Every value that an edit
writes is new, so that it can be looked for. The oracle shares nothing with scenesync.
"""

import copy
import random
from typing import Any, Iterator, Union

from . import meaning

Entities = dict[str, Any]
Path = tuple[str, ...]


class Author:
    """Draws scenes and edits. With `hierarchy`, entities have a real Parent and Children too."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.hierarchy = seed % 2 == 0
        self.longest = 120 if seed % 5 == 0 else 9
        self.serial = 1000

    def number(self) -> str:
        self.serial += 1
        return str(self.serial)

    def word(self) -> str:
        return f"word{self.number()}"

    def item(self) -> dict[str, str]:
        return {"Name": self.word(), "Parent": self.word(), "Count": self.number()}

    def record(self) -> dict[str, str]:
        return {key: self.number() for key in ("Count", "Parent", "Children", "Wait", "Speed")}

    def some(self, make: Any) -> list[Any]:
        return [make() for _ in range(self.random.randint(5, self.longest))]

    def create(self, scene: Entities) -> None:
        id = str(self.random.randrange(10**18, 9 * 10**18))
        entity = {
            "Entity": id,
            "TagComponent": {"Tag": self.word()},
            "SpawnParams": {"ChildCount": self.number(), "Parent": self.word(), "ID": self.word()},
            "DialogueNode": {"Children": self.some(self.word), "Name": self.word(),
                             "Text": "".join(line + "\n" for line in self.some(self.word))},
            "Inventory": {"Count": self.number(), "Items": self.some(self.item),
                          "Route": self.some(self.record), "Tiles": self.some(lambda: "0")}}
        if self.hierarchy:
            entity.update(Parent="0", Children=[])
            self.adopt(scene, entity, self.random.choice([*scene, *list(scene)[:1] * 3] or ["0"]))
        scene[id] = entity

    def adopt(self, scene: Entities, child: Any, parent: str) -> None:
        if child["Parent"] != "0":
            scene[child["Parent"]]["Children"].remove(child["Entity"])
        child["Parent"] = parent
        if parent != "0":
            siblings = scene[parent]["Children"]
            siblings.insert(self.random.randint(0, len(siblings)), child["Entity"])

    def scene(self) -> Entities:
        scene: Entities = {}
        for _ in range(6 if self.hierarchy else 2):
            self.create(scene)
        return scene

    def move(self, items: list[Any]) -> None:
        if items:
            item = items.pop(self.random.randrange(len(items)))
            items.insert(self.random.randint(0, len(items)), item)

    def edit_list(self, items: list[Any], make: Any) -> None:
        at = self.random.randrange(len(items))
        what = self.random.randrange(5)
        if what == 0:
            items.insert(self.random.randint(0, len(items)), make())
        elif what == 1 and len(items) > 3:
            del items[at]
        elif what == 2:
            self.move(items)
        elif isinstance(items[at], dict):
            items[at][self.random.choice(["Count", "Parent"])] = self.number()
        else:
            items[at] = make()

    def edit_hierarchy(self, scene: Entities, entity: Any) -> None:
        root = next(iter(scene.values()))
        what = self.random.randrange(4)
        if what == 0:
            self.create(scene)
        elif what == 1 and self.hierarchy:
            self.move(root["Children"])
        elif entity is not root and not entity.get("Children"):
            others = [id for id in scene if id != entity["Entity"]]
            if self.hierarchy:
                self.adopt(scene, entity, self.random.choice(others) if what == 2 else "0")
            if what == 3:
                del scene[entity["Entity"]]

    def edit(self, scene: Entities) -> None:
        entities = list(scene.values())
        entity = self.random.choice(entities[:1] * 3 + entities)
        node, inventory = entity["DialogueNode"], entity["Inventory"]
        what = self.random.randrange(8)
        if what == 0:
            key = self.random.choice(["ChildCount", "Parent", "ID", "Children", "Name"])
            entity["SpawnParams"][key] = self.number()
        elif what == 1:
            self.edit_list(node["Children"], self.word)
        elif what == 2:
            lines = node["Text"].splitlines()
            self.edit_list(lines, self.word)
            node["Text"] = "".join(line + "\n" for line in lines)
        elif what == 3:
            self.edit_list(inventory["Items"], self.item)
        elif what == 4:
            self.edit_list(inventory["Route"], self.record)
        elif what == 5:
            inventory["Tiles"][self.random.randrange(len(inventory["Tiles"]))] = self.number()
        else:
            self.edit_hierarchy(scene, self.random.choice(entities))

    def edited(self, base: Entities, edits: int) -> Entities:
        scene = copy.deepcopy(base)
        for _ in range(edits):
            self.edit(scene)
        return scene


def _lines(value: Any, key: str) -> list[str]:
    """Every item and every line of a text on a line of its own, where git has its best chance."""
    if isinstance(value, str) and "\n" in value:
        return [f"{key} |", *("  " + line for line in value.splitlines())]
    if isinstance(value, str) or not value:
        return [f"{key} {value}"]
    if isinstance(value, list):
        return [key, *("  " + line for item in value for line in _lines(item, "-"))]
    first, *rest = [line for name, part in value.items() for line in _lines(part, f"{name}:")]
    return [*([f"- {first}"] if key == "-" else [key, f"  {first}"]), *("  " + x for x in rest)]


def written(scene: Entities) -> str:
    return "\n".join(["Scene: Random", *_lines(list(scene.values()), "Entities:"), ""])


def read(text: Union[str, bytes]) -> Entities:
    return {entity["Entity"]: entity for entity in meaning.load(text)["Entities"]}


def _keyed(value: Any, key: str) -> Any:
    """A dict of the value's parts, in their order; or the value, if it has none."""
    if isinstance(value, str) and key == "Text":
        value = value.splitlines()
    if not isinstance(value, list):
        return value
    if key == "Tiles":
        return {str(index): tile for index, tile in enumerate(value)}
    keys = [item if isinstance(item, str) else item.get("Name") or item["Wait"] for item in value]
    assert len(set(keys)) == len(keys), f"{key} has an item twice"
    return dict(zip(keys, value))


def _is_rearranged(base: list[str], side: list[str]) -> bool:
    return [key for key in base if key in side] != [key for key in side if key in base]


def _misplaced(base: list[str], side: list[str], other: list[str], result: list[str]) -> bool:
    """Whether two neighbours that the side put in this order are not so in the result. Only a
    reordering by the other side may part a new item from a neighbour."""
    kept = [key for key in side if key in result and (key in base or key not in other)]
    for first, second in zip(kept, kept[1:]):
        inserted = first not in base or second not in base
        if not _is_rearranged(base, other) if inserted else base.index(first) > base.index(second):
            if result.index(first) > result.index(second):
                return True
    return False


def missing(base: Any, side: Any, other: Any, result: Any, path: Path = ()) -> Iterator[Path]:
    """The paths of the edits from `base` to `side` that `result` does not show."""
    if side == base or side == result:
        return
    field = path[-1] if path else ""
    versions = [_keyed(version, field) for version in (base, side, other, result)]
    # What was taken out of something that is gone altogether is gone too.
    has_parts = isinstance(versions[0 if result is None else 3], dict)
    if not isinstance(versions[1], dict) or not has_parts:
        yield path
        return
    old, new, theirs, merged = (parts if isinstance(parts, dict) else {} for parts in versions)
    if not isinstance(side, dict) and _misplaced([*old], [*new], [*theirs], [*merged]):
        yield path
    # Who is among an entity's children follows from their parents, which are checked.
    for key in {**old, **new} if path[1:] != ("Children",) else ():
        yield from missing(old.get(key), new.get(key), theirs.get(key), merged.get(key),
                           (*path, key))


def hierarchy_agrees(scene: Entities) -> bool:
    listed = [(id, child) for id, entity in scene.items() for child in entity.get("Children", [])]
    named = [(entity["Parent"], id) for id, entity in scene.items()
             if entity.get("Parent", "0") != "0"]
    parents = {child: parent for parent, child in named}
    for id in parents:
        for _ in scene:
            id = parents.get(id, "")
        if id:
            return False
    return sorted(listed) == sorted(named)
