"""Imports are put off only where that is allowed, and only for a moment."""

import sys

from cvcompare._util.imports import MAY_DEFER, deferring


def test_a_users_program_imports_as_it_always_does():
    with deferring():
        assert sys.get_lazy_imports() == "normal"


def test_the_command_defers_imports_only_within_the_block():
    MAY_DEFER.set()
    try:
        with deferring():
            assert sys.get_lazy_imports() == "all"
    finally:
        MAY_DEFER.clear()
    assert sys.get_lazy_imports() == "normal"
