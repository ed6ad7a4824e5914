"""Runs Annif's back ends. It needs a Python of its own, which has `annif[omikuji,yake]`.

Arguments: the language, and JSONL files of the records to learn from, those to index, and the
headings. It prints one JSON object: for each back end, each indexed record's headings and scores.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

LANGUAGES = {"en": "english", "de": "german"}
# Each project's settings. Omikuji's make it Bonsai, on words and pairs of words.
PROJECTS = {
    "yake": "backend=yake",
    "mllm": "backend=mllm",
    "omikuji": "backend=omikuji\nngram=2\nmin_df=2\n"
    "cluster_balanced=False\ncluster_k=100\nmax_depth=3",
    "ensemble": "backend=ensemble\nsources=omikuji,mllm",
}


def text_of(record):
    return " ".join(f"{record['title']}. {record['text']}".split())


def write_sentence_model(folder, records):
    """Annif would otherwise download NLTK's, so one is learnt from the text."""
    from nltk.tokenize.punkt import PunktTrainer, save_punkt_params

    (english := folder / "tokenizers/punkt_tab/english").mkdir(parents=True)
    text = " ".join(map(text_of, records))[:2_000_000]
    save_punkt_params(PunktTrainer(text).get_params(), str(english))


def skos_of(headings, language):
    def literal(text):
        return f"{json.dumps(text, ensure_ascii=False)}@{language}"

    yield "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"
    for heading in headings:
        facts = ["a s:Concept", f"s:prefLabel {literal(heading['label'])}"]
        facts += [f"s:altLabel {literal(label)}" for label in heading["synonyms"]]
        facts += [f"s:broader <urn:heading:{id_}>" for id_ in heading["broader"]]
        yield f"<urn:heading:{heading['id']}> {'; '.join(facts)} .\n"


def annif(*arguments):
    command = Path(sys.executable).with_name("annif")
    subprocess.run([command, *arguments], check=True, stdout=sys.stderr)


def suggestions(project, count):
    annif("index", project, "scored", "--force")
    for number in range(count):
        rows = (
            line.split("\t") for line in Path(f"scored/{number}.annif").read_text().splitlines()
        )
        yield [(row[1], float(row[-1])) for row in rows]


def main(language, *files):
    taught, scored, headings = (
        list(map(json.loads, Path(name).read_text().splitlines())) for name in files
    )
    uris = {heading["label"]: f"<urn:heading:{heading['id']}>" for heading in headings}
    shared = f"language={language}\nanalyzer=snowball({LANGUAGES[language]})\nvocab=headings"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(folder := Path(scratch))
        os.environ["NLTK_DATA"] = scratch
        write_sentence_model(folder, taught)
        sections = (f"[{name}]\nname={name}\n{shared}\n{rest}\n" for name, rest in PROJECTS.items())
        Path("projects.cfg").write_text("".join(sections))
        Path("vocab.ttl").write_text("".join(skos_of(headings, language)))
        rows = (f"{text_of(r)}\t{' '.join(map(uris.get, r['subjects']))}\n" for r in taught)
        Path("train.tsv").write_text("".join(rows))
        (folder / "scored").mkdir()
        for number, record in enumerate(scored):
            Path(f"scored/{number}.txt").write_text(text_of(record))
        annif("load-vocab", "headings", "vocab.ttl")
        for project in ("mllm", "omikuji"):
            annif("train", project, "train.tsv")
        print(json.dumps({name: list(suggestions(name, len(scored))) for name in PROJECTS}))


if __name__ == "__main__":
    main(*sys.argv[1:])
