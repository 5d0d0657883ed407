"""An audit as JUnit XML, which CI services show as a list of tests."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from entails.evaluation.audit import Audit
from entails.report.audit_text import headline, row_lines, shortened
from entails.report.wording import one_line, summary

_NOT_XML = re.compile("[\ufffe\uffff]")  # The rest of what XML forbids, one_line spells out.


def _suite(root: Element, name: str, remarks: list[str]) -> Element:
    suite = SubElement(root, "testsuite", name=name)
    SubElement(suite, "system-out").text = "\n".join(map(one_line, remarks))
    return suite


def _case(suite: Element, name: str, outcome: str | None, message: str, details: str = "") -> None:
    case = Element("testcase", classname=suite.attrib["name"], name=name, time="0")
    suite.insert(len(suite) - 1, case)
    if outcome:
        SubElement(case, outcome, message=one_line(message)).text = details or None


def _total(element: Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in tags.items():
        element.set(attribute, str(sum(1 for _ in element.iter(tag))))


def junit_xml(audit: Audit) -> str:
    """A test for each gate, then for each answer that the audit kept, and each bad row."""
    root = Element("testsuites", name=one_line(f"entails audit {audit.name}"))
    if audit.gates:
        gates = _suite(root, "gates", [gate.message for gate in audit.gates])
        for gate in audit.gates:
            _case(gates, gate.name, None if gate.passed else "failure", gate.message)
    remarks = [headline(audit), *audit.notes]
    if unlisted := audit.left_out + audit.errors - len(audit.bad_rows):
        remarks.append(f"{unlisted:,} more rows are counted but not listed.")
    answers = _suite(root, "answers", remarks)
    for row in audit.kept:
        verdict, name = row.verdict, shortened(row.id)
        if verdict.entailed:
            _case(answers, name, "skipped" if verdict.abstained else None, summary(verdict))
        else:
            _case(answers, name, "failure", summary(verdict), "\n".join(row_lines(row)))
    for bad in audit.bad_rows:
        _case(answers, shortened(bad.id), "error", bad.error)
    for element in (root, *root):
        _total(element)
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
