"""These tests run the released grok. `make interop` installs it and isolates the network."""

import pytest

from tests.interop.world import World
from tests.rig.grok import Rig


def pytest_collection_modifyitems(items):
    for item in items:
        if "interop" in item.path.parts[-2:]:
            item.add_marker(pytest.mark.interop)


@pytest.fixture
def rig(home):
    with Rig(home) as running:
        yield running


@pytest.fixture
def world(rig, workspace, cli):
    return World(rig, workspace, cli)
