import pytest

from tests.tui.driver import ROOMY, SMALL


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=[ROOMY, SMALL], ids=["100x30", "80x24"])
def size(request):
    return request.param
