"""What the text side does to the sound: SSML, lexicons, languages and the times of words."""

import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest

from support import (
    BUILD,
    DATA,
    RATE,
    SENTENCES,
    SPEAKERS,
    TINY,
    Pipeline,
    command,
    error_of,
    send_custom,
    speak,
    speaker,
)

STILL = "temperature=0"


def read_ssml(text, properties="", model=TINY):
    tail = f"cltts name=tts model={model} {properties} ! fakesink name=sink"
    with Pipeline(f"appsrc name=src caps=application/ssml+xml ! {tail}") as pipeline:
        return pipeline.play().push(f"<speak>{text}</speak>", end=True).finish()


def silence(seconds, rate=RATE):
    return np.zeros(round(rate * seconds), np.float32)


def test_breaks_and_rates():
    text = '<break time="1s"/><p>One.<break time="40ms"/>Two</p><p><prosody rate="50%">Three.'
    parts = [silence(1), speak("One."), silence(0.04), speak("Two"), silence(0.6)]
    parts += [speak("Three.", "speed=0.5"), silence(0.2)]
    actual = read_ssml(f'{text}</prosody></p><break time="0.2s"/>').samples()
    assert np.array_equal(actual, np.concatenate(parts))


def test_voices():
    text = '<voice name="high">One.</voice> <voice name="Ann">Two.</voice>'
    text += f' <voice name="alto">Three.</voice> <voice name="{TINY}">Four.</voice>'
    pipeline = read_ssml(text, "sentence-pause=0 speaker-map=map,Ann=0", SPEAKERS)
    parts = [("One.", "voice-id=high"), ("Two.", "voice-id=0"), ("Three.", ""), ("Four.", "")]
    expected = np.concatenate([speak(*part, SPEAKERS) for part in parts])
    assert np.array_equal(pipeline.samples(), expected)
    assert "alto" in pipeline.warnings()[0] and "cannot name a file" in pipeline.warnings()[1]


def test_marks():
    pipeline = read_ssml(
        '<mark name="a"/>One <mark name="b"/>two.<mark name="c"/><break time="1s"/><mark name="d"/>'
    )
    (started,), (spoken,) = pipeline.posted("cltts-started"), pipeline.posted("cltts-utterance")
    marks = {m["name"]: m["running-time"] for m in pipeline.posted("cltts-mark")}
    end = spoken["actual-duration"]
    assert marks == {"a": 0, "b": started["words"][1]["start"], "c": end, "d": end + 10**9}


def test_mark_before_the_first_sentence_makes_no_pause():
    assert np.array_equal(read_ssml('<mark name="a"/><s>One.</s>').samples(), speak("One."))


def test_voxcpm_reads_the_text_of_a_phoneme_and_posts_marks():
    pipeline = read_ssml(
        'One <mark name="a"/><phoneme ph="tuː">two</phoneme>.', model=DATA / "voxcpm/2"
    )
    assert np.array_equal(pipeline.samples(), speak("One two.", model=DATA / "voxcpm/2"))
    (mark,), (spoken,) = pipeline.posted("cltts-mark"), pipeline.posted("cltts-utterance")
    assert 0 < mark["running-time"] <= spoken["actual-duration"]


def ipa(word):
    return subprocess.check_output(["espeak-ng", "-q", "--ipa", "-ven", word], text=True).strip()


def test_phonemes_and_lexicon(tmp_path):
    expected = speak("Pass the melon, to the melon's owner.", STILL)
    tag = f'<phoneme alphabet="ipa" ph="{ipa("melon")}">big cherry</phoneme>'
    assert np.array_equal(
        read_ssml(f"Pass the {tag}, to the melon's owner.", STILL).samples(), expected
    )

    (tmp_path / "a").write_text(f"Cherry = /{ipa('melon')}/\nboss = owner\n")
    actual = speak("Pass the cherry, to the cherry's boss.", f"{STILL} lexicon={tmp_path}/a")
    assert np.array_equal(actual, expected)
    assert "lexicon" in error_of("", "lexicon=/no/such")


def test_spelled_a_is_no_article():
    tag = '<phoneme ph="ˈeɪ">A</phoneme>'
    assert np.array_equal(
        speak("At 5am now.", STILL),
        read_ssml(f"At five {tag} M now.", f"{STILL} normalize=false").samples(),
    )


