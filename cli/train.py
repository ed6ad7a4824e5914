"""`train`."""

from dataclasses import asdict

from ucphrase_index import (
    TrainingReport,
)
from ucphrase_index.frontend import (
    StoreOptions,
    TrainOptions,
    given,
)

from . import options
from .app import command
from .output import Format, say, show_record
from .running import opened

_FEW = 100  # Held-out documents.
_EXAMPLES = {
    "terms": "new_terms",
    "names": "new_names",
    "plurals": "plurals_learnt",
    "gained": "keyphrases_gained",
    "lost": "keyphrases_lost",
}


@command(
    "train",
    examples=["papers --field abstract --out my-model"],
    common=["--out", "--field", "--url", "--language", "--max-docs"],
)
def train(
    index: options.IndexName,
    *,
    asked: TrainOptions,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Train a model on an index's own text. No labels are needed."""
    with opened(index, store) as handle:
        report = handle.train(**given(asked))
    if form is Format.JSON:
        show_record(asdict(report), form)
    else:
        examples = {
            _EXAMPLES[name]: "; ".join(phrases) or None
            for name, phrases in (report.examples or {}).items()
        }
        figures = {
            name: value
            for name, value in asdict(report).items()
            if name not in ("examples", "subjects")
        }
        show_record(figures | examples, form)
    if (verdict := _verdict(report)) and (report.helped or not report.subjects):
        say(verdict)
    if subjects := report.subjects:
        outcome = "helped" if subjects["after"] > subjects["before"] else "did not help"
        say(
            f"Learning from the subjects {outcome}. On {subjects['held_out']:,} held-out "
            f"documents, F1@10 against their headings went from {subjects['before']} to "
            f"{subjects['after']}."
        )
    if subjects and subjects["after"] > subjects["before"]:
        say(f"Give --model {asked.out} and --thesaurus to `enrich` or `tag` to use it.")
    elif report.helped is not False:
        say(f"Give --model {asked.out} to `enrich` or `tag` to use it.")


def _verdict(report: TrainingReport) -> str | None:
    if report.changed is None:
        return None
    change = f"It changed {report.changed:.0%} of the keyphrases"
    if not report.scored_on:
        if report.helped is False:
            return f"Training did not help. {change}, so keep to the shipped model."
        return f"{change}. With no keywords or titles to score on, judge it by the examples."
    against = "their keywords" if report.scored_on == "keywords" else "their hidden titles' phrases"
    scores = (
        f"On {report.held_out:,} held-out documents, F1@10 against {against} went from "
        f"{report.shipped_score} to {report.trained_score}."
    )
    if not report.helped:
        return f"Training did not help. {scores} Keep to the shipped model."
    is_few = (report.held_out or 0) < _FEW
    doubt = " So few documents can show a gain of some points by chance." * is_few
    return f"Training helped. {change}. {scores}{doubt}"
