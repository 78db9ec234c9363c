"""JUnit XML: a suite for each check, and a test case for each rule."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from leakcheck.output.locations import account
from leakcheck.results.finding import Finding
from leakcheck.results.outcome import Outcome
from leakcheck.wording import printable

NOT_IN_XML = re.compile("[\ufffe\uffff]")
COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(outcomes: Sequence[Outcome]) -> str:
    root = Element("testsuites", name="leakcheck")
    root.extend(map(_suite, outcomes))
    for element in (root, *root):
        element.attrib |= {count: str(len(list(element.iter(tag)))) for count, tag in COUNTED.items()}
    indent(root)
    # Character references keep the file valid whatever encoding standard output has.
    body = NOT_IN_XML.sub("\ufffd", tostring(root, "unicode")).encode("ascii", "xmlcharrefreplace").decode()
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def _suite(outcome: Outcome) -> Element:
    suite = Element("testsuite", name=printable(outcome.title))
    by_rule: dict[str, list[Finding]] = {}
    for finding in outcome.findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    for rule, findings in by_rule.items():
        text = "\n\n".join(f"{each.severity}: " + "\n".join(account(each)) for each in findings)
        if failing := next(filter(outcome.fails_on, findings), None):
            SubElement(_case(suite, rule), "failure", message=printable(failing.message), type=rule).text = text
        else:
            SubElement(_case(suite, rule), "system-out").text = text
    for rule in outcome.passed:
        _case(suite, rule)
    reasons = {each.finding.rule: each.reason for each in outcome.accepted if each.finding.rule not in by_rule}
    for rule, reason in reasons.items():
        SubElement(_case(suite, rule), "skipped", message=printable(f"accepted: {reason}"))
    for skip in outcome.skipped:
        SubElement(_case(suite, skip.rule), "skipped", message=printable(skip.reason))
    if obstacle := outcome.obstacle or (outcome.simulated and "the data has no split"):
        SubElement(_case(suite, "could-not-check"), "error", message=printable(obstacle))
    return suite


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name)
