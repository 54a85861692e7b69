"""Trains src/phonemes/heteronyms/weights.bin.

    train.py PROBE WIKIPEDIA TREEBANK MASC [--validate]

PROBE      the build's tests/heteronym-probe, which makes the features, so that the training and the
           library cannot differ in them
WIKIPEDIA  train.tsv: the files in data/train of google-research-datasets/WikipediaHomographData,
           joined under one header
TREEBANK   a folder with the .conllu files of UniversalDependencies/UD_English-EWT
MASC       NLTK's folder masc_tagged

There are three steps. The tagged corpora give each word its usual classes. They then train the
tagger, on all words but the heteronyms. Last, each heteronym's forms get weights of their own,
which correct the tagger. --validate holds a fifth of the last step's sentences out, and prints the
mistakes in them instead of writing the table.
"""

import argparse
import io
import re
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from corpora import (
    FORMS,
    HERE,
    SOURCE,
    Sentence,
    find_form,
    read_marked,
    read_masc,
    read_treebank,
    read_wikipedia,
)
from score import call_probe, print_mistakes

Table = dict[str, int]
Floats = NDArray[np.float64]

SCALE = 16  # the table's units in one unit of a natural logarithm
IMPOSSIBLE = -1e4


def invert(groups: str) -> dict[str, str]:
    """From "a: b c, d: e" to {b: a, c: a, e: d}."""
    lists = (group.split() for group in groups.split(","))
    return {member: name[0] for name, *members in lists for member in members}


# The classes of the words around a heteronym, by Penn Treebank tag or by word.
CLASS_OF_TAG = invert(
    """N: NN, S: NNS, P: NNP NNPS, A: JJ JJR JJS, R: RB RBR RBS, V: VB VBP, Z: VBZ, D: VBD, E: VBN,
    G: VBG, M: MD, T: DT PDT, O: PRP$ POS WP$, I: IN TO, L: RP, C: CC, #: CD, W: WDT WP WRB,
    K: PRP, J: UH, U: EX"""
)
CLASS_OF_WORD = invert(
    """H: i we they, h: he she, U: you it, t: to, Q: have has had having 've,
    B: be am is are been being 'm 're, F: was were, X: do does did,
    Y: if because although though unless while whether"""
)
# The ClttsTag that a Penn Treebank tag is. The tags of "that" are apart from the others.
TAG_OF = invert("N: NN, S: NNS, A: JJ JJR, R: RB RBR, V: VB VBP, Z: VBZ, D: VBD VBN")
TAG_OF_THAT = invert("T: DT, C: IN WDT")
TAGS = "NSARVZDTC"


@dataclass
class Example:
    sentence: Sentence
    word: str
    label: str
    stem: str  # empty unless the word is a heteronym
    chosen: int  # the form that the probe chose
    tags: list[str]  # of each form
    features: list[str]


def list_words(sentence: Sentence) -> Iterator[tuple[int, str, str]]:
    for offset, label in sentence.labels.items():
        if word := re.match(r"[A-Za-z']+(?![\w-])", sentence.text[offset:]):
            yield offset, word[0], label


def classify(word: str, tag: str) -> str:
    """A contraction has the class of its verb."""
    if word.endswith("n't"):
        word, tag = word[:-3], tag.split("+")[0]
    elif "+" in tag:
        word, tag = word[word.rfind("'") :], tag.split("+")[-1]
        word = "is" if word == "'s" and tag != "POS" else word
    return CLASS_OF_WORD.get(word) or CLASS_OF_TAG.get(tag, "N")


def count_classes(corpus: list[Sentence]) -> Table:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in corpus:
        for _, word, tag in list_words(sentence):
            # A name is told by its capital, and must not hide the word that is spelled the same.
            if word.islower() or not tag.startswith("NNP"):
                counts[word.lower()][classify(word.lower(), tag)] += 1
    for word, classes in list(counts.items()):
        if classes.total() < 10 and len(word) > 3:
            counts[f"-{word[-3:]}"].update(classes.keys())

    counts["cannot"]["M"] += 3  # the corpora write it as two words

    table = {}
    for word, classes in counts.items():
        # A rare word is left out if its last letters tell its class.
        usual = counts.get(f"-{word[-3:]}", Counter()).most_common(1)
        if classes.total() < 3 and (word[0] == "-" or [c for c, _ in usual] == list(classes)):
            continue
        for rank, (name, count) in enumerate(classes.most_common(2), 1):
            if count >= 0.08 * classes.total():
                table[f"{rank}\t{word}"] = ord(name)
    return table


