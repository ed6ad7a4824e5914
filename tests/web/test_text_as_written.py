"""The user's text on a page and in a download."""

import csv
import io

import pytest

from ucphrase_index._base.spreadsheet import write_csv
from ucphrase_index._web.explorer.formatting import readable


@pytest.mark.parametrize(
    "text",
    [
        "The <div> inside a <table> loses its border.",
        "I wrap it in <span>a span</span>, and then add a <br> or a <b> there.",
        "<div> is not closed when I paste it.",
        "Use `<b>bold</b>` or `&nbsp;`:\n```\n<p>Hello</p>\n```",
    ],
)
def test_a_quoted_tag_is_shown(text):
    assert readable(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("CO<sub>2</sub> in <i>E. coli</i> &amp; yeast.<br>Next", "CO2 in E. coli & yeast.\nNext"),
        ("<div><span class='a'>One</span></div><p>Two", "\nOne\n\nTwo"),
        ("<jats:p>A <jats:italic>b</jats:italic></jats:p>", "\nA b\n"),
        ('See <a href="x">this</a>.<p>Then &lt;div&gt;', "See this.\nThen <div>"),
    ],
)
def test_formatting_is_not_shown(text, shown):
    assert readable(text) == shown


def test_a_download_keeps_numbers_and_line_breaks_and_runs_no_formula():
    kept = ["-73.9857", "+44", "-1.5e-3", "-12,5%", "one\ntwo"]
    formulas = ["-1+2", "=1", "+cmd|' /C calc'!A0", "@SUM(1)", "-"]
    cells = [*kept[:-1], "one\r\ntwo", *formulas]
    write_csv(file := io.StringIO(), [{"cell": cell} for cell in cells], ["cell"])
    written = [row["cell"] for row in csv.DictReader(io.StringIO(file.getvalue()))]
    assert written == [*kept, *(f"'{formula}" for formula in formulas)]
