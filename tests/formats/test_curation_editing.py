"""Adding a rule to a curation file loses nothing that it held."""

from pathlib import Path

import pytest
import yaml

from ucphrase_index import InputError
from ucphrase_index._formats.curation import Rule, read_rules
from ucphrase_index._formats.curation_editing import change_rules, saved_rules

ADDED = [
    Rule("block", "no", "", ""),
    Rule("merge", "pack ice", "sea ice", ""),
    Rule("relabel", "c#", '=Sharp: "é" # 1', ""),
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", ""),
        ("a.yaml", "# Only a comment"),
        ("a.yaml", "block:  # Ours\r\n- study # vague\r\n\r\n# Next\r\nmerge:\r\n  a b: c d\r\n"),
        ("a.yaml", "block: [study, # vague\n  ]\nmerge: {}\nrelabel:\n"),
        ("a.yaml", "block: study  # vague\nmerge:\n    c d:\n      - a b  # old\nkeep: [e f]"),
        ("a.yaml", "merge:\n  - a b: c d\n"),
        ("a.yaml", '{"block": ["study"]}'),
        ("a.csv", ""),
        ("a.csv", "Phrase;Note;Action;To\r\nstudy;too vague;block;"),
    ],
)
def test_every_character_of_the_file_stays(splitter, name, text):
    Path(name).write_bytes(text.encode())
    before = [rule[:3] for rule in read_rules(name)]
    for rule in (*ADDED, ADDED[0]):
        change_rules(name, splitter.readings, rule)
    assert sorted(rule[:3] for rule in read_rules(name)) == sorted(before + [r[:3] for r in ADDED])
    after = Path(name).read_bytes().decode()
    rest = iter(after)
    assert all(character in rest for character in text)
    if name == "a.yaml":  # Other programs keep only the last of a repeated key.
        assert set(yaml.safe_load(after)["block"]) == {"no", *["study"] * ("study" in text)}
    assert [path.name for path in Path().iterdir()] == [name]
    while rules := saved_rules(name):
        change_rules(name, splitter.readings, removed=rules[:1])
        assert [rule[:3] for rule in saved_rules(name)] == [rule[:3] for rule in rules[1:]]


def test_a_rule_that_conflicts_changes_nothing(splitter):
    Path("a.yaml").write_text(text := "merge: {pack ice: drift ice}")
    with pytest.raises(InputError, match=r"^a\.yaml, line 1: 'pack ice' already goes to"):
        change_rules("a.yaml", splitter.readings, ADDED[1])
    assert Path("a.yaml").read_text() == text


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        (
            "a.yaml",
            "# Ours\nblock:\n  - a b\n  - c d # no\n# End\n",
            "# Ours\nblock:\n  - a b\n# End\n",
        ),
        ("a.yaml", "hide: [a b, c d, e f]  # Ours", "hide: [a b, e f]  # Ours"),
        ("a.yaml", "merge:\n  x y: [a b, c d]\n", "merge:\n  x y: [a b]\n"),
        (
            "a.yaml",
            "merge:\r\n  x y:\r\n  - c d\r\n  # Next\r\n  a b: z",
            "merge:\r\n  # Next\r\n  a b: z",
        ),
        (
            "a.csv",
            'action,phrase,note\nhide,c d,"two\nlines"\n,a b,\n',
            "action,phrase,note\n,a b,\n",
        ),
    ],
)
def test_removing_a_rule_leaves_the_rest_as_it_is(splitter, name, text, left):
    Path(name).write_bytes(text.encode())
    change_rules(
        name, splitter.readings, removed=[r for r in read_rules(name) if r.phrase == "c d"]
    )
    assert Path(name).read_bytes().decode("utf-8-sig") == left


def test_an_edited_row_keeps_its_note(splitter):
    Path("a.csv").write_text("action;phrase;to;note\nrelabel;server;Servrs;mine\n")
    edited = Rule("relabel", "server", "Servers", "")
    change_rules("a.csv", splitter.readings, edited, read_rules("a.csv"))
    assert Path("a.csv").read_text("utf-8-sig").splitlines()[1:] == ["relabel;server;Servers;mine"]
