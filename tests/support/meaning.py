"""What a scene means, by a reader that shares nothing with ours: PyYAML's composer."""

import re
import struct
from typing import Any, Optional, Union

import yaml

Fields = dict[tuple[str, ...], Any]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FLOAT = re.compile(r"-?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?|-?0|-?[1-9]\d{0,5}")


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    entries: dict[str, Any] = {}
    for key, value in node.value:
        repeats = sum(known.split("#")[0] == key.value for known in entries)
        entries[f"{key.value}#{repeats + 1}" if repeats else key.value] = _plain(value)
    return entries


def load(text: Union[str, bytes]) -> Any:
    """Maps, lists and strings. The second entry with one key is "Key#2"."""
    return _plain(yaml.compose(text, Loader=_LOADER))


def _comparable(value: Any) -> Any:
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if _FLOAT.fullmatch(value):
        return struct.unpack("f", struct.pack("f", float(value)))[0]
    return value


def _flatten(value: Any, path: tuple[str, ...], fields: Fields) -> None:
    items = value if isinstance(value, list) else []
    if items and all(isinstance(item, dict) and "Name" in item for item in items):
        named = {item["Name"]: item for item in value}
        value = named if len(named) == len(value) else value
    if isinstance(value, dict) and value:
        for key, item in value.items():
            _flatten(item, (*path, key), fields)
    else:
        fields[path] = _comparable(value)


def id_of(entity: dict[str, Any]) -> str:
    found = next(entity[key] for key in ("guid", "EntityID", "ID", "Entity") if key in entity)
    return str(found["IDComponent"]["ID"] if isinstance(found, dict) else found)


def entities(text: Union[str, bytes]) -> dict[str, Any]:
    """By id. Fails if one is repeated."""
    listed = load(text).get("Entities") or []
    found = {id_of(entity): entity for entity in listed}
    assert len(found) == len(listed), "an id is repeated"
    return found


def keyed(text: Union[str, bytes]) -> dict[str, Any]:
    """By id, with the tag added where that is repeated. Fails if both are."""
    listed = load(text).get("Entities") or []
    ids = [id_of(entity) for entity in listed]
    found = {id if ids.count(id) == 1 else f"{id}/{entity['TagComponent']['Tag']}": entity
             for id, entity in zip(ids, listed)}
    assert len(found) == len(listed), "an id and a tag are repeated"
    return found


def fields(text: Union[str, bytes]) -> Fields:
    """Every field, by entity id and path. Floats are rounded to 32 bits, as engines hold them."""
    found: Fields = {}
    _flatten({k: v for k, v in load(text).items() if k != "Entities"}, ("scene",), found)
    for id, entity in keyed(text).items():
        _flatten(entity, (id,), found)
    return found


def merged(base: Fields, ours: Fields, theirs: Fields) -> Optional[Fields]:
    """Both sides' edits, or None unless they plainly touch different things."""
    def touched(side: Fields) -> set[tuple[str, ...]]:
        return {path for path in {*base, *side} if base.get(path) != side.get(path)}

    def reshaped(side: Fields) -> set[tuple[str, ...]]:
        before, after = ({path[:n] for path in f for n in range(1, len(path) + 1)}
                         for f in (base, side))
        return before ^ after

    for one, other in ((ours, theirs), (theirs, ours)):
        parts, changed = reshaped(one), touched(one)
        for path in touched(other):
            inside = any(path[:n] in parts for n in range(1, len(path) + 1))
            if (inside or path in changed) and one.get(path) != other.get(path):
                return None
    result = {**ours, **{path: theirs.get(path) for path in touched(theirs)}}
    return {path: value for path, value in result.items() if value is not None}
