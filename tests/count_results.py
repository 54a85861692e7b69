"""Sums a folder of JUnit files and Meson logs into a closing line, and fails unless all passed."""

import json
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def count_crashes(log: Path) -> int:
    """Meson's JUnit file has only the cases that a program finished."""
    results = (json.loads(line)["result"] for line in log.read_text().splitlines())
    return sum(result in {"ERROR", "TIMEOUT"} for result in results)


def main() -> int:
    folder = Path(sys.argv[1])
    reports = map(ElementTree.parse, folder.glob("*.xml"))
    counts = Counter(outcome(case) for report in reports for case in report.iter("testcase"))
    counts["failed"] += sum(map(count_crashes, folder.glob("*.json")))
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] or counts["skipped"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
