"""The process that runs jobs beside an embedded `tendrel serve`."""

import _thread
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress

from tendrel.jobs.worker import POLL_SECONDS
from tendrel.runtime.logs import log_as_json
from tendrel_cli.wiring import open_library

GRACE_SECONDS = 3
"""The time to give its jobs back. After that their leases run out, and the next worker takes them."""


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    _thread.interrupt_main()
    time.sleep(GRACE_SECONDS)
    os._exit(0)


def main(folder: str) -> None:
    log_as_json("worker", logging.WARNING)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background process inherits it ignored
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    with suppress(KeyboardInterrupt), open_library(folder) as library:
        while True:
            if not library.run_jobs():
                time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
