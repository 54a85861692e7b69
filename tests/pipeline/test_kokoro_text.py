"""What Kokoro makes of text. Expected symbols are misaki's, or follow from its published rules."""

import json
import shutil

import numpy as np
import pytest

from kokoro_support import our_ids, our_symbols
from make_kokoro import SYMBOLS
from support import (
    KOKORO,
    SENTENCES,
    TINY,
    Gst,
    Pipeline,
    agent,
    error_of,
    speak,
    speaker,
    wait_until,
    write_subtitles,
)


def speak_ssml(body, properties="", model=KOKORO):
    source = "appsrc name=src caps=application/ssml+xml"
    with Pipeline(
        f"{source} ! cltts model={model} temperature=0 {properties} ! fakesink name=sink"
    ) as pipeline:
        return pipeline.play().push(f"<speak>{body}</speak>", end=True).finish()


def speak_symbols(symbols, properties=""):
    return speak_ssml(
        f'<phoneme alphabet="x-kokoro" ph="{symbols}">x</phoneme>', properties
    ).samples()


@pytest.mark.parametrize(
    ("voice", "language", "text", "symbols"),
    [
        ("af_heart", "", "Boys chase brown goats.", "bˈYz ʧˈAs bɹˈWn ɡˈOts."),
        ("af_heart", "", "Water, bird; judge?", "wˈɔTəɹ, bˈɜɹd; ʤˈʌʤ?"),
        ("af_heart", "", 'Fine... "nice" (time) — white!', "fˈIn… “nˈIs” (tˈIm) — wˈIt!"),
        ("bf_emma", "", "Square goats.", "skwˈɛː ɡˈQts."),
        ("af_heart", "en-GB", "Square goats.", "skwˈɛː ɡˈQts."),
        ("af_heart", "en-AU", "Square goats.", "skwˈɛː ɡˈQts."),
        ("af_heart", "fra", "Bonjour.", "bɔ̃ʒˈuʁ."),
        ("af_heart", "es_MX.UTF-8", "Hay ocho.", "ˈI ˈoʧo."),
        ("jm_kumo", "en_US", "Goats.", "ɡˈOts."),
        ("ef_dora", "", "Hay ocho.", "ˈI ˈoʧo."),
        ("ff_siwis", "", "Bonjour.", "bɔ̃ʒˈuʁ."),
        ("af_heart", "it", "Dolce pizza.", "dˈolʧe pˈiʦːa."),
        ("af_heart", "hi", "नमस्ते।", "nəmˈʌsteː."),
        ("af_heart", "p", "Bola.", "bˈɔlæ."),
    ],
)
def test_symbols(voice, language, text, symbols):
    assert our_symbols(KOKORO, [text], voice, language) == [symbols]


def test_dictionary_comes_before_espeak(tmp_path):
    model = shutil.copytree(KOKORO, tmp_path / "kokoro")
    forms = {"DEFAULT": "ɹˈɛkəɹd", "VERB": "ɹəkˈɔɹd"}
    (model / "us_gold.json").write_text(
        json.dumps({"cat": "kˈuɾu", "wait": "wˈut", "record": forms})
    )
    (model / "us_silver.json").write_text(json.dumps({"cat": "no", "wish": "wˈuʃ"}))
    cases = {
        "Cat cats wishes": "kˈuTu kˈuTuz wˈuʃᵻz",
        "waited waiting wished": "wˈuTᵻd wˈuTɪŋ wˈuʃt",
        "the cat, the egg": "ðə kˈuTu, ði ˈɛɡ",
        "they record the record": "ðA ɹəkˈɔɹd ðə ɹˈɛkəɹd",
    }
    assert our_symbols(model, cases, "af_heart") == list(cases.values())
    assert our_symbols(model, ["cat"], "bf_emma") == ["kˈat"]

    (model / "us_gold.json").write_text('{"cat": "kˈu')
    assert "us_gold.json" in error_of("Cat.", model=model)


def test_own_symbols_pass_unchanged():
    (symbols,) = our_symbols(KOKORO, ["Boys chase goats."], "af_heart")
    expected = speak("Boys chase goats.", "temperature=0", KOKORO)
    assert np.array_equal(speak_symbols(symbols), expected)
    assert np.array_equal(
        speak_ssml(f'<phoneme alphabet="x-kokoro" ph="{symbols}"/>').samples(), expected
    )


def test_own_symbols_mean_nothing_to_piper():
    marked = speak_ssml('<phoneme alphabet="x-kokoro" ph="ɡˈOt">Cat</phoneme>.', model=TINY)
    assert np.array_equal(marked.samples(), speak("Cat.", "temperature=0"))


