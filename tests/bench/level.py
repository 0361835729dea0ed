"""Generates the benchmark's levels: `python3 level.py 100000 > big.hazel`.

Every entity has a Tag, a Transform and a SpriteRenderer with random values, and every second one a
Rigidbody2D and a BoxCollider2D. That is about 470 bytes an entity.
"""

import random
import struct
import sys
from typing import Any, Iterable, Iterator

Components = dict[str, dict[str, Any]]

HEAD = "Scene: Untitled\nEntities:\n"


def entity_id(index: int) -> int:
    """load.c counts the same way, so that it needs no copy of the level."""
    return 1_000_000_000_000_000_000 + index * 7_919_000_000_037


def entities(count: int) -> Iterator[tuple[int, Components]]:
    draw = random.Random(1).uniform

    def floats(length: int, low: float, high: float) -> list[float]:
        drawn = (draw(low, high) for _ in range(length))
        return list(struct.unpack(f"{length}f", struct.pack(f"{length}f", *drawn)))

    for index in range(count):
        components: Components = {
            "TagComponent": {"Tag": f"Prop {index}"},
            "TransformComponent": {"Translation": floats(3, -500, 500),
                                   "Rotation": [0.0, 0.0, *floats(1, -3, 3)],
                                   "Scale": [*floats(2, 0.5, 4), 1.0]},
            "SpriteRendererComponent": {"Color": [*floats(3, 0, 1), 1.0], "TilingFactor": 1.0},
        }
        if index % 2:
            components["Rigidbody2DComponent"] = {"BodyType": "Dynamic", "FixedRotation": False}
            components["BoxCollider2DComponent"] = {
                "Offset": [0.0, 0.0], "Size": [0.5, 0.5], "Density": floats(1, 0, 2)[0],
                "Friction": floats(1, 0, 1)[0], "Restitution": 0.0, "RestitutionThreshold": 0.5}
        yield entity_id(index), components


def spell(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join([f'{item:.9g}' for item in value])}]"
    if isinstance(value, float):
        return f"{value:.9g}"
    return str(value).lower() if isinstance(value, bool) else value


def blocks(count: int) -> list[str]:
    """Each entity's text."""
    return [f"  - Entity: {identity}\n" + "".join(
        f"    {name}:\n" + "".join(f"      {key}: {spell(v)}\n" for key, v in fields.items())
        for name, fields in components.items()) for identity, components in entities(count)]


def text(parts: Iterable[str]) -> str:
    return HEAD + "".join(parts)


if __name__ == "__main__":
    sys.stdout.write(text(blocks(int(sys.argv[1]))))
