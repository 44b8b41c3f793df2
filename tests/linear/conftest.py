import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """The peers' matrices are so small that threads only wait for each other."""
    with threadpool_limits(1):
        yield
