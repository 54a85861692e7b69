"""`cltts dub` changes nothing that it was not asked to, or says what a container cannot hold."""

import numpy as np
import pytest

from media import decibels, ffmpeg, measure_tone, probe, read_sound
from support import TINY, command, write_subtitles

PICTURE = "-f", "lavfi", "-i", "testsrc=s=64x48:r=10:d=4"
SOUND = "-f", "lavfi", "-i", "sine=13000:r=48000:d=4"


@pytest.fixture
def dub(tmp_path):
    """Dubs a film with one short line, and returns the output's path and the messages."""
    subtitles = write_subtitles(tmp_path / "line.srt", [(0.2, 1.5, "Hi.")])

    def run(film, name, *words, status=0):
        output = tmp_path / name
        result = command("cltts", "dub", "-qm", TINY, film, subtitles, "-o", output, *words)
        assert result.returncode == status, result.stderr
        return output, result.stderr.decode()

    return run


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.long)


def make(path, *words):
    ffmpeg(*words, path)
    return path


def streams(path, kind):
    return [s for s in probe(path)["streams"] if s["codec_type"] == kind]


def frame_times(path):
    words = "-v", "error", "-select_streams", "v", "-show_entries", "packet=pts_time"
    lines = command("ffprobe", *words, "-of", "default=nw=1:nk=1", path).stdout.split()
    return np.sort([float(line) for line in lines])


@pytest.mark.parametrize(
    "second",
    [
        [],
        ["-output_ts_offset", 100],
        slow(["-output_ts_offset", 40000]),
        slow(["-mpegts_start_pid", 0x200, "-mpegts_pmt_start_pid", 0x1100]),
    ],
)
def test_joined_recordings(tmp_path, dub, second):
    codecs = "-c:v", "libx264", "-pix_fmt", "yuv420p", "-c:a", "aac"
    first = make(tmp_path / "1.ts", *PICTURE, *SOUND, *codecs)
    beep = "-f", "lavfi", "-i", "aevalsrc=0.3*sin(2*PI*900*t)*gte(t\\,2):s=48000:d=4"
    later = make(tmp_path / "2.ts", *PICTURE, *beep, *codecs, *second)
    (tmp_path / "all.ts").write_bytes(first.read_bytes() + 2 * later.read_bytes())
    output, messages = dub(tmp_path / "all.ts", "a.mp4")

    times, (frames, rate) = frame_times(output), read_sound(output)
    # FFmpeg gives the last two frames of a stream that stops only at the end of the file.
    lost = 2 if "-mpegts_start_pid" in second else 0
    assert messages == "" and len(times) == 120 - lost
    assert np.sort(np.diff(times))[: -1 if lost else None] == pytest.approx(0.1, abs=0.06)
    assert len(frames) / rate == pytest.approx(12, abs=0.2)
    # Each beep starts with the 20th frame of its recording.
    for frame in 60 - lost, 100 - lost:
        start = int((times[frame] - 1) * rate)
        onset = start + np.flatnonzero(np.abs(frames[start:, 0]) > 0.1)[0]
        assert onset / rate == pytest.approx(times[frame], abs=0.045)


