"""Chromium, for the pages that the tool writes."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.helpers.project import tool

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"), args=_QUIET)


@contextmanager
def opened(browser, address):
    """No test may cause a request or a script error."""
    page, problems = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(address)
    yield page
    page.close()
    assert problems == []
