"""Small real images, and the hash by which the protocol knows one."""

import hashlib
import random
import struct
import zlib


def png(seed: int = 0, side: int = 2) -> bytes:
    """A square of noise, which takes about 3 * side * side bytes."""
    def chunk(kind: bytes, data: bytes) -> bytes:
        whole = kind + data
        return struct.pack(">I", len(data)) + whole + struct.pack(">I", zlib.crc32(whole))

    noise = random.Random(seed)
    rows = b"".join(b"\0" + noise.randbytes(3 * side) for _ in range(side))
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 0))
            + chunk(b"IEND", b""))


def image_hash(image: bytes) -> str:
    return hashlib.blake2b(image, digest_size=32).hexdigest()
