"""Clocks and gauges. Those that read /proc work on Linux only."""

import os
import time
from pathlib import Path


class Stopwatch:
    """Adds up the time spent in the calls that it wraps."""

    def __init__(self, clock=time.perf_counter):
        self.clock, self.seconds = clock, 0.0

    def around(self, call):
        async def timed(*arguments, **options):
            started = self.clock()
            try:
                return await call(*arguments, **options)
            finally:
                self.seconds += self.clock() - started

        return timed


def cpu_seconds(*processes):
    fields = [Path(f"/proc/{each.pid}/stat").read_text().rpartition(")")[2].split() for each in processes]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def megabytes(pid="self", *, peak=False):
    lines = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(lines["VmHWM" if peak else "VmRSS"].split()[0]) / 1024
