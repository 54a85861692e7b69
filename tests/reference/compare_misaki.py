"""Compares our Japanese or Mandarin phonemes with those of misaki, Kokoro's own front end.

    compare_misaki.py MODEL LANGUAGE SENTENCES

MODEL is Kokoro's folder, LANGUAGE is ja or zh, and SENTENCES has one on each line. The script needs
cltts on the path, and the packages misaki[ja,zh] and unidic-lite. It prints the commonest
differences, and the share of misaki's syllables that we have too. A Japanese syllable is a mora,
and a Mandarin syllable includes its tone.
"""

import difflib
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

SYLLABLE = {
    "ja": r"[ːʔɴŋ]|[mnɲ](?![ʲaiɯɨeo])|[^aiɯɨeo\W]{0,2}[aiɯɨeo]",
    "zh": r"[pmftnlkxʨɕɻʦsʂꭧ]?ʰ?[jwɥ]?(?:ai|au|ei|ou|[aɤəoʊiɛeuyɨɚɔ])[→↗↓↘]?"
    r"(?:ŋ|n(?![jwɥaɤəoʊieuy]))?",
}


def read_with_cltts(model: str, language: str, lines: list[str]) -> list[str]:
    """The lines are read as one text, with a word between them at which to split the result."""
    words = ["cltts", "check", "--json", "-m", model, "-l", language, "--input-format", "text"]
    text = "\n\nnextline\n\n".join(lines).encode()
    report = json.loads(subprocess.run(words, input=text, capture_output=True, check=True).stdout)
    parts = ("\n" if s["text"] == "nextline" else s["phonemes"] for s in report["sentences"])
    return " ".join(parts).split("\n")


def read_with_misaki(language: str, lines: list[str]) -> list[str]:
    from misaki.cutlet import Cutlet
    from misaki.zh import ZHG2P

    read = Cutlet() if language == "ja" else ZHG2P()
    return [read(line)[0] for line in lines]


def main() -> None:
    model, language, path = sys.argv[1:]
    # misaki passes Latin letters on unread.
    lines = [s for s in Path(path).read_text().splitlines() if not re.search("[A-Za-zＡ-ｚ]", s)]
    readings = read_with_misaki(language, lines), read_with_cltts(model, language, lines)
    differences: Counter[str] = Counter()
    total = errors = 0
    for pair in zip(*readings, strict=True):
        theirs, ours = (re.findall(SYLLABLE[language], reading) for reading in pair)
        total += len(theirs)
        matcher = difflib.SequenceMatcher(None, theirs, ours, autojunk=False)
        for kind, start, end, our_start, our_end in matcher.get_opcodes():
            if kind != "equal":
                errors += max(end - start, our_end - our_start)
                differences[
                    f"{''.join(theirs[start:end])} > {''.join(ours[our_start:our_end])}"
                ] += 1
    print(*(f"{count}\t{change}" for change, count in differences.most_common(60)), sep="\n")
    print(f"{len(lines)} sentences: {1 - errors / total:.1%} of {total} syllables agree")


if __name__ == "__main__":
    main()
