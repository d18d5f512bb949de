import pytest
import torch


@pytest.fixture(autouse=True)
def two_threads():
    """So that work is shared among workers even where the tests themselves run a thread each."""
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)
