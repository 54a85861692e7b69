"""`cltts dub --mode`, `--background`, and sentences that run over several cues."""

import json
import random

import numpy as np
import pytest

from media import decibels, ffmpeg, measure_tone, probe, read_sound
from support import DATA, RATE, TINY, command, write_subtitles

# The tiny voice has next to nothing at these frequencies.
TONE, MUSIC = 13000, 11000


def make_film(path, layout="stereo", tone=TONE):
    sound = f"aevalsrc=0.1*sin(2*PI*{tone}*t):c={layout}:s=48000:d=8"
    picture = "-f", "lavfi", "-i", "color=s=16x16:r=2:d=8"
    ffmpeg(*picture, "-f", "lavfi", "-i", sound, "-c:a", "flac", path)
    return path


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return make_film(tmp_path_factory.mktemp("film") / "film.mkv")


def dub(film, folder, cues, *words):
    subtitles = write_subtitles(folder / "a.srt", cues) if isinstance(cues, list) else cues
    outputs = "-o", folder / "a.mkv", "-c", folder / "a.json"
    result = command("cltts", "dub", "-m", TINY, film, subtitles, *outputs, *words)
    sentences = json.loads((folder / "a.json").read_text())["sentences"]
    return result, sentences


def levels(path, second, tone=TONE):
    """Each channel's level of a tone, in dB from the film's."""
    frames, rate = read_sound(path)
    part = frames[int(second * rate) :][: rate // 5]
    return decibels(np.array([measure_tone(channel, rate, tone) for channel in part.T]) / 0.1)


@pytest.mark.parametrize(
    ("layout", "lowered"), [("stereo", [-12, -12]), ("5.1(side)", [0, 0, -12, 0, 0, 0])]
)
def test_replace_keeps_the_old_line_down(tmp_path, layout, lowered):
    film = make_film(tmp_path / "film.mkv", layout)
    cues = [(1, 4, "Hi."), (6, 7.5, "[door slams]")]
    result, sentences = dub(film, tmp_path, cues, "--mode", "replace")
    assert result.returncode == 0 and sentences[0]["end"] < 3
    assert levels(tmp_path / "a.mkv", 3.8) == pytest.approx(lowered, abs=0.1)
    for second in 0.6, 4.5, 6.5:
        assert levels(tmp_path / "a.mkv", second) == pytest.approx([0] * len(lowered), abs=0.1)


def test_background_takes_the_place_of_the_sound(tmp_path, film):
    music = tmp_path / "music.wav"
    ffmpeg("-f", "lavfi", "-i", f"aevalsrc=0.1*sin(2*PI*{MUSIC}*t):c=stereo:s=44100:d=20", music)
    words = "--mode", "replace", "--background", music
    assert dub(film, tmp_path, [(1, 4, "Hi.")], *words)[0].returncode == 0
    assert levels(tmp_path / "a.mkv", 3, MUSIC) == pytest.approx([0, 0], abs=0.1)
    assert levels(tmp_path / "a.mkv", 3).max() < -60
    assert float(probe(tmp_path / "a.mkv")["format"]["duration"]) == pytest.approx(8, abs=0.1)


def test_description_stays_inside_its_cues(tmp_path, film):
    line, long = "The gate is open.", "This sentence is far too long for the time that it has."
    length = np.diff([dub(film, tmp_path, [(0, 7, line)])[1][0][k] for k in ("start", "end")])[0]
    cues = [(0, round(length / 1.2, 3), line), (4, 4.5, long)]
    result, sentences = dub(film, tmp_path, cues, "--mode", "description", "-k")

    assert [s["end"] for s in sentences] == pytest.approx([cues[0][1], 4.5], abs=0.002)
    assert result.returncode == 4 and f'clipped  "{long}"' in result.stderr.decode()
    assert f'sped up 1.20 times  "{line}"' in result.stderr.decode()
    flags = [s["disposition"] for s in probe(tmp_path / "a.mkv")["streams"][1:]]
    assert [(f["visual_impaired"], f["dub"]) for f in flags] == [(0, 0), (1, 0)]
    assert flags[1]["default"] == 0


def test_sentence_over_two_cues_has_no_silence_inside(tmp_path, film):
    (sentence,) = dub(film, tmp_path, DATA / "subtitles/split-sentence.srt")[1]
    assert sentence["text"] == "At low tide we walked to the end of the harbour wall."
    assert sentence["start"] >= 0.5 and sentence["end"] <= 6
    words = sentence["words"]
    assert words[7]["text"] == "end" and words[7]["start"] == pytest.approx(3.5, abs=0.25)
    assert max(b["start"] - a["end"] for a, b in zip(words, words[1:], strict=False)) < 0.2


@pytest.mark.parametrize(
    "words", [[], ["--speed", "1.7", "--pitch", "3"], ["--mode", "description"]]
)
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 6))]
)
def test_joined_cues_are_heard_at_their_times(tmp_path, seed, words):
    """The sound is the plain reading, moved piece by piece to where the captions say."""
    choices = random.Random(seed)
    texts = [
        "<v Zoë>When the tide goes out...",
        "...we walk to the",
        "far end. Then we",
        "go home.",
    ]
    film = tmp_path / "film.flac"
    ffmpeg("-f", "lavfi", "-i", f"anullsrc=r={RATE}:cl=mono:d=20", film)

    def read(cues):
        (sentence,) = dub(film, tmp_path, cues, *words)[1]
        return sentence["words"], sentence["end"], read_sound(tmp_path / "a.mkv")[0][:, 0]

    plain, end, usual = read([(1, 19, " ".join(texts).replace("...", ""))])
    firsts = [0, 5, 9, 13]
    lengths = np.diff([1, *(plain[i]["start"] for i in firsts[1:]), end])
    factors = [choices.uniform(*bounds) for bounds in ((1.1, 1.5), (0.85, 1), (1, 1.5), (1.1, 2))]
    times = np.cumsum([1, *lengths * factors]).round(3)
    warped, end, sound = read(list(zip(times, times[1:], texts, strict=False)))

    assert [w["text"] for w in warped] == [w["text"] for w in plain] and end <= times[-1]
    assert [warped[i]["start"] for i in firsts[1:]] == pytest.approx(times[1:-1], abs=0.2)
    for before, after in zip(plain, warped, strict=True):
        length = before["end"] - before["start"]
        assert length / 1.25 - 0.003 <= after["end"] - after["start"] <= length / 0.8 + 0.003
    # Only the pause between the two sentences is silent, and it lies between their words.
    sounding = np.flatnonzero(abs(sound) > 1e-4) / RATE
    (gap,) = np.flatnonzero(np.diff(sounding) > 0.05)
    usual_sounding = np.flatnonzero(abs(usual) > 1e-4) / RATE
    (usual_gap,) = np.flatnonzero(np.diff(usual_sounding) > 0.05)
    for edge, index, key in (0, 10, "end"), (1, 11, "start"):
        margin = usual_sounding[usual_gap + edge] - plain[index][key]
        assert sounding[gap + edge] - warped[index][key] == pytest.approx(
            margin, rel=0.25, abs=0.02
        )


