from tests.formats.conftest import awkward_name, entries_of, kb_of, save  # noqa: F401
