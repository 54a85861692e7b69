"""Reads the labelled English text that train.py learns from, and the tests score."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
SOURCE = HERE.parents[1] / "src/phonemes/heteronyms"


@dataclass
class Sentence:
    text: str
    labels: dict[int, str]  # by the offset of a word, in characters


def read_forms() -> dict[str, list[list[str]]]:
    """Each word of forms.tsv, with the fields of each of its forms."""
    lines = (SOURCE / "forms.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return {row[0]: [form.split(" ") for form in row[1:]] for row in rows}


FORMS = read_forms()

# Wikipedia's labels that neither end in a part of speech, nor mean the word's first form.
PAIRS = """
    affect_nou-psy=n aged_adj=old august_nam=name august_adj=a august=month axes_nou=axis
    axes_nou-vrb=axe bass_corp=fish blessed_vrb=d bologna=meat bow_nou-ship=bend
    celtic_adj-nou-sports=team content_adj-nou-vrb=a correlate_nou-vrb=v dove_vrb=d
    intrigue_nou-vrb=v jesus_es=spanish job_bible=bible lead_nou=metal lead_nou-vrb=guide
    learned_vrb=d mate_nou=drink mobile_geo=city mobile_nou-art=art moped_vrb=d nestle_nam=n
    polish_geo=nation ravel_nou=v reading_geo=town read_past=d rodeo_geo=street row_2=quarrel
    sake_jp=drink tear_nou=cry tear_vrb=rip wound_vrb=d close_adj-nou=a upset_nou=n
"""
WIKIPEDIA_LABELS = dict(pair.split("=") for pair in PAIRS.split())


def find_form(stem: str, label: str) -> int:
    """The index of the form that a name, a tag or one of Wikipedia's labels stands for."""
    label = WIKIPEDIA_LABELS.get(label, label)
    tag = {"vrb": "v", "nou": "n", "adj": "a", "adj-nou": "an"}.get(label.partition("_")[2], label)
    forms = FORMS[stem]
    named = [i for i, form in enumerate(forms) if form[3:] == [label]]
    if named or len(tag) > 2:
        return named[0] if named else 0
    (index,) = (i for i, f in enumerate(forms) if set(tag.upper()) & set(f[0].replace("U", "N")))
    return index


def read_marked(path: Path) -> Iterator[Sentence]:
    """Reads sentences in which a label follows its word after a slash."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    for marked in (part for line in lines for part in re.split(r"(?<=[.!?]) (?=[A-Z])", line)):
        sentence = Sentence("", {})
        for before, word, label in re.findall(r"(.*?)(?:(\w+)/([a-z]+)|$)", marked):
            if label:
                sentence.labels[len(sentence.text + before)] = label
            sentence.text += before + word
        yield sentence


def read_wikipedia(path: Path) -> Iterator[Sentence]:
    with path.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            offset = len(row["sentence"].encode()[: int(row["start"])].decode())
            yield Sentence(row["sentence"], {offset: row["wordid"]})


def join_tokens(tokens: list[tuple[str, str]]) -> Sentence:
    """Undoes the Penn Treebank's splitting of words. "I've" gets the label "PRP+VBP"."""
    sentence, start = Sentence("", {}), 0
    for word, tag in tokens:
        if sentence.text and re.fullmatch(r"n't|'(s|d|m|re|ve|ll)", word.lower()):
            sentence.labels[start] += f"+{tag}"
        else:
            sentence.text += " " if sentence.text and not re.fullmatch(r"[,.;:!?]", word) else ""
            start = len(sentence.text)
            sentence.labels[start] = tag
        sentence.text += word
    return sentence


def read_treebank(folder: Path) -> Iterator[Sentence]:
    for path in sorted(folder.rglob("*.conllu")):
        for block in path.read_text().replace("’", "'").strip().split("\n\n"):
            rows = [line.split("\t") for line in block.splitlines()]
            yield join_tokens([(row[1], row[4]) for row in rows if row[0].isdigit()])


def read_masc(folder: Path) -> Iterator[Sentence]:
    for path in sorted(folder.glob("*/*.txt")):
        for line in path.read_text(errors="replace").splitlines():
            # The corpus has wrong tags around curly apostrophes and quotes.
            if line.isascii() and line.count("_") > 3:
                yield join_tokens([token.rpartition("_")[::2] for token in line.split()])
