"""The noise that docs/architecture.md defines, to hand to the reference runtimes."""

import hashlib
from typing import Any

import numpy as np


def noise_key(text: str, seed: int = 0, take: int = 0) -> list[int]:
    digest = hashlib.sha256(f"{seed} {take} {text}".encode()).digest()
    return [int(word) for word in np.frombuffer(digest, "<u4", 2)]


def noise(key: list[int], source: int, channels: int, length: int) -> Any:
    """Returns [1, channels, length]."""
    block, position = np.mgrid[: (channels + 3) // 4, :length].astype(np.uint64)
    c = [position, block, np.full_like(block, source), np.zeros_like(block)]
    low = 0xFFFFFFFF
    for i in range(10):
        a, b = c[0] * 0xD2511F53, c[2] * 0xCD9E8D57
        k = (key[0] + i * 0x9E3779B9) & low, (key[1] + i * 0xBB67AE85) & low
        c = [b >> 32 ^ c[1] ^ k[0], b & low, a >> 32 ^ c[3] ^ k[1], a & low]
    u = ((np.array(c) >> 9) + 0.5) / 2**23
    radius, angle = np.sqrt(-2 * np.log(u[:2])), 2 * np.pi * u[2:]
    values = np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])
    return values.swapaxes(0, 1).reshape(1, -1, length)[:, :channels].astype(np.float32)
