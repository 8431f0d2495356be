"""Without the reference material, the tests that need it skip. Beside it, every test here must run."""

import pytest

from tests.helpers.project import SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and SHARED.is_dir() and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"may not skip beside ../shared: {report.longrepr[2]}"
    return report
