"""Subtitles to a sound track."""

import wave

import numpy as np
import pytest

from support import (
    DATA,
    RATE,
    SENTENCES,
    SPEAKERS,
    TINY,
    Gst,
    Pipeline,
    launch,
    relative_error,
    speak,
    write_subtitles,
)

LONG = SENTENCES[0]
VOXCPM = DATA / "voxcpm/2"


@pytest.fixture
def dub(tmp_path):
    def run(cues, properties="", model=TINY, name="a.srt"):
        source = f"filesrc location={write_subtitles(tmp_path / name, cues)} ! subparse"
        tail = f"cltts name=tts model={model} {properties} ! fakesink name=sink"
        with Pipeline(f"{source} ! {tail}") as pipeline:
            return pipeline.play().finish()

    return run


def track(end, *parts, rate=RATE):
    """Each part is a time and the samples that start there."""
    starts = [int(time * rate + 0.5) for time, _ in parts]
    ends = [start + len(samples) for start, (_, samples) in zip(starts, parts, strict=True)]
    expected = np.zeros(max(int(end * rate + 0.5), *ends), np.float32)
    for start, (_, samples) in zip(starts, parts, strict=True):
        expected[start : start + len(samples)] += samples
    return expected


@pytest.fixture(scope="module")
def long_speech():
    return speak(LONG)


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_cues_start_to_the_sample(dub, name):
    cues = [
        (0.734, 3, "{\\an8}<i>One</i>\nline."),
        (3, 4, "[door slams]\n♪"),
        (7.001, 12, "- Two?\n- ♪ Three ♪"),
    ]
    pipeline = dub(cues, name=name)
    # A cue gets no final stop, since its sentence may go on in the next.
    last = speak("Two? Three", "normalize=false")
    expected = track(12, (0.734, speak("One line.")), (7.001, last))
    assert np.array_equal(pipeline.samples(), expected)
    assert (pipeline.said(), pipeline.warnings()) == (["One line.", "Two? Three"], [])


def test_file_without_cues_warns(tmp_path):
    (tmp_path / "a.srt").write_text("1 \n00:00:01,000 --> 00:00:03,000 \nOne. \n \n")
    result = launch(
        f"filesrc location={tmp_path}/a.srt ! subparse ! cltts model={TINY} ! fakesink", flag="-m"
    )
    assert result.returncode == 0 and (
        b"No subtitle" in result.stdout + result.stderr or b"One." in result.stdout
    )


def test_shift(dub, long_speech):
    pipeline = dub([(1, 1.2, LONG), (1.3, 1.4, "Two.")], "overflow=shift")
    expected = track(0, (1, np.concatenate([long_speech, speak("Two.")])))
    assert np.array_equal(pipeline.samples(), expected) and pipeline.warnings() == []


def test_overlap(dub, long_speech):
    pipeline = dub([(1, 1.2, LONG), (1.3, 1.4, "Two.")], "overflow=overlap")
    assert np.array_equal(pipeline.samples(), track(0, (1, long_speech), (1.3, speak("Two."))))


def test_clip(dub, long_speech):
    pipeline = dub([(1, 1.3, LONG), (3, 6, "Two.")], "overflow=clip max-overflow=100")
    actual, cut = pipeline.samples(), round(1.4 * RATE)
    expected = track(6, (1, long_speech[: cut - RATE]), (3, speak("Two.")))
    fade = slice(cut - 111, cut)
    assert np.all(np.abs(actual[fade]) <= np.abs(expected[fade])) and actual[cut - 1] == 0
    assert np.array_equal(np.delete(actual, fade), np.delete(expected, fade))
    (warning,) = pipeline.warnings()
    assert LONG in warning and "clipped" in warning


