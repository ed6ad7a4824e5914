"""The public functions that need no `Index`. Each imports its work when it is called."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ucphrase_index._api.index import Index
from ucphrase_index._api.signatures import expand_options
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import Location, given
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._base.options.evaluating import ScoringOptions
from ucphrase_index._base.options.integrating import ServeOptions
from ucphrase_index._base.options.reading import OpenOptions
from ucphrase_index._base.results import OpenResult
from ucphrase_index._stores.opening import open_store

_SERVICE_STORE_TIMEOUT = 5


@expand_options
def open_files(
    *files: Location,
    options: OpenOptions,
    hardware: Hardware,
    db: Location = StoreOptions.db.default,
    control: Control | None = None,
) -> OpenResult:
    """Load files into an embedded index that is named after the first one, and enrich it.

    The fields are chosen from the records. Files that were opened before are loaded again only if
    they have changed. If loading fails for a record or is stopped, nothing is enriched.

    Args:
        files: Exports, spreadsheets or folders.
        db: The file of the embedded store.
        control: Receives the progress, the failures and the choice of fields, and stops the job.
    """
    from ucphrase_index._indexing.opening import Opening

    control = control or Control()
    opening = Opening([os.fspath(file) for file in files], options, control)
    control.progress.note(opening.choice)
    name, loaded = opening.load(StoreOptions(db=db))
    if loaded and (loaded.failed or loaded.interrupted):
        return OpenResult(name=name, loaded=loaded, enriched=None)
    with Index(name, db=db, control=control) as index:
        enriched = index.enrich(**given(opening.enriching) | given(hardware))
    return OpenResult(name=name, loaded=loaded, enriched=enriched)


@expand_options
def evaluate(
    file: Location,
    *,
    scoring: ScoringOptions,
    recipe: RecipeOptions,
    hardware: Hardware,
    control: Control | None = None,
) -> dict[str, Any] | list[dict[str, Any]]:
    """Score a model against the labels in a file. A judged sample gets a row for each cut-off.

    The file's fields choose the task: `annotations`, `keyphrases` or `good`. With `types`, any
    other file is read as labels for typed phrases.

    Args:
        file: A gold file, a judged sample, or with `subjects` a file of catalogued records.
        control: Receives the progress.
    """
    from ucphrase_index._evaluation.files import score_labels, score_subjects

    score = score_subjects if scoring.subjects else score_labels
    return score(os.fspath(file), scoring, recipe, hardware, (control or Control()).progress)


@expand_options
def serve(
    *,
    options: ServeOptions,
    recipe: RecipeOptions,
    hardware: Hardware,
    store: StoreOptions,
    on_start: Callable[[str], object] | None = None,
    control: Control | None = None,
) -> bool:
    """Run the tagging service that the ingest processor calls, until Ctrl-C or SIGTERM.

    A request that names an index follows its stored settings, and others follow the arguments.
    Call it from the main thread. Returns whether it was Ctrl-C that stopped it.

    Args:
        on_start: Called with the service's address, once it is listening.
        control: Receives the service's warnings.
    """
    from ucphrase_index._web.listener import Listener, is_loopback

    listener = Listener(options.host, options.port, options.tls_cert, options.tls_key)
    token = (options.token or "").strip() or None
    if not token and not is_loopback(options.host):
        raise UsageError(f"Serving on {options.host} needs a token. Set `token` to a long secret.")
    require("serve", "The service")
    from ucphrase_index._pipeline.recipe import recipe_for
    from ucphrase_index._web.service.app import Limits, make_app
    from ucphrase_index._web.service.metrics import Metrics
    from ucphrase_index._web.service.profiles import Profiles

    note = (control or Control()).progress.note
    limits, metrics = Limits(token, options.max_queue, options.max_bytes), Metrics()
    default = recipe_for(replace(recipe, fields=recipe.fields or "text"))
    # A request cannot wait for a struggling cluster, and the last settings read will do.
    impatient = replace(store, timeout=min(store.timeout, _SERVICE_STORE_TIMEOUT), retries=0)
    with closing(open_store(impatient)) as opened:
        profiles = Profiles(
            opened, store.is_cluster, default, hardware, metrics.batches.observe, note
        )
        with closing(profiles):
            return listener.serve(make_app(profiles, metrics, limits), on_start or note)


@expand_options
def build_plugin(
    product: str | None = None,
    version: str | None = None,
    *,
    out: Location = ".",
    store: StoreOptions,
) -> Path:
    """Build the ingest plugin, and return the path of its zip. It needs Maven and a JDK.

    Args:
        product: elasticsearch or opensearch. Without it, the cluster at `url` is asked.
        version: The server's exact version, such as 8.19.21.
        out: The folder to put the zip in.
    """
    from ucphrase_index._ingest import building
    from ucphrase_index._stores.cluster.store import ClusterStore

    if not product:
        with closing(open_store(store)) as opened:
            if not isinstance(opened, ClusterStore):
                raise UsageError(
                    "Give the cluster's `url`, or name the server, as in: "
                    "ucphrase-index plugin elasticsearch 8.19.21"
                )
            product, version = building.server_release(opened.connection)
    return building.build_plugin(product.lower(), version or "", Path(out))
