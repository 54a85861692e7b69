"""`cltts say` makes only the sentences that its work folder lacks, and gives the same book."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from media import ffmpeg, probe, read_sound
from support import KOKORO, SENTENCES, TINY, VOXCPM2, command, say, speak_s16, wait_until

LINES = SENTENCES[:4]


def make(folder, lines, *words, name="a.wav", model=TINY):
    """Returns the samples with the captions, and how many utterances had to be made."""
    (folder / "book.md").write_text("\n\n".join(lines))
    words = "-f", folder / "book.md", "-o", folder / name, "-c", folder / "a.json", *words
    result = say(*words, model=model, env={"GST_DEBUG": "cltts*:5"})
    assert result.returncode == 0
    samples = ffmpeg("-i", folder / name, "-f", "md5", "-")
    return (samples, (folder / "a.json").read_text()), result.stderr.count(b"work folder lacks")


@pytest.mark.parametrize(("model", "extension"), [(TINY, "m4b"), (KOKORO, "wav"), (VOXCPM2, "wav")])
def test_run_after_a_kill_gives_the_same_book(tmp_path, model, extension):
    lines = ["# One", *LINES, "# Two", *SENTENCES[4:8]]
    whole, n_all = make(tmp_path, lines, name=f"whole.{extension}", model=model)
    cut, folder = tmp_path / f"cut.{extension}", tmp_path / f"cut.{extension}.resume"
    (tmp_path / "long.md").write_text("\n\n".join([*lines, *(f"Line {n}." for n in range(9999))]))
    words = "cltts", "say", "-m", model, "-f", tmp_path / "long.md", "-o", cut
    with subprocess.Popen(words) as run:
        wait_until(lambda: len(list(folder.glob("?" * 64))) >= 5)
        run.kill()
    again, n_made = make(tmp_path, lines, name=cut.name, model=model)
    assert again == whole and n_made <= n_all - 5 and not folder.exists()
    assert probe(cut)["chapters"] == probe(tmp_path / f"whole.{extension}")["chapters"]


def test_only_what_changed_is_made_again(tmp_path):
    folder = tmp_path / "a.wav.resume"
    assert make(tmp_path, [*LINES, "Ask Tadhg."], "--keep-work")[1] == 5
    (tmp_path / "names.txt").write_text("Tadhg = tige\n")
    edited = ["A new start.", *LINES[1:], "Ask Tadhg."]
    words = "--set", f"lexicon={tmp_path}/names.txt", "--pitch", 1
    mended, n_made = make(tmp_path, edited, *words, "--resume")
    entries = sorted(folder.glob("?" * 64))
    assert n_made == 2 and len(entries) == 5

    entries[0].write_bytes(entries[0].read_bytes()[:-9])
    entries[1].write_bytes(entries[2].read_bytes())
    assert make(tmp_path, edited, *words) == (mended, 2)
    assert make(tmp_path, edited, *words, "--restart") == (mended, 5) and not folder.exists()


@pytest.mark.long
@pytest.mark.parametrize(
    ("model", "words"),
    [
        (TINY, ["--seed", 1]),
        (TINY, ["--speed", 1.2]),
        (TINY, ["--set", "temperature=0.5"]),
        (VOXCPM2, ["--set", "steps=3"]),
        (VOXCPM2, ["--reference", VOXCPM2 / "clip.wav"]),
    ],
)
def test_other_setting_is_made_again(tmp_path, model, words):
    make(tmp_path, LINES[:1], "--keep-work", model=model)
    assert make(tmp_path, LINES[:1], *words, model=model)[1] == 1


def test_changed_voice_file_is_made_again(tmp_path):
    model = shutil.copytree(KOKORO, tmp_path / "kokoro")
    mine, words = model / "voices/af_mine.bin", ("--keep-work", "-v", "af_mine")
    table = np.fromfile(model / "voices/af_heart.bin", np.float32)
    table.tofile(mine)
    first = make(tmp_path, LINES[:1], *words, model=model)[0]
    (0.9 * table).tofile(mine)
    second, n_made = make(tmp_path, LINES[:1], *words, model=model)
    assert n_made == 1 and second != first


def test_stopped_work_outlives_a_run_of_other_chapters(tmp_path):
    lines, folder = ["# One", LINES[0], "# Two", LINES[1]], tmp_path / "a.wav.resume"
    make(tmp_path, lines, "--keep-work")
    (folder / "keep").unlink()
    assert make(tmp_path, lines, "--chapters", 2)[1] == 0 and len(os.listdir(folder)) == 2


def test_random_takes_are_kept_and_each_repeat_has_its_own(tmp_path):
    first, n_made = make(tmp_path, LINES[:1] * 2, "--seed", -1, "--keep-work")
    assert n_made == len(list(tmp_path.glob("*.resume/" + "?" * 64))) == 2
    assert make(tmp_path, LINES[:1] * 2, "--seed", -1) == (first, 0)


def test_folder_is_small_private_and_true_to_the_voice(tmp_path):
    (tmp_path / "a.wav").touch(0o600)
    make(tmp_path, [" ".join(LINES)], "--keep-work")
    folder = tmp_path / "a.wav.resume"
    assert {file.stat().st_mode & 0o077 for file in (folder, *folder.iterdir())} == {0}
    exact = np.frombuffer(speak_s16(" ".join(LINES)), np.int16) / 32768
    rounded = read_sound(tmp_path / "a.wav")[0].ravel()
    assert np.std(rounded - exact) < np.std(exact) * 10 ** (-65 / 20)
    # The tiny voice is noise, which compresses less than speech.
    assert sum(file.stat().st_size for file in folder.iterdir()) < len(exact) * 13 / 8


def test_folder_of_the_old_kind_is_named_before_it_is_replaced(tmp_path):
    folder = tmp_path / "a.wav.resume"
    folder.mkdir()
    (folder / "journal").write_text("cltts-resume, version=(int)1;\n")
    (folder / "audio").write_bytes(bytes(1000))
    (folder / "notes.txt").write_text("mine")
    (tmp_path / "a.txt").write_text(LINES[0])
    result = say("-f", tmp_path / "a.txt", "-o", tmp_path / "a.wav")
    assert result.returncode == 0 and b"older version" in result.stderr
    assert os.listdir(folder) == ["notes.txt"]


def test_folder_gives_its_room_to_the_output(tmp_path):
    """The disk is a tmpfs of its own. A filler leaves it too little room for the second book."""
    (tmp_path / "disk").mkdir()
    (tmp_path / "a.txt").write_text(" ".join(SENTENCES[:8]))
    speak = f"cltts say -m {TINY} -f ../a.txt -o a.raw"
    script = f"""set -e; mount -t tmpfs -o size=80m none "$0"; cd "$0"
        {speak} --keep-work; cksum a.raw; free=$(($(stat -c %s a.raw) * 3 / 4)); rm a.raw
        fallocate -l $(($(stat -f -c '%a * %S' .) - free)) filler
        {speak}; cksum a.raw"""
    result = command("unshare", "-rm", "sh", "-c", script, tmp_path / "disk")
    sums = re.findall(rb"\d+ \d+", result.stdout)
    assert result.returncode == 0 and sums[0] == sums[1] and b"nearly full" in result.stderr