def test_ipa_is_mapped(tmp_path):
    expected = speak_symbols("təmˈAtO")
    assert np.array_equal(speak_ssml('<phoneme ph="təˈmeɪtoʊ">x</phoneme>').samples(), expected)
    (tmp_path / "words").write_text("fruit = /təˈmeɪtoʊ/\n")
    assert np.array_equal(
        speak("fruit", f"temperature=0 lexicon={tmp_path}/words", KOKORO), expected
    )


def test_japanese_is_left_out_by_an_english_voice():
    with speaker(model=KOKORO) as pipeline:
        assert pipeline.play().push("こんにちは。Hello.", end=True).finish().said() == ["Hello."]
        assert "Chinese or Japanese" in pipeline.warnings()[0]


def test_hangul_never_reaches_an_english_phonemizer():
    assert our_symbols(KOKORO, ["Goats 한국 chase."], "af_heart") == ["ɡˈOts ʧˈAs."]


def test_japanese_voice_takes_symbols():
    assert len(speak_symbols("koɲɲiʧiβa.", "voice-id=jm_kumo")) > 0


def test_unknown_language_is_refused():
    assert "en-GB, es, fr" in error_of("Hallo.", "language-code=de", KOKORO)


def test_long_text_is_cut_at_clauses_and_loses_no_word():
    text = ", ".join(line[:-1].replace(",", "") for line in SENTENCES[:6]) + "."
    with speaker("normalize=false", KOKORO) as pipeline:
        pieces = pipeline.play().push(text, end=True).finish().said()
        timed = [word["text"] for m in pipeline.posted("cltts-started") for word in m["words"]]
    assert " ".join(pieces) == text and len(pieces) > 1
    assert all(piece[-1] in ",." for piece in pieces)
    assert timed == text.replace(",", "").rstrip(".").split()


@pytest.mark.parametrize("word", ["777777 ", "ab"])
def test_endless_run_loses_nothing(word):
    with speaker("normalize=false", KOKORO) as pipeline:
        pieces = pipeline.play().push(word * 60, end=True).finish().said()
        assert pipeline.warnings() == []
    assert "".join(pieces).replace(" ", "") == word.strip() * 60
    assert all(
        len(ids) > len(piece)
        for piece, ids in zip(pieces, our_ids(KOKORO, pieces, "af_heart"), strict=True)
    )


def test_pronunciation_is_never_cut():
    words = "one two, three four five six seven"
    said = speak_ssml(
        f'{"Lots of text " * 7}<phoneme ph="hɪə">{words}</phoneme> {"lots of text " * 7}'
    ).said()
    assert len(said) > 1 and any(words in piece for piece in said)


def test_overlong_pronunciation_is_refused():
    source = f"appsrc name=src caps=application/ssml+xml ! cltts model={KOKORO} ! fakesink"
    with Pipeline(source) as pipeline:
        pipeline.play().push(f'<phoneme alphabet="x-kokoro" ph="{SYMBOLS[-9:] * 20}"/>', end=True)
        assert "shorter parts" in pipeline.wait().errors()[0]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("When it stopped, we left, and went home. Then, we slept.", "When it stopped,"),
        (
            "We walked all the way down to the old mill by the river and then back home.",
            "We walked all the way down to the old",
        ),
        ("We left.", "We left."),
    ],
)
def test_low_latency_starts_with_a_short_piece(text, first):
    with agent(model=KOKORO, after="fakesink") as pipeline:
        pipeline["tts"].emit("speak", text)
        wait_until(lambda: " ".join(pipeline.said()) == text)
        assert pipeline.said()[0] == first and "Then," not in pipeline.said()
    with speaker(model=KOKORO) as pipeline:
        assert pipeline.play().push(text, end=True).finish().said()[0].endswith(".")


def test_cues_and_speakers(tmp_path):
    subtitles = write_subtitles(tmp_path / "a.vtt", [(1, 4, "<v Ann>One."), (5, 8, "<v Bob>Two.")])
    with Pipeline(
        f"filesrc location={subtitles} ! subparse ! "
        f"cltts name=tts model={KOKORO} ! fakesink name=sink"
    ) as pipeline:
        speakers = Gst.Structure.from_string('map, Bob="bf_emma+af_nova(2)"')[0]
        pipeline["tts"].set_property("speaker-map", speakers)
        samples = pipeline.play().finish().samples()
    for second, own in (
        (1, speak("One.", model=KOKORO)),
        (5, speak("Two.", 'voice-id="bf_emma+af_nova(2)"', KOKORO)),
    ):
        assert np.array_equal(samples[second * 24000 :][: len(own)], own)
