"""10,000 seeded faults across every integration, audited against the servers' records.

`python -m benchmarks.faults [FAULTS [FIRST_SEED]]`
"""

import asyncio
import logging
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from greenroom.drivers.units import Units
from tests.faults.audit import violations
from tests.faults.storm import Forgetful, Storm

FAULTS_PER_SEED = 1000


async def weather_it(seed, faults, units):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        storm = Storm(Path(folder), seed, units=units)
        await storm.blow(faults)
        await storm.clear()
        fates = Counter(
            (action.account.partition(":")[0], action.state.value)
            for action in storm.actions()
            if action.id in storm.approved
        )
        directed = Counter()
        for action in storm.actions():
            kinds = {"scheduled": action.send_at, "with pictures": action.pictures, "deletions": action.deletes}
            directed.update((kind, action.state.value) for kind, applies in kinds.items() if applies)
        found = [f"seed {seed}: {violation}" for violation in violations(storm)]
        await storm.close()
    return storm.weather.faults, fates, found, directed


def run(seed, faults=FAULTS_PER_SEED, units=Units):
    logging.disable(logging.ERROR)  # the planted bugs
    return asyncio.run(weather_it(seed, faults, units))


def show(title, counts):
    print(f"{counts.total():,} {title}")
    for group in sorted({group for group, _ in counts}):
        print(f"  {group}: " + ", ".join(f"{n} {kind}" for (own, kind), n in counts.most_common() if own == group))


def main(total=10_000, first_seed=0):
    faults, fates, directed, found = Counter(), Counter(), Counter(), []
    seeds = range(first_seed, first_seed + max(total // FAULTS_PER_SEED, 1))
    with ProcessPoolExecutor(2) as pool:
        for more_faults, more_fates, more_found, more_directed in pool.map(run, seeds):
            faults, fates, found = faults + more_faults, fates + more_fates, found + more_found
            directed += more_directed
            print(f"{faults.total():,} faults so far", *more_found[:10], sep="\n  ", flush=True)
    show("faults", faults)
    show("approved actions", fates)
    show("of them scheduled, illustrated or deletions", directed)
    print(f"{len(found)} violations")
    control = run(first_seed, 500, Forgetful)[2]
    print(f"with reconciliation disabled, in 500 faults: {len(control)} violations", *control[:3], sep="\n  ")
    return bool(control and not found)


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
