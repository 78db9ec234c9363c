import pytest

from leakcheck.reference import models


@pytest.fixture
def brief_boosting(monkeypatch):
    """For tests in which boosting only fills a line of the table."""
    monkeypatch.setattr(models, "MOST_ROUNDS", 1)