def pack(table: Table) -> bytes:
    """The format is described in feature-table.h."""
    hashed: dict[int, int] = {}
    for key, value in table.items():
        code = 2166136261
        for byte in key.encode("latin-1"):
            code = (code ^ byte) * 16777619 & 0xFFFFFFFF
        hashed.setdefault(code, value)
    codes, values = zip(*sorted(hashed.items()), strict=True)
    return np.array(codes, "<u4").tobytes() + np.array(values, "i1").tobytes()


def run_probe(probe: Path, sentences: list[Sentence], table: Table) -> Iterator[Example]:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(pack(table))
        output = call_probe([probe, Path(file.name)], sentences)
    for line in io.BytesIO(output):
        number, offset, stem, chosen, tags, *features = line[:-1].decode("latin-1").split("\t")
        sentence = sentences[int(number)]
        word = next(f for f in features if f.startswith("word ")).removeprefix("word ")
        label = sentence.labels[int(offset)]
        yield Example(sentence, word, label, stem, int(chosen), tags.split(","), features)


@dataclass
class Fit:
    features: list[str]
    counts: Floats
    weights: Floats  # a row for each feature, and a column for each class

    def quantize(self, labels: list[str], least: float) -> Table:
        """Leaves out the weights that are small and seldom used. Only the differences within a row
        matter, so its middle weight is made 0, which need not be stored."""
        middle = np.sort(self.weights)[:, [len(labels) // 2]]
        values = np.rint((self.weights - middle) * SCALE).clip(-127, 127)
        kept = np.abs(values) * self.counts[:, None] ** 0.5 >= least
        return {f"{labels[j]}\t{self.features[i]}": int(values[i, j]) for i, j in np.argwhere(kept)}


class Matrix:
    """A row for each example, and a column for each feature."""

    def __init__(self) -> None:
        self.columns: dict[str, int] = {}
        self.indices: list[int] = []
        self.starts = [0]

    def add(self, features: list[str]) -> None:
        self.indices += [
            self.columns.setdefault(f, len(self.columns)) for f in dict.fromkeys(features)
        ]
        self.starts.append(len(self.indices))

    def fit(
        self, right: list[int], priors: Floats, weights: Floats, penalty: float, least: int
    ) -> Fit:
        """Logistic regression on top of the scores in priors. It leaves out the features that
        fewer than `least` examples have."""
        kept = np.bincount(self.indices) >= least
        x = csr_matrix((np.ones(len(self.indices)), self.indices, self.starts))[:, kept]
        names = [name for name, column in self.columns.items() if kept[column]]
        # How common a form is needs little evidence, and whether a word tells of it needs more.
        penalties = penalty * np.array([[0.1 if name == "bias" else 1] for name in names])
        wanted = np.eye(priors.shape[1])[right]

        # The search converges much sooner if a common feature's weight moves in small steps.
        steps = (0.1 * (x.T @ weights)[:, None] + penalties) ** -0.5

        def loss(flat: Floats) -> tuple[float, Floats]:
            w = flat.reshape(len(names), -1) * steps
            logs = log_softmax(x @ w + priors, axis=1)
            slope = x.T @ ((np.exp(logs) - wanted) * weights[:, None]) + penalties * w
            value = (penalties * w * w).sum() / 2 - weights @ (logs * wanted).sum(1)
            return value, (slope * steps).ravel()

        start = np.zeros(len(names) * priors.shape[1])
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x
        return Fit(names, x.T @ weights, best.reshape(len(names), -1) * steps)


def train_tagger(probe: Path, corpus: list[Sentence], table: Table) -> Table:
    def find_tag(word: str, tag: str) -> str | None:
        if word == "that":
            return TAG_OF_THAT.get(tag)
        is_open = word not in CLASS_OF_WORD and (TAG_OF.get(tag) != "R" or word.endswith("ly"))
        return TAG_OF.get(tag) if is_open and {word, word[:-1]}.isdisjoint(FORMS) else None

    sentences = [
        Sentence(s.text, {at: t for at, w, tag in list_words(s) if (t := find_tag(w.lower(), tag))})
        for s in corpus
    ]
    groups = {tags: (Matrix(), list[int]()) for tags in (TAGS[:-2], TAGS[-2:])}
    for example in run_probe(probe, sentences, table):
        tags = next(tags for tags in groups if example.label in tags)
        matrix, right = groups[tags]
        matrix.add([f for f in example.features if not f.startswith(("word ", "topic "))])
        right.append(tags.index(example.label))
    trained: Table = {}
    for tags, (matrix, right) in groups.items():
        fit = matrix.fit(right, np.zeros((len(right), len(tags))), np.ones(len(right)), 3, 4)
        # This undoes some of the shrinking that the penalty and the pruning cause.
        fit.weights *= 1.25
        trained |= fit.quantize(list(tags), 25)
    return trained


def label_by_tag(probe: Path, treebank: list[Sentence], table: Table) -> Iterator[Example]:
    """Yields the heteronyms whose form follows from the part of speech that the treebank gives."""
    for example in run_probe(probe, [keep_heteronyms(s) for s in treebank], table):
        tag = TAG_OF.get(example.label, "?")
        forms = [i for i, tags in enumerate(example.tags) if tag in tags]
        if example.stem and len(forms) == 1:
            example.chosen = forms[0]
            yield example


def keep_heteronyms(sentence: Sentence) -> Sentence:
    words = ((at, word.lower(), tag) for at, word, tag in list_words(sentence))
    return Sentence(sentence.text, {at: tag for at, w, tag in words if {w, w[:-1]} & FORMS.keys()})


def score_tags(example: Example, table: Table) -> list[float]:
    def score(tag: str) -> float:
        return sum(table.get(f"{tag}\t{feature}", 0) for feature in example.features) / SCALE

    return [max(map(score, tags), default=IMPOSSIBLE) for tags in example.tags]


def train_forms(examples: list[tuple[Example, int, float]], table: Table) -> Table:
    """Each of the examples comes with its right form and its weight."""
    trained: Table = {}
    for stem, forms in FORMS.items():
        own = [row for row in examples if row[0].stem == stem and row[0].tags[row[1]]]
        if not own:
            continue
        matrix = Matrix()
        for example, _, _ in own:
            matrix.add(example.features)
        priors = np.array([score_tags(example, table) for example, _, _ in own])
        _, right, weights = zip(*own, strict=True)
        fit = matrix.fit(list(right), priors, np.array(weights), 0.5, 1)
        trained |= fit.quantize([f"{stem} {i}" for i in range(len(forms))], 2)
    return trained


def is_held_out(sentence: Sentence) -> bool:
    return zlib.crc32(sentence.text.encode()) % 5 == 0


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("probe", "wikipedia", "treebank", "masc"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--validate", action="store_true")
    args = parser.parse_args()

    treebank = list(read_treebank(args.treebank))
    corpus = treebank + list(read_masc(args.masc))
    table = count_classes(corpus)
    table |= train_tagger(args.probe, corpus, table)

    examples = [(e, e.chosen, 0.5) for e in label_by_tag(args.probe, treebank, table)]
    # Our users' text is more like the everyday sentences, so those count for more.
    sets = [
        (list(read_wikipedia(args.wikipedia)), 1),
        (list(read_marked(HERE / "everyday.txt")), 3),
    ]
    for sentences, weight in sets:
        kept = [s for s in sentences if not (args.validate and is_held_out(s))]
        found = (e for e in run_probe(args.probe, kept, table) if e.stem)
        examples += [(e, find_form(e.stem, e.label), weight) for e in found]
    table |= train_forms(examples, table)

    print(f"The table has {len(pack(table))} bytes")
    with tempfile.TemporaryDirectory() as folder:
        path = (Path(folder) if args.validate else SOURCE) / "weights.bin"
        path.write_bytes(pack(table))
        for sentences, _ in sets if args.validate else []:
            print_mistakes([args.probe, path], [s for s in sentences if is_held_out(s)])


if __name__ == "__main__":
    main()
