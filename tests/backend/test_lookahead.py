import itertools
import os
import threading
from contextlib import closing

import pytest

from firesim.backend.lookahead import MOST_READY, Lookahead


def squares(items, put):
    for item in items:
        put(item * item)


@pytest.mark.parametrize("count", [0, 1, 200])
def test_every_result_comes_once_and_in_order(count):
    assert list(Lookahead(iter(range(count)), squares)) == [n * n for n in range(count)]


def test_it_works_while_the_caller_has_control_but_only_a_few_items_ahead():
    numbers, stopped = itertools.count(), threading.Event()

    def run(items, put):
        squares(items, put)
        stopped.set()

    with closing(Lookahead(numbers, run)) as ahead:
        assert next(iter(ahead)) == 0
        assert stopped.wait(60)
        assert MOST_READY <= next(numbers) <= MOST_READY + 1


def test_an_error_comes_after_the_results_before_it():
    taken = []
    with pytest.raises(ZeroDivisionError):
        taken.extend(Lookahead((6 // n for n in (3, 2, 1, 0, 1)), squares))
    assert taken == [4, 9, 36]


def test_ctrl_c_as_its_thread_starts_stays_an_interrupt(monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    released = []
    monkeypatch.setattr(threading.Thread, "start", interrupted)
    ahead = Lookahead(iter(range(9)), squares, lambda: released.append(True))
    with pytest.raises(KeyboardInterrupt), closing(ahead):
        list(ahead)
    assert released


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_fork_waits_for_the_item_in_hand_and_both_sides_go_on():
    busy, release = threading.Event(), threading.Event()

    def run(items, put):
        for item in items:
            if item == 1:
                busy.set()
                release.wait(60)
            put(item)

    results = iter(Lookahead(iter(range(9)), run))
    assert next(results) == 0
    assert busy.wait(60)
    threading.Timer(0.1, release.set).start()
    if not (child := os.fork()):
        os._exit(not release.is_set() or list(results) != list(range(1, 9)))
    assert os.waitpid(child, 0)[1] == 0
    assert list(results) == list(range(1, 9))
