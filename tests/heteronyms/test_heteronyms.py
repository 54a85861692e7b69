"""Words with several pronunciations. The expected forms are model-labelled."""

import json
import shutil

import numpy as np
import pytest

from corpora import FORMS, HERE, SOURCE, read_marked
from kokoro_support import our_symbols
from score import list_mistakes
from support import BUILD, KOKORO, TINY, command, speak


def piper_phonemes(tmp_path, espeak_voice, lines):
    model = shutil.copy(TINY, tmp_path)
    config = json.loads(TINY.with_suffix(".onnx.json").read_text())
    config["espeak"] = {"voice": espeak_voice}
    (tmp_path / f"{TINY.name}.json").write_text(json.dumps(config))
    phoneme_of = {ids[0]: phoneme for phoneme, ids in config["phoneme_id_map"].items()}
    output = command(BUILD / "tests/piper-probe", "ids", model, stdin="\n".join(lines).encode())
    return [
        "".join(phoneme_of[int(word)] for word in line.split()).replace("_", "")
        for line in output.stdout.splitlines()
    ]


def test_sentences_that_were_not_trained_on():
    sentences = list(read_marked(HERE / "unseen.txt"))
    mistakes = list_mistakes([BUILD / "tests/heteronym-probe"], sentences)
    assert len(sentences) == 100 and len(mistakes) <= 7, mistakes


def test_table_is_small_and_its_forms_differ():
    assert (SOURCE / "weights.bin").stat().st_size < 1_000_000
    for word, forms in FORMS.items():
        assert len({form[1] for form in forms}) == len(forms), word


# A sentence, and the heteronym in it in American and in British IPA, and in Kokoro's symbols.
CASES = [
    ("Close the gate.", "klˈoʊz", "klˈəʊz", "klˈOz", "klˈQz"),
    ("It is close to home.", "klˈoʊs", "klˈəʊs", "klˈOs", "klˈQs"),
    ("She read the sign.", "ɹˈɛd", "ɹˈɛd", "ɹˈɛd", "ɹˈɛd"),
    ("Ann lives alone.", "lˈɪvz", "lˈɪvz", "lˈɪvz", "lˈɪvz"),
    ("We used to sing.", "jˈuːst", "jˈuːst", "jˈust", "jˈuːst"),
    ("Buy lead-free paint.", "lˈɛd", "lˈɛd", "lˈɛd", "lˈɛd"),
    ("He bowed low.", "bˈaʊd", "bˈaʊd", "bˈWd", "bˈWd"),
    ("He always bows to the king.", "bˈaʊz", "bˈaʊz", "bˈWz", "bˈWz"),
]


def test_piper_and_kokoro_agree(tmp_path):
    lines, *expected = zip(*CASES, strict=True)
    results = [
        piper_phonemes(tmp_path, "en-us", lines),
        piper_phonemes(tmp_path, "en", lines),
        our_symbols(KOKORO, lines, "af_heart"),
        our_symbols(KOKORO, lines, "bf_emma"),
    ]
    for wanted, result in zip(expected, results, strict=True):
        assert [r for w, r in zip(wanted, result, strict=True) if w not in r] == []


def test_dictionary_follows_the_choice(tmp_path):
    """The entries have misaki's shapes. A u marks the dictionary's own symbols."""
    model = shutil.copytree(KOKORO, tmp_path / "kokoro")
    entries = {
        "abuse": {"DEFAULT": "ubjˈuz", "NOUN": "ubjˈus"},
        "lead": "lˈid",
        "close-up": "klˈusˌʌp",
        "overhaul": {"DEFAULT": "ˌuvəhˈɔl", "NOUN": "ˈuvəhˌɔl"},
        "segment": {"DEFAULT": "sˈuɡmənt", "VERB": "suɡmˈɛnt"},
        "that": {"DEFAULT": "ðut", "DT": "ðˈut"},
    }
    (model / "us_gold.json").write_text(json.dumps(entries))
    cases = {
        "Stop the abuse.": "ubjˈus",
        "They abuse it.": "ubjˈuz",
        "Pipes made of lead are toxic.": "lˈɛd",
        "Take a close-up.": "klˈusˌʌp",
        "It needs an overhaul.": "ˈuvəhˌɔl",
        "We must overhaul it.": "ˌuvəhˈɔl",
        "Two segments are left.": "sˈuɡmənts",
        "We are segmenting it.": "suɡmˈɛntɪŋ",
        "Look at that dog.": "ðˈut",
        "I know that he left.": "ðut",
    }
    results = our_symbols(model, cases, "af_heart")
    assert [r for w, r in zip(cases.values(), results, strict=True) if w not in r] == []


@pytest.mark.parametrize("model", [TINY, KOKORO])
def test_lexicon_wins(tmp_path, model):
    (tmp_path / "words").write_text("read = /ɹˈiːd/\nreed = /ɹˈiːd/\n")
    properties = f"temperature=0 lexicon={tmp_path}/words"
    forced = speak("She read it.", properties, model)
    assert np.array_equal(forced, speak("She reed it.", properties, model))
    assert not np.array_equal(forced, speak("She read it.", "temperature=0", model))


def test_stress_marks_move_the_stress(tmp_path):
    cases = {
        "Это старый за́мок.": "zˈɑmʌk",
        "Это старый замо́к.": "zamˈok",
        "Нужна мука́ и вода.": "mukˈɑ",
        "Бо́льшая часть.": "bˈoɭʃa",
        "Мои́ города́.": "ɡʌrʌdˈɑ",
    }
    results = piper_phonemes(tmp_path, "ru", cases)
    assert [r for w, r in zip(cases.values(), results, strict=True) if w not in r] == []
