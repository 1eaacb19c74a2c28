"""Tests that the pool runs every row once, passes failures on, and leaves no threads."""

import os
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from firesim.backend.lanes import LANES
from firesim.backend.threads import SLACK, Pool


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, 100, 4097, 100_003])
def test_rows_are_shared_out_once_each_and_in_whole_packets(size, count):
    ranges = []
    Pool(size).ranges(lambda first, last: ranges.append(range(first, last)), count, 50)
    ranges.sort(key=lambda rows: rows.start)
    assert [row for rows in ranges for row in rows] == list(range(count))
    assert all(rows.start % LANES == 0 for rows in ranges)


def test_a_pool_works_on_as_many_threads_as_its_size_and_ends_them():
    everyone, seen, pool = threading.Barrier(3, timeout=60), set(), Pool(3)
    pool.each(lambda _: (everyone.wait(), seen.add(threading.current_thread())), range(9))
    assert len(seen) == 3
    del pool
    for thread in seen - {threading.current_thread()}:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.parametrize("failure", [MemoryError, KeyboardInterrupt])
def test_a_failure_on_any_thread_stops_the_rest_and_reaches_the_caller(failure):
    def work(item):
        begun.append(item)
        raise failure

    begun, done, pool = [], [], Pool(3)
    with pytest.raises(failure):
        pool.each(work, range(100))
    assert len(begun) <= 3
    pool.each(done.append, range(100))
    assert sorted(done) == list(range(100))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no affinities")
def test_the_default_size_keeps_within_the_affinity():
    script = """if True:
        import os
        from firesim.backend.threads import Pool
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
        print(Pool().size)"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"1"


def test_a_pool_does_not_wait_for_a_helper_that_is_busy_with_other_work():
    pool, busy, release, done = Pool(2), threading.Barrier(3, timeout=60), threading.Event(), []
    work = partial(pool.each, lambda _: (busy.wait(), done.append(release.wait(60))), "ab")
    (other := threading.Thread(target=work)).start()
    busy.wait()
    pool.each(done.append, "cd")
    release.set()
    other.join()
    assert done == ["c", "d", True, True]


def test_items_begin_and_end_in_order_and_are_worked_on_together():
    begun, ended, both = [], [], threading.Barrier(2, timeout=60)

    def work(item):
        both.wait()
        return partial(ended.append, item)

    Pool(2).side_by_side(range(1, 41), "ab", lambda item, _: begun.append(item) or item, work)
    assert begun == ended == list(range(1, 41))


def test_a_slow_item_lets_only_a_few_later_ones_be_worked_on():
    pool, worked, ended = Pool(2), [], []

    def work(item):
        while item == 0 and (len(worked) < 1 + SLACK or pool.available < 2):
            time.sleep(0.001)  # until the other thread waits
        worked.append(item)
        return partial(ended.append, item)

    pool.side_by_side(range(9), "ab", lambda item, _: item, work)
    assert worked.index(0) == 1 + SLACK
    assert ended == list(range(9))


def test_a_thread_that_waits_for_its_turn_helps():
    pool, both, threads = Pool(2), threading.Barrier(2, timeout=60), set()

    def begin(item, _worker):
        while item == 1 and pool.available < 2:
            time.sleep(0.001)
        if item == 1:
            pool.each(lambda _: (both.wait(), threads.add(threading.current_thread())), "ab")

    pool.side_by_side([1, 2], "ab", begin, lambda _: list)
    assert len(threads) == 2


@pytest.mark.parametrize("stage", ["begin", "work", "end"])
def test_a_failure_stops_the_items_after_it(stage):
    ended = []

    def passing(name, item):
        if (name, item) == (stage, 5):
            raise ZeroDivisionError
        return item

    def work(item):
        passing("work", item)
        return lambda: ended.append(passing("end", item))

    with pytest.raises(ZeroDivisionError):
        Pool(3).side_by_side(range(1, 99), "abc", lambda item, _: passing("begin", item), work)
    assert ended == list(range(1, len(ended) + 1))
    assert len(ended) < 5
