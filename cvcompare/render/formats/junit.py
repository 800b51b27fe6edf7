"""The gate as a JUnit report, with a test case for each of its parts."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cvcompare._util.text import printable
from cvcompare.render.formats.terminal import terminal
from cvcompare.render.screen import Screen
from cvcompare.report import Report


def junit(report: Report, screen: Screen) -> str:
    assert report.gate is not None
    parts = report.gate.parts
    totals = {
        "name": "cvcompare",
        "tests": str(len(parts)),
        "failures": str(sum(not part.holds for part in parts)),
        "errors": "0",
        "time": "0",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped=str(sum(part.is_let_go for part in parts)))
    seen = Counter[str]()
    for part in parts:
        where = "" if part.by is None else f" for {part.by} {part.value}"
        name = printable(f"{part.candidate}: {part.require} on {part.metric}{where}")
        seen[name] += 1  # Of two cases with one name, GitLab shows only the first.
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        case = SubElement(suite, "testcase", classname=printable(part.metric), name=name, time="0")
        reason = printable(part.reason)
        if not part.holds:
            SubElement(case, "failure", message=reason).text = reason
        elif part.is_let_go:
            SubElement(case, "skipped", message=reason)
    SubElement(suite, "system-out").text = terminal(report, screen)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
