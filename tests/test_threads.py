import threading
import time

import pytest

from nltk_memm.threads import n_threads, run_all


class SlowRange:
    """Lets another thread run in the middle of each read, as Python without the GIL may."""

    def __len__(self):
        return 50

    def __getitem__(self, index):
        time.sleep(1e-4)
        return range(50)[index]


def test_each_item_is_done_once_and_keeps_its_place():
    assert run_all(str, SlowRange()) == list(map(str, range(50)))


def test_an_error_stops_the_other_threads():
    done = []

    def work(item):
        if item == 3:
            raise IndexError("the function's own")
        time.sleep(1e-3)
        done.append(item)

    with pytest.raises(IndexError, match="own"):
        run_all(work, range(1000))
    assert len(done) < 500


def test_the_first_item_is_the_callers():
    firsts = {run_all(lambda _: threading.get_ident(), range(2))[0] for _ in range(200)}
    assert firsts == {threading.get_ident()}


def test_no_work_outlives_an_interrupted_call():
    has_begun, done = threading.Event(), []

    def work(item):
        if item == 0:
            has_begun.wait(10 if n_threads() > 1 else 0)
            raise KeyboardInterrupt
        has_begun.set()
        time.sleep(0.05)
        done.append(item)

    with pytest.raises(KeyboardInterrupt):
        run_all(work, range(2))
    assert done == ([1] if n_threads() > 1 else [])
