from typing import Annotated, Literal

from typer import Argument, Option

from coenocount.cli import remote
from coenocount.errors import UsageError


def add(
    name: remote.CultureName,
    strain: Annotated[
        str, Option(metavar="NAME", help="Cultures of one strain prove a model together.")
    ] = "",
) -> None:
    """Start a culture."""
    culture = remote.service().cultures.add(name, strain)
    print(f"{culture.name}, of strain {culture.strain}.")


def list_() -> None:
    """List the cultures."""
    from coenocount.cli.rows import show_rows

    rows = ((culture.name, culture.strain) for culture in remote.service().cultures.all())
    show_rows(("Culture", "Strain"), rows, "There is none yet. Run `coenocount culture add NAME`.")


def log(
    name: remote.CultureName,
    kind: Annotated[Literal["dilution", "harvest"], Argument()],
    volume_ml: Annotated[float | None, Option(help="The culture's volume before.")] = None,
    removed_ml: Annotated[float, Option(help="Culture drawn off.")] = 0,
    added_ml: Annotated[float, Option(help="Medium added afterwards.")] = 0,
    at: Annotated[str | None, Option(metavar="TIME", help="By default now.")] = None,
    note: Annotated[str, Option(metavar="TEXT")] = "",
) -> None:
    """Log a dilution or a harvest. Without volumes, growth is fitted afresh from then on."""
    from coenocount.cli.times import moment
    from coenocount.lab.culture import exchange_factor

    if (volume_ml is not None) != bool(removed_ml or added_ml):
        raise UsageError("Give --volume-ml together with --removed-ml or --added-ml.")
    factor = None if volume_ml is None else exchange_factor(volume_ml, removed_ml, added_ml)
    event = remote.service().cultures.log_event(name, kind, factor, moment(at), note)
    print(f"Logged {event.kind} {event.id}, factor {_factor(factor)}.")


def events(name: remote.CultureName) -> None:
    """List a culture's dilutions and harvests."""
    from coenocount.cli.rows import show_rows
    from coenocount.cli.times import shown

    logged = remote.service().cultures.events(name)
    rows = ((e.id, shown(e.at), e.kind, _factor(e.factor), e.note) for e in logged)
    show_rows(("Event", "Time", "Kind", "Factor", "Note"), rows, "Nothing is logged.")


def void_event(event: Annotated[int, Argument(help="Its number in `culture events`.")]) -> None:
    """Withdraw a dilution or a harvest that was logged by mistake."""
    remote.service().cultures.void_event(event)
    print(f"Event {event} is void.")


def _factor(factor: float | None) -> str:
    return "unknown" if factor is None else f"{factor:.3g}"


COMMANDS = (add, list_, log, events, void_event)
