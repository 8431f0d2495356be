import gc
import os

from tests.helpers.project import ROOT

# One cache for the whole suite, apart from the user's own.
os.environ["ISA_ANALYZER_CACHE"] = str(ROOT / ".tests_cache")


def pytest_runtest_logfinish():
    """What outlives a test is mostly cached trees and facts. One scan of all those takes ten seconds."""
    gc.collect()
    gc.freeze()
