"""A made-up collection of medical abstracts, whose subjects are known."""

import random

# Each subject, its spellings, and words that go with it.
SUBJECTS = {
    "breast cancer": (("breast cancer", "metastatic breast cancer"), ("tamoxifen", "mammography")),
    "stroke": (("stroke",), ("aphasia", "thrombolysis")),
    "obesity": (("obesity",), ("leptin", "adiposity")),
    "brain tumor": (("brain tumors", "brain tumors", "brain tumours"), ("radiotherapy", "glioma")),
    "type 2 diabetes": (("type 2 diabetes",), ("insulin", "metformin")),
    "covid-19": (("COVID-19",), ("lockdown", "coronavirus")),
    "renal cell carcinoma": (("renal cell carcinoma",), ("nephrectomy", "sunitinib")),
    "health care": (("health care", "health care", "healthcare"), ("insurance", "reimbursement")),
    "multiple sclerosis": (("multiple sclerosis",), ("myelin", "interferon")),
    "malaria": (("malaria",), ("mosquitoes", "artemisinin")),
}
_TITLES = ("{s} in {p}", "The burden of {s} among {p}", "How {p} live with {s}")
_OPENINGS = ("We studied {s} in {n} {p}", "Little is known about {s} among the {p} of {c}")
_FINDINGS = (
    "The course of {s} depended on {w} in {c}",
    "In {c}, {w} changed the outcome of {s}",
    "A link between {w} and {s} was seen among {p}",
)
_FILLERS = (
    "We give an overview of {w} for the {p} of {c}",
    "Some {p} from {c} formed a control group for {w}",
)
_PEOPLE = "nurses farmers students miners teachers athletes veterans sailors drivers bakers".split()
_CITIES = (
    "Oslo Lima Accra Perth Quito Hanoi Porto Osaka Tunis Leeds Cork Graz Pune Turin Lyon Gdansk "
    "Malmo Ghent Basel Split Dakar Cusco Davao Izmir Kyoto Lagos Bergen Bilbao Naples Tartu"
).split()


def abstract(chance, spelling, companions):
    def filled(frames):
        own = {"p": chance.choice(_PEOPLE), "c": chance.choice(_CITIES)}
        own |= {"s": spelling, "w": chance.choice(companions), "n": chance.randrange(20, 900)}
        text = chance.choice(frames).format(**own)
        return text[0].upper() + text[1:]

    sentences = map(filled, (_OPENINGS, _FINDINGS, _FILLERS, _FINDINGS))
    return {"title": filled(_TITLES), "abstract": ". ".join(sentences) + "."}


def clinical_corpus(count=200):
    """Abstracts by id. Each subject has a tenth of them, and is in their `subjects`."""
    chance, documents = random.Random(3), {}
    for number in range(count):
        subject = list(SUBJECTS)[number % len(SUBJECTS)]
        spellings, companions = SUBJECTS[subject]
        spelling = spellings[number // len(SUBJECTS) % len(spellings)]
        source = abstract(chance, spelling, companions)
        if subject == "multiple sclerosis" and number % 20 < 10:
            source["abstract"] = source["abstract"].replace("sclerosis", "sclerosis (MS)", 1)
        elif subject == "multiple sclerosis":
            source = abstract(chance, "MS", companions)
        documents[str(number)] = source | {
            "subjects": [subject],
            "date": f"{2015 + number % 7}-05-01",
        }
    return documents


def newcomers(count, spelling="mpox"):
    """Later abstracts, on a subject that `clinical_corpus` lacks."""
    chance = random.Random(4)
    return {
        f"new-{number}": abstract(chance, spelling, ("rash", "tecovirimat"))
        | {"date": "2022-06-01"}
        for number in range(count)
    }
