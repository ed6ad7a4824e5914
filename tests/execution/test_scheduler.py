"""How many tasks are in flight, against a crew whose store can be made to strain at will."""

from concurrent.futures import Future

import pytest

from ucphrase_index import StoreError
from ucphrase_index._base.control import Control
from ucphrase_index._execution.scheduler import Dealer, Order


class Crew:
    """Its tasks are their own results. It notes how many it has in hand as it takes each."""

    size = 16

    def __init__(self, is_strained=lambda _: False):
        self.is_strained, self.in_hand, self.loads = is_strained, 0, []

    def submit(self, task, tags):
        self.in_hand += 1
        self.loads.append(self.in_hand)
        future = Future()
        if isinstance(task, Exception):
            future.set_exception(task)
        else:
            future.set_result((task, self.is_strained(self.in_hand)))
        return future


def dealt(crew, tasks, control=None):
    for result in Dealer(crew, control or Control()).each(map(Order, tasks)):
        crew.in_hand -= 1
        yield result


def test_the_tasks_in_flight_rise_to_the_crews_size():
    assert sorted(dealt(crew := Crew(), range(100))) == list(range(100))
    assert (crew.loads[:3], max(crew.loads)) == ([1, 1, 2], 16)


def test_they_stay_near_what_a_strained_store_can_take():
    list(dealt(crew := Crew(lambda in_hand: in_hand > 5), range(400)))
    assert 5 <= max(crew.loads[100:]) <= 7


def test_a_fault_or_a_stop_ends_the_dealing_after_the_results_in_flight():
    results, crew = [], Crew()
    with pytest.raises(StoreError, match="down"):
        results.extend(dealt(crew, [*range(9), StoreError("down"), *range(10, 100)]))
    assert len(results) == len(crew.loads) - 1 < 20

    control, crew = Control(), Crew()
    results = [n == 5 and control.stop.set() for n in dealt(crew, range(100), control)]
    assert len(results) == len(crew.loads) < 10
