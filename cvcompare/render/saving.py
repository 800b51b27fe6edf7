"""Reports as files. The ending of each name gives its format."""

from collections.abc import Sequence
from pathlib import Path

from cvcompare._util.text import listing
from cvcompare._util.writing import check_not_an_input, check_replaceable, replace_whole
from cvcompare.errors import InputError
from cvcompare.render.formats import BY_ENDING
from cvcompare.render.screen import Screen
lazy from cvcompare.report import Report


def check_outputs(paths: Sequence[Path], *, has_gate: bool) -> None:
    """What can be known to fail before any work is done."""
    for path in paths:
        if path.suffix.lower() not in BY_ENDING:
            raise InputError(
                f"The name of the output, {path}, does not say its format.",
                f"End it in {listing(BY_ENDING, last='or')}.",
            )
        if path.suffix.lower() == ".xml" and not has_gate:
            raise InputError(
                f"{path} would be a JUnit report, and with no gate it could only show a pass.",
                "Add a gate, such as --require better.",
            )
        check_replaceable(path)


def save(report: Report, paths: Sequence[Path]) -> None:
    check_outputs(paths, has_gate=report.gate is not None)
    for path in paths:
        check_not_an_input(path, report.inputs)
    replace_whole({path: BY_ENDING[path.suffix.lower()](report, Screen()).encode() for path in paths})
