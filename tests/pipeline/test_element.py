"""One cltts element, from text to samples."""

import random
import shutil
import time
import wave

import numpy as np
import pytest

from support import (
    DATA,
    RATE,
    SENTENCES,
    SPEAKERS,
    TINY,
    VOXCPM2,
    Gst,
    Log,
    Pipeline,
    command,
    error_of,
    feed_directly,
    flush,
    launch,
    progress,
    relative_error,
    speak,
    speaker,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("no_engine")

BOOK = " ".join(SENTENCES * 20)


def silence(milliseconds):
    return np.zeros(round(RATE * milliseconds / 1000), np.float32)


def test_default_voice_through_gst_launch(default_voice, tmp_path):
    pipeline = f"fdsrc ! cltts ! audio/x-raw,format=S16LE ! wavenc ! filesink location={tmp_path}/a"
    result = launch(pipeline, SENTENCES[0], {"CLTTS_MODELS": default_voice.parent.parent})
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    with wave.open(f"{tmp_path}/a") as file:
        assert (file.getframerate(), file.getnchannels()) == (RATE, 1)
        assert 2 < file.getnframes() / RATE < 4


@pytest.mark.parametrize("text", ["", " \n\n", "... ! ***"])
def test_nothing_to_say_is_a_valid_empty_stream(tmp_path, text):
    sink = f"audio/x-raw,format=S16LE ! wavenc ! filesink location={tmp_path}/a"
    result = launch(f"fdsrc ! cltts model={TINY} ! {sink}", text)
    assert (result.returncode, result.stderr) == (0, b"")
    with wave.open(f"{tmp_path}/a") as file:
        assert (file.getframerate(), file.getnframes()) == (RATE, 0)


def test_pauses_come_only_between_sentences():
    one, two, three = (speak(text) for text in ("One.", "Two!", "Three"))
    expected = np.concatenate([one, silence(200), two, silence(600), three])
    assert np.array_equal(speak("\n\nOne. Two!\n\n...\n\nThree\n\n"), expected)
    expected = np.concatenate([one, two, silence(40), three])
    actual = speak("One. Two!\n\nThree", "sentence-pause=0 paragraph-pause=40")
    assert np.array_equal(actual, expected)


def test_times_and_messages():
    with speaker() as pipeline:
        pipeline.play().push("One, two. Three?", end=True).finish()
        buffers, (first, second) = pipeline.buffers["sink"], pipeline.posted("cltts-utterance")
        (stats,) = pipeline.posted("cltts-stats")
        progress = [m.parse_progress()[0] for m in pipeline.of_type(Gst.MessageType.PROGRESS)]
        assert stats["device"] == pipeline["tts"].get_property("device-name") != ""

    position = 0
    for buffer in buffers:
        assert buffer.pts == round(position * Gst.SECOND / RATE)
        position += buffer.get_size() // 4
        assert buffer.pts + buffer.duration == round(position * Gst.SECOND / RATE)
    gaps = [b for b in buffers if b.has_flags(Gst.BufferFlags.GAP)]

    assert (first["content"], second["content"]) == ("One, two.", "Three?")
    assert (first["pts"], first["actual-duration"]) == (0, gaps[0].pts)
    assert second["running-time"] == second["pts"] == gaps[-1].pts + gaps[-1].duration
    assert second["pts"] + second["actual-duration"] == stats["audio-time"]
    assert first["id"] != second["id"]
    assert 0 < stats["first-audio-time"] <= stats["last-audio-time"]
    assert (progress[0], progress[-1]) == (Gst.ProgressType.START, Gst.ProgressType.COMPLETE)


def test_seed_and_temperature():
    text = SENTENCES[0]
    assert np.array_equal(speak(text, "seed=5"), speak(text, "seed=5"))
    assert not np.array_equal(speak(text, "seed=5"), speak(text, "seed=6"))
    assert not np.array_equal(speak(text, "seed=-1"), speak(text, "seed=-1"))
    assert np.array_equal(speak(text, "seed=5 temperature=0"), speak(text, "temperature=0"))


CLEAN = "Café déjà vu. It wraps here!\n\nNaïve end.\n"


@pytest.mark.parametrize(
    ("data", "source", "properties"),
    [
        (CLEAN.encode(), "blocksize=1", ""),
        (CLEAN.encode(), "blocksize=3 ! text/x-raw,format=utf8", ""),
        (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), "blocksize=2", ""),
        (CLEAN.replace("\n", "\r\r").encode(), "", ""),
        (CLEAN.replace("é", "e\u0301").replace(" here", "\nhere").encode(), "blocksize=1", ""),
        (CLEAN.encode("utf-16"), "blocksize=1", "encoding=UTF-16"),
        (CLEAN.encode("cp1252"), "", "encoding=WINDOWS-1252"),
    ],
)
def test_file_as_people_save_it(tmp_path, data, source, properties):
    (tmp_path / "a").write_bytes(data)
    tail = f"cltts model={TINY} {properties} ! fakesink name=sink"
    with Pipeline(f"filesrc location={tmp_path}/a {source} ! {tail}") as pipeline:
        assert np.array_equal(pipeline.play().finish().samples(), speak(CLEAN))


