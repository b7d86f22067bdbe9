"""Real data, which is other people's and so is not shipped with the project."""

import json
import os
import sys
from pathlib import Path

FOLDER = Path(os.environ.get("BENCHMARK_DATA") or Path(__file__).parents[2] / "shared" / "data")


def data_file(name):
    if not (FOLDER / name).is_file():
        print(f"Skipped: {name} is not in the folder that BENCHMARK_DATA names.")
        sys.exit(0)
    return FOLDER / name


def rows(name):
    with data_file(name).open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
