"""`make server`: leaves one server, with the plugin, running on loopback until Ctrl-C."""

import argparse
import signal
import sys
from contextlib import suppress

from tests.servers.downloads import SetupError
from tests.servers.releases import RELEASES, local_server

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("name", choices=RELEASES)
parser.add_argument("--port", type=int, default=9200)
arguments = parser.parse_args()
signal.signal(signal.SIGTERM, signal.default_int_handler)
try:
    started = local_server(
        arguments.name, port=arguments.port, heap="1g", quick_start=False, usual_service=True
    )
    with suppress(KeyboardInterrupt), started as server:
        print(
            f"export UCPHRASE_URL={server.url}\nCtrl-C stops the server and deletes its data.",
            flush=True,
        )
        signal.pause()
except SetupError as error:
    sys.exit(str(error))