@pytest.mark.parametrize("normalize", ["true", "false"])
def test_plain_text_is_no_command(normalize):
    with speaker(f"{STILL} normalize={normalize}") as pipeline:
        pipeline.play().push(
            'Type [[h@loU]] <break time="9s"/> <mark name="a"/>', end=True
        ).finish()
        assert pipeline.posted("cltts-mark") == [] and np.mean(pipeline.samples() == 0) < 0.01
    spaced = speak("[ [h@loU]]", f"{STILL} normalize={normalize}")
    assert np.array_equal(speak("[[h@loU]]", f"{STILL} normalize={normalize}"), spaced)


def test_language_code():
    with speaker(f"{STILL} language-code=de_DE") as pipeline:
        assert pipeline.play().push("13", end=True).finish().said() == ["13."]
        assert np.array_equal(pipeline.samples(), speak("dreizehn", f"{STILL} language-code=de"))
    assert "language-code" in error_of("One.", "language-code=xx")
    with speaker() as pipeline:
        warnings = pipeline.play().push("你好。再见。", end=True).finish().warnings()
        assert len(warnings) == 2 and all("Chinese" in warning for warning in warnings)


def test_xml_lang_chooses_rules_and_phonemes():
    pipeline = read_ssml('<s xml:lang="de-DE">Am 3. Mai.</s>', STILL)
    assert pipeline.said() == ["Am dritten Mai."]
    assert np.array_equal(pipeline.samples(), speak("Am 3. Mai.", f"{STILL} language-code=de"))
    pipeline = read_ssml('<s xml:lang="zz">One.</s>', STILL)
    assert "xml:lang" in pipeline.warnings()[0] and pipeline.said() == ["One."]


def test_marks_are_named_in_a_language_without_a_module():
    def spell(mark):
        tag = f'<say-as interpret-as="characters">a{mark}b</say-as>'
        return read_ssml(tag, f"{STILL} language-code=cs").samples()

    name = subprocess.check_output(["espeak-ng", "-q", "--ipa", "-vcs", "čárka"], text=True).strip()
    named = read_ssml(f'A <phoneme ph="{name}">x</phoneme> B', f"{STILL} language-code=cs")
    assert np.array_equal(spell(","), named.samples())
    assert not np.array_equal(spell(","), spell("?"))


@pytest.mark.parametrize(
    ("text", "properties", "said"),
    [
        ("Er hat 25 Euro.", "", "Er hat 25 Euro."),
        ("Er hat 25 Euro.", "language-code=de", "Er hat fünfundzwanzig Euro."),
        ("Jag har 3 barn.", "language-code=sv", "Jag har tre barn."),
        ("Kapitel 12. Sie ist nicht da.", "", "Kapitel zwölf. Sie ist nicht da."),
        ("You have 3 new ones. 25 km.", "", "You have three new ones. twenty-five kilometers."),
    ],
)
def test_voxcpm_gets_numbers_in_the_language_of_its_text(text, properties, said):
    with speaker(properties, DATA / "voxcpm/2") as pipeline:
        assert " ".join(pipeline.play().push(text, end=True).finish().said()) == said


def test_open_think_block_is_spoken_with_a_warning():
    with speaker() as pipeline:
        assert pipeline.play().push("<think>One.", end=True).finish().said() == ["One."]
        assert "</think>" in pipeline.warnings()[0]


@pytest.mark.parametrize(("opening", "closing"), [("<think>", "</think>"), ("<!--", "-->")])
def test_end_of_a_turn_does_not_speak_hidden_text(opening, closing):
    with speaker() as pipeline:
        for piece in f"One. {opening}A plan.", " More of it. " + closing[:2]:
            send_custom(pipeline.play().push(piece), "cltts/end-of-turn")
        assert pipeline.push(closing[2:] + "Two.", end=True).finish().said() == ["One.", "Two."]
        assert ["stays unspoken" in warning for warning in pipeline.warnings()] == [True]


@pytest.mark.parametrize("opening", ["<think>", "<!--", "<script>"])
def test_nothing_is_lost_after_a_block_that_is_never_closed(opening):
    text = f"One. {opening}Two.\n\n{' ' * 600_000}Three."
    with speaker() as pipeline:
        assert pipeline.play().push(text, end=True).finish().said() == ["One.", "Two.", "Three."]
        assert len(pipeline.warnings()) == 1


