"""Runs the tests on the oldest and the newest versions that the declared ranges allow.

Ray is left out. Its range begins at the version whose network calls were checked, and no other
version is started.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

UV = [Path(sys.executable).with_name("uv"), "--quiet"]
TOOLS = "hypothesis playwright psutil pytest pytest-xdist trustme vl-convert-python".split()
EVERYTHING = "aws,demo,elasticsearch,serve,torch"
LEFT_OUT = ["--ignore=tests/indexing/test_ray.py", "--ignore=tests/project/test_packaging.py"]
RUNS = {
    "oldest": ("lowest-direct", EVERYTHING, ["--one-server", *LEFT_OUT]),
    # What the `torch` extra brings narrows other ranges, so the slim install is tried alone too.
    "oldest-slim": ("lowest-direct", "serve", ["--fast"]),
    "newest-slim": ("highest", "serve", ["--fast"]),
    "newest": ("highest", EVERYTHING, ["--one-server", *LEFT_OUT]),
}


def passes(resolution, extras, options):
    with tempfile.TemporaryDirectory(prefix="ucphrase-versions-") as folder:
        subprocess.run([*UV, "venv", "--python", sys.executable, folder], check=True)
        python = Path(folder, "bin/python")
        install = [*UV, "pip", "install", "--python", python, "--compile-bytecode"]
        ours = ["--resolution", resolution, "--editable", f"./slim[{extras}]"]
        for wanted in (ours, TOOLS):
            subprocess.run(
                [*install, *wanted], check=True, env=os.environ | {"UV_SYSTEM_CERTS": "1"}
            )
        pytest = [python, "-m", "pytest", "-q", "--tb=short", "-n", "2", "--dist", "loadgroup"]
        return subprocess.run([*pytest, *options]).returncode == 0


if __name__ == "__main__":
    failed = [name for name in sys.argv[1:] or RUNS if not passes(*RUNS[name])]
    sys.exit(f"These failed: {', '.join(failed)}." if failed else 0)
