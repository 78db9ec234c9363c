"""The pytest plugin. It loads in every pytest run, so it stands outside the package and imports it only when used."""

import pytest

MARKER = "leakcheck"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("leakcheck", "leaks between training and test data")
    group.addoption("--leakcheck", action="store_true", help="run each audit in leakcheck's configuration as a test")
    group.addoption("--leakcheck-config", metavar="FILE", help="the same, with this configuration")
    group.addoption("--leakcheck-redact", action="store_true", help="leave cell values out of leakcheck's failures")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{MARKER}(**options): fail if the test fits on rows that it scores as held out")
    if config.getoption("leakcheck") or config.getoption("leakcheck_config"):
        from leakcheck.project.testing.audits import ConfiguredAudits

        config.pluginmanager.register(ConfiguredAudits())


def pytest_collection_finish(session: pytest.Session) -> None:
    # Hooks around each test cost time, so they are added only where some test asks for them.
    if any(item.get_closest_marker(MARKER) for item in session.items):
        from leakcheck.project.testing.marker import GuardedTests

        if not session.config.pluginmanager.has_plugin("leakcheck-guard"):
            session.config.pluginmanager.register(GuardedTests(MARKER), "leakcheck-guard")


@pytest.fixture
def leakcheck(request: pytest.FixtureRequest) -> object:
    """The leakcheck module, but its audits and `verify` fail the test unless the report is ok."""
    from leakcheck.project.testing.fixture import Asserting

    return Asserting(request.config)
