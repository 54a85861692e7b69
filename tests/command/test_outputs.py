"""`cltts say` harms no file, and leaves none that does not play."""

import os
import re
import resource
import select
import shutil
import signal
import subprocess

import numpy as np
import pytest

from media import probe, read_sound
from support import (
    RATE,
    ROOT,
    SENTENCES,
    TINY,
    VOXCPM2,
    read_cues,
    say,
    speak,
    wait_until,
    write_subtitles,
)

TEXT = "The gate is open."


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def start_book(folder, *words, **options):
    """Starts a book of hours, and waits until some seconds of it are made."""
    (folder / "book.txt").write_text(" ".join(f"{n} {s}" for n, s in enumerate(SENTENCES * 500)))
    words = ["cltts", "say", "-m", TINY, "-f", "book.txt", *words]
    process = subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, **options)
    wait_until(lambda: len(list(folder.glob("*.resume/*"))) > 5)
    return process


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        (["-m", "en_US-nobody-low", "Hi"], 3, "cltts pull"),
        (["-f", "nowhere.txt"], 3, "nowhere.txt"),
        (["--device", "abacus", "Hi"], 3, "cltts devices"),
        (["--voice", "nobody", "Hi"], 4, "nobody"),
        (["-f", TINY], 4, "encoding"),
        (["--speed", "9", "Hi"], 2, "--speed"),
        (["--set", "treble=1", "Hi"], 2, "treble"),
        (["--format", "xyz", "Hi"], 2, "mp3"),
        (["--captions", "a.txt", "Hi"], 2, ".srt"),
        (["--captions", "/nowhere/a.srt", "Hi"], 1, "folder"),
        ([ROOT / "README.md"], 2, "--file"),
        ([" "], 0, "nothing to say"),
        (["*** ..."], 0, "nothing to say"),
    ],
)
def test_run_without_speech_keeps_the_old_file(tmp_path, words, status, reason):
    (tmp_path / "old.wav").write_text("kept")
    for name in "old.wav", "new.wav":
        result = say("-o", tmp_path / name, *words)
        assert result.returncode == status and reason in result.stderr.decode()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


def test_no_output_is_an_input(tmp_path):
    clip, text, lexicon = tmp_path / "me.wav", tmp_path / "a.srt", tmp_path / "words.vtt"
    shutil.copy(VOXCPM2 / "clip.wav", clip)
    text.write_text("00:00:01,000 --> 00:00:02,000\nHi.\n")
    lexicon.write_text("Hi = high\n")
    (tmp_path / "link.wav").symlink_to(clip)
    os.link(clip, tmp_path / "same.wav")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for words in (
        ["-r", clip, "-o", clip, "Hi"],
        ["-r", clip, "-o", tmp_path / "link.wav", "Hi"],
        ["-r", clip, "-o", tmp_path / "same.wav", "Hi"],
        ["-f", text, "-o", tmp_path / "a.wav", "-c", text],
        ["--set", f"lexicon={lexicon}", "-o", tmp_path / "a.wav", "-c", lexicon, "Hi"],
    ):
        result = say(*words, model=VOXCPM2)
        assert result.returncode == 2 and b"also an input" in result.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_link_owner_and_permissions_stay(tmp_path):
    (tmp_path / "real.wav").touch(0o600)
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(tmp_path / "real.wav", *owner)
    (tmp_path / "link.wav").symlink_to("real.wav")
    assert say("-o", tmp_path / "link.wav", TEXT).returncode == 0
    assert (tmp_path / "link.wav").is_symlink() and names_in(tmp_path) == ["link.wav", "real.wav"]
    info = (tmp_path / "real.wav").stat()
    assert (info.st_mode & 0o777, info.st_uid, info.st_gid) == (0o600, *owner)
    assert len(read_sound(tmp_path / "real.wav")[0]) == len(speak(TEXT))


@pytest.mark.parametrize(
    ("extension", "number"),
    [("wav", signal.SIGINT), ("mka", signal.SIGTERM), ("m4b", signal.SIGHUP)],
)
def test_signal_leaves_a_playable_file_and_its_captions(tmp_path, extension, number):
    file = tmp_path / f"a.{extension}"
    file.write_text("old")
    (tmp_path / "a.srt").write_text("old")
    (tmp_path / "a.partial.srt").write_text("old")
    with start_book(tmp_path, "-o", file, "-c", "a.srt") as process:
        process.send_signal(number)
        told = process.communicate()[1].decode()
    assert process.returncode == 128 + number
    assert {(tmp_path / name).read_text() for name in (file, "a.srt", "a.partial.srt")} == {"old"}
    audio, captions = tmp_path / f"a.partial-2.{extension}", tmp_path / "a.partial-2.srt"
    assert audio.name in told and captions.name in told
    seconds = float(probe(audio)["format"]["duration"])
    assert 2 < seconds == pytest.approx(read_cues(captions)[-1][1], abs=0.5)


