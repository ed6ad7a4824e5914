"""Starts Ray on this machine, or joins a cluster, without Ray calling anywhere else."""

import logging
import os
import site
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from ucphrase_index._base.errors import UCPhraseError, reason
from ucphrase_index._base.extras import require

LOCAL = "local"
_HOME_VARIABLES = ("HOME", "USERPROFILE")


def users_home() -> dict[str, str]:
    """The variables that a local Ray's workers set to get the user's own home back."""
    return dict.fromkeys(_HOME_VARIABLES, str(Path.home()))


@contextmanager
def ray_session(address: str, **local_options: Any) -> Iterator[Any]:
    """The `ray` module, connected to `address`."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == LOCAL:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray's switch for loopback only.
    require("ray", "`ray`")
    import ray

    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints of lost workers.
        options, variables = {}, {}
        if address == LOCAL:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ucphrase-ray-"))
            variables = _private_home(Path(folder))
            options = {
                "include_dashboard": False,
                "_node_ip_address": "127.0.0.1",
                "resources": {"TPU": 0},  # Ray would ask a metadata address about any that it saw.
                **local_options,
            }
        try:
            with _environment(variables):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (OSError, ValueError, RuntimeError) as error:
            raise UCPhraseError(
                f"Cannot start or reach Ray at {address}: {reason(error)}"
            ) from error
        stack.callback(ray.shutdown)
        yield ray


def _private_home(folder: Path) -> dict[str, str]:
    """The variables that make `folder` the home of the processes that Ray starts.

    A head node asks the clouds' metadata addresses where it is, even with usage reporting off,
    unless its home has this file. The user's packages and model cache stay where they are.
    """
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
    return {
        **dict.fromkeys(_HOME_VARIABLES, str(folder)),
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
    }


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
