"""Timing jobs, each in a process of its own, and printing ours beside a peer's."""

import gc
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

_ENOUGH_SECONDS = 3.0
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the unit of ru_maxrss


class Measurement(NamedTuple):
    seconds: float  # the median of the runs
    megabytes: float  # the process's peak, with its libraries and the workload's data
    score: float | None


class Side(NamedTuple):
    """`job(*prepare())`, whose result `judge` scores. Only the job is timed."""

    job: Callable
    judge: Callable | None = None
    prepare: Callable = tuple


def measure(job, judge=None, prepare=tuple):
    return race(Side(job, judge, prepare))[0]


def race(*sides):
    """Measure the sides by turns, so that a noisy spell of the host falls on all alike."""
    pipes, children = [], []
    for side in sides:
        ours, theirs = multiprocessing.Pipe()
        children.append(
            multiprocessing.get_context("fork").Process(target=_serve, args=(side, theirs))
        )
        children[-1].start()
        theirs.close()
        pipes.append(ours)
        ours.recv()  # it has prepared once, which may train a model
    spent = [0.0] * len(sides)
    while (least := min(spent)) < _ENOUGH_SECONDS:
        turn, start = spent.index(least), time.perf_counter()
        pipes[turn].send("run")
        pipes[turn].recv()
        spent[turn] += time.perf_counter() - start
    for pipe in pipes:
        pipe.send("stop")
    measurements = [pipe.recv() for pipe in pipes]
    for child in children:
        child.join()
    return measurements


def _serve(side, pipe):
    times = []
    side.prepare()
    pipe.send(None)
    while pipe.recv() == "run":
        result, arguments = None, side.prepare()
        gc.collect()  # or the job would pay for collecting what its preparation left
        start = time.perf_counter()
        result = side.job(*arguments)
        times.append(time.perf_counter() - start)
        pipe.send(None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MEGABYTE
    pipe.send(Measurement(median(times), peak, side.judge and side.judge(result)))


def compare(job, ours, peers, per=None):
    """Race our side against a dict of peers' sides, and print a row for each."""
    ours, *theirs = race(ours, *peers.values())
    for peer, measurement in zip(peers, theirs):
        report(job, ours, peer, measurement, per)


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
