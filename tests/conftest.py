from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).parents[1]
SLOWEST = {"test_reruns", "test_workflow", "test_first_run"}


def pytest_collection_modifyitems(items):
    """Start the slowest files first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Test workers share the cores, where idle threads would only spin."""
    import torch

    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield
