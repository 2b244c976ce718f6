from tests.browser import browser, firefox, visit  # noqa: F401
