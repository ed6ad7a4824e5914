"""`dashboards`."""

from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import UsageError

from . import options
from .app import command
from .output import Format, say, show_record


@command("dashboards")
def dashboards(
    index: options.IndexName,
    *,
    kibana: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="UCPHRASE_KIBANA",
            help="Kibana or OpenSearch Dashboards, to import into.",
        ),
    ] = None,
    space: Annotated[str | None, typer.Option(help="A Kibana space, or a tenant.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the saved objects to this file instead.")
    ] = None,
    product: Annotated[
        str | None, typer.Option(help="kibana or opensearch. Default: as the cluster is.")
    ] = None,
    phrase: Annotated[
        list[str] | None,
        typer.Option(help="Draw this phrase over time. Default: five emerging ones."),
    ] = None,
    date_field: options.DateField = None,
    form: options.Formatted = Format.TABLE,
    where: options.StoreOptions,
) -> None:
    """Import a ready dashboard, signing in as to the cluster, or write it to a file."""
    from ucphrase_index._catalog.collection import Collection
    from ucphrase_index._dashboards.importing import import_objects
    from ucphrase_index._dashboards.objects import PRODUCTS, saved_objects
    from ucphrase_index._dashboards.subject import subject_of
    from ucphrase_index._stores.cluster.store import ClusterStore

    if not kibana and not out:
        raise UsageError(
            "Give --kibana URL to import the dashboard, or --out FILE.ndjson to write it."
        )
    if product not in (None, *PRODUCTS):
        raise UsageError(f"--product must be {' or '.join(PRODUCTS)}.")
    with where.open() as store:
        if not isinstance(store, ClusterStore):
            raise UsageError(
                f"Dashboards read from a cluster (--url). Here, run: ucphrase-index explore {index}"
            )
        subject = subject_of(Collection.open(store, index, date_field), phrase or (), say)
        product = product or PRODUCTS[not store.connection.is_elasticsearch]
    objects = saved_objects(subject, product)
    file = b"".join(jsonio.dumps(item) + b"\n" for item in objects)
    report = {"product": product, "objects": len(objects)}
    if out:
        out.write_bytes(file)
        return show_record(report | {"file": str(out)}, form)
    address = where.location()[0].moved_to(kibana or "")
    return show_record(
        report | {"dashboard": import_objects(address, product, space, file, objects[-1]["id"])},
        form,
    )