def test_growing_line_follows_its_cues(tmp_path, film):
    plain = dub(film, tmp_path, [(1, 7, "One more time now.")])[1][0]["words"]
    later = round(plain[2]["start"] + 1, 3)
    cues = [(1, later, "One more"), (later, 7, "One more time now.")]
    result, (sentence,) = dub(film, tmp_path, cues)
    assert sentence["words"][2]["start"] == pytest.approx(later, abs=0.2)
    assert b" late" not in result.stderr


def test_which_cues_are_joined(tmp_path):
    groups = [
        (["We went to", "London by train."], ["We went to London by train."]),
        (["<v Ann>And then...", "...it rained."], ["And then it rained."]),
        (["Wait...", "Who is it?"], None),
        (["EXIT", "Come here."], None),
        (["<v Ann>I think", "<v Bob>you do."], None),
    ]
    cues = [
        (4 * i + j, 4 * i + j + 1, text)
        for i, (texts, _) in enumerate(groups)
        for j, text in enumerate(texts)
    ]
    cues += [(21, 26, "So"), (26, 27, "it ends.")]
    ffmpeg("-f", "lavfi", "-i", "anullsrc=r=8000:cl=mono:d=28", tmp_path / "film.flac")
    sentences = dub(tmp_path / "film.flac", tmp_path, cues)[1]
    expected = [t.rpartition(">")[2] for texts, joined in groups for t in joined or texts]
    assert [s["text"] for s in sentences] == [*expected, "So", "it ends."]
