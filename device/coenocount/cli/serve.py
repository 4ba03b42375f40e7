from pathlib import Path
from typing import Annotated

from typer import Option


def serve(
    simulate: Annotated[
        bool, Option("--simulate", help="Use a simulated rig, and a store apart from the real one.")
    ] = False,
    settings_file: Annotated[
        Path | None,
        Option("--settings", metavar="FILE", help="In place of /etc/coenocount/settings.toml."),
    ] = None,
) -> None:
    """Run the instrument. The lab's commands, the TUI and MQTT all work through it."""
    import gc
    import logging
    import signal
    from contextlib import AbstractContextManager

    stops = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)  # before any library starts a thread

    from coenocount.clock import SystemClock
    from coenocount.rig.assembly import open_rig
    from coenocount.service import places, systemd
    from coenocount.service.instrument import Service
    from coenocount.service.simulated import QUICK_SETTINGS, simulated_service
    from coenocount.settings import load_settings, settings_path
    from coenocount.settings.loading import SYSTEM_FILE

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    file = settings_path(settings_file)
    if simulate and file is SYSTEM_FILE:  # it must not speak to the broker as the real rig
        file = None
    settings = QUICK_SETTINGS if simulate and not file else load_settings(file)
    folder, socket = places.state_folder(simulate), places.server_socket()
    feed = systemd.feed_watchdog
    running: AbstractContextManager[Service]
    if simulate:
        running = simulated_service(
            settings, folder=folder, socket=socket, settings_file=file, heartbeat=feed
        )
    else:
        rig = open_rig(settings, folder)
        running = Service(
            settings, folder, socket, rig, SystemClock(), settings_file=file, heartbeat=feed
        )
    with running:
        logging.info("%s answers at %s, with its records in %s.", settings.rig.id, socket, folder)
        if socket != places.client_socket():
            logging.info("To use it, set COENOCOUNT_SOCKET=%s", socket)
        gc.freeze()  # or collecting the imported modules would hold up a key press now and then
        systemd.notify("READY=1")
        signal.sigwait(stops)
        systemd.notify("STOPPING=1")
        for stop in stops:  # a second one does not wait for the work in hand
            signal.signal(stop, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, stops)
