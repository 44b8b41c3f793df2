"""Timing one job in a process of its own, and printing it beside a peer's."""

import multiprocessing
import resource
import sys
import time
from typing import NamedTuple

_ENOUGH_SECONDS = 3.0
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the unit of ru_maxrss


class Measurement(NamedTuple):
    seconds: float  # the best of the runs
    megabytes: float  # the process's peak, with its libraries and the workload's data
    score: float | None


def measure(job, judge=None, prepare=tuple):
    """Time `job(*prepare())`, and score its result by `judge`. Only the job is timed."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send(_repeat(job, judge, prepare))
    )
    child.start()
    sender.close()
    measurement = receiver.recv()
    child.join()
    return measurement


def _repeat(job, judge, prepare):
    times = []
    prepare()  # it may train a model, once
    deadline = time.perf_counter() + _ENOUGH_SECONDS
    while time.perf_counter() < deadline:
        result, arguments = None, prepare()
        start = time.perf_counter()
        result = job(*arguments)
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MEGABYTE
    return Measurement(min(times), peak, judge and judge(result))


def report(job, ours, peer=None, theirs=None, per=None):
    """Print a row. Times are in microseconds for each of `per` items, if that is given."""

    def cells(measurement):
        if per:
            spent = f"{measurement.seconds / per * 1e6:9.2f} µs {'':8}"
        else:
            spent = f"{measurement.seconds:9.3f} s  {measurement.megabytes:5.0f} MB"
        return spent + (" " * 9 if measurement.score is None else f" {measurement.score:8.2f}")

    versus = f" | {theirs.seconds / ours.seconds:7.2f}x | {cells(theirs)}  {peer}" if peer else ""
    print(f"  {job:24}{cells(ours)}{versus}", flush=True)
