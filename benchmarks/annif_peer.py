"""Runs one of Annif's lexical back ends. It needs a Python of its own, which has Annif.

Arguments: the back end, the records to learn from, the records to index, and the headings.
It prints each indexed record's headings and their scores as a line of JSON.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = "[own]\nname=own\nlanguage=en\nbackend={}\nanalyzer=snowball(english)\nvocab=own\n"


def text_of(record):
    return " ".join(f"{record['title']}. {record['text']}".split())


def write_sentence_model(folder, records):
    """Annif would otherwise download NLTK's, so one is learnt from the text."""
    from nltk.tokenize.punkt import PunktTrainer, save_punkt_params

    (english := folder / "tokenizers/punkt_tab/english").mkdir(parents=True)
    save_punkt_params(PunktTrainer(" ".join(map(text_of, records))).get_params(), str(english))


def main(back_end, *files):
    taught, scored, headings = (Path(name).read_text().splitlines() for name in files)
    taught, scored = (list(map(json.loads, own)) for own in (taught, scored))
    uris = {heading: f"<urn:heading:{number}>" for number, heading in enumerate(headings)}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(folder := Path(scratch))
        os.environ["NLTK_DATA"] = scratch
        write_sentence_model(folder, taught)
        Path("projects.cfg").write_text(PROJECT.format(back_end))
        Path("vocab.tsv").write_text("".join(f"{uri}\t{own}\n" for own, uri in uris.items()))
        rows = (f"{text_of(r)}\t{' '.join(map(uris.get, r['subjects']))}\n" for r in taught)
        Path("train.tsv").write_text("".join(rows))
        (folder / "scored").mkdir()
        for number, record in enumerate(scored):
            Path(f"scored/{number}.txt").write_text(text_of(record))
        for arguments in (
            ["load-vocab", "own", "vocab.tsv", "--language", "en"],
            *([] if back_end == "yake" else [["train", "own", "train.tsv"]]),
            ["index", "own", "scored"],
        ):
            annif = Path(sys.executable).with_name("annif")
            subprocess.run([annif, *arguments], check=True, stdout=sys.stderr)
        for number in range(len(scored)):
            lines = Path(f"scored/{number}.annif").read_text().splitlines()
            print(json.dumps([(row[1], float(row[-1])) for row in (o.split("\t") for o in lines)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
