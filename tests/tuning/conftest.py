from tests.helpers.browser import browser

__all__ = ["browser"]
