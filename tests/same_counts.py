"""Two installations must count the same photos alike: same_counts.py COMMAND OTHER_COMMAND."""

import json
import subprocess
import sys
from tempfile import TemporaryDirectory

from coenocount.models import PROFILES

SEEDS = (1, 2, 3)
TOLERANCE = 0.01


def run(*command):
    return json.loads(subprocess.check_output([*command, "--json"]))


def agree(command, other_command, profile, seed):
    with TemporaryDirectory() as folder:
        first = run(command, "demo", "--profile", profile, "--seed", str(seed), "--save", folder)
        photos = (f"{folder}/{field['photo']}" for field in first["fields"])
        second = run(other_command, "count", "--profile", profile, *photos)
    print(f"{profile}, seed {seed}: {first['cells']} and {second['cells']} cells")
    return len(first["squares"]) == len(second["squares"]) and all(
        abs(second[key] / first[key] - 1) <= TOLERANCE for key in ("cells", "coenobia")
    )


if __name__ == "__main__":
    verdicts = [agree(*sys.argv[1:], profile, seed) for profile in PROFILES for seed in SEEDS]
    if not all(verdicts):
        sys.exit(f"The counts differ by more than {TOLERANCE:.0%}.")
