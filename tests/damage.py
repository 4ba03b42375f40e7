"""Bytes as a bad card, a broken transfer or a slip in an editor leaves them."""


def damaged(content, rng, within=None):
    """With `within`, the damage starts in the first so many bytes."""
    start = int(rng.integers(min(within or len(content), len(content))))
    length = int(2 ** rng.uniform(0, 6 if within else 12))
    before, part, after = (
        content[:start],
        content[start : start + length],
        content[start + length :],
    )
    return (
        before,
        before + after,
        before + part + part + after,
        before + bytes(len(part)) + after,
        before + rng.bytes(len(part)) + after,
        before + bytes([part[0] ^ 1 << rng.integers(8)]) + part[1:] + after,
    )[rng.integers(6)]
