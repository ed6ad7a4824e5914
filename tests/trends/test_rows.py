"""Which changes get a row of their own."""

import random

from tests.dated import dated_corpus
from ucphrase_index._trends.comparison import PhraseChange
from ucphrase_index._trends.rows import _with_twins

_FRAMES = ("We study {}.", "Few have measured {}.", "This is about {}.", "Our data on {} is new.")


def trends_with(place, mentions, one_day=False):
    """The twins in each row, once the documents of 2023 have each been given one of `mentions`."""
    documents, chance = dated_corpus(), random.Random(2)
    for number, phrases in enumerate(mentions):
        source = documents[f"2023-{number}"]
        for phrase in phrases * 2:
            source["abstract"] += f" {chance.choice(_FRAMES).format(phrase)[:-1]}, "
            source["abstract"] += f"as {''.join(chance.sample('bcdfghklmnprst', 6))} shows."
        if one_day:
            source["date"] = "2023-06-02"
    place.add(documents)
    place.enrich(date_field="date")
    return {trend["phrase"]: trend["twins"] for trend in place.index.trends()}


def test_a_word_shares_a_row_with_the_phrase_that_holds_most_of_its_uses(embedded):
    found = trends_with(embedded, [["timber yards"]] * 14 + [["timber"]] * 6)
    assert found["timber yard"] == ["timber"]
    assert "timber" not in found
    assert [t["also"] for t in embedded.index.trends() if t["twins"] == ["timber"]] == [["timber"]]


def test_phrases_that_are_in_the_same_documents_share_a_row(embedded):
    found = trends_with(embedded, [["tidal turbines", "kelp farms"]] * 20 + [["salt caves"]] * 20)
    assert ("tidal turbine" in found["kelp farm"], "tidal turbine" in found) == (True, False)
    assert "salt cave" in found
    row = next(trend for trend in embedded.index.trends() if trend["phrase"] == "kelp farm")
    assert (row["also"], row["alongside"]) == ([], ["tidal turbines"])


def test_one_off_events_do_not_crowd_the_list(embedded):
    events = ["tidal turbine", "kelp farm", "salt cave", "glass bridge", "steam engine"]
    found = trends_with(embedded, [[event] for event in events] * 12, one_day=True)
    assert len(found.keys() & events) == 2
    assert "quantum sensor" in found


def test_numbers_and_codes_get_no_row(embedded):
    found = trends_with(embedded, [["Expo 2023"], ["build 3cbb917b"], ["salt caves"]] * 15)
    assert not any(map(str.isdigit, "".join(found)))
    assert "salt cave" in found


def test_an_aspect_of_a_term_shares_its_row(embedded):
    found = trends_with(embedded, [["mpox"]] * 30 + [["treatment of mpox"]] * 12)
    assert found["mpox"] == ["treatment of mpox"]


def test_the_editions_of_a_yearly_event_get_no_row(embedded):
    names = ["Expo21", "Expo22", "Expo23", "CD19", "CD20", "CD21"]
    found = trends_with(embedded, [[name] for name in names] * 10)
    listed = {phrase for name, twins in found.items() for phrase in (name, *twins)}
    assert "expo23" not in listed
    assert {"cd19", "cd20", "cd21"} <= listed


def test_the_twin_of_a_twin_is_no_twin():
    counts = {"urban affair": 30, "urban": 40, "urban heat": 22}
    changes = [PhraseChange(key, n, 100, 0, 100, 0, n) for key, n in counts.items()]
    changes += [PhraseChange("heat", 30, 100, 0, 100, 0, 30)]
    rows = {row.phrase: row.twins for row in _with_twins(changes, str, (), {})}
    assert rows == {"urban": ("urban affair", "urban heat"), "heat": ()}
