"""How many tasks are in flight, against an executor whose store can be made to strain at will."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from ucphrase_index import StoreError
from ucphrase_index._base.control import Control
from ucphrase_index._execution.scheduler import ScheduledTask, Scheduler


class ImmediateExecutor:
    """It runs each task at once, and notes how many results had not been taken by then."""

    max_tasks = 16

    def __init__(self, is_strained=lambda _: False):
        self.is_strained, self.in_flight, self.loads = is_strained, 0, []

    def submit(self, task, needs_model):
        self.in_flight += 1
        self.loads.append(self.in_flight)
        future = Future()
        try:
            future.set_result(task(SimpleNamespace(store=SimpleNamespace(strain=0))))
        except StoreError as error:
            future.set_exception(error)
        return future


def scheduled(executor, answers, control=None):
    def task_giving(answer):
        def task(worker):
            if isinstance(answer, Exception):
                raise answer
            worker.store.strain += executor.is_strained(executor.in_flight)
            return answer

        return ScheduledTask(task)

    for result in Scheduler(executor, control or Control()).run(map(task_giving, answers)):
        executor.in_flight -= 1
        yield result


def test_the_tasks_in_flight_rise_to_what_the_executor_takes():
    assert sorted(scheduled(executor := ImmediateExecutor(), range(100))) == list(range(100))
    assert (executor.loads[:3], max(executor.loads)) == ([1, 1, 2], 16)


def test_they_stay_near_what_a_strained_store_can_take():
    list(scheduled(executor := ImmediateExecutor(lambda in_flight: in_flight > 5), range(400)))
    assert 5 <= max(executor.loads[100:]) <= 7


def test_a_fault_or_a_stop_ends_the_run_after_the_results_in_flight():
    results, executor = [], ImmediateExecutor()
    with pytest.raises(StoreError, match="down"):
        results.extend(scheduled(executor, [*range(9), StoreError("down"), *range(10, 100)]))
    assert len(results) == len(executor.loads) - 1 < 20

    control, executor = Control(), ImmediateExecutor()
    results = [n == 5 and control.stop.set() for n in scheduled(executor, range(100), control)]
    assert len(results) == len(executor.loads) < 10
