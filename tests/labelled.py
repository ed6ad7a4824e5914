"""Made-up labelled sentences, in which the frame gives a phrase's type."""

import random

from tests.support import TOPICS

TYPES = {"Subject": "subject", "Method (new)": "method__new_"}
METHODS = ("sampling", "remote sensing", "linear regression", "X-ray imaging", "interviews")
_FRAMES = (
    ("We study ", "Subject", "."),
    ("Few have measured ", "Subject", "."),
    ("This is about ", "Subject", "."),
    ("Here ", "Subject", " are compared."),
    ("Our data on ", "Subject", " is new."),
    ("It was done by ", "Method (new)", " last year."),
)


def labelled_records(count):
    chance, records = random.Random(0), []
    for _ in range(count):
        text, spans = "", []
        for before, kind, after in chance.sample(_FRAMES, 3):
            phrase = chance.choice(TOPICS if kind == "Subject" else METHODS)
            start = len(text) + len(before)
            spans.append({"start": start, "end": start + len(phrase), "type": kind})
            text += f"{before}{phrase}{after} "
        records.append({"text": text, "spans": spans})
    return records
