"""Scene files of an exact size, depth or expansion, to try the limits with."""

HEAD = "Scene: Limits\nEntities:\n"


def sized_entity(id: int, size: int, fields: str = "") -> str:
    start = f"  - Entity: {id}\n{fields}    Data: "
    return start + "x" * (size - len(start) - 1) + "\n"


def nested(levels: int) -> str:
    # The file, its list and the entity are the first three.
    return f"{HEAD}  - Entity: 1\n    Data: {'[' * (levels - 3)}{']' * (levels - 3)}"


def aliased(times: int, weight: int, size: int) -> str:
    """A file of `size` bytes, whose aliases expand to `times` * `weight`."""
    value = "x" * (weight - 4)  # a value counts as its text and four bytes
    fields = f"    A: &a {value}\n    B: [{'*a, ' * times}]\n"
    return HEAD + sized_entity(1, size - len(HEAD), fields)


def alias_bomb() -> str:
    keys = "".join(f"    K{i}: &k{i} [{f'*k{i - 1}, ' * 9}]\n" for i in range(1, 40))
    return f"{HEAD}  - Entity: 1\n    K0: &k0 x\n{keys}"
