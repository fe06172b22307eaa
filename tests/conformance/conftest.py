import os
from pathlib import Path

import pytest

from tests.conformance.rig import sandbox
from tests.conformance.rig.clients import PINNED, PREVIOUS, installed_file
from tests.conformance.rig.recording import Recorder


@pytest.fixture(scope="session")
def make_recorder(tmp_path_factory):
    """Gives an agent's recorder, or ends the test with the reason that there is none."""
    base = tmp_path_factory.getbasetemp()
    # Each xdist worker has a folder of its own inside the run's.
    run_folder = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    give_up = pytest.fail if os.environ.get("CTXSCOPE_REQUIRE_CLIENTS") else pytest.skip

    def make(agent, *, module, variable, package, file, previous=False):
        if obstacle := sandbox.obstacle():
            give_up(obstacle)
        installed = installed_file(PREVIOUS if previous else PINNED, package, file)
        client = installed if previous else os.environ.get(variable) or installed
        if not client or not Path(client).is_file():
            give_up(
                f"needs the pinned {agent} client: run `make clients` (it uses npm), "
                f"or set {variable} to the client's native executable"
            )
        folder = run_folder / "recordings" / (f"{agent}-previous" if previous else agent)
        return Recorder(module, Path(client).resolve(), folder)

    return make
