"""MARC 21 and UNIMARC, in each of their forms, scripts and encodings."""

import json
from pathlib import Path

import pymarc
import pytest

from tests.support import run
from ucphrase_index import InputError
from ucphrase_index._formats.records import read_records


def record(*fields, status_and_type="na"):
    """Builds a record from fields such as "245 $aTitle$bsubtitle"."""
    built = pymarc.Record(leader=f"00000{status_and_type}m a2200000   4500", force_utf8=True)
    for field in fields:
        tag, text = field[:3], field[4:]
        parts = [pymarc.Subfield(part[0], part[1:]) for part in text.split("$")[1:]]
        built.add_field(
            pymarc.Field(tag, subfields=parts) if parts else pymarc.Field(tag, data=text)
        )
    return built


FORMS = {
    "a.mrc": lambda records: b"".join(each.as_marc() for each in records),
    "a.xml": lambda records: (
        b"<collection>%b</collection>" % b"".join(map(pymarc.record_to_xml, records))
    ),
    "a.json": lambda records: json.dumps([each.as_dict() for each in records], indent=1).encode(),
    "a.jsonl": lambda records: "\n".join(each.as_json() for each in records).encode(),
    "b.json": lambda records: "\n".join(each.as_json(indent=1) for each in records).encode(),
}


def read(name, *records):
    Path(name).write_bytes(FORMS[name](records))
    return [found.values for found in read_records([name], ["title"])]


def read_title(title, encoding=None, leader_encoding=b" ", tag="245"):
    """Reads a record whose title is these bytes."""
    data = record(f"{tag} $a{'#' * len(title)}").as_marc().replace(b"#" * len(title), title)
    Path("a.mrc").write_bytes(data[:9] + leader_encoding + data[10:])
    return next(read_records(["a.mrc"], encoding=encoding)).values["title"]


@pytest.mark.parametrize("name", FORMS)
def test_fields_in_their_own_script_replace_the_romanised_ones(name):
    linked = record(
        "100 $6880-01$aOrlova, Vera.",
        "245 $6880-02$aReki Urala :$bocherki.",
        "700 $aHolt, Dana.",
        "880 $6100-01/(N$aОрлова, Вера.",
        "880 $6245-02/(N$aРеки Урала :$bочерки.",
        "880 $6520-00/(N$aО горных реках.",
    )
    reversed_ = record("245 $6880-01$aРеки Урала", "880 $6245-01$aReki Urala")
    first, second = read(name, linked, reversed_)
    assert (first["title"], first["abstract"]) == ("Реки Урала : очерки", "О горных реках.")
    assert first["authors"] == ["Орлова, Вера", "Holt, Dana"]
    assert first["marc"]["245"] == ["$6 880-02 $a Reki Urala : $b ocherki."]
    assert second["title"] == "Реки Урала"


@pytest.mark.parametrize("name", FORMS)
def test_unimarc_gives_the_common_fields(name):
    [values] = read(
        name,
        record(
            "001 u1",
            "100 $a20200101d        m  y0frey50      ba",
            "101 $afre",
            "200 $a\x98Les \x9cmarais salés$eun guide$fAnne Roux",
            "210 $aBrest$cAjonc$dDL 2017",
            "330 $aLa vase monte.",
            "606 $3027$aMarais$yBretagne$2rameau",
            "700 $aRoux$bAnne$4070",
        ),
    )
    assert values | {"marc": None} == {
        "id": "u1",
        "title": "Les marais salés : un guide",
        "abstract": "La vase monte.",
        "date": "2017",
        "authors": ["Roux, Anne"],
        "subjects": ["Marais--Bretagne"],
        "publisher": "Ajonc",
        "language": "fre",
        "marc": None,
    }


@pytest.mark.parametrize("name", FORMS)
def test_records_of_no_document_are_left_out_with_a_note(name, caplog):
    found = read(
        name,
        record("001 gone", status_and_type="da"),
        record("852 $bStacks", status_and_type="ny"),
        record("150 $aMarshes", status_and_type="nz"),
        record("245 $kLetters,$f1901-1910.", status_and_type="np"),
    )
    assert [values["title"] for values in found] == ["Letters, 1901-1910"]
    assert "1 record marked as deleted" in caplog.text
    assert "2 records of holdings or authorities" in caplog.text


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Реки и озёра Южного Урала", "cp1251"),
        ("Реки и озёра", "koi8-r"),
        ("Rzeki i źródła Górnego Śląska", "cp1250"),
        ("Les rivières et les forêts", "latin-1"),
        ("Flüsse und Wälder", "cp1252"),
        ("中国的河流与湖泊", "gb18030"),
    ],
)
@pytest.mark.parametrize(("leader_encoding", "tag"), [(b" ", "245"), (b"a", "245"), (b" ", "200")])
def test_a_code_page_must_be_named(title, encoding, leader_encoding, tag):
    with pytest.raises(InputError, match="give its `encoding`"):
        read_title(title.encode(encoding), None, leader_encoding, tag)
    assert read_title(title.encode(encoding), encoding, leader_encoding, tag) == title


@pytest.mark.parametrize(
    ("data", "title"),
    [
        (b"Rivi\xe1eres et for\xe3ets de \xa1\xe2od\xe2z", "Rivières et forêts de Łódź"),
        (b"Istori\xebi\xeca Sibiri", "Istorii︠a︡ Sibiri"),
        (b"Vi\xf2\xe3et Nam", "Việt Nam"),
        (b"\x1b(NREKI\x1b(B", "реки"),
    ],
    ids=range(4),
)
def test_marc_8_is_not_taken_for_a_code_page(data, title):
    assert read_title(data) == title


def test_marc_8_with_rare_accents_can_be_named():
    assert read_title(b"P\xf4rthivi", "marc-8") == "Pr\u0325thivi"
    run("load", "books", "a.mrc", "--encoding", "marc-8")


def test_json_that_only_resembles_marc():
    team = {"leader": "Ana", "fields": ["north", "south"], "title": "Harvest"}
    Path("a.json").write_text(json.dumps(team))
    assert [found.values for found in read_records(["a.json"])] == [team]
    Path("a.json").write_text(json.dumps(record("001 a").as_dict() | {"fields": [{"245": {}}]}))
    with pytest.raises(InputError, match="not valid MARC-in-JSON"):
        list(read_records(["a.json"]))
