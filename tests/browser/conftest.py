import pytest

from benchmarks.driving import CHROMIUM, Server, Visitor, chromium


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Start the app with the test's environment, and open it. Any fault fails the test."""
    servers, visitors = [], []

    def visit(path="", *options, server=None, **environment):
        if server is None:
            servers.append(server := Server(*options, **environment).start())
        visitors.append(visitor := Visitor(browser, server))
        visitor.go(path)
        return visitor

    yield visit
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        visitor.page.context.close()
    for server in servers:
        server.kill()
        assert "Traceback" not in server.output(), server.output()
    assert not faults
