"""clttssubparse, on subtitles as people save them. Those in data/subtitles are model-written."""

import re

import pytest

from media import ffmpeg
from support import DATA, SPEAKERS, TINY, Gst, Pipeline, speak, wait_until, write_subtitles

FILES = DATA / "subtitles"
GATE, COME, DOG, NIGHT = "The gate is open.", "Come on in.", "Mind the dog.", "Good night."
EXPECTED = {
    "nested.srt": [(1, GATE), (2, COME), (2, DOG), (8, NIGHT)],
    "mistyped-end.srt": [(1, "One."), (3, "Two."), (5, "Three."), (7, "Four.")],
    "out-of-order.srt": [(1, GATE), (4, COME), (20, NIGHT)],
    "no-numbers.srt": [(1, GATE), (4, COME)],
    "no-blank-lines.srt": [(1, GATE), (4, COME), (7, DOG)],
    "two-files-joined.srt": [(1, "One."), (3, "Two."), (5, "Three.")],
    "less-than.srt": [
        (1, "One."),
        (3, "If a < b and c > d, I <3 you & me."),
        (5, "Three."),
        (7, "Four."),
    ],
    "line-break.srt": [(1, "Open the gate and come in.")],
    "rolling.vtt": [
        (0.2, "today we plant the beans"),
        (2.6, "along the garden wall"),
        (5, "and water them well"),
    ],
    "styled.ass": [(1, GATE), (4, COME)],
    "word-highlight.srt": [(1, "We walked to the old mill.")],
    "two-line-sound.srt": [(4, "Shut the window.")],
    "labels.srt": [(1, "Who is it? Only me.")],
    "speaker-carries.vtt": [
        (1, "We walked as far as the mill, and"),
        (3.5, "then the rain came down-hill at us."),
        (7, "So I heard."),
    ],
}


def dubber(source, properties="", parser=""):
    rest = f"cltts name=tts model={SPEAKERS} overflow=overlap {properties} ! fakesink name=sink"
    return Pipeline(f"{source} ! clttssubparse {parser} ! {rest}")


def cues_of(pipeline):
    return [(m["input-pts"] / Gst.SECOND, m["text"]) for m in pipeline.posted("cltts-utterance")]


def dub(path, properties="", parser="", demuxer=""):
    """The cues in the order of their starts, the warnings and the audio."""
    with dubber(f"filesrc location={path} {demuxer}", properties, parser) as pipeline:
        pipeline.play().finish()
        cues = sorted(cues_of(pipeline), key=lambda cue: cue[0])
        return cues, pipeline.warnings(), pipeline.samples()


def parse(path, properties=""):
    """Each cue's speakers, and the warnings."""
    rest = f"clttssubparse {properties} ! fakesink name=sink"
    with Pipeline(f"filesrc location={path} ! {rest}") as pipeline:
        buffers = pipeline.play().finish().buffers["sink"]
        texts = [buffer.extract_dup(0, buffer.get_size()).decode() for buffer in buffers]
        return [re.findall(r"<v (.*?)>", text) for text in texts], pipeline.warnings()


@pytest.mark.parametrize("name", EXPECTED)
def test_every_cue_is_spoken(name):
    cues, warnings, _ = dub(FILES / name)
    assert cues == EXPECTED[name]
    assert len(warnings) == (name == "mistyped-end.srt")


@pytest.mark.parametrize(
    ("name", "speakers"),
    [
        ("styled.ass", [["Ann"], ["Bob"]]),
        ("labels.srt", [["ANN", "BOB"]]),
        ("speaker-carries.vtt", [["Ann"], ["Ann"], ["Bob"]]),
        ("nested.srt", [[], [], [], []]),
    ],
)
def test_speakers(name, speakers):
    assert parse(FILES / name)[0] == speakers


HOURS = 3600
RED = '<font color="red">{}</font>'.format
REPAIRS = {
    "highlights with pauses": (
        [(1, 1.4, f"{RED('Come')} in."), (2, 2.5, f"Come\xa0 {RED('in.')}"), (2.5, 3, "Come in.")],
        [(1, 3, "Come in.")],
    ),
    "a growing line": (
        [(1, 1.4, "ANN: Come"), (1.4, 2, "ANN: Come in."), (2, 3, "ANN: Come in. Sit.")],
        [(1, 3, "<v ANN>Come in. Sit.</v>")],
    ),
    "an animation": (
        [(1, 1.1, r"{\pos(1,1)}Exit"), (1.1, 1.2, r"{\pos(2,1)}Exit")],
        [(1, 1.2, "Exit")],
    ),
    "a line that is said again": (
        [(1, 2, "No!"), (2, 3, "No!"), (3, 4, "<i>No!</i>"), (4, 5, "No! Never!")],
        [(1, 2, "No!"), (2, 3, "No!"), (3, 4, "No!"), (4, 5, "No! Never!")],
    ),
    "drawings": (
        [
            (1, 2, r"{\an7\p1}m 0 0 l 9 0 9 9{\c&HFF&}l 0 9{\p0\i1}Go."),
            (3, 4, r"{\p4}m 0 0 s 1 1 2 2 3 3 c"),
            (5, 6, r"{\an7}<b>m 0 0 l 100 0 b 1.5 -2 3 4 5 6</b>"),
            (7, 8, r"{\pos(1,2)\pbo3}I ran 5 m 2 times."),
        ],
        [(1, 2, "Go."), (7, 8, "I ran 5 m 2 times.")],
    ),
    "mistyped hours": (
        [(1, 2, "A"), (999 * HOURS + 4, 999 * HOURS + 6, "B"), (7, 99 * HOURS + 8, "C")],
        [(1, 2, "A"), (4, 6, "B"), (7, 9, "C")],
    ),
    "a broadcaster's timecode": (
        [(10 * HOURS + 1, 10 * HOURS + 2, "A"), (10.75 * HOURS, 10.75 * HOURS + 1, "B")],
        [(1, 2, "A"), (0.75 * HOURS, 0.75 * HOURS + 1, "B")],
    ),
    "a long programme": (
        [(h * HOURS, h * HOURS + 1, "A") for h in range(9)],
        [(h * HOURS, h * HOURS + 1, "A") for h in range(9)],
    ),
}