def test_text_before_a_bad_byte_is_heard():
    with speaker() as pipeline:
        pipeline.play().push(b"One. Two \xe9t\xe9.", end=True).wait()
        assert '"encoding"' in pipeline.errors()[0]
        assert pipeline.said() == ["One."]


def test_s16():
    with speaker(after="audio/x-raw,format=S16LE !") as pipeline:
        actual = pipeline.play().push("One.", end=True).finish().samples(dtype=np.int16)
    assert np.abs(actual - speak("One.") * 32768).max() <= 0.5


@pytest.mark.parametrize("rate", [16000, 48000])
def test_other_rates_are_resampled(default_voice, rate):
    native = speak("Hello, world.", model=default_voice)
    with speaker(model=default_voice, after=f"audio/x-raw,rate={rate} !") as pipeline:
        actual = pipeline.play().push("Hello, world.", end=True).finish().samples()
    assert len(actual) == round(len(native) * rate / RATE)

    # Padded to two seconds, the two have the same bins. Compare those below 6 kHz.
    ours = np.fft.rfft(actual, 2 * rate)[:12000] / rate
    ideal = np.fft.rfft(native, 2 * RATE)[:12000] / RATE
    assert relative_error(np.abs(ours), np.abs(ideal)) < 1e-3
    assert abs(np.angle(ours[2000] / ideal[2000])) / (2 * np.pi * 1000) < 0.1 / RATE


def test_changes_apply_from_the_next_sentence():
    with speaker("sentence-pause=0") as pipeline:
        pipeline.play().push("One. Tw")
        wait_until(pipeline.said)
        pipeline["tts"].set_property("speed", 0.5)
        pipeline.push("o. Three.\n\n")
        wait_until(lambda: len(pipeline.said()) == 3)
        pipeline["tts"].set_property("model", str(SPEAKERS))
        actual = pipeline.push("Four.", end=True).finish().samples()

    start = np.concatenate([speak("One."), speak("Two."), speak("Three.", "speed=0.5")])
    assert np.array_equal(actual[: len(start)], start)
    last = len(speak("Four.", "speed=0.5", SPEAKERS)) * RATE / 16000
    # At half the speed, the pause between paragraphs is twice as long.
    assert len(actual) == len(start) + len(silence(2 * 600)) + round(last)


def test_flush_at_any_moment():
    expected, moments = speak("After the flush."), random.Random(1)
    with speaker() as pipeline:
        pipeline.play()
        for _ in range(20):
            assert feed_directly(pipeline, " ".join(SENTENCES[:9]) + " Half a") == Gst.FlowReturn.OK
            time.sleep(moments.uniform(0, 0.06))
            flush(pipeline)
        pipeline.buffers["sink"].clear()
        feed_directly(pipeline, "After the flush.")
        pipeline["tts"].get_static_pad("sink").send_event(Gst.Event.new_eos())
        assert np.array_equal(pipeline.finish().samples(), expected)
        assert pipeline.buffers["sink"][0].pts == 0


def test_state_changes_at_any_moment(tmp_path):
    (tmp_path / "a").write_text(BOOK)
    states = [Gst.State.NULL, Gst.State.READY, Gst.State.PAUSED, Gst.State.PLAYING]
    moments = random.Random(2)
    tail = f"cltts name=tts model={TINY} ! fakesink name=sink"
    with Pipeline(f"filesrc location={tmp_path}/a ! {tail}") as pipeline:
        for _ in range(80):
            result = pipeline.pipeline.set_state(moments.choice(states))
            assert result != Gst.StateChangeReturn.FAILURE
            time.sleep(moments.choice([0, 0.002, 0.02, 0.1]))
        pipeline.pipeline.set_state(Gst.State.NULL)
        assert pipeline.errors() == []
        assert (pipeline.stats()["engines"], pipeline.stats()["device-bytes"]) == (0, 0)

        (tmp_path / "a").write_text("Once more.")
        pipeline.buffers["sink"].clear()
        pipeline.messages.clear()
        assert np.array_equal(pipeline.play().finish().samples(), speak("Once more."))


def test_loading_can_be_cancelled():
    def hold_the_loader(line):
        if "recorded a plan" in line:
            wait_until(lambda: Gst.ProgressType.CANCELED in progress(pipeline))

    with speaker() as pipeline, Log("clttsdevice", hook=hold_the_loader):
        pipeline["tts"].set_property("keep-alive", 60)
        assert pipeline.pipeline.set_state(Gst.State.PAUSED) == Gst.StateChangeReturn.ASYNC
        wait_until(lambda: progress(pipeline))
        pipeline.pipeline.set_state(Gst.State.NULL)
        assert progress(pipeline)[-1] == Gst.ProgressType.CANCELED
        assert (pipeline.errors(), pipeline.stats()["engines"]) == ([], 0)


