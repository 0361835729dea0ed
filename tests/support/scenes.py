"""Small scenes spelled the way Hazel saves them, and real ones from SCENESYNC_SCENES."""

import os
from pathlib import Path
from typing import Any, Mapping, Optional, Sequence

import pytest


def real_scenes(pattern: str = "files/**/*") -> list[Path]:
    """The matching files of the collection of real scenes. Skips the test if that is absent."""
    if not (folder := os.environ.get("SCENESYNC_SCENES")):
        pytest.skip("there is no collection of real scenes; SCENESYNC_SCENES names its folder")
    found = sorted(path for path in Path(folder).glob(pattern) if path.is_file())
    assert found, f"no real scene matches {pattern}"
    return found


def _flow(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(_flow(item) for item in value) + "]"
    return str(value)


def _block(fields: Mapping[str, Any]) -> list[str]:
    lines = []
    for key, value in fields.items():
        if isinstance(value, Mapping):
            lines += [f"{key}:", *("  " + line for line in _block(value))]
        elif isinstance(value, list) and value and isinstance(value[0], Mapping):
            lines += [f"{key}:", *(line for item in value for line in _item(item))]
        else:
            lines.append(f"{key}: {_flow(value)}")
    return lines


def _item(fields: Mapping[str, Any]) -> list[str]:
    first, *rest = _block(fields)
    return ["  - " + first, *("    " + line for line in rest)]


def entity(id: object, name: str, translation: Sequence[object] = (0, 0, 0),
           **components: Any) -> str:
    """One item of the entity list, with a tag, a transform and any further components.

    Strings are written as they stand, so quote those that YAML needs quoted.
    """
    transform = {"Translation": translation, "Rotation": (0, 0, 0), "Scale": (1, 1, 1)}
    return "\n".join(_item({"Entity": id, "TagComponent": {"Tag": name},
                            "TransformComponent": transform, **components}))


def scene(*entities: str, name: str = "Untitled") -> str:
    """A whole file, with no final newline."""
    return "\n".join([f"Scene: {name}", "Entities:", *(entities or ["  []"])])


def level(*names: str) -> str:
    """A scene of plain entities with the ids 101, 102 and so on: by default Door, Crate, Barrel."""
    names = names or ("Door", "Crate", "Barrel")
    return scene(*(entity(id, name) for id, name in enumerate(names, 101)))


def set_field(id: object, path: str, to: Any, was: Optional[Any] = None) -> str:
    """A diff of one change, which is unconditional without `was`."""
    change = {"Set": id, "Path": path, **({} if was is None else {"From": was}), "To": to}
    return "\n".join(["Changes:", *_item(change), ""])
