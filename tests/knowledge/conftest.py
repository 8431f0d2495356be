from tests.helpers.fixtures import in_empty_folder, run, write  # noqa: F401