def test_log_follows_a_sentence():
    with Log("cltts*") as log, speaker() as pipeline:
        pipeline.play().push("One.", end=True).finish()
    for category, words in [
        ("cltts", "received eos"),
        ("clttsdevice", '"auto" chooses'),
        ("clttsdevice", "conv-"),
        ("clttsengine", "is loaded"),
        ("clttstext", '"One."'),
        ("clttsengine", "admitting request"),
        ("clttsaudio", "the audio is audio/x-raw"),
        ("clttsaudio", '"One." starts at 0:00:00'),
    ]:
        assert any(line.startswith(f"{category}: ") and words in line for line in log.lines), words


@pytest.mark.parametrize(
    ("properties", "origin"),
    [("device=abacus", "opencl/device/discovery.c"), ("encoding=runes", "src/text/core/decoder.c")],
)
def test_error_names_its_origin_and_comes_at_once(properties, origin):
    with Log("clttsaudio") as log, speaker(properties) as pipeline:
        (error,) = pipeline.play().push("One.").wait().of_type(Gst.MessageType.ERROR)[:1]
    assert origin in error.parse_error()[1] and "posted by" in error.parse_error()[1]
    assert log.lines and log.count("gst-launch") == 0


def test_downstream_may_end_early(tmp_path):
    (tmp_path / "a").write_text(BOOK)
    result = launch(f"filesrc location={tmp_path}/a ! cltts model={TINY} ! fakesink num-buffers=3")
    assert (result.returncode, result.stderr) == (0, b"")


def test_no_device(tmp_path):
    env = {"OCL_ICD_VENDORS": tmp_path}
    result = launch(f"fdsrc ! cltts model={TINY} ! fakesink", "One.", env)
    assert result.returncode > 0
    assert b"No OpenCL device" in result.stderr and b"pocl" in result.stderr
    assert b"voice-id" in command("gst-inspect-1.0", "cltts", env=env).stdout
    assert command("cltts", "devices", env=env).returncode == 3


@pytest.mark.parametrize(
    ("model", "properties", "words"),
    [
        ("xx_XX-nobody-low", "", ["not installed", "cltts pull xx_XX-nobody-low"]),
        ("/no/such.onnx", "", ["/no/such.onnx", "cltts pull"]),
        (TINY, "device=abacus", ["abacus", "cltts devices"]),
        (TINY, "voice-id=high", ["high", "voice-id"]),
        (SPEAKERS, "voice-id=3", ["0 to 2", "low"]),
        (TINY, "encoding=runes", ["runes", "encoding"]),
    ],
)
def test_wrong_property(model, properties, words):
    error = error_of("One.", properties, model)
    assert all(word in error for word in words), error


@pytest.mark.parametrize(
    ("suffix", "damage", "reason"),
    [
        (".onnx", lambda data: data[: len(data) // 2], "truncated"),
        (".onnx", lambda data: data[:-1], "truncated"),
        (".onnx", lambda _: b"", "empty"),
        (".onnx", lambda _: b"<html>Sign in</html>", "not an ONNX"),
        (".onnx", lambda _: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (".onnx.json", None, "missing"),
        (".onnx.json", lambda data: data[:100], "JSON"),
        (".onnx.json", lambda _: b"[" * 100000, "JSON"),
    ],
)
def test_damaged_file(tmp_path, suffix, damage, reason):
    shutil.copytree(TINY.parent, tmp_path, dirs_exist_ok=True)
    file = tmp_path / f"tiny-medium{suffix}"
    if damage:
        file.write_bytes(damage(file.read_bytes()))
    else:
        file.unlink()
    error = error_of("", model=tmp_path / TINY.name)
    assert f"{file} " in error and reason in error and "cltts pull" in error


def test_store_of_version_1():
    pipeline = "fdsrc ! cltts model=tiny-medium ! fdsink"
    result = launch(pipeline, "One.", {"CLTTS_MODELS": DATA / "store"})
    assert result.stdout == speak("One.").tobytes()


def test_model_in_the_hugging_face_cache(tmp_path):
    repository = tmp_path / "hub/models--rhasspy--piper-voices"
    folder = repository / "snapshots/abc/en/en_US/tiny/low"
    folder.mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("abc")
    for suffix in ".onnx", ".onnx.json":
        (folder / f"en_US-tiny-low{suffix}").symlink_to(TINY.with_suffix(suffix).resolve())
    env = {"HF_HOME": tmp_path, "HF_HUB_CACHE": ""}
    result = launch("fdsrc ! cltts model=en_US-tiny-low ! fdsink", "One.", env)
    assert result.stdout == speak("One.").tobytes()


def test_missing_decoder_is_announced(tmp_path):
    """No plugin decodes a made-up codec."""
    path = tmp_path / "clip.mka"
    made = launch(
        f"audiotestsrc num-buffers=9 ! vorbisenc ! matroskamux ! filesink location={path}"
    )
    assert made.returncode == 0
    path.write_bytes(path.read_bytes().replace(b"A_VORBIS", b"A_NOSUCH"))
    with speaker(f"reference={path}", VOXCPM2) as pipeline:
        assert "could not be read as audio" in pipeline.play().wait().errors()[0]
        (missing,) = pipeline.posted("missing-plugin")
    assert missing["type"] == "decoder" and "A_NOSUCH" in missing["detail"].to_string()
