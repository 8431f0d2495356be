import os

from tests.helpers.project import ROOT

# One cache for the whole suite, apart from the user's own.
os.environ["ISA_ANALYZER_CACHE"] = str(ROOT / ".tests_cache")
