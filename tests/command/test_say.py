"""`cltts say`, and the examples."""

import fcntl
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

from support import (
    RATE,
    ROOT,
    SENTENCES,
    SPEAKERS,
    TINY,
    VOXCPM2,
    Gst,
    command,
    decode,
    launch,
    read_cues,
    say,
    speak,
    speak_s16,
    speaker,
    write_subtitles,
)

TEXT = "Café au lait is $5. Yes!"
RAW = "-o", "-", "--format", "raw"


def test_every_way_in(tmp_path):
    (tmp_path / "a b.txt").write_text(TEXT.replace(". ", ".\r\n"), "utf-16")
    results = [
        say(*RAW, *TEXT.split(), env={"LC_ALL": "C"}),
        say(*RAW, "--", TEXT),
        say(*RAW, stdin=TEXT.encode()),
        say(*RAW, "-", stdin=TEXT.encode()),
        say(*RAW, "--file", tmp_path / "a b.txt", "--encoding", "UTF-16"),
        say(*RAW, "--ssml", f"<speak>{TEXT}</speak>"),
    ]
    assert {(r.returncode, r.stdout, r.stderr) for r in results} == {(0, speak_s16(TEXT), b"")}


def test_wav_in_a_pipe_has_one_header():
    assert say("-o", "-", TEXT).stdout[44:] == speak_s16(TEXT)


def test_options_are_properties():
    result = say(*RAW, "-v", 2, "--speed", 1.5, "--set", "sentence-pause=7", TEXT, model=SPEAKERS)
    assert result.stdout == speak_s16(TEXT, "voice-id=2 speed=1.5 sentence-pause=7", SPEAKERS)


def test_subtitles(tmp_path):
    file = write_subtitles(tmp_path / "film.SRT", [(1, 2, "<i>One.</i>"), (5, 6, "Two.")])
    rest = f"subparse ! cltts model={TINY} loudness=-18 ! audio/x-raw,format=S16LE ! fdsink"
    assert say(*RAW, "-f", file).stdout == launch(f"filesrc location={file} ! {rest}").stdout != b""


@pytest.mark.parametrize("extension", ["srt", "vtt"])
def test_subtitles_as_people_save_them(tmp_path, extension):
    file = write_subtitles(tmp_path / f"a.{extension}", [(1, 2, "A café."), (3, 4, "Two\nlines.")])
    rest = f"subparse ! cltts model={TINY} loudness=-18 ! audio/x-raw,format=S16LE ! fdsink"
    clean, expected = file.read_text(), launch(f"filesrc location={file} ! {rest}").stdout
    for end, encoding in ("\r", "UTF-8"), (" \t\r\n", "UTF-16"), (" \n", "WINDOWS-1252"):
        file.write_bytes(clean.replace("\n", end).encode(encoding))
        assert say(*RAW, "-f", file, "-e", encoding).stdout == expected != b""
    refused = say(*RAW, "-f", file)
    assert refused.returncode == 4 and b"encoding" in refused.stderr


@pytest.mark.parametrize("extension", ["wav", "MP3", "opus", "ogg", "flac", "webm", "mka", "aiff"])
def test_format_by_extension(tmp_path, extension):
    file = tmp_path / f'a "b" ! c.{extension}'
    file.write_bytes(bytes(1_000_000))
    assert say("-o", file, TEXT).returncode == 0 and file.stat().st_size < 500_000
    samples, rate = decode(file.read_bytes())
    assert len(samples) / rate == pytest.approx(len(speak(TEXT)) / RATE, abs=0.1)


def test_speakers(tmp_path):
    """The sound card is a pipe. As any card does, it may skip audio that comes too late."""
    card = f'pcm.!default {{ type file; file "{tmp_path}/heard"; slave.pcm {{ type null }} }}'
    (tmp_path / "alsa").write_text(card)
    env = {"ALSA_CONFIG_PATH": tmp_path / "alsa", "GST_PLUGIN_FEATURE_RANK": "alsasink:MAX"}
    env |= {"GST_DEBUG": "GST_SCHEDULING:5", "GST_DEBUG_NO_COLOR": 1}
    os.mkfifo(tmp_path / "heard")
    card, data = os.open(tmp_path / "heard", os.O_RDWR | os.O_NONBLOCK), b""
    fcntl.fcntl(card, fcntl.F_SETPIPE_SZ, 4096)
    with ThreadPoolExecutor() as pool:
        result = pool.submit(say, TEXT, env=env)
        while not result.done():
            time.sleep(1024 / RATE)
            with suppress(BlockingIOError):
                data += os.read(card, 4096)
    assert result.result().returncode == 0
    heard = np.frombuffer(data, np.float32)
    expected = speak(TEXT, "loudness=-18")
    pattern = r"alsa:sink> calling chainfunction.* size (\d+),.* flags (\w+)"
    buffers = re.findall(pattern, result.result().stderr.decode())
    assert sum(int(size) for size, _ in buffers) == expected.nbytes
    # The sink would skip a gap, and end before its time.
    assert not any(int(flags, 16) & Gst.BufferFlags.GAP for _, flags in buffers)
    assert heard.any() and np.isin(heard, [0, *expected]).all()

    env = {"GST_PLUGIN_FEATURE_RANK": "alsasink:0,pulsesink:0,openalsink:0,osssink:0,oss4sink:0"}
    env["GST_PLUGIN_FEATURE_RANK"] += ",jackaudiosink:0,pipewiresink:0"
    result = say(TEXT, env=env)
    assert result.returncode == 3 and b"speech.wav" in result.stderr


