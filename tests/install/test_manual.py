"""The manual says what the programs do."""

import re

import pytest

from support import ROOT, command

MANUAL = (ROOT / "docs/elements.md").read_text()
WRAPPERS = "clttssrc", "clttssink", "clttsdec", "clttsfilesrc"


def documented(element):
    """Each property's default, and whether it may change while playing."""
    section = MANUAL.partition(f"\n## {element}\n")[2].partition("\n## ")[0]
    table = section.partition("| property |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| `([\w-]+)` \| `?(.*?)`? ?\| (✓?)", table, re.MULTILINE)
    return {name: (default, bool(mark)) for name, default, mark in rows}


def inspected(element):
    text = command("gst-inspect-1.0", element).stdout.decode()
    listing = text.partition("Element Properties:")[2].partition("Element Actions:")
    found = {}
    for name, body in re.findall(r"^  ([\w-]+) *: (.*?)(?=^  \S|\Z)", listing[0], re.M | re.S):
        default = re.search(r'Default: +(?:\d+, (?="))?"?([^"\s]*)', body)
        value = default[1] if default and default[1] != "null" else ""
        found[name] = value, "PLAYING" in body
    inherited = {"name", "parent", "qos", "async-handling", "message-forward"}
    if "GstAggregator" in text:
        inherited |= {"emit-signals", "latency", "min-upstream-latency", "start-time"}
        inherited |= {"start-time-selection"}
    return {name: found[name] for name in found.keys() - inherited}, listing[2]


@pytest.mark.parametrize(
    "element",
    ["cltts", "clttssrc", "clttssubparse", "clttsduck", "clttssink", "clttslevel"]
    + ["clttsdec", "clttsfilesrc"],
)
def test_elements_as_gst_inspect_shows_them(element):
    properties, actions = inspected(element)
    shared = documented("cltts") if element in WRAPPERS else {}
    shared |= documented("clttsdec") if element == "clttsfilesrc" else {}
    assert properties == shared | documented(element) != {}
    signals = re.findall(r"^\| `[\w *]*?([\w-]+) \(.*\)` \|", MANUAL, re.MULTILINE)
    lists = ["list-voices"] if element in WRAPPERS else []
    speaks = element in ("cltts", "clttssrc")
    assert set(re.findall(r'"([\w-]+)" *[:-]', actions)) == set(signals if speaks else lists)


def test_man_page_has_every_command_and_option():
    page = (ROOT / "docs/cltts.1").read_text().replace("\\-", "-")
    sections = {part.split()[0]: part for part in page.split("\n.SS cltts ")[1:]}
    commands = re.findall(r"^  (\w+)   ", command("cltts", "--help").stdout.decode(), re.MULTILINE)
    assert commands == list(sections)
    sections["check"] += sections["say"]
    for name, section in sections.items():
        usage = command("cltts", name, "--help").stdout.decode()
        options = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", usage, re.MULTILINE)) - {"--help"}
        assert options == set(re.findall(r"--[\w-]+", section.partition("\n.SH")[0]))
        assert f"\n  cltts {name} " in usage.partition("\n\n")[2]


def test_links_lead_somewhere():
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for path, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"\W", "-", name.lower()) for name in headings], (page, anchor)
