from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from coenocount.cli.exits import print_json
from coenocount.cli.options import AsJson
from coenocount.files import printable

ADVISED_PAIRS = 20


def agreement(
    table: Annotated[
        Path,
        Argument(metavar="TABLE", help="Columns instrument and hand; or from batch or export."),
    ],
    hand_table: Annotated[
        Path | None,
        Argument(metavar="[HAND_TABLE]", help="Then the hand counts: load, cells_per_ml."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare the instrument with hand counts of the same loads."""
    from coenocount.cli.display import console, plain_table
    from coenocount_training.validation.agreement import agreement_of
    from coenocount_training.validation.sheets import read_pairs

    pairs = read_pairs(table, hand_table)
    result = agreement_of(pairs.instrument, pairs.hand)
    differences = dict(enumerate((pairs.instrument / pairs.hand - 1).tolist()))
    outside = [
        {"load": pairs.names[row], "difference": difference}
        for row, difference in differences.items()
        if not result.lower_limit.value - 1e-9 <= difference <= result.upper_limit.value + 1e-9
    ]
    if as_json:
        print_json(asdict(result) | {"outside_limits": outside, "left_out": pairs.left_out})
        return

    report = plain_table(f"Instrument against hand, {result.pairs} loads", "", "95% interval")
    for name, share in (
        ("Bias", result.bias),
        ("Lower limit of agreement", result.lower_limit),
        ("Upper limit of agreement", result.upper_limit),
        ("Change for a tenfold concentration", result.trend),
    ):
        if share:
            report.add_row(name, f"{share.value:+.1%}", f"{share.low:+.1%} to {share.high:+.1%}")
    notes = ["No bias is shown beyond chance."]
    if result.bias.low > 0 or result.bias.high < 0:
        notes = [f"The instrument reads {'higher' if result.bias.low > 0 else 'lower'} than hand."]
    if result.trend and result.trend.low * result.trend.high > 0:
        notes.append("The bias changes with concentration, so one figure does not describe it.")
    if result.pairs < ADVISED_PAIRS:
        notes.append(f"The limits are rough with fewer than {ADVISED_PAIRS} loads.")
    notes += [f"Outside the limits: {item['load']} ({item['difference']:+.1%})" for item in outside]
    notes += [f"Left out: {cause}" for cause in pairs.left_out]
    screen = console()
    screen.print(report)
    screen.print("", *map(printable, notes), sep="\n")
