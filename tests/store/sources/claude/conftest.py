import pytest

from tests.store.sources.claude.transcripts import Transcript


@pytest.fixture
def log(home):
    return Transcript(home)
