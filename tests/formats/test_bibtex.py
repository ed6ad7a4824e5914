"""BibTeX's macros and cross-references, and the LaTeX in its values."""

from pathlib import Path

import pytest

from ucphrase_index import InputError
from ucphrase_index._formats.records import read_records


def read(text):
    Path("a.bib").write_text(text)
    return [record.values for record in read_records(["a.bib"])]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\texttt{MudMap}, \textsf{Tide} and \mbox{GPS}", "MudMap, Tide and GPS"),
        (r"See \href{https://example.org/a%20b}{the \emph{maps}}", "See the maps"),
        (r"At \url{https://example.org/~a--b_c#d}", "At https://example.org/~a--b_c#d"),
        (
            r"\ourtool{Salt} \enquote{marsh} in \LaTeX{} or \TeX files",
            "Salt marsh in LaTeX or TeX files",
        ),
        (r"{\em Salt} {\Large marsh} \textcolor{red}{mud}\cite{key}", "Salt marsh mud"),
        (r"{\noopsort{b}}Ebb\slash flow \verb|a_b|", "Ebb/flow a_b"),
        (r"Salt marsh \href", "Salt marsh"),
        (r"Salt marsh \begin{array}", "Salt marsh"),
    ],
)
def test_no_macro_loses_its_text_or_stops_the_file(latex, text):
    assert read(f"@misc{{a, title = {{{latex}}}}}")[0]["title"] == text


def test_strings_are_joined_and_may_be_defined_again():
    first, second = read(
        """@STRING(place = "Salt") @string{full = Place # { marsh}}
        @misc(a, title = full # " no. " # 4 # { (C# and "x # y")}, year = 2020, month = jun # "~5")
        @string{full = "Creek"} @misc{b, title = "The " # full # " {"}ebb{"}"}"""
    )
    assert (first["title"], first["date"]) == ('Salt marsh no. 4 (C# and "x # y")', "2020-06-05")
    assert second["title"] == 'The Creek "ebb"'


def test_a_crossref_gives_what_an_entry_lacks():
    paper, dated, *_ = read(
        """@inproceedings{a, title = {Mud}, crossref = {VOLUME}}
        @inproceedings{b, title = {Sand}, year = 2018, crossref = {volume}}
        @proceedings{volume, title = {Coasts}, date = {2020-05}, abstract = {All}, crossref = {set}}
        @book{set, title = {Shores}, publisher = {Ajonc}, crossref = {volume}}"""
    )
    assert [paper[name] for name in ("title", "booktitle", "date", "publisher", "abstract")] == [
        "Mud",
        "Coasts",
        "2020-05",
        "Ajonc",
        "",
    ]
    assert dated["date"] == "2018"


def test_macros_that_double_on_every_line_are_refused():
    doubling = "".join(f"@string{{m{n + 1} = m{n} # m{n}}}\n" for n in range(60))
    with pytest.raises(InputError, match="expand to over"):
        read(doubling + "@misc{a, title = m60}")
