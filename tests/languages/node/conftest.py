import pytest
from playwright.sync_api import sync_playwright

from tests.support.tools import tool

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    chromium = tool("chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Small, since it is drawn in software. No script of its may fail."""
    failures = []
    with browser.new_page(viewport={"width": 480, "height": 360}) as page:
        page.on("pageerror", lambda error: failures.append(error))
        yield page
    assert failures == []
