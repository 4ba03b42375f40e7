import pytest

from coenocount.telemetry.link import Link
from tests.store.conftest import bench  # noqa: F401


@pytest.fixture
def link(bench, broker):  # noqa: F811
    """Makes links of the rig `rig-1`. A command's count has 100 coenobia."""

    def count_now(sample_id):
        return bench.load(sample_id, finish=True)

    def make(count_now=count_now, **settings):
        return Link(broker.settings(**settings), "rig-1", bench.store, bench.folder, count_now)

    return make
