from typing import Annotated

from typer import Exit, Option

from coenocount.cli import options, remote
from coenocount.cli.exits import REFUSED


def doctor(
    store: Annotated[
        bool, Option("--store", help="Also verify the records and every photo. This is slow.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Check the instrument, and say how to mend each fault.

    It checks camera, lamp, stage, model, disk, clock and broker. Put a loaded chamber in view
    first. A motor stage moves a little and back. The exit status is 3 if a check failed.
    """
    from coenocount.cli.rows import show_facts
    from coenocount.rig.records import Check
    from coenocount.service.doctor import examine

    checks = examine(remote.service(), store)
    if as_json:
        remote.print_record({"checks": checks}, dict[str, list[Check]])
    else:
        show_facts([(f"{check.status:9}{check.name}", check.message) for check in checks])
    if any(check.status == "failed" for check in checks):
        raise Exit(REFUSED)


def status(as_json: options.AsJson = False) -> None:
    """Show the state of the rig, broker, disk and clock."""
    from coenocount.cli.rows import show_facts
    from coenocount.cli.times import shown

    now = remote.service().monitor.status()
    if as_json:
        remote.print_record(now)
        return
    clock = "synchronised" if now.clock_synchronised else "not synchronised, so no count is fit"
    show_facts(
        [
            ("Rig", f"{now.rig_id} ({now.source}), {now.rig.activity}. {now.rig.fault or ''}"),
            ("Model", now.model_version),
            ("Broker", f"{now.link.state}. {now.link.detail}"),
            ("Outbox", f"{now.outbox.waiting} waiting, {now.outbox.parked} parked"),
            ("Disk", now.space.message or f"{now.space.free_mb:,} MB free"),
            ("Clock", f"{shown(now.now)}, {clock}"),
        ]
    )


def calibrate() -> None:
    """Set and lock the exposure and white balance. Focus on a chamber first."""
    exposure = remote.service().rig.calibrate()
    print(f"Locked at {exposure.time_us / 1000:.3g} ms, gain {exposure.gain:.3g}.")


def outbox(
    send_again: Annotated[
        bool, Option("--send-again", help="Return them to the queue, once the cause is mended.")
    ] = False,
) -> None:
    """List the messages that the broker refused."""
    from coenocount.cli.records import identity
    from coenocount.cli.rows import show_rows

    monitor = remote.service().monitor
    if send_again:
        print(f"Messages queued again: {monitor.send_again()}.")
        return
    rows = ((*identity(e.revision), e.revision.number, e.parked) for e in monitor.parked())
    show_rows(("Sample", "Culture", "Drawn", "Revision", "Refused"), rows, "No message is parked.")
