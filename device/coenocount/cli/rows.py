"""Lists of any length. A rich table takes over a millisecond a row."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size


def show_rows(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    texts = [[str(value) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(headers, *texts, strict=True)]
    rule = ["─" * width for width in widths]
    lines = ("  ".join(map(set_cell_size, row, widths)).rstrip() for row in (headers, rule, *texts))
    print("\n".join(lines) if texts else empty)
