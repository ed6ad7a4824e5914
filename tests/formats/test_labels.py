"""The readers of labels."""

import io
import json
import tarfile
import zipfile
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import DATA, needs_data, write_lines
from ucphrase_index import InputError
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.labels.labelled import LabelledSpan, flattened
from ucphrase_index._formats.labels.reading import read_labels
from ucphrase_index._phrases.type_names import checked

TEXT = "\U0001f9ea We etch silicon wafers .\nLasers help ."
ANN = "T1\tProcess 5 9\tetch\nT2\tMaterial 10 24\tsilicon wafers\nR1\tUses Arg1:T1 Arg2:T2\n"
ANN += "*\tSynonym-of T1 T2\nT3\tMaterial 27 33\tLasers\n"
LABELS = [("etch", "Process"), ("silicon wafers", "Material"), ("Lasers", "Material")]
XML = """<?xml version="1.0"?><Paper acl-id="A1"><Title>Not labelled</Title><Section>
<S>We <term class="Process">etch</term> <!-- hm -->
<term class="Material"><term class="x">silicon</term> wafers</term>.</S>
<S><term class="Material">Lasers</term> &amp; more</S></Section></Paper>"""


class Notes(Progress, list):
    note = list.append


def read(*paths, notes=None, **options):
    documents = read_labels(list(map(Path, paths)), Notes() if notes is None else notes, **options)
    return [
        (" ".join(d.text[start:end].split()), kind)
        for d in documents
        for start, end, kind in flattened(d.spans)
    ]


def brat(text=TEXT, ann=ANN, encoding="utf-8"):
    Path("labels/more").mkdir(parents=True, exist_ok=True)
    Path("labels/more/a.txt").write_bytes(text.encode(encoding))
    Path("labels/more/a.ann").write_bytes(ann.encode(encoding))
    Path("labels/annotation.conf").write_text("[entities]")
    return "labels"


def test_brat_as_a_folder_its_files_and_archives():
    assert read(brat()) == read("labels/more/a.ann") == read("labels/more/a.txt") == LABELS
    assert read("labels/more/a.ann", "labels/more/a.txt") == LABELS
    with tarfile.open("a.tar.gz", "w:gz") as archive:
        archive.add("labels", "./labels")
        archive.addfile(tarfile.TarInfo("labels/more/._a.ann"), io.BytesIO())
    with zipfile.ZipFile("a.zip", "w") as zipped:
        zipped.writestr("../a.txt", TEXT)
        zipped.writestr("../a.ann", ANN)
    assert read("a.tar.gz") == read("a.zip") == LABELS
    assert not Path("../a.txt").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_brat_from_windows_with_either_way_of_counting_line_ends(encoding):
    text, ann = TEXT.replace("\n", "\r\n"), ANN.replace("\n", "\r\n")
    assert read(brat(text, ann, encoding)) == LABELS
    assert read(brat(text, ann.replace("27 33", "28 34"), encoding)) == LABELS


@pytest.mark.parametrize(
    "tags",
    [
        "O B-Process B-Material I-Material O B-Material",
        "O I-Process I-Material I-Material O I-Material",
        "O S-Process B-Material E-Material O U-Material",
    ],
)
@pytest.mark.parametrize(("name", "gap"), [("a.conll", " "), ("a.txt", "\tNN\t"), ("a", " ")])
def test_conll_in_any_scheme(tags, name, gap):
    words = "# etch silicon wafers . Lasers".split()
    lines = [f"{word}{gap}{tag}" for word, tag in zip(words, tags.split(), strict=True)]
    Path(name).write_text("\n".join(["-DOCSTART- O", "", *lines[:5], "", lines[5]]))
    assert read(name) == LABELS


def test_conll_documents_comments_and_a_header():
    sentence = "# Exported by a tool\nOwls B-A\nhunt O\n\n"
    Path("a.tsv").write_text("word\ttag\nMice\tB-A\nhide\tO\n\n" + sentence)
    assert read("a.tsv") == [("Mice", "A"), ("Owls", "A")]
    for markers, documents in ((1, 2), (3, 3)):
        Path("a.conll").write_text(markers * f"-DOCSTART- O\n\n{2 * sentence}")
        assert len(read_labels([Path("a.conll")], Progress())) == documents


def test_no_named_file_is_passed_over_and_a_folder_may_hold_others():
    good = write_lines(
        "a.jsonl",
        [{"text": "Owls", "spans": [[0, 4, "A"]], "answer": a} for a in ("accept", "reject")],
    )
    with pytest.raises(InputError, match=r"no labels in b\.jsonl"):
        read(good, write_lines("b.jsonl", [{"text": "Owls", "annotations": [[0, 4, "A"]]}]))
    brat()
    Path(good).rename("labels/more/a.jsonl")
    Path("labels/meta.json").write_text('{"version": 1}')
    assert read("labels") == [*LABELS, ("Owls", "A")]


