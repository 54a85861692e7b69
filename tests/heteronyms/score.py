"""Prints the heteronyms for which the library chooses a wrong form.

    score.py PROBE FILE

PROBE is the build's tests/heteronym-probe. FILE is eval.tsv of the Wikipedia homograph data, or a
.txt file that is marked as everyday.txt is.
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from corpora import Sentence, find_form, read_marked, read_wikipedia


def call_probe(command: Sequence[Path], sentences: list[Sentence]) -> bytes:
    lines = "".join(f"{' '.join(map(str, s.labels))}\t{s.text}\n" for s in sentences)
    return subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout


def list_mistakes(command: Sequence[Path], sentences: list[Sentence]) -> list[str]:
    """A word that the probe does not take for a heteronym is a mistake too."""
    right = set()
    for line in call_probe(command, sentences).splitlines():
        number, offset, stem, chosen = line.decode("latin-1").split("\t")[:4]
        if stem and int(chosen) == find_form(stem, sentences[int(number)].labels[int(offset)]):
            right.add((int(number), int(offset)))
    return [
        f"{label}\t{sentence.text}"
        for number, sentence in enumerate(sentences)
        for offset, label in sentence.labels.items()
        if (number, offset) not in right
    ]


def print_mistakes(command: Sequence[Path], sentences: list[Sentence]) -> None:
    mistakes = list_mistakes(command, sentences)
    total = sum(len(sentence.labels) for sentence in sentences)
    print(*mistakes, f"{total - len(mistakes)} of {total} are right", sep="\n")


if __name__ == "__main__":
    probe, path = map(Path, sys.argv[1:])
    print_mistakes([probe], list((read_marked if path.suffix == ".txt" else read_wikipedia)(path)))
