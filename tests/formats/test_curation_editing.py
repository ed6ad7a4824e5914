"""Adding a rule to a curation file loses nothing that it held."""

from pathlib import Path

import pytest
import yaml

from ucphrase_index import InputError
from ucphrase_index._formats.curation import Rule, read_rules
from ucphrase_index._formats.curation_editing import add_rule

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
        add_rule(name, rule, splitter.readings)
    assert sorted(rule[:3] for rule in read_rules(name)) == sorted(before + [r[:3] for r in ADDED])
    after = Path(name).read_bytes().decode()
    rest = iter(after)
    assert all(character in rest for character in text)
    if name == "a.yaml":  # Other programs keep only the last of a repeated key.
        assert set(yaml.safe_load(after)["block"]) == {"no", *["study"] * ("study" in text)}
    assert [path.name for path in Path().iterdir()] == [name]


def test_a_rule_that_conflicts_changes_nothing(splitter):
    Path("a.yaml").write_text(text := "merge: {pack ice: drift ice}")
    with pytest.raises(InputError, match=r"^a\.yaml, line 1: 'pack ice' already goes to"):
        add_rule("a.yaml", ADDED[1], splitter.readings)
    assert Path("a.yaml").read_text() == text
