"""Typed phrases: Augenstein and Søgaard's Tables 2 and 3, the default model, and its speed."""

import random
import statistics
import tarfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._base.parallel import usable_cores
from ucphrase_index._base.progress import Progress
from ucphrase_index._evaluation.type_scores import LENGTHS, MEASURES
from ucphrase_index._evaluation.typed import score_types
from ucphrase_index._formats.labels.reading import read_labels
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._pipeline.recipe import recipe_for

SETS = ("scienceie", "acl-rd-tec")
SEEDS = (0, 1, 2)
FOLDS = 3
TASKS = {  # Each one's corpus, and the paper's unlabelled and labelled F1 on the two sets.
    None: (None, (67.7, 38.0), (81.9, 58.5)),
    "chunking": ("conll2000/train.txt.gz", (64.0, 42.9), (81.4, 57.8)),
    "framenet": ("framenet", (65.2, 45.2), (81.7, 58.9)),
    "hyperlinks": ("hyperlinks", (67.6, 41.1), (81.5, 58.4)),
    "multiword": ("streusle/streusle-3.0.tags.gz", (72.4, 45.5), (80.7, 56.9)),
    "supersense": ("semcor", (63.9, 43.5), (81.4, 59.0)),
    "phrases": (None, None, None),
}


def types_bilstm(bench):
    """The paper's model, alone and with each auxiliary task. Each core trains one at a time."""
    with ThreadPoolExecutor(usable_cores()) as pool:
        rows = []
        for column, name in enumerate(SETS, 1):
            splits(bench, name)  # Before the threads can each make their own.
            for task, facts in TASKS.items():
                options = ["--encoder", "bilstm"]
                if task == "phrases":
                    options += ["--aux", "phrases=corpus", *own_text(bench, name)]
                elif task:
                    options += ["--aux", f"{task}={bench.data / facts[0]}"]
                runs = [pool.submit(scored, bench, name, *options, "--seed", n) for n in SEEDS]
                paper = " / ".join(map(str, facts[column] or ()))
                rows.append(({"set": name, "task": task or "none", "paper": paper}, runs))
        for names, runs in rows:
            yield names | _row(runs)


def types_default(bench):
    for name in SETS:
        model, run = trained(bench, name)
        for tagger in ("full", "fast"):
            facts = {
                "set": name,
                "tagger": tagger,
                "seconds": round(run.seconds),
                "MB": run.peak_mb,
            }
            yield facts | scores_of(bench, name, model, tagger)


def types_folds(bench):
    """Cross-validation over SemEval's train and dev sets, without and with unlabelled text."""
    documents = read_labels(splits(bench, "scienceie"), Progress())
    random.Random(0).shuffle(documents)
    papers = bench.file(other_papers(bench))
    for text, options, taggers in (
        ("none", (), ("full", "fast")),
        ("elsevier", ("--unlabelled", papers), ("fast",)),
    ):
        runs = []
        for fold in range(FOLDS):
            labels = bench.file(
                {"text": document.text, "spans": document.spans}
                for number, document in enumerate(documents)
                if number % FOLDS != fold
            )
            runs.append(trained_on(bench, labels, *options))
        for tagger in taggers:
            folds = [
                scores_on(documents[fold::FOLDS], model, tagger)
                for fold, (model, _) in enumerate(runs)
            ]
            yield {
                "tagger": tagger,
                "unlabelled text": text,
                **{m: round(statistics.mean(f[f"{m}_f1"] for f in folds), 1) for m in MEASURES},
                "labelled, by fold": " / ".join(str(f["labelled_f1"]) for f in folds),
                "seconds": round(statistics.mean(run.seconds for _, run in runs)),
            }


def types_speed(bench):
    """The full tagger gets fewer abstracts, so that start-up is a like share of all the runs."""
    typed = "--types", trained(bench, SETS[1])[0], "--device", bench.device
    bench.enriched(5000)  # This warms the server up.
    untyped = 15_000 / bench.enriched(15_000, name="untyped").seconds
    for name, count, options in (
        ("untyped", 15_000, ()),
        ("fast", 15_000, typed),
        ("full", 1000, (*typed, "--type-tagger", "full")),
    ):
        run = bench.enriched(count, *options, name=name)
        yield {
            "enrich": name,
            "abstracts": count,
            "abstracts/s": round(count / run.seconds),
            "ratio": round(count / run.seconds / untyped, 2),
            "peak MB": run.peak_mb,
        }


@cache
def trained(bench, name, *options):
    return trained_on(bench, splits(bench, name)[0], *options)


def trained_on(bench, labels, *options):
    """A model's folder, and the training run."""
    model, threads = f"{bench.file([])}.types", 1 if "bilstm" in options else None
    options = (*options, "--out", model, "--device", "cpu" if threads else bench.device)
    return model, bench.product("train-types", labels, *options, threads=threads)


def scores_of(bench, name, model, tagger):
    """On the split that the model never saw."""
    return scores_on(read_labels([Path(splits(bench, name)[1])], Progress()), model, tagger)


def scores_on(documents, model, tagger):
    options = RecipeOptions(fields="text", types=model, type_tagger=tagger)
    return score_types(Enricher(*recipe_for(options), Hardware()), documents, Progress()).details()


def scored(bench, name, *options):
    return scores_of(bench, name, trained(bench, name, *options)[0], "full")


@cache
def splits(bench, name):
    """What to train on and what to score. RD-TEC gives a random third of its papers to score."""
    if name == "scienceie":
        return bench.data / "scienceie/train.tar.gz", bench.data / "scienceie/dev.tar.gz"
    # Of a paper that both people annotated, the first one's version is used.
    archives = [bench.data / f"acl-rd-tec/annotator{number}.tar.gz" for number in (2, 1)]
    papers = {paper.name: paper for paper in read_labels(archives, Progress())}
    records = [{"text": papers[n].text, "spans": papers[n].spans} for n in sorted(papers)]
    random.Random(0).shuffle(records)
    return bench.file(records[len(records) // 3 :]), bench.file(records[: len(records) // 3])


def other_papers(bench):
    """Elsevier's full texts, without those that SemEval took a paragraph from."""
    labelled = set()
    for path in splits(bench, "scienceie"):
        with tarfile.open(path) as archive:
            labelled |= {Path(name).stem for name in archive.getnames()}
    return [paper for paper in bench.records("elsevier/fulltext") if paper["id"] not in labelled]


@cache
def own_text(bench, name):
    """The options for an index of unlabelled text on the set's subject, none of it scored."""
    documents = read_labels([bench.data / "scienceie/train.tar.gz"], Progress())
    texts = (
        [d.text for d in documents]
        if name == "scienceie"
        else [r["abstract"] for r in bench.abstracts]
    )
    file = bench.file({"text": text} for text in texts[:200])
    bench.product("load", "corpus", file, "--db", f"{file}.db")
    return "--field", "text", "--db", f"{file}.db"


def _row(runs):
    def over_seeds(figure):
        values = [run.result()[figure] for run in runs]
        return statistics.mean(values), statistics.stdev(values)

    return {
        **{m: "{:.1f} ± {:.1f}".format(*over_seeds(f"{m}_f1")) for m in MEASURES},
        **{
            f"{measure} P / R": " / ".join(
                f"{over_seeds(f'{measure}_{part}')[0]:.1f}" for part in ("precision", "recall")
            )
            for measure in MEASURES[:2]
        },
        **{f"recall, {n}": round(over_seeds(f"recall_of_length_{n}")[0], 1) for n in LENGTHS},
    }
