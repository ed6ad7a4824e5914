"""A program written against the first release keeps working."""

from tests.support import ROOT
from tests.surface import surface


def test_every_released_name_argument_flag_and_route_is_still_there():
    released = (ROOT / "tests/stored/surface-1.txt").read_text().splitlines()
    assert len(released) > 500
    assert sorted(set(released) - set(surface())) == []
