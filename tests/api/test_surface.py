"""A program written against a release keeps working. Each file lists what its release added."""

import pytest

from tests.support import ROOT
from tests.surface import surface


@pytest.mark.parametrize(("release", "facts"), [(1, 789), (2, 268)])
def test_every_released_name_argument_flag_and_route_is_still_there(release, facts):
    released = (ROOT / f"tests/stored/surface-{release}.txt").read_text().splitlines()
    assert len(released) == facts
    assert sorted(set(released) - set(surface())) == []