@pytest.mark.parametrize(
    ("cue", "overflow", "next_start", "factor"),
    [(0.3, 0, 1.1, 1), (0.3, 0, 0.8, 1.25), (0.7, 0.1, 0.75, 1.25), (0.3, 0, 0.4, 1.5)],
)
def test_compress(dub, long_speech, cue, overflow, next_start, factor):
    """The times are in lengths of the speech."""
    length = len(long_speech) / RATE
    cues = [(0, cue * length, LONG), (next_start * length, 9, "Two.")]
    pipeline = dub(cues, f"max-overflow={round(1000 * overflow * length)}")
    first, second = pipeline.posted("cltts-utterance")
    assert first["compression-factor"] == pytest.approx(factor, abs=2e-3)
    assert first["actual-duration"] / 1e9 == pytest.approx(length / factor, abs=0.03)
    expected_start = max(round(next_start * length, 3), first["actual-duration"] / 1e9)
    assert second["pts"] / 1e9 == pytest.approx(expected_start, abs=1 / RATE)
    assert (factor == 1.5 or overflow > 0) == (second["pts"] / 1e9 > next_start * length + 1e-3)
    assert pipeline.posted("cltts-started")[0]["words"][-1]["end"] <= first["actual-duration"]
    assert pipeline.warnings() == []


def test_cues_share_the_batch(tmp_path, default_voice):
    cues = [(5 * i, 5 * i + 5, line) for i, line in enumerate(SENTENCES[:8])]
    source = f"filesrc location={write_subtitles(tmp_path / 'a.srt', cues)} ! subparse"
    result = launch(f"{source} ! cltts model={default_voice} ! fakesink", flag="-m")
    assert b"max-rows=(guint64)1," not in result.stdout and b"max-rows" in result.stdout


def test_speakers_of_several_models(dub):
    cues = [(0, 2, "<v Ann>One."), (2, 4, "<v Dr. Bo>Two."), (4, 6, "<v Cy>Three.")]
    cues += [(6, 8, "<v Nobody>Four."), (8, 12, "<v Di>Five.")]
    voice = DATA / "store/voices/version-1.voice"
    speakers = f'map,Ann=high,Dr-Bo=0,Cy=(string){TINY},Di=\\"{VOXCPM}#{voice}\\"'
    pipeline = dub(cues, f'speaker-map="{speakers}" overflow=shift', SPEAKERS, "a.vtt")
    actual = pipeline.samples()

    def at(time, text, properties="", model=SPEAKERS):
        tail = f"cltts model={model} {properties} ! audio/x-raw,rate=16000 ! fdsink"
        expected = np.frombuffer(launch(f"fdsrc ! {tail}", text).stdout, np.float32)
        return relative_error(actual[16000 * time :][: len(expected)], expected) < 1e-6

    assert at(0, "One.", "voice-id=high") and at(2, "Two.", "voice-id=0") and at(6, "Four.")
    assert at(4, "Three.", model=TINY)
    assert at(8, "Five.", f"max-takes=3 voice-id={voice}", VOXCPM)


def test_wrong_speaker_is_reported_at_once():
    result = launch(f"fdsrc ! cltts model={SPEAKERS} speaker-map=map,Ann=alto ! fakesink")
    assert result.returncode > 0 and b"speaker-map" in result.stderr and b"alto" in result.stderr


def test_voxcpm_fits_its_cue_and_has_no_words(dub):
    length = len(speak("One two.", "max-takes=3", VOXCPM)) / 2000
    pipeline = dub([(1, 1 + 0.8 * length, "One two.")], model=VOXCPM)
    (spoken,), (started,) = pipeline.posted("cltts-utterance"), pipeline.posted("cltts-started")
    assert spoken["compression-factor"] == pytest.approx(1.25, abs=0.01)
    assert spoken["actual-duration"] <= spoken["input-duration"]
    assert started["running-time"] == Gst.SECOND and "words" not in started


FILM = [(0.2, 4, LONG), (5, 9, "Two."), (69, 71, "After the hole.")]
VIDEO = "videotestsrc num-buffers=720 ! video/x-raw,width=32,height=32,framerate=10/1 ! jpegenc"


