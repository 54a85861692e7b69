"""`cltts say` with several voices: scripts and dialogue. The texts are model-written."""

import json
import re

import pytest

from support import SPEAKERS, TINY, say, write_subtitles

DIALOGUE = "--dialogue-voice", TINY
# Braces stand around what the dialogue's voice should speak.
QUOTED = [
    '{"Where?"} she asked. {"Here."}',
    "He said, {“It’s the boys’ turn,”} and left.",
    "{‘Get ’em all,’} said Tom. The dogs’ bowls weren’t full.",
    "{'The boys' coats don't fit,'} she said. It was rock 'n' roll in the '90s.",
    "'Tis the season. {'Go,'} she said.",
    '{"He said \'no\' twice."} A 5" nail fell.',
    "{“First part.\n\n“Second part.”} Then silence.",
    "{‘First part.\n\n‘Second part.’} Then silence.",
    "{„Erster Teil.\n\nZweiter Teil“,} sagte sie.",
    '{"Never closed.}\n\nThe narrator goes on. {"Closed."} So it ends.',
    "{»Komm her«,} rief er. {‚Nein‘,} sagte sie.",
    "Il dit : {« Elle a dit « non » hier. »} Puis il sortit.",
    "{«Primera parte.\n\n»Segunda parte».} Y calló.",
    "{”Hej”,} sa hon. {„Tak”,} powiedział.",
    "{—Hola} —dijo Ana—. {¿Vienes?}",
    "{— Witaj} — powiedział. {— Jak leci?}",
    "A dash—like this—is prose — as is this one.",
    "Tom said {「yes」} and left.",
]


def hear(folder, text, *options):
    (folder / "a.txt").write_text(text)
    captions = [word for kind in ("json", "vtt", "srt") for word in ("-c", folder / f"a.{kind}")]
    result = say("-f", folder / "a.txt", "-o", folder / "a.wav", "-q", *captions, *options)
    assert result.returncode == 0, result.stderr
    return json.loads((folder / "a.json").read_text())["sentences"], result.stderr.decode()


def words(text):
    return re.findall(r"\w+", text)


def test_quoted_speech_is_the_dialogue(tmp_path):
    marked = "\n\n".join(QUOTED)
    sentences, _ = hear(tmp_path, re.sub("[{}]", "", marked), *DIALOGUE, "--speed", 4)
    parts = enumerate(re.split("[{}]", marked))
    expected = [(word, "dialogue" if n % 2 else None) for n, part in parts for word in words(part)]
    assert [(w, s.get("speaker")) for s in sentences for w in words(s["text"])] == expected


def test_change_of_voice_adds_no_pause(tmp_path):
    text = '"Where?" she asked. "Here," he said, "by the gate." They went.'
    sentences, _ = hear(tmp_path, text, *DIALOGUE, "--set", "sentence-pause=1000")
    gaps = [round(b["start"] - a["end"], 1) for a, b in zip(sentences, sentences[1:], strict=False)]
    assert gaps == [0, 1, 0, 0, 1]


SCRIPT = """# The Show

Recorded live.
HOST: Welcome to the show
Ann (laughing): Thanks. Note: it is 10:30.

And I am glad.
BOB:
Me too. HOST: Good.

# Credits

The end.
"""


def test_labels_of_a_script_choose_the_speakers(tmp_path):
    cast = [word for name in ("host", "Ann", "Bobb") for word in ("--speaker", f"{name}={TINY}")]
    sentences, warnings = hear(tmp_path, SCRIPT, *cast)
    assert [(s.get("speaker"), s["text"].rstrip(".")) for s in sentences] == [
        (None, "The Show"),
        (None, "Recorded live"),
        ("HOST", "Welcome to the show"),
        ("Ann", "Thanks"),
        ("Ann", "Note: it is 10:30"),
        ("Ann", "And I am glad"),
        ("BOB", "Me too"),
        ("HOST", "Good"),
        (None, "Credits"),
        (None, "The end"),
    ]
    assert re.findall(r"(\w+) is given a voice.*mean (\w+)", warnings) == [("Bobb", "BOB")]
    assert warnings.count("\n") == 1
    named = re.findall(r"^<v (\w+)>", (tmp_path / "a.vtt").read_text(), re.M)
    assert named == ["HOST", "Ann", "Ann", "Ann", "BOB", "HOST"]
    labels = re.findall(r"^(\w+): (?!it)", (tmp_path / "a.srt").read_text(), re.M)
    assert labels == ["HOST", "Ann", "BOB", "HOST"]


@pytest.mark.parametrize(
    ("text", "option"),
    [("ANN: Good day.", ("--speaker", "Ann=high")), ('"Good day."', ("--dialogue-voice", "high"))],
)
def test_speaker_is_heard_in_the_voice_that_is_given(text, option):
    raw = "-o", "-", "--format", "raw", "--loudness", "off"

    def speak(*words, **rest):
        return say(*raw, *words, model=SPEAKERS, **rest).stdout

    spoken = text.removeprefix("ANN: ")
    alone = speak(spoken, "--voice", "high")
    assert speak(text, *option) == speak(*option, stdin=text.encode()) == alone != speak(spoken)


def test_faults_of_the_dialogue_voice_are_named(tmp_path):
    assert "no quoted speech" in hear(tmp_path, "ANN: Nobody speaks.", *DIALOGUE)[1]
    result = say('"Hello."', "-o", tmp_path / "b.wav", "--dialogue-voice", "nobody")
    assert result.returncode != 0 and re.search(rb"--dialogue-voice: .*nobody", result.stderr)


@pytest.mark.parametrize("kind", ["text", "markdown"])
def test_labels_in_bold_and_after_a_short_sentence(tmp_path, kind):
    text = "**ANN:** Hello there\n**BOB**: OK. ANN: Bye."
    sentences, _ = hear(tmp_path, text, "--speaker", f"Ann={TINY}", "--input-format", kind)
    heard = [(s["speaker"], words(s["text"])) for s in sentences]
    assert heard == [("ANN", ["Hello", "there"]), ("BOB", ["OK"]), ("ANN", ["Bye"])]


def test_captions_of_subtitles_name_the_speakers_who_have_voices(tmp_path):
    lines = "ANN: One.", "[door slams]", "Two.", "BOB: Three.", "ANN: Four.\nBOB: Five."
    cues = write_subtitles(tmp_path / "a.srt", [(3 * n, 3 * n + 2, x) for n, x in enumerate(lines)])
    captions = tmp_path / "a.json"
    result = say("-f", cues, "-o", tmp_path / "a.wav", "-c", captions, "--speaker", f"Ann={TINY}")
    assert result.returncode == 0, result.stderr
    sentences = json.loads(captions.read_text())["sentences"]
    assert [sentence.get("speaker") for sentence in sentences] == ["ANN", "ANN", None, None]