@pytest.mark.parametrize("name", REPAIRS)
def test_repairs(tmp_path, name):
    cues, expected = REPAIRS[name]
    path = write_subtitles(tmp_path / "a.srt", cues)
    with Pipeline(f"filesrc location={path} ! clttssubparse ! fakesink name=sink") as pipeline:
        found = [
            (b.pts / 1e9, (b.pts + b.duration) / 1e9, b.extract_dup(0, b.get_size()).decode())
            for b in pipeline.play().finish().buffers["sink"]
        ]
        assert found == expected
        assert bool(pipeline.warnings()) == ("hours" in name or "timecode" in name)


def test_label_in_small_letters_counts_only_if_named(tmp_path):
    (tmp_path / "a.srt").write_text(
        "00:00:01,000 --> 00:00:02,000\nAnn: Hello.\n\n00:00:03,000 --> 00:00:04,000\nNote: no.\n"
    )
    assert parse(tmp_path / "a.srt")[0] == [[], []]
    assert parse(tmp_path / "a.srt", "speakers=Ann")[0] == [["Ann"], ["Ann"]]


def test_speaker_chooses_the_voice():
    audio = dub(FILES / "styled.ass", 'speaker-map="speakers, Bob=2"')[2]
    for second, text, properties in (1, GATE, ""), (4, COME, "voice-id=2"):
        alone = speak(text, properties, SPEAKERS)
        assert audio[second * 16000 :][: len(alone)].tobytes() == alone.tobytes()


def test_sbv(tmp_path):
    (tmp_path / "a").write_text(f"0:00:01.000,0:00:03.000\n{GATE}\n\n0:00:04.5,0:00:06.0\n{COME}\n")
    assert dub(tmp_path / "a")[:2] == ([(1, GATE), (4.5, COME)], [])


@pytest.mark.parametrize("name", ["nested.srt", "speaker-carries.vtt", "styled.ass"])
@pytest.mark.parametrize(("end", "encoding"), [("\r", "UTF-8"), (" \t\r\n", "UTF-16")])
def test_line_ends_and_encodings(tmp_path, name, end, encoding):
    (tmp_path / name).write_bytes((FILES / name).read_text().replace("\n", end).encode(encoding))
    assert dub(tmp_path / name, parser=f"encoding={encoding}")[:2] == (EXPECTED[name], [])


def test_what_cannot_be_read_is_a_warning_with_its_line(tmp_path):
    lines = ["1", "00:00:01,000 --> 00:00:02,000", "One.", ""]
    lines += ["2", "00:00:0x,000 --> soon", "Two.", ""]
    lines += ["3", "00:00:05,000 --> 00:00:06,000", "Three."]
    (tmp_path / "a.srt").write_text("\n".join(lines))
    cues, warnings, _ = dub(tmp_path / "a.srt")
    assert cues == [(1, "One."), (2, "Two."), (5, "Three.")]
    assert len(warnings) == 1 and "line 6" in warnings[0]


@pytest.mark.parametrize(("data", "reason"), [(b"A plain text.", "SRT"), (b"caf\xe9 ", "encoding")])
def test_what_is_no_subtitles_is_an_error(tmp_path, data, reason):
    (tmp_path / "a.srt").write_bytes(data)
    with dubber(f"filesrc location={tmp_path}/a.srt") as pipeline:
        assert reason in pipeline.play().wait().errors()[0]


@pytest.mark.parametrize(
    ("name", "film", "codec", "demuxer"),
    [
        ("styled.ass", "a.mkv", "copy", "matroskademux"),
        ("no-blank-lines.srt", "a.mkv", "copy", "matroskademux"),
        ("no-blank-lines.srt", "a.mp4", "mov_text", "qtdemux"),
    ],
)
def test_track_of_a_film(tmp_path, name, film, codec, demuxer):
    picture = "-f", "lavfi", "-i", "color=s=16x16:r=2:d=10"
    ffmpeg(*picture, "-i", FILES / name, "-c:v", "mpeg4", "-c:s", codec, tmp_path / film)
    assert dub(tmp_path / film, demuxer=f"! {demuxer}")[:2] == (EXPECTED[name], [])


def test_seek():
    source = f"filesrc location={FILES}/no-blank-lines.srt ! clttssubparse"
    with Pipeline(f"{source} ! cltts model={TINY} ! fakesink name=sink") as pipeline:
        pipeline.pipeline.set_state(Gst.State.PAUSED)
        wait_until(lambda: pipeline.of_type(Gst.MessageType.ASYNC_DONE))
        assert pipeline.pipeline.query_duration(Gst.Format.TIME)[1] == 9 * Gst.SECOND
        assert pipeline.pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH, 3.5 * Gst.SECOND)
        assert cues_of(pipeline.play().finish()) == [(0.5, COME), (3.5, DOG)]