def make_film(folder, muxer, cues=FILM):
    text = write_subtitles(folder / "a.srt", cues)
    subtitles = f"filesrc location={text} ! subparse ! text/x-raw,format=utf8 ! m.subtitle_0"
    result = launch(f"{VIDEO} ! {muxer} name=m ! filesink location={folder}/film {subtitles}")
    assert result.returncode == 0, result.stderr
    return folder / "film"


@pytest.mark.parametrize(
    ("muxer", "demuxer"), [("matroskamux", "matroskademux"), ("qtmux", "qtdemux")]
)
def test_film_into_a_wav(tmp_path, long_speech, muxer, demuxer):
    source = f"filesrc location={make_film(tmp_path, muxer)} ! {demuxer}"
    result = launch(
        f"{source} ! cltts model={TINY} ! audio/x-raw,format=S16LE ! wavenc "
        f"! filesink location={tmp_path}/a"
    )
    assert (result.returncode, result.stderr) == (0, b"")
    with wave.open(f"{tmp_path}/a") as file:
        actual = np.frombuffer(file.readframes(file.getnframes()), np.int16)
    expected = track(
        len(actual) / RATE, (0.2, long_speech), (5, speak("Two.")), (69, speak("After the hole."))
    )
    assert len(actual) >= 71 * RATE and np.abs(actual - expected * 32768).max() <= 1


@pytest.mark.parametrize("overflow", ["clip", "overlap", "shift", "compress"])
def test_remux_across_a_hole(tmp_path, overflow):
    film = make_film(tmp_path, "matroskamux", [(0.2, 3, " ".join(SENTENCES[:4])), *FILM[1:]])
    result = launch(
        f"filesrc location={film} ! matroskademux name=d d.video_0 ! queue ! matroskamux name=m "
        f"! filesink location={tmp_path}/dub d.subtitle_0 ! queue ! cltts model={TINY} "
        f"overflow={overflow} ! queue ! m.audio_0"
    )
    assert result.returncode == 0, result.stderr
    source = f"filesrc location={tmp_path}/dub ! matroskademux name=d"
    sinks = "d.video_0 ! queue ! fakesink name=video d.audio_0 ! queue ! fakesink name=sink"
    with Pipeline(f"{source} {sinks}") as pipeline:
        actual, last = pipeline.play().finish().samples(), speak("After the hole.")
        assert len(pipeline.buffers["video"]) == 720
    assert np.array_equal(actual[69 * RATE :][: len(last)], last)
    assert not actual[20 * RATE : 69 * RATE].any()


@pytest.mark.parametrize("overflow", ["overlap", "compress"])
def test_dub_behind_a_demuxer_does_not_depend_on_its_pace(tmp_path, overflow):
    film = make_film(tmp_path, "matroskamux", [(0.2, 0.9, LONG), (0.8, 1.2, LONG), (6, 9, "Two.")])

    def dub_with(delay):
        tail = f"identity sleep-time={delay} ! cltts model={TINY} overflow={overflow} ! fdsink"
        return launch(
            f"filesrc location={film} ! matroskademux ! text/x-raw ! queue ! {tail}"
        ).stdout

    assert dub_with(0) == dub_with(400_000) != b""


@pytest.mark.parametrize("container", [False, True])
def test_seek(tmp_path, container):
    film = make_film(tmp_path, "matroskamux")
    source = f"{film} ! matroskademux" if container else f"{tmp_path}/a.srt ! clttssubparse"
    with Pipeline(
        f"filesrc location={source} ! cltts name=tts model={TINY} ! fakesink name=sink"
    ) as pipeline:
        pipeline.pipeline.set_state(Gst.State.PAUSED)
        pipeline.pipeline.get_state(Gst.CLOCK_TIME_NONE)
        flags = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
        assert pipeline.pipeline.seek_simple(Gst.Format.TIME, flags, 60 * Gst.SECOND)
        pipeline.pipeline.get_state(Gst.CLOCK_TIME_NONE)
        assert pipeline.pipeline.query_position(Gst.Format.TIME) == (True, 60 * Gst.SECOND)
        actual = pipeline.play().finish().samples()
    assert np.array_equal(actual, track(len(actual) / RATE, (9, speak("After the hole."))))
