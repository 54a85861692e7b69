"""`cltts dub`. FFmpeg makes the films, and reads the results."""

import json
import os
import re
import signal
import subprocess

import numpy as np
import pytest

from media import decibels, ffmpeg, measure_tone, probe, read_sound
from support import DATA, KOKORO, SPEAKERS, TINY, command, say, wait_until, write_subtitles

FILES = DATA / "subtitles"
RAW = "-o", "-", "--format", "raw"
# The tiny voice has next to nothing at this frequency.
TONE = 13000


def make_film(path, *words, seconds=10):
    picture = f"testsrc=s=64x48:r=5:d={seconds}"
    sound = f"aevalsrc=0.3*sin(2*PI*{TONE}*t):s=48000:d={seconds}"
    ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound, *words, path)
    return path


def dub(*words, model=TINY, **rest):
    return command("cltts", "dub", "--model", model, *words, **rest)


def packets(path, track):
    return ffmpeg("-i", path, "-map", f"0:{track}", "-c", "copy", "-f", "md5", "-")


def level(frames, rate, second):
    return measure_tone(frames[int(second * rate) :][: rate // 4], rate, TONE)


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return make_film(tmp_path_factory.mktemp("film") / "film.mp4", "-ac", 2, "-b:a", "200k")


@pytest.mark.parametrize(("words", "reduction"), [([], 12), (["--duck", 20], 20)])
def test_voice_over_the_film(tmp_path, film, words, reduction):
    subtitles = write_subtitles(tmp_path / "a.srt", [(2, 4, "The gate is open."), (7, 9, "Come.")])
    result = dub(film, subtitles, "-o", tmp_path / "a.mp4", "--progress", *words)
    assert result.returncode == 0 and re.search(rb"100%.*\n.*in time", result.stderr)
    assert packets(tmp_path / "a.mp4", "v") == packets(film, "v")

    (frames, rate), (original, _) = read_sound(tmp_path / "a.mp4"), read_sound(film)
    assert (rate, frames.shape[1]) == (48000, 2) and abs(len(frames) - len(original)) <= 1024
    for channel in frames.T:
        ratios = [level(original[:, 0], rate, s) / level(channel, rate, s) for s in (1, 2.2, 5)]
        assert decibels(np.array(ratios)) == pytest.approx([0, reduction, 0], abs=0.7)
    # Four samples hold about one period of the tone, so their mean leaves the voice.
    voice = np.convolve(frames[:, 0], np.hanning(24) / 12, "same")
    assert np.flatnonzero(np.abs(voice[1000:]) > 0.01)[0] + 1000 == pytest.approx(2 * rate, abs=480)


def test_own_track_speakers_and_the_original(tmp_path):
    tracks = "-i", FILES / "styled.ass", "-c:a", "ac3", "-ac", 6
    film = make_film(tmp_path / "film.mkv", *tracks)
    assert dub(film, "--list-speakers").stdout == b"Ann\nBob\n"
    mapping = "--speaker", "ann=2", "--speaker", "Bobb=1"
    result = dub(film, "-o", tmp_path / "a.mkv", "--keep-original", *mapping, model=SPEAKERS)
    assert result.returncode == 0 and b"Speaker Ann: 2" in result.stderr
    assert b"Bobb is given a voice, but never speaks. Did you mean Bob?" in result.stderr

    streams = probe(tmp_path / "a.mkv")["streams"]
    assert [s["codec_name"] for s in streams] == ["h264", "aac", "ac3", "ass"]
    assert [(s["channels"], s["disposition"]["default"]) for s in streams[1:3]] == [(6, 1), (6, 0)]
    assert packets(tmp_path / "a.mkv", "a:1") == packets(film, "a")


def test_report_of_late_and_fast_cues(tmp_path, film):
    long = "This sentence is far too long for the time that it has."
    cues = [(1, 1.5, long), (1.5, 6, "Late."), (8, 9, "Fine.")]
    subtitles = write_subtitles(tmp_path / "a.vtt", cues).read_bytes()
    result = dub(film, "-", "-o", tmp_path / "a.mkv", stdin=subtitles)
    assert result.returncode == 0
    heading, fast, late, last = result.stderr.decode().splitlines()[-4:]
    assert "2 of 3 cues" in heading and "Wrote" in last
    assert re.fullmatch(rf'  00:00:01.000  sped up 1.50 times  \S+ s past its end  "{long}"', fast)
    assert re.fullmatch(r'  00:00:01.500  \d.\d\d s late  "Late."', late)


@pytest.mark.parametrize(
    ("words", "note"), [([], "s past its end"), (["--set", "overflow=clip"], "clipped")]
)
def test_report_of_overruns_and_clipped_cues(tmp_path, film, words, note):
    subtitles = write_subtitles(tmp_path / "a.srt", [(1, 1.2, "The gate is open."), (8, 9, "Go.")])
    result = dub(film, subtitles, "-o", tmp_path / "a.mkv", *words)
    assert result.returncode == 0 and b"Every cue" not in result.stderr
    assert f'{note}  "The gate is open."' in result.stderr.decode()


def test_silent_film_and_speech_past_its_end(tmp_path):
    film = make_film(tmp_path / "film.webm", "-an", seconds=2)
    result = dub(film, FILES / "no-numbers.srt", "-o", tmp_path / "a.webm")
    assert result.returncode == 0 and b"after the film's end" in result.stderr
    frames, rate = read_sound(tmp_path / "a.webm")
    assert np.abs(frames[4 * rate :]).max() > 0.05


def test_say_reads_subtitles_from_a_film_and_from_a_pipe(tmp_path):
    file = FILES / "no-blank-lines.srt"
    expected = say("-f", file, *RAW).stdout
    assert expected and say(*RAW, stdin=file.read_bytes()).stdout == expected
    for name, codec in ("a.mp4", "mov_text"), ("a.mkv", "ass"):
        film = make_film(tmp_path / name, "-i", file, "-c:s", codec, "-an")
        assert say("-f", film, *RAW).stdout == expected


def embed_captions(path, folder):
    """A broadcast whose picture carries the captions of an SCC file."""
    pairs = re.findall(r"\b[0-9a-f]{4}\b", path.read_text())
    frames = ["8080"] * 10 + pairs[:-2] + ["8080"] * 30 + pairs[-2:] + ["8080"] * 10
    ffmpeg("-f", "lavfi", "-i", "color=s=32x32:r=30", "-frames:v", len(frames), folder / "a.m2v")
    # ATSC A/53 user data goes before the first slice of each MPEG-2 picture.
    first, *rest = (folder / "a.m2v").read_bytes().split(b"\0\0\1\1")
    data = [b"\0\0\1\xb2GA94\3\x41\xff\xfc" + bytes.fromhex(pair) + b"\xff" for pair in frames]
    parts = [user + b"\0\0\1\1" + slices for user, slices in zip(data, rest, strict=True)]
    (folder / "a.m2v").write_bytes(first + b"".join(parts))
    ffmpeg("-fflags", "+genpts", "-i", folder / "a.m2v", "-c", "copy", folder / "a.ts")
    return folder / "a.ts"


def test_closed_captions(tmp_path, film):
    scc, captions = FILES / "captions.scc", tmp_path / "a.json"
    ffmpeg("-i", film, "-i", scc, "-c", "copy", "-map", 0, "-map", 1, tmp_path / "a.mov")
    for source in scc, embed_captions(scc, tmp_path):
        assert say("-f", source, *RAW, "-c", captions).returncode == 0
        assert spoken(captions) == ["Hello there."]
    assert dub(tmp_path / "a.mov", "-o", tmp_path / "b.mov", "-c", captions).returncode == 0
    assert spoken(captions) == ["Hello there."]
    assert json.loads(captions.read_text())["sentences"][0]["start"] == pytest.approx(1.2, abs=0.3)


def spoken(captions):
    return [sentence["text"] for sentence in json.loads(captions.read_text())["sentences"]]


@pytest.fixture(scope="module")
def many_tracks(tmp_path_factory, film):
    folder = tmp_path_factory.mktemp("tracks")
    words, tags = ["-i", film], ["-map", 0, "-t", 3]
    tracks = ("fre", "Bonjour.", "default"), ("eng", "Exit.", "forced"), ("eng", "Hello.", "0")
    for i, (language, text, flag) in enumerate(tracks):
        words += "-i", write_subtitles(folder / f"{i}.srt", [(1, 2, text)])
        tags += "-map", i + 1, f"-metadata:s:s:{i}", f"language={language}"
        tags += f"-disposition:s:{i}", flag
    ffmpeg(*words, *tags, "-c", "copy", folder / "all.mkv")
    ffmpeg(
        "-i", folder / "all.mkv", "-map", "0:a", "-map", "0:s:0", "-c", "copy", folder / "fr.mkv"
    )
    return folder


@pytest.mark.parametrize(
    ("words", "text", "tag"),
    [
        ([], "Hello.", "eng"),
        (["--subtitle-track", "en"], "Hello.", "eng"),
        (["--subtitle-track", "fra"], "Bonjour.", "fra"),
    ],
)
def test_choice_of_subtitles(tmp_path, many_tracks, words, text, tag):
    output, captions = tmp_path / "a.mkv", tmp_path / "a.json"
    result = dub(many_tracks / "all.mkv", "-o", output, "-c", captions, *words)
    assert result.returncode == 0 and spoken(captions) == [text]
    assert probe(output)["streams"][1]["tags"]["language"] == tag
    assert (b"the voice reads en" in result.stderr) == (tag == "fra")


@pytest.mark.parametrize(("blend", "status"), [("ff_siwis+af_heart", 0), ("af_heart+ff_siwis", 4)])
def test_blend_reads_its_first_voices_language(tmp_path, many_tracks, blend, status):
    result = dub(many_tracks / "fr.mkv", "-o", tmp_path / "a.mkv", "-v", blend, model=KOKORO)
    assert (result.returncode, b"the voice reads en" in result.stderr) == (status, status == 4)


def test_voice_for_the_subtitles(tmp_path, many_tracks):
    film, output = many_tracks / "fr.mkv", tmp_path / "a.mkv"
    result = dub(film, "-o", output)
    assert result.returncode == 4 and b"language fr, and the voice reads en" in result.stderr

    def run():
        return command("cltts", "dub", film, "-o", output, env={"CLTTS_MODELS": tmp_path})

    result = run()
    assert result.returncode == 3 and b"cltts pull" in result.stderr and not output.exists()
    config = json.loads(TINY.with_suffix(".onnx.json").read_text())
    config["espeak"]["voice"], config["language"] = "fr", {"code": "fr_FR"}
    (tmp_path / "fr_FR-tiny-low").mkdir()
    (tmp_path / "fr_FR-tiny-low/fr_FR-tiny-low.onnx").write_bytes(TINY.read_bytes())
    (tmp_path / "fr_FR-tiny-low/fr_FR-tiny-low.onnx.json").write_text(json.dumps(config))
    assert run().returncode == 0 and probe(output)["streams"][0]["tags"]["language"] == "fra"


def test_cues_far_beyond_the_film(tmp_path, film):
    cues = [(1, 2, "One."), (999 * 3600 + 4, 999 * 3600 + 5, "Two."), (9, 40, "Three.")]
    subtitles = write_subtitles(tmp_path / "a.srt", [*cues, (6000, 6002, "Four.")])
    result = dub(film, subtitles, "-o", tmp_path / "a.mkv", "-c", tmp_path / "a.json")
    assert result.returncode == 4 and b"Not spoken: Four." in result.stderr
    assert b"Every cue" not in result.stderr
    assert spoken(tmp_path / "a.json") == ["One.", "Two.", "Three."]
    assert float(probe(tmp_path / "a.mkv")["format"]["duration"]) == pytest.approx(10, abs=0.1)


def test_speakers_of_a_file_with_carriage_returns(tmp_path):
    text = (FILES / "speaker-carries.vtt").read_text().replace("\n", "\r")
    (tmp_path / "a.vtt").write_bytes(text.encode())
    assert dub(tmp_path / "a.vtt", "--list-speakers").stdout == b"Ann\nBob\n"


def test_refusals_leave_no_file(tmp_path, film):
    subtitles, output = FILES / "nested.srt", tmp_path / "out" / "a.mkv"
    output.parent.mkdir()
    whole = make_film(tmp_path / "whole.mkv").read_bytes()
    (tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    for words, status, reason in (
        ([film, subtitles, "-o", film], 2, "also an input"),
        ([subtitles, film, "-o", output], 2, "film comes first"),
        ([film, "-o", output], 4, "no subtitles"),
        ([film, subtitles, "-o", output.with_suffix(".webm")], 4, ".mkv"),
        ([film, subtitles, "-o", output, "--audio-track", 2], 4, "--audio-track"),
        ([tmp_path / "cut.mkv", subtitles, "-o", output], 4, "not whole"),
    ):
        result = dub(*words)
        assert result.returncode == status and reason in result.stderr.decode()
    assert list(output.parent.iterdir()) == []


def make_long_film(folder, film, minutes, extension="mp4"):
    path = folder / f"{minutes}.{extension}"
    ffmpeg("-stream_loop", 6 * minutes - 1, "-i", film, "-c", "copy", path)
    cues = [(second, second + 3, f"It is {second}.") for second in range(0, 60 * minutes, 6)]
    return path, write_subtitles(folder / f"{minutes}.srt", cues)


def test_signal_leaves_a_playable_film(tmp_path, film):
    words = ["cltts", "dub", "-m", TINY, *make_long_film(tmp_path, film, 20), "-o", "a.mp4"]
    part = tmp_path / ".a.mp4.part"
    with subprocess.Popen(words, cwd=tmp_path) as process:
        wait_until(lambda: part.exists() and part.stat().st_size > 100_000)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 143
    picture, sound = (float(s["duration"]) for s in probe(tmp_path / "a.partial.mp4")["streams"])
    assert 1 < sound == pytest.approx(picture, abs=1)


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_two_hours_in_flat_memory(tmp_path, film):
    def measure(minutes):
        """The peak memory in kB."""
        # An MP4 has an index of all its packets, which libavformat holds whatever we do.
        source, subtitles = make_long_film(tmp_path, film, minutes, "mkv")
        output, captions = tmp_path / "a.mkv", tmp_path / "a.srt"
        words = "cltts", "dub", "-qm", TINY, source, subtitles, "-o", output, "-c", captions
        with subprocess.Popen(words) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0 and captions.read_text().count("-->") == 10 * minutes
        assert packets(output, "v") == packets(source, "v")
        lengths = [float(probe(path)["format"]["duration"]) for path in (output, source)]
        assert lengths[0] == pytest.approx(lengths[1], abs=0.1)
        return usage.ru_maxrss

    # The first run may compile kernels, which takes more memory than all else.
    _, short, long = map(measure, (1, 12, 120))
    print(f"peak memory: {short} kB for 12 minutes, {long} kB for two hours")
    assert long < 1.1 * short