@pytest.mark.parametrize("blocked", ["a.wav", "a.srt", "a.vtt"])
def test_audio_and_captions_take_their_names_together(tmp_path, blocked):
    """A folder takes one of the three names while the text is still arriving."""
    others = sorted({"a.wav", "a.srt", "a.vtt"} - {blocked})
    (tmp_path / others[1]).write_text("old")
    words = ["cltts", "say", "-m", TINY, "-o", "a.wav", "-c", "a.srt", "-c", "a.vtt"]
    with subprocess.Popen(words, cwd=tmp_path, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(TEXT.encode())
        wait_until((tmp_path / ".a.vtt.part").exists)
        (tmp_path / blocked).mkdir()
    assert process.returncode == 1 and (tmp_path / others[1]).read_text() == "old"
    assert names_in(tmp_path) == sorted([blocked, others[1]])


@pytest.mark.parametrize("has_reader", [False, True])
def test_signal_ends_the_wait_for_a_fifo(tmp_path, has_reader):
    fifo = tmp_path / "a.srt" if not has_reader else tmp_path / "a.wav"
    os.mkfifo(fifo)
    reader = os.open(fifo if has_reader else os.devnull, os.O_RDONLY | os.O_NONBLOCK)
    words = ["cltts", "say", "-m", TINY, "-o", "a.wav", "-c", "a.srt", *SENTENCES]
    with subprocess.Popen(words, cwd=tmp_path) as process:
        wait_until(lambda: any(tmp_path.glob(".*.part")) and select.select([reader], [], [], 0)[0])
        process.terminate()
    os.close(reader)
    assert process.returncode == 143 and not any(tmp_path.glob(".*"))


def test_text_that_was_not_spoken_is_listed(tmp_path):
    text = "The gate is open. Привет, мир! Say שלום to all. 你好。"
    result = say("-o", tmp_path / "a.wav", "-c", tmp_path / "a.srt", text)
    missing = re.findall("Not spoken: (.*)", result.stderr.decode())
    assert (result.returncode, missing) == (4, ["Привет, мир!", "שלום", "你好。"])
    assert len(read_cues(tmp_path / "a.srt")) == 2 and len(read_sound(tmp_path / "a.wav")[0]) > 0
    assert say("-o", tmp_path / "b.wav", "Привет, мир!").returncode == 4
    assert names_in(tmp_path) == ["a.srt", "a.wav"]


def test_second_writer_is_refused_and_a_kill_keeps_the_old_file(tmp_path):
    (tmp_path / "a.wav").write_text("old")
    with start_book(tmp_path, "-o", "a.wav") as process:
        second = say("-o", tmp_path / "a.wav", TEXT)
        process.kill()
    assert second.returncode == 1 and b"Another cltts" in second.stderr
    assert (tmp_path / "a.wav").read_text() == "old"


def test_failure_in_the_middle_keeps_the_old_file(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    # The driver's own files are then in its cache, and not under the limit.
    assert say("-o", tmp_path / "a.wav", " ".join(SENTENCES)).returncode == 0
    before = (tmp_path / "a.wav").read_bytes()
    with start_book(tmp_path, "-o", "a.wav", preexec_fn=limit_files) as process:
        assert process.communicate()[1] and process.returncode == 1
    assert (tmp_path / "a.wav").read_bytes() == before


def test_full_disk():
    result = say("-o", "/dev/full", "--format", "wav", TEXT)
    assert result.returncode == 1 and b"space" in result.stderr


@pytest.mark.parametrize("extension", ["m4a", "aac", "mp3", "opus"])
def test_end_of_the_speech_is_kept(tmp_path, extension):
    """The tiny voice is as loud in its last samples as anywhere."""
    assert say("-o", tmp_path / f"a.{extension}", TEXT).returncode == 0
    frames, rate = read_sound(tmp_path / f"a.{extension}")
    loud = np.flatnonzero(np.abs(frames) > 0.03)
    assert (loud[-1] - loud[0]) / rate >= len(speak(TEXT)) / RATE - 0.01


@pytest.mark.long
@pytest.mark.timeout(900)
def test_wav_past_4_gb_is_rf64(tmp_path):
    hours = 28
    # A lone cue after so many hours would be taken for a mistyped one.
    cues = [(3600 * hour, 3600 * hour + 5, TEXT) for hour in range(hours + 1)]
    write_subtitles(tmp_path / "a.srt", cues)
    file = tmp_path / "a.wav"
    try:
        assert say("-f", tmp_path / "a.srt", "-o", file, patience=800).returncode == 0
        with file.open("rb") as opened:
            assert opened.read(4) == b"RF64" and file.stat().st_size > 2**32
        assert float(probe(file)["format"]["duration"]) == hours * 3600 + 5
    finally:
        file.unlink(missing_ok=True)