@pytest.mark.parametrize("extension", ["srt", "vtt"])
def test_captions_have_the_written_text_at_its_times(tmp_path, extension):
    file = tmp_path / f"a.{extension}"
    assert say(*RAW, "--captions", file, TEXT).returncode == 0
    with speaker() as pipeline:
        spoken = pipeline.play().push(TEXT, end=True).finish().posted("cltts-utterance")
    times = np.array([(m["pts"], m["pts"] + m["actual-duration"]) for m in spoken]) / Gst.SECOND
    assert np.array(read_cues(file)) == pytest.approx(times, abs=0.001)
    assert re.findall(r"-->.*\n(.*)", file.read_text()) == ["Café au lait is $5.", "Yes!"]


@pytest.mark.parametrize("model", [TINY, VOXCPM2])
def test_long_sentence_is_captioned_in_parts(tmp_path, model):
    text = "“" + ", ".join(line.rstrip(".?!") for line in SENTENCES[:4]) + ".”"
    assert say(*RAW, "--captions", tmp_path / "a.vtt", text, model=model).returncode == 0
    parts = re.findall(r"-->.*\n(.*)", (tmp_path / "a.vtt").read_text())
    assert " ".join(parts).strip('“”"') == text[1:-1] and max(map(len, parts)) <= 84
    times = np.ravel(read_cues(tmp_path / "a.vtt"))
    assert len(times) == 2 * len(parts) and all(np.diff(times) >= 0)


def test_text_stays_text_in_captions(tmp_path):
    text = "a <b>b</b> & {\\an8} c --> d"
    for name in "a.srt", "a.vtt":
        say(*RAW, "--captions", tmp_path / name, "--set", "normalize=false", text)
    assert "a &lt;b&gt;b&lt;/b&gt; &amp; {\\an8} c --&gt; d" in (tmp_path / "a.vtt").read_text()
    line = (tmp_path / "a.srt").read_text().splitlines()[2]
    assert line.replace("\u2060", "") == text and not re.search(r"<[/b]|{\\|-->", line)


def test_progress():
    shown = say(*RAW, "--progress", TEXT).stderr.decode()
    assert re.search(r"\r\[#+\] 100%  0:00:0\d of speech *\n$", shown)


def test_line_of_a_pipe_that_pauses_is_spoken():
    words = ["cltts", "say", "-m", TINY, *RAW]
    expected = speak_s16("disk is full")
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"disk is full\n")
        process.stdin.flush()
        assert process.stdout.read(len(expected)) == expected
        assert process.communicate(b"and so on")[0] and process.returncode == 0


def test_word_times_in_captions(tmp_path):
    captions = "-c", tmp_path / "a.json", "-c", tmp_path / "a.vtt", "--word-times"
    assert say(*RAW, *captions, TEXT).returncode == 0
    with speaker() as pipeline:
        started = pipeline.play().push(TEXT, end=True).finish().posted("cltts-started")
    expected = [word for message in started for word in message["words"]]
    sentences = json.loads((tmp_path / "a.json").read_text())["sentences"]
    words = [word for sentence in sentences for word in sentence["words"]]
    assert [word["text"] for word in words] == ["Café", "au", "lait", "is", "$5", "Yes"]
    for end in "start", "end":
        times = [word[end] / Gst.SECOND for word in expected]
        assert [word[end] for word in words] == pytest.approx(times, abs=0.001)
    stamps = re.findall(r"<00:00:([\d.]+)>", (tmp_path / "a.vtt").read_text())
    assert list(map(float, stamps)) == [word["start"] for word in words]


def test_captions_keep_what_is_not_spoken(tmp_path):
    text = "A well-known 🙂 e-mail, at 5% or so"
    assert say(*RAW, "-c", tmp_path / "a.srt", text).returncode == 0
    assert (tmp_path / "a.srt").read_text().splitlines()[2] == text


def test_loudness_can_be_off():
    assert say(*RAW, "--loudness", "off", TEXT).stdout == speak_s16(TEXT, "loudness=0")


def test_python_example():
    """The first word's line shows that the first piece, with half a character, has been read."""
    rest = f"cltts name=voice model={TINY} turn-timeout=60000 ! fakesink sync=true"
    words = [sys.executable, ROOT / "gst/examples/agent.py", rest]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as app:
        app.stdin.write(b"Hello! The caf\xc3")
        assert app.stdout.readline().endswith(b"Hello\n")
        shown = app.communicate(b"\xa9 costs $5.")[0].decode()
    assert re.findall(r"\d s  (.*)", shown) == ["The", "café", "costs", "$5"]
    assert app.returncode == 0
    assert b"cltts pull" in command(*words[:2], "cltts model=nobody ! fakesink").stderr
