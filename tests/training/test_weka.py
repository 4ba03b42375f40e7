"""Cut points and gains against Weka, from Debian's package `weka`."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from coenocount_training.stages.entropy import cut_points, information_gain

JAR = Path("/usr/share/java/weka.jar")
pytestmark = pytest.mark.skipif(not JAR.exists(), reason="Debian's weka is not installed")


def weka(*arguments):
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", JAR, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module", params=[3, 32])
def table(request, tmp_path_factory):
    """Columns from useless to decisive, half of them with many ties."""
    rng = np.random.default_rng(request.param)
    labels = rng.integers(request.param, size=600)
    centres = rng.normal(size=(request.param, 40)) * np.linspace(0, 4, 40)
    features = (centres[labels] + rng.normal(size=(600, 40))).round(3)
    features[:, ::2] = features[:, ::2].round(1)
    lines = ["@relation test", *(f"@attribute a{k} numeric" for k in range(40))]
    lines += [f"@attribute class {{{','.join(map(str, range(request.param)))}}}", "@data"]
    lines += [",".join(map(str, [*row, c])) for row, c in zip(features, labels, strict=True)]
    path = tmp_path_factory.mktemp("weka") / "table.arff"
    path.write_text("\n".join(lines))
    return path, features, labels


def test_cut_points_are_wekas(table):
    path, features, labels = table
    arff = weka("weka.filters.supervised.attribute.Discretize", "-i", path, "-c", "last")
    intervals = re.findall(r"@attribute a\d+ (.*)", arff)
    theirs = [[float(cut) for cut in re.findall(r"[\df]-(-?[\d.]+)\]", row)] for row in intervals]
    assert sum(map(len, theirs)) > 40 and [] in theirs
    for column, cuts in zip(features.T, theirs, strict=True):
        assert cut_points(column, labels).tolist() == pytest.approx(cuts, abs=1e-6)


def test_gains_are_wekas(table):
    path, features, labels = table
    ranking = weka("weka.attributeSelection.InfoGainAttributeEval", "-i", path)
    theirs = {int(k): float(gain) for gain, k in re.findall(r"([\d.]+) +\d+ a(\d+)", ranking)}
    ours = {k: information_gain(column, labels) for k, column in enumerate(features.T)}
    assert ours == pytest.approx(theirs, abs=1e-3)  # Weka prints three or four decimals