def test_words_have_their_offsets_in_a_wrapped_text():
    text = f"\ufeff# Über\r\n\r\n{SENTENCES[1]} It is **$5** a hand-\r\nful of the 2nd kind.\r\n"
    with speaker() as pipeline:
        started = pipeline.play().push(text, end=True).finish().posted("cltts-started")
        spoken = pipeline.posted("cltts-utterance")
    assert " ".join(w["text"] for w in started[2]["words"]) == "It is $5 a hand-ful of the 2nd kind"
    assert "a handful of" in started[2]["content"]
    for start, end in zip(started, spoken, strict=True):
        times = [time for word in start["words"] for time in (word["start"], word["end"])]
        bounds = [end["pts"], *times, end["pts"] + end["actual-duration"]]
        assert bounds == sorted(bounds) and start["id"] == end["id"]
        for word in start["words"]:
            assert text[1 + word["offset"] :].startswith(word["text"].replace("-ful", "-"))
            assert word["start"] < word["end"]


def test_word_times_are_the_durations_of_onnxruntime():
    text = "Some of the old dogs, barking."
    ids = [
        int(i)
        for i in command(
            BUILD / "tests/piper-probe", "ids", TINY, stdin=text.encode()
        ).stdout.split()
    ]
    model = onnx.load(TINY)
    (ceiling,) = [node.output[0] for node in model.graph.node if node.op_type == "Ceil"]
    model.graph.output.append(onnx.helper.make_empty_tensor_value_info(ceiling))
    inputs = {
        "input": [ids],
        "input_lengths": [len(ids)],
        "scales": np.array([0, 1.1, 0], np.float32),
    }
    frames = (
        onnxruntime.InferenceSession(model.SerializeToString()).run([ceiling], inputs)[0].ravel()
    )
    # A phoneme is two ids, after the two that open the sentence.
    edges = np.cumsum(frames)[1::2] * 256 / RATE

    with speaker(STILL) as pipeline:
        (started,) = pipeline.play().push(text, end=True).finish().posted("cltts-started")
    phonemes, position = ipa(text).replace("\n", ", "), 0
    for word, sounds in zip(
        started["words"], ["sˌʌm", "ɒv", "ðɪ", "ˈəʊld", "dˈɒɡz", "bˈɑːkɪŋ"], strict=True
    ):
        position = phonemes.index(sounds, position)
        expected = edges[position], edges[position + len(sounds)]
        assert (word["start"] / 1e9, word["end"] / 1e9) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("ssml", "said", "fault"),
    [
        ("One. <!-- note Two. <s>Three.</s>", "One. note Two. Three.", "an open comment"),
        ("One. <!-- a Two. <!-- b --> Three.", "One. a Two. Three.", "an open comment"),
        ('One. <prosody rate="fast>Two.</prosody> Three.', "One. Two. Three.", "an open quote"),
        (
            'One. <mark name="a/>Two, "he" said. Three.',
            'One. Two, "he" said. Three.',
            "an open quote",
        ),
        ("One. <break time='1s/> Two. Three.", "One. Two. Three.", "an open quote"),
        ('One. <sub alias="x">Two. Three.', "One. Two. Three.", "an open <sub>"),
        (
            '<sub alias="x">One. <sub alias="Two.">2</sub> Three.',
            "One. Two. Three.",
            "an open <sub>",
        ),
        ('<phoneme ph="a">One. Two.</sub> Three.', "One. Two. Three.", "an open <phoneme>"),
        ('<sub alias="x">' + "Go on. " * 70, ("Go on. " * 70).strip(), "an open <sub>"),
    ],
)
@pytest.mark.parametrize("ending", ["", "</speak>"])
def test_malformed_ssml_loses_no_text(ssml, said, fault, ending):
    with Pipeline(
        f"appsrc name=src caps=application/ssml+xml ! cltts model={TINY} ! fakesink"
    ) as pipeline:
        assert (
            " ".join(pipeline.play().push(f"<speak>{ssml}{ending}", end=True).finish().said())
            == said
        )
        (warning,) = pipeline.warnings()
    assert fault in warning
