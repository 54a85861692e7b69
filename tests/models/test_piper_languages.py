"""Piper's voices in every language of the catalogue: their phonemes, and what they cannot read."""

import difflib
import json
import sysconfig
from pathlib import Path

import piper
import pytest
from piper import PiperVoice

from editing import copy_voice
from support import BUILD, DATA, command, speaker

ROWS = [line.split("\t") for line in (DATA / "catalogue.tsv").read_text().splitlines()[1:]]
CATALOGUE = {code: (voice, sentences.split("|")) for code, voice, sentences in ROWS}
# piper-tts has its own espeak-ng inside an extension, which also exports it. The extension needs
# Python's library to load.
PIPERS_ESPEAK = {
    "LD_PRELOAD": f"{sysconfig.get_config_var('INSTSONAME')} "
    f"{Path(piper.__file__).with_name('espeakbridge.so')}",
    "ESPEAK_DATA_PATH": Path(piper.__file__).parent,
}


def make_voice(folder, code):
    return copy_voice(folder, espeak={"voice": CATALOGUE[code][0]}, language={"code": code})


def spell(model, ids):
    """The phonemes that the ids stand for, without the padding between them."""
    known = json.loads(Path(f"{model}.json").read_text())["phoneme_id_map"]
    phoneme_of = {numbers[0]: phoneme for phoneme, numbers in known.items()}
    return "".join(phoneme_of[i] for i in ids).replace("_", "")


def our_ids(model, lines, env=None):
    text = "\n".join(lines).encode()
    result = command(BUILD / "tests/piper-probe", "ids", model, stdin=text, env=env)
    assert (result.returncode, result.stderr) == (0, b"")
    return [int(word) for word in result.stdout.split()]


def pipers_ids(model, lines):
    voice = PiperVoice.load(model)
    # The Arabic here has its vowel marks, which the diacritiser would redo.
    voice.use_tashkeel = False
    return [i for line in lines for i in voice.phonemes_to_ids(sum(voice.phonemize(line), []))]


def measure_difference(model, lines):
    """The share of piper-tts's phonemes that differ with the system's espeak-ng."""
    ours, theirs = spell(model, our_ids(model, lines)), spell(model, pipers_ids(model, lines))
    changes = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return sum(max(j - i, m - k) for kind, i, j, k, m in changes if kind != "equal") / len(theirs)


def read(model, text, properties=""):
    with speaker(properties, model) as pipeline:
        return pipeline.play().push(text, end=True).finish()


@pytest.mark.long
@pytest.mark.parametrize("code", CATALOGUE)
def test_ids_equal_piper_tts_on_the_same_espeak(tmp_path, code):
    model, lines = make_voice(tmp_path, code), CATALOGUE[code][1]
    assert our_ids(model, lines, PIPERS_ESPEAK) == pipers_ids(model, lines)


@pytest.mark.long
@pytest.mark.parametrize("code", CATALOGUE)
def test_language_is_split_and_spoken(tmp_path, code):
    model, lines = make_voice(tmp_path, code), CATALOGUE[code][1]
    pipeline = read(model, " ".join(lines))
    assert (pipeline.said(), pipeline.warnings()) == (lines, [])
    print(f"{code}: {measure_difference(model, lines):.0%} of the phonemes differ")


@pytest.mark.parametrize("code", ["ar_JO", "fa_IR", "ur_PK"])
def test_arabic_script_keeps_its_marks_and_gaps(tmp_path, code):
    def outline(ids):
        return [c for c in spell(model, ids) if c in " ,;.?!"]

    model, lines = make_voice(tmp_path, code), CATALOGUE[code][1]
    assert outline(our_ids(model, lines)) == outline(pipers_ids(model, lines))


def test_mandarin_is_read_and_announced_as_such(tmp_path):
    model = make_voice(tmp_path, "zh_CN")
    # Versions of espeak-ng differ in stress and in a vowel. Read as English, over half differs.
    assert measure_difference(model, CATALOGUE["zh_CN"][1]) < 0.15
    (tmp_path / "zh").mkdir()
    for suffix in ".onnx", ".onnx.json":
        model.with_suffix(suffix).rename(tmp_path / f"zh/zh{suffix}")
    listing = command("cltts", "voices", "--installed", env={"CLTTS_MODELS": tmp_path}).stdout
    assert b"zh_CN" in listing and b"cmn" not in listing


def test_text_voice_reads_capitals_and_digits(tmp_path):
    letters = "_^$ ,.'абвгґдеєжзиіїйклмнопрстуфхцчшщьюя"
    known = {letter: [i] for i, letter in enumerate(letters)}
    model = copy_voice(
        tmp_path, phoneme_type="text", phoneme_id_map=known, language={"code": "uk_UA"}
    )
    assert spell(model, our_ids(model, ["Я живу в Києві, США далеко."])) == (
        "^я живу в києві, сша далеко.$"
    )
    assert spell(model, our_ids(model, ["Її сім’я"])) == "^її сім'я$"
    assert read(model, "Їх 5.").samples().tobytes() != read(model, "Їх .").samples().tobytes()
    assert "Latin" in read(model, "Це Linux.").warnings()[0]


@pytest.mark.parametrize(
    ("code", "text", "reason"),
    [
        ("en_US", "Say привет. Say no more.", "Cyrillic"),
        ("de_DE", "Sag שלום.", "Hebrew"),
        ("ru_RU", "Скажи สวัสดี.", "Thai"),
        ("zh_CN", "你好。こんにちは。", "Japanese"),
        ("ar_JO", "كيف حالك اليوم؟ الباب مغلق.", "vowel marks"),
    ],
)
def test_text_that_the_voice_cannot_read_warns_once(tmp_path, code, text, reason):
    (warning,) = read(make_voice(tmp_path, code), text).warnings()
    assert reason in warning


def test_voice_chooses_the_rules_before_the_text_is_split(tmp_path):
    pipeline = read(make_voice(tmp_path, "de_DE"), "Am 3. Oktober ist z. B. frei. Gut.")
    assert pipeline.said() == ["Am dritten Oktober ist zum Beispiel frei.", "Gut."]