@pytest.mark.long
def test_recordings_in_different_codecs_are_refused(tmp_path, dub):
    parts = [make(tmp_path / f"{c}.ts", *PICTURE, *SOUND, "-c:a", c) for c in ("mp2", "ac3")]
    (tmp_path / "all.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    output, messages = dub(tmp_path / "all.ts", "a.mkv", status=4)
    assert "different codecs" in messages and not output.exists()


@pytest.mark.parametrize(
    ("name", "status", "text"), [("a.avi", 4, "not whole"), ("a.ts", 0, "cut")]
)
def test_truncated_film(tmp_path, dub, name, status, text):
    whole = make(
        tmp_path / name, "-stream_loop", 2, "-i", make(tmp_path / "0.mkv", *PICTURE, *SOUND)
    )
    assert dub(whole, "whole.mkv")[1].count(text) == 0
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size // 376 * 188 + 7])
    assert text in dub(whole, "cut.mkv", status=status)[1]


SPEAKERS = {
    "2.1": "FL FR LFE",
    "quad": "FL FR BL BR",
    "5.0(side)": "FL FR FC SL SR",
    "5.1(side)": "FL FR FC LFE SL SR",
    "5.1": "FL FR FC LFE BL BR",
    "6.1": "FL FR FC LFE BC SL SR",
    "7.1": "FL FR FC LFE BL BR SL SR",
    "7.1(wide)": "FL FR FC LFE BL BR FLC FRC",
}


@pytest.mark.parametrize(
    ("layout", "codec", "name", "written"),
    [
        ("5.1(side)", "ac3", "a.mkv", "5.1"),
        slow("2.1", "ac3", "a.mp4", "2.1"),
        slow("2.1", "ac3", "a.opus", "5.1"),
        slow("7.1(wide)", "flac", "a.mkv", "7.1(wide)"),
        slow("5.1(side)", "ac3", "a.ts", "5.1"),
        slow("5.1(side)", "ac3", "a.opus", "5.1"),
        slow("5.1(side)", "ac3", "a.wav", "5.1(side)"),
        slow("5.1(side)", "flac", "a.mkv", "5.1(side)"),
        slow("5.0(side)", "eac3", "a.mov", "5.0"),
        slow("5.0(side)", "ac3", "a.opus", "5.1"),
        slow("quad", "libopus", "a.mkv", "quad(side)"),
        slow("6.1", "flac", "a.mkv", "6.1"),
        slow("7.1", "aac", "a.mp4", "7.1"),
    ],
)
def test_each_channel_keeps_its_sound(tmp_path, dub, layout, codec, name, written):
    speakers = SPEAKERS[layout].split()
    tones = [60 if s == "LFE" else 400 + 300 * i for i, s in enumerate(speakers)]
    source = "|".join(f"0.1*sin(2*PI*{tone}*t)" for tone in tones)
    sound = "-f", "lavfi", "-i", f"aevalsrc='{source}':c={layout}:s=48000:d=4"
    film = make(tmp_path / "film.mkv", *PICTURE, *sound, "-c:a", codec)
    output, messages = dub(film, name)

    frames, rate = read_sound(output)
    assert streams(output, "audio")[0]["channel_layout"] == written
    assert ("filled up with silence" in messages) == (frames.shape[1] > len(tones))
    places = range(len(tones))
    if frames.shape[1] > len(tones):
        places = [SPEAKERS["5.1(side)"].split().index(speaker) for speaker in speakers]
    for place, tone in zip(places, tones, strict=True):
        levels = np.array([measure_tone(c[int(2.5 * rate) :][:rate], rate, tone) for c in frames.T])
        assert decibels(levels[place] / 0.1) == pytest.approx(0, abs=0.5)
        assert np.delete(levels, place).max() < 0.002


@pytest.mark.long
def test_lossless_sound_is_untouched_where_nobody_speaks(tmp_path, dub):
    noise = "-f", "lavfi", "-i", "anoisesrc=r=44100:d=4:a=0.3:seed=1"
    film = make(tmp_path / "film.mkv", *PICTURE, *noise, "-ac", 2, "-c:a", "pcm_s24le")
    (before, rate), (after, _) = read_sound(film), read_sound(dub(film, "a.mkv")[0])
    assert np.array_equal(before[3 * rate :], after[3 * rate :])


@pytest.mark.long
def test_surround_that_a_format_cannot_hold_is_reported(tmp_path, dub):
    film = make(tmp_path / "film.mkv", *PICTURE, *SOUND, "-ac", 6, "-c:a", "ac3")
    assert "5.1(side), so it is mixed into stereo" in dub(film, "a.mp3")[1]


def rotation(path):
    return [side["rotation"] % 360 for side in streams(path, "video")[0].get("side_data_list", [])]


@pytest.mark.parametrize("degrees", [90, slow(180), slow(270)])
def test_rotation(tmp_path, dub, degrees):
    plain = make(tmp_path / "plain.mp4", *PICTURE, *SOUND)
    film = make(
        tmp_path / "film.mp4", "-i", plain, "-c", "copy", "-metadata:s:v", f"rotate={degrees}"
    )
    matroska, messages = dub(film, "a.mkv")
    assert messages == "" and rotation(matroska) == rotation(film) != []
    assert rotation(dub(matroska, "b.mkv")[0]) == rotation(film)
    assert "the rotation" in dub(film, "a.ts")[1]


@pytest.mark.long
def test_aspect_ratio_and_3d(tmp_path, dub):
    words = "-c", "copy", "-aspect", 2, "-metadata:s:v", "stereo_mode=left_right"
    film = make(tmp_path / "film.mkv", "-i", make(tmp_path / "0.mkv", *PICTURE, *SOUND), *words)
    output, messages = dub(film, "a.mkv")
    (before,), (after,) = streams(film, "video"), streams(output, "video")
    for key in "display_aspect_ratio", "side_data_list":
        assert after[key] == before[key] and messages == ""


def test_cover_chapters_tags_and_other_tracks(tmp_path, dub):
    cover = make(tmp_path / "cover.jpg", "-f", "lavfi", "-i", "color=s=32x32", "-frames:v", 1)
    (tmp_path / "tags").write_text(
        ";FFMETADATA1\ntitle=Mill\nmood=calm\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=4\ntitle=One\n"
    )
    words = [*PICTURE, *SOUND, "-i", tmp_path / "tags", "-map", 0, "-map", 1, "-map", 1]
    words += ["-map_metadata", 2, "-c:a", "aac", "-metadata:s:a:1", "language=ger"]
    film = make(
        tmp_path / "f.mkv", *words, "-attach", cover, "-metadata:s:t", "mimetype=image/jpeg"
    )

    def check(path):
        about = probe(path)
        assert (
            ffmpeg("-i", path, "-map", "0:v:1", "-c", "copy", "-f", "mjpeg", "-")
            == cover.read_bytes()
        )
        assert streams(path, "video")[1]["disposition"]["attached_pic"] == 1
        assert streams(path, "audio")[1]["tags"]["language"] == "ger"
        assert (about["format"]["tags"]["title"], len(about["chapters"])) == ("Mill", 1)

    matroska, messages = dub(film, "a.mkv")
    assert messages == ""
    mp4, messages = dub(film, "a.mp4")
    assert "left out: the tag MOOD." in messages
    again, messages = dub(mp4, "b.mkv")
    assert messages == ""
    for path in matroska, mp4, again:
        check(path)
    messages = dub(film, "a.ts")[1]
    assert "cover is mjpeg" in messages and "the chapters" in messages