def test_brat_offsets_that_count_a_byte_order_mark():
    assert read(brat("Owls hunt", "T1\tA 6 10\thunt", "utf-8-sig")) == [("hunt", "A")]


def test_json_spans_as_several_tools_write_them():
    spans = [(5, 9, "Process"), (10, 24, "Material"), (27, 33, "Material")]
    for record in (
        {"spans": [{"start": i, "end": j, "type": kind} for i, j, kind in spans]},
        {"spans": [{"start": i, "end": j, "label": kind} for i, j, kind in spans]},
        {"label": spans},
        {"entities": [(float(i), str(j), kind) for i, j, kind in spans]},
    ):
        lines = [{"text": TEXT, **record}, {"text": "No labels."}]
        assert read(write_lines("a.jsonl", lines)) == LABELS


def test_rd_tec_xml():
    Path("a.xml").write_text(XML)
    assert read("a.xml") == LABELS
    [paper] = read_labels([Path("a.xml")], Progress())
    assert (paper.identity, "Not labelled" in paper.text) == ("A1", False)


def test_the_longest_of_overlapping_labels_wins_and_a_gap_is_covered():
    ann = "T1\tA 10 17\tsilicon\nT2\tB 5 9;18 24\tetch wafers\nT3\tC 2 9\tWe etch\n"
    assert read(brat(ann=ann)) == [("etch silicon wafers", "B")]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8))))
def test_flattening_drops_only_what_a_label_as_long_overlaps(places):
    marks = [LabelledSpan(start, start + size, "A") for start, size in places]
    kept = flattened(marks)
    assert all(a.end <= b.start for a, b in pairwise(kept))
    for start, end, _ in marks:
        assert any(k.start < end and start < k.end and k.end - k.start >= end - start for k in kept)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("T9\tA 30 99\thelp", "outside the text"),
        ("T9\tA 9 5\tetch", "starts at 9"),
        ("T9\tA 6 10\tetch", "'tch '"),
        ("T9\tA 2 4;6 9\tWe etch", "'We tch'"),
        ("T9\tA five nine\tetch", "not a label"),
    ],
)
def test_a_faulty_label_is_named_by_file_and_line_and_left_out(line, problem):
    notes = Notes()
    assert read(brat(ann=2 * ANN + line), notes=notes) == LABELS
    assert any("more/a.ann, line 11: " in note and problem in note for note in notes)


def test_offsets_that_look_shifted_get_a_note():
    records, notes = [{"text": "Owls hunt voles.", "spans": [[0, 3], [5, 8]]}], Notes()
    assert len(read(write_lines("a.jsonl", records), notes=notes)) == 2
    assert "inside a word, the first at a.jsonl, line 1" in notes[0]


def test_many_faulty_labels_stop_the_run():
    records = [{"text": "Owls hunt.", "spans": [span]} for span in ([0, 4], [0, 40], [0.5, 4], 7)]
    with pytest.raises(InputError, match=r"3 of the 4 labels.*a\.jsonl, line 2"):
        read(write_lines("a.jsonl", records))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conll", "Owls B-A\nhunt\n", r"a\.conll, line 2: expected a word"),
        ("a.xml", "\n<Paper>\n<S></Paper>", r"a\.xml, line 3: malformed XML"),
        ("a.jsonl", json.dumps({"body": "x"}), r"a\.jsonl, line 1: a labelled record"),
        ("a.ann", "T1\tA 0 1\tx", r"Put a\.txt beside it"),
        ("a.tar.gz", "not an archive", "Cannot unpack"),
        ("a.txt", "Plain prose.", "Found no labels"),
        ("a.conll", "", "Found no labels"),
    ],
)
def test_unusable_files_are_explained(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(name)


def test_types_need_facets_of_their_own():
    assert checked(["lr-prod", "Task", "Task"]) == ["Task", "lr-prod"]
    with pytest.raises(InputError, match=r"share the facet types\.a_b"):
        checked(["a.b", "A b"])
    with pytest.raises(InputError, match="limit is 200"):
        checked(map(str, range(201)))


@needs_data
@pytest.mark.parametrize(
    ("path", "senses", "label"),
    [
        ("scienceie/dev.tar.gz", False, ("Langevin process", "Process")),
        ("acl-rd-tec", False, ("information retrieval techniques", "tech")),
        ("conll2000/train.txt.gz", False, ("the pound", "NP")),
        ("framenet", False, ("contribution", "Giving")),
        ("hyperlinks", False, ("United States", "phrase")),
        ("streusle", False, ("Buyer Beware", "phrase")),
        ("streusle/streusle-3.0.tags.gz", True, ("Vera", "PERSON")),
        ("semcor", True, ("Fulton County Grand Jury", "03")),
    ],
)
@pytest.mark.slow
def test_the_papers_corpora(path, senses, label):
    assert label in read(DATA / path, senses=senses)
