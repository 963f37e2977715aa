import pytest

from tests.promises import released


@pytest.fixture
def shop(home, monkeypatch):
    """The release's home, unpacked. The test starts in the workspace that this returns."""
    released.unpack(home)
    monkeypatch.setenv("XDG_STATE_HOME", str(home / ".local/state"))
    monkeypatch.chdir(home / "shop")
    return home / "shop"
