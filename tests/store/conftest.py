import pytest

from tests.store.bench import Bench


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path / "store")
    yield bench
    assert bench.store.problems() == []
    bench.store.close()
