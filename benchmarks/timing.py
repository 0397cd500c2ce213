"""Timing a whole process and everything that it starts."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from statistics import median
from typing import NamedTuple

import psutil
from common import COMMAND


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the summed resident memory
    lines: list[tuple[float, dict]]  # each line of JSON, with the second at which it came


def measure(command, home=None):
    environment = os.environ | ({"RAGTRAIL_HOME": str(home)} if home else {})
    started, peak, finished = time.perf_counter(), 0, threading.Event()
    process = psutil.Popen(list(map(str, command)), env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def watch():
        nonlocal peak
        while not finished.wait(0.2):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    printed = [(time.perf_counter() - started, line) for line in process.stdout if line.startswith(b"{")]
    status, seconds = process.wait(), time.perf_counter() - started
    finished.set()
    lines = [(moment, json.loads(line)) for moment, line in printed]  # only now, lest it take a core from the command
    if status:
        raise SystemExit(f"{command} ended with status {status}: {lines[-1:]}")
    return Run(seconds, peak / 1e6, lines)


def ragtrail(home, *arguments):
    return measure([COMMAND, *arguments, "--json"], home)


@contextmanager
def server(home):
    """The address of `ragtrail serve`, while it runs."""
    command, environment = [COMMAND, "serve", "--port", "0", "--json"], os.environ | {"RAGTRAIL_HOME": str(home)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


class Cost(NamedTuple):
    seconds: float  # the median
    cpu: float  # the mean, of this process and of all that it has started


def cost(work, cases=((),)):
    """Of one call of `work`, which is made with each case's arguments."""
    seconds, before = [], _cpu_seconds()
    for case in cases:
        started = time.perf_counter()
        work(*case)
        seconds.append(time.perf_counter() - started)
    return Cost(median(seconds), (_cpu_seconds(last=True) - before) / len(seconds))


def wait_until_idle():
    """A server loads its models after it has begun to listen."""
    while cost(time.sleep, [(1,)]).cpu > 0.1:
        pass


def _cpu_seconds(last=False):
    """Finding the other processes takes time too, which must fall outside what is measured."""
    own, others = time.process_time(), sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            others += sum(child.cpu_times()[:4])
    return others + (own if last else time.process_time())
