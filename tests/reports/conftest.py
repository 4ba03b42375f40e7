from tests.store.conftest import bench  # noqa: F401
