"""Encodings, delimiters and formats that a file does not declare."""

import csv
import io
import random
from pathlib import Path

import pytest

from tests.support import corpus, run
from ucphrase_index import InputError
from ucphrase_index._formats import decoding, records
from ucphrase_index._formats.records import FileFormat, read_records
from ucphrase_index._formats.source import Record
from ucphrase_index._formats.terms import read_terms

POLISH = (
    "Książki i czasopisma można wypożyczać w głównej części biblioteki, która jest otwarta również "
    "w święta. Czytelnicy, którzy nie zdążą ich zwrócić, będą mogli przedłużyć termin. Więcej "
    "informacji o działalności oddziałów znajduje się przy wejściu, a także w miesięczniku."
)
RUSSIAN = "Библиотека хранит древние карты и редкие книги, которые можно читать в большом зале."
JAPANESE = "図書館では古い地図と珍しい本を保存しています。閲覧室で自由に読むことができます。"


def texts(content, name="a.csv", encoding=None):
    Path(name).write_bytes(content)
    return [record.values["text"] for record in read_records([name], ["text"], encoding)]


@pytest.mark.parametrize(
    ("text", "encoding", "code"),
    [(POLISH, "cp1250", 1), (RUSSIAN, "cp1251", 0), (JAPANESE, "cp932", 1)],
    ids=range(3),
)
def test_other_code_pages_ask_for_the_option_and_are_read_with_it(text, encoding, code):
    assert texts(f'id,text\n1,"{text}"\n'.encode(encoding), encoding=encoding) == [text]
    assert "--encoding" in run("load", "papers", "a.csv", code=code).stderr


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(POLISH, "cp1250"), (RUSSIAN, "cp1251"), (JAPANESE, "cp932")],
    ids=range(3),
)
def test_other_code_pages_are_named_and_never_loaded_as_western_text(text, encoding):
    with pytest.raises(InputError, match=f"looks like {encoding}"):
        texts(("id,text\n" + f'1,"{text}"\n' * 3).encode(encoding))


@pytest.mark.parametrize("text", ["è", "à côté", "città è più", "£5", "it’s", "Ñu", "naïve café"])
def test_a_few_western_words_stay_windows_1252(text, caplog):
    assert texts(f"id,text\n1,{text}\n".encode("cp1252")) == [text]
    assert "was read as Windows-1252" in caplog.text


@pytest.mark.parametrize("filler", [0, 30_000])
def test_utf_8_joined_to_windows_1252_asks_for_the_encoding(filler, caplog):
    def joined(text):
        rows = b"id,text\n" + b"0,plain text\n" * filler
        return rows + f'1,"{text}"\n'.encode() + "2,naïve\n".encode("cp1252")

    assert texts(joined("Café"))[-1] == "naïve"
    assert "not UTF-8" in caplog.text
    assert "encoding" in caplog.text
    for text in ("Москва", JAPANESE):  # In UTF-8, these have bytes that Windows-1252 lacks.
        with pytest.raises(InputError, match="give its `encoding`"):
            texts(joined(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = "plain text\n" * 300_000 + "café"
    assert texts(text.encode(encoding), "a.txt") == [text]


def test_an_accent_beyond_the_sample_is_utf_8_or_asks_for_the_encoding():
    text = "plain text\n" * (decoding._FILE_BUFFER_BYTES // 10) + "café au lait"
    assert texts(text.encode(), "a.txt") == [text]
    with pytest.raises(InputError, match="give its `encoding`"):
        texts(text.encode("cp1252"), "a.txt")


def test_a_character_across_the_edge_of_the_sample_changes_nothing(caplog):
    for start in ("", "a", "ab"):
        text = start + "図" * (decoding._FILE_BUFFER_BYTES // 3 + 1)
        assert texts(text.encode(), "a.txt") == [text]
    assert caplog.text == ""


def test_a_doubtful_term_list_is_not_read_in_silence(caplog):
    Path("terms.txt").write_bytes("książki\n".encode("cp1250"))
    read_terms("terms.txt")
    assert "was read as Windows-1252" in caplog.text
    assert "save it as UTF-8" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[31mred\x1b[0m",
        "a padded cell with a\x00 in it",
        "the café\x02 is hot",
        "one\x1ftwo\x1e",
    ],
    ids=lambda value: ascii(value)[1:9],
)
def test_control_characters_do_not_make_a_file_binary(text):
    assert texts(f"id,text\n1,{text}\n".encode()) == [text]


def test_windows_1252_that_is_thick_with_control_characters_asks_for_the_encoding():
    content = "id,text\n1,the café\x02 is hot\n".encode("cp1252")
    with pytest.raises(InputError, match="give its `encoding`"):
        texts(content)
    assert texts(content, encoding="cp1252") == ["the café\x02 is hot"]


@pytest.mark.parametrize(
    "content",
    [b"\x89PNG\r\n\x1a\n", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", random.Random(0).randbytes(999)],
    ids=range(3),
)
def test_a_binary_file_is_refused(content):
    with pytest.raises(InputError, match="Save it as CSV"):
        texts(content)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "title", ["", "Export of March\n\n", "Library export\nMade by us, floor 2\n"]
)
@pytest.mark.parametrize("rows", [1, 2, 40])
@pytest.mark.parametrize("wanted", [(), ("text",)])
def test_prose_does_not_hide_the_delimiter(delimiter, title, rows, wanted):
    table = [
        {"title": f"It's {d['title']}; or not", "text": f'"So", {d["abstract"]}', "tags": "a, b, c"}
        for d in corpus(rows).values()
    ]
    writer = csv.DictWriter(file := io.StringIO(), table[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(table)
    Path("a.csv").write_text(title + file.getvalue())
    assert [record.values for record in read_records(["a.csv"], wanted)] == table


def test_a_listed_format_is_given_the_files_bytes(monkeypatch):
    def read(source):
        yield Record({"Text": source.stream.read().hex()}, source.name, 1)

    monkeypatch.setitem(records._BY_SUFFIX, ".hex", FileFormat((".hex",), read))
    assert texts(b"\x00\xff", "a.hex") == ["00ff"]


def test_rows_in_two_encodings_ask_for_the_encoding():
    rows = ["La compañía dijo que los niños “volverán” mañana después de la reunión."] * 100
    lines = [f"1,{row}\n".encode("utf-8" if n < 30 else "cp1252") for n, row in enumerate(rows)]
    with pytest.raises(InputError, match="give its `encoding`"):
        texts(b"id,text\n" + b"".join(lines))


@pytest.mark.parametrize("title", ["", "Prices, March\n"])
def test_a_regular_comma_does_not_outvote_the_delimiter_that_gives_a_wanted_name(title):
    table = "id;text;price, EUR\n1;Olive oil;4,50\n2;Sea salt;2,10\n"
    assert texts((title + table).encode()) == ["Olive oil", "Sea salt"]
