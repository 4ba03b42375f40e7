from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coenocount.cli.exits import print_json
from coenocount.cli.options import AsJson
from coenocount.files import printable

VERDICTS = {
    "proportional": "Proportional: every dilution lies within {:g}% of the line.",
    "not proportional": "Not proportional: a dilution is over {:g}% off the line, beyond chance.",
    "undecided": "Undecided: the scatter is too large to tell within {:g}%. Count more tubes.",
}


def dilutions(
    table: Annotated[
        Path,
        Argument(metavar="TABLE", help="Columns cells_per_ml, dilution or fraction, perhaps tube."),
    ],
    tolerance: Annotated[
        float, Option(metavar="PERCENT", help="The departure from proportion that you accept.")
    ] = 10.0,
    as_json: AsJson = False,
) -> None:
    """Judge a dilution series for repeatability and proportionality."""
    from coenocount.cli.display import console, plain_table
    from coenocount.counting.options import check_range
    from coenocount.figures import limits, rounded
    from coenocount_training.validation.dilutions import judge_series
    from coenocount_training.validation.sheets import read_series

    share = check_range("tolerance", tolerance, 1, 100) / 100
    readings = read_series(table)
    series = judge_series(readings.fractions, readings.per_ml, readings.tubes, share)
    if as_json:
        print_json(asdict(series) | {"tolerance": share, "left_out": readings.left_out})
        return

    report = plain_table(
        "Fraction", "Tubes", "Counts", "Cells/mL", "CV", "Departure", "95% interval"
    )
    for level in series.levels:
        departure = level.departure
        report.add_row(
            f"{level.fraction:.4g}",
            str(level.tubes),
            str(level.counts),
            rounded(level.mean_per_ml),
            "" if level.cv is None else f"{level.cv:.1%}",
            f"{departure.value:+.1%}",
            f"{departure.low:+.1%} to {departure.high:+.1%}",
        )
    stock = series.stock_per_ml
    notes = [
        f"Stock: {rounded(stock.value)} cells/mL ({limits(stock)}). R² {series.r_squared:.4f}.",
        VERDICTS[series.verdict].format(tolerance),
        *(f"Left out: {printable(cause)}" for cause in readings.left_out),
    ]
    screen = console()
    screen.print(report)
    screen.print("", *notes, sep="\n")
