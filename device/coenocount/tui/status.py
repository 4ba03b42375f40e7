"""The state of the instrument in words. Pure."""

from rich.text import Text

from coenocount.service.records import Status
from coenocount.tui.look import ALARM, BAD, CURSOR, FAINT, GOOD, WARN, fitted, plural, spread

_BROKER = {
    "off": ("off", FAINT),
    "connecting": ("! connecting", WARN),
    "connected": ("√ up", GOOD),
    "failed": ("x down", BAD),
}


def status_line(title: str, status: Status | None, trouble: str, width: int) -> Text:
    name = Text(f" {title} ", CURSOR)
    if status is None:
        words = " x SERVICE LOST, reconnecting. Rig, broker and outbox are unknown."
        rest = Text.assemble((words, ALARM)) if trouble else Text(" Connecting to the service")
        return fitted(Text.assemble(name, rest), width)
    outbox = status.outbox
    parts = [
        Text.assemble(("rig ", FAINT), _rig(status)),
        Text.assemble(("broker ", FAINT), _BROKER[status.link.state]),
        Text.assemble(
            ("outbox ", FAINT),
            str(outbox.waiting),
            (f" !{outbox.parked} refused" if outbox.parked else "", BAD),
        ),
    ]
    if not status.clock_synchronised:
        parts.append(Text("! clock", WARN))
    if status.space.level != "ok":
        parts.append(Text(f"! disk {status.space.level}", WARN))
    states = Text.assemble((" │ " if width >= 100 else "  ", FAINT)).join(parts)
    states.apply_meta({"key": "i"})
    left = Text.assemble(name, (" SIMULATED", WARN) if status.source == "simulator" else "")
    if width >= 120:
        left.append(f"  coenocount on {status.rig_id}", FAINT)
    return spread(left, states, width)


def concerns(status: Status) -> list[str]:
    """What lies behind each warning of the status line, with its remedy."""
    found = [str(status.rig.fault).strip() if status.rig.fault else ""]
    if status.rig.calibrated is False:
        found.append("The exposure is not set. Go through the set-up.")
    if status.link.state == "failed":
        found.append(status.link.detail)
    if status.outbox.parked:
        found.append(f"The broker refused {plural(status.outbox.parked, 'message')}.")
    if not status.clock_synchronised:
        found.append("The clock is not synchronised, so no count is fit for a controller.")
    return [words for words in (*found, status.space.message) if words]


def _rig(status: Status) -> tuple[str, str]:
    rig = status.rig
    if rig.fault:
        return "x fault", BAD
    if rig.activity != "idle":
        return rig.activity, "bold"
    return ("! not set up", WARN) if rig.calibrated is False else ("√ ready", GOOD)
