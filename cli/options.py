"""Options that several commands share."""

import os
import sys
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ucphrase_index._stores.cluster.address import Address

from .output import Format

if TYPE_CHECKING:
    from ucphrase_index._engine.enricher import Recipe
    from ucphrase_index._models.phrase_model import Model
    from ucphrase_index._stores.base import Store
    from ucphrase_index._taggers.registry import Hardware


def _store(help_text: str, *flags: str, env: str | None = None) -> Any:
    return typer.Option(
        *flags, help=help_text, envvar=env and f"UCPHRASE_{env}", rich_help_panel="Store"
    )


def _hardware(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Hardware")


IndexName = Annotated[
    str, typer.Argument(metavar="INDEX", help="An index, alias, data stream or pattern.")
]
Fields = Annotated[
    list[str] | None, typer.Option("--field", help="A text field, by dotted path. Repeat for more.")
]
Formatted = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
Query = Annotated[
    str | None,
    typer.Option(
        help="Only the documents that match: words, or on a cluster any query string or JSON."
    ),
]
Target = Annotated[
    str | None, typer.Option(help="The field that holds the enrichment. Default: ucphrase.")
]
Encoding = Annotated[str | None, typer.Option(help="The files' encoding. Default: detected.")]
Failures = Annotated[Path, typer.Option(help="Where to list the documents that fail.")]
TypeName = Annotated[
    str | None,
    typer.Option("--type", help="Only the phrases of this type, after `enrich --types`."),
]
Workers = Annotated[int | None, _hardware("Worker processes. Default: one a core.")]
DateField = Annotated[
    str | None, typer.Option(help="The documents' dates. Default: as `enrich` was told, or date.")
]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(help="The port to listen on; 0 takes a free one.")]
FAILURES = Path("ucphrase-failures.jsonl")


@dataclass
class StoreOptions:
    url: Annotated[str | None, _store("An Elasticsearch or OpenSearch cluster.", env="URL")] = None
    db: Annotated[Path, _store("The embedded store, used when there is no cluster.", env="DB")] = (
        Path("ucphrase.db")
    )
    cloud_id: Annotated[str | None, _store("An Elastic Cloud deployment.", env="CLOUD_ID")] = None
    api_key: Annotated[str | None, _store("Encoded, or id:key.", env="API_KEY")] = field(
        default=None, repr=False
    )
    username: Annotated[str | None, _store("For basic authentication.", env="USERNAME")] = None
    password: Annotated[str | None, _store("For basic authentication.", env="PASSWORD")] = field(
        default=None, repr=False
    )
    aws_region: Annotated[
        str | None, _store("Sign requests to Amazon OpenSearch Service there.", env="AWS_REGION")
    ] = None
    ca_file: Annotated[
        str | None, _store("The certificate of the cluster's CA.", env="CA_FILE")
    ] = None
    fingerprint: Annotated[
        str | None, _store("The SHA-256 of a certificate to trust.", env="FINGERPRINT")
    ] = None
    insecure: Annotated[bool, _store("Do not verify the cluster's certificate.", "--insecure")] = (
        False
    )
    timeout: Annotated[float, _store("Seconds to wait for each answer.")] = 60
    retries: Annotated[int, _store("Retries after a passing fault.")] = 10

    def open(self) -> "closing[Store]":
        from ucphrase_index._stores.opening import open_store

        return closing(open_store(*self.location()))

    def location(self) -> tuple[Address, Path]:
        values = asdict(self)
        typed = {argument.partition("=")[0] for argument in sys.argv[1:]}
        # A typed --db means the embedded store, whatever cluster the environment names.
        if "--db" in typed and not typed & {"--url", "--cloud-id"}:
            values |= {"url": None, "cloud_id": None}
        db = Path(os.path.abspath(os.path.expanduser(values.pop("db"))))
        return Address(**values), db


@dataclass
class HardwareOptions:
    device: Annotated[str, _hardware("auto, cpu, cuda, or GPUs such as cuda:0,cuda:1.")] = "auto"
    precision: Annotated[str, _hardware("The encoder's: auto, int8, bf16, fp16 or fp32.")] = "auto"
    encoder: Annotated[
        str | None, _hardware("A BERT- or RoBERTa-family encoder's name or folder.")
    ] = None

    def hardware(self, workers: int | None = None) -> "Hardware":
        from ucphrase_index._taggers.registry import Hardware

        return Hardware(self.device, self.precision, workers, self.encoder)


@dataclass
class RecipeOptions:
    model: Annotated[str | None, typer.Option(help="A folder from `train`. Default: shipped.")] = (
        None
    )
    tagger: Annotated[
        str | None, typer.Option(help="fast or attention. Default: the model's fastest.")
    ] = None
    ranker: Annotated[
        str | None, typer.Option(help="weighted (the default), or the paper's plain tfidf.")
    ] = None
    top_k: Annotated[
        int | None, typer.Option(help="Keyphrases for each document. Default: 10.")
    ] = None
    curation: Annotated[
        str | None,
        typer.Option(help="A YAML or CSV file of phrases to block, keep, merge and relabel."),
    ] = None
    types: Annotated[
        str | None, typer.Option(help="A folder from `train-types`: adds typed phrases.")
    ] = None

    def load(self, fields: list[str]) -> "tuple[Model, Recipe]":
        from ucphrase_index._engine.enricher import recipe_for

        return recipe_for(
            self.model,
            self.tagger,
            fields,
            self.ranker or "weighted",
            10 if self.top_k is None else self.top_k,
            self.curation,
            self.types,
        )
