"""Fetches the servers and builds the plugin before the tests, whose processes would race to."""

import os
import shutil
import subprocess
import sys

from tests.servers.downloads import SetupError
from tests.servers.releases import RELEASES, SECURED

if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
    if shutil.which("apt-get") and os.geteuid() == 0:
        script = "apt-get update -qq && apt-get install -qq -y --no-install-recommends chromium"
        subprocess.run(script, shell=True, stdout=subprocess.DEVNULL)
    else:
        print("Install Chromium to test the explorer in a browser.", file=sys.stderr)
for kind, product, version, *_ in (RELEASES | SECURED).values():
    try:
        kind.download(product, version)
    except SetupError as error:
        print(error, file=sys.stderr)
