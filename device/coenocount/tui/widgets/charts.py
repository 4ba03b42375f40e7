"""Small charts in text. Pure."""

from collections.abc import Collection, Iterable, Mapping

from rich.text import Text

from coenocount.counting.records import CountedSquare
from coenocount.figures import class_name
from coenocount.tui.look import CLASS_COLOURS, CURSOR, FAINT, GOOD, WARN
from coenocount.vision.chamber import SQUARES_PER_SIDE

TALLY_WIDTH = 1 + 4 * SQUARES_PER_SIDE
NEAR_BEST = 0.95
_SIDE = range(SQUARES_PER_SIDE)
_FONT = dict(
    zip(
        "0123456789,.:",
        zip(
            ["█▀█", "▀█ ", "▀▀█", "▀▀█", "█ █", "█▀▀", "█▀▀", "▀▀█", "█▀█", "█▀█", " ", " ", "▄"],
            ["█ █", " █ ", "█▀▀", "▀▀█", "▀▀█", "▀▀█", "█▀█", "  █", "█▀█", "▀▀█", " ", " ", "▄"],
            ["▀▀▀", "▀▀▀", "▀▀▀", "▀▀▀", "  ▀", "▀▀▀", "▀▀▀", "  ▀", "▀▀▀", "▀▀▀", "█", "▀", " "],
            strict=True,
        ),
        strict=True,
    )
)


def large(number: str, style: str) -> list[Text]:
    """Three lines high, to be read from the microscope."""
    return [Text(" ".join(_FONT[sign][row] for sign in number), style) for row in range(3)]


def class_bars(by_class: Mapping[str, int], width: int) -> list[Text]:
    """Coenobia of each class. The rare classes appear only when they were found."""
    shown = {key: n for key, n in by_class.items() if n or key in ("1", "2", "4", "8")}
    most, total = max(*shown.values(), 1), max(sum(shown.values()), 1)
    names = {key: "other" if key == "other" else class_name(key) for key in shown}
    name_width, roomy = max(map(len, names.values())), width >= 32
    lines = [Text("Coenobia by class", FAINT)]
    for key, number in shown.items():
        label = f"{names[key]:<{name_width}} {number:>{len(str(most))}} "
        label += f"{number / total:>4.0%} " if roomy else ""
        bar = "■" * max(round((width - len(label)) * number / most), number > 0)
        lines.append(Text.assemble(label, (bar, CLASS_COLOURS[key])))
    return lines


def tally(squares: Iterable[tuple[CountedSquare, int]], chosen: int | None = None) -> list[Text]:
    """Cells in each square as it lies in the chamber: x is excluded, o has a bubble."""
    entries: dict[tuple[int, int], Text] = {}
    for index, (square, cells) in enumerate(squares):
        entry = "x" if square.excluded else f"o{cells}" if square.bubble else str(cells)
        style = WARN if square.excluded or square.bubble else ""
        if index == chosen:
            entry, style = f"►{entry}", CURSOR
        entries[square.row, square.column] = Text(entry.rjust(4), style)
    lines = [Text(" " + "".join(f"{chr(ord('A') + column):>4}" for column in _SIDE), FAINT)]
    for row in _SIDE:
        cells_of_row = (entries.get((row, column), Text("   ·", FAINT)) for column in _SIDE)
        lines.append(Text.assemble((str(row + 1), FAINT), *cells_of_row))
    return lines


def squares_in_view(
    seen: Collection[tuple[int, int]], taken: Collection[tuple[int, int]]
) -> list[Text]:
    def sign(square: tuple[int, int]) -> tuple[str, str]:
        if square in seen:
            return "■ ", "bold cyan"
        return ("√ ", "green") if square in taken else ("· ", FAINT)

    return [Text.assemble(*(sign((row, column)) for column in _SIDE)) for row in _SIDE]


def focus_meter(score: float, best: float, width: int) -> list[Text]:
    """The score has no absolute scale, so it is shown against the best of this view."""
    if not best:
        return [Text("Nothing to focus on", FAINT), Text("░" * width, FAINT)]
    peak = round(0.9 * (width - 1))
    filled = round(peak * score / best)
    at_best = score >= NEAR_BEST * best
    words = ("best so far", GOOD) if at_best else (f"best was {best:.1f}", WARN)
    bar = Text.assemble(
        ("█" * filled, "green" if at_best else "yellow"),
        ("░" * (peak - filled), FAINT),
        "│",
        ("░" * (width - peak - 1), FAINT),
    )
    return [Text.assemble((f"{score:.1f}  ", "bold"), words), bar]
