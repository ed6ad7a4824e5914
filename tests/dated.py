"""A made-up collection that grows, with known trends in 2023."""

import random

from tests.support import TOPICS

STAMP = "Scanned by the Riverside Digitisation Unit."
_FRAMES = (
    "We study {}.",
    "Few have measured {}.",
    "This is about {}.",
    "Here {} are compared.",
    "Our data on {} is new.",
)


def dated_corpus(shuffled=False):
    chance, documents = random.Random(1), {}
    for year, count in ((2019, 60), (2020, 70), (2021, 80), (2022, 90), (2023, 150), (2024, 6)):
        for number in range(count):
            topics = chance.sample(TOPICS, 2)
            topics += ["quantum sensors"] * (year == 2023 and number % 3 == 0)
            topics += ["lunar greenhouses"] * (year == 2023 and number % 12 == 1)
            topics += ["floppy disks"] * (year < 2022 and number % 2)
            sentences = [chance.choice(_FRAMES).format(topic) for topic in topics]
            sentences += [STAMP] * (year == 2023 and number >= 110)
            documents[f"{year}-{number}"] = {
                "title": topics[0].capitalize(),
                "abstract": " ".join(sentences),
                "date": f"{year}-{1 + number % 12:02}-15",
                "year": year,
            }
    if shuffled:
        dates = chance.sample([source["date"] for source in documents.values()], len(documents))
        for source, date in zip(documents.values(), dates, strict=True):
            source["date"] = date
    return documents
