"""`phoneme-times`: each phoneme's time and viseme in cltts-started."""

import unicodedata

import numpy as np
import pytest

from editing import copy_voice
from kokoro_voices import VOICE
from support import DATA, KOKORO, TINY, VOXCPM2, Gst, Pipeline, speaker, write_subtitles

# Each sound's viseme is the one that MPEG-4 lists it under, and all 14 are here.
EXAMPLES = {
    "put": "PP ou DD",
    "fat": "FF aa DD",
    "think": "TH ih kk kk",
    "tip": "DD ih PP",
    "chip": "CH ih PP",
    "she": "CH ih",
    "zeal": "SS ih nn",
    "red": "RR E DD",
    "book": "PP ou kk",
    "who": "ou ou",
    "boy": "PP oh ih",
}
VISEMES = {"sil", *" ".join(EXAMPLES.values()).split()}
ROWS = [line.split("\t") for line in (DATA / "catalogue.tsv").read_text().splitlines()[1:]]
TEXT = "She sees a bus pass by. Sam missed the same six seats, so he asked for some soft cheese."
MODELS = pytest.mark.parametrize("model", [TINY, KOKORO], ids=["piper", "kokoro"])


def read(text, properties="", model=TINY):
    with speaker(f"phoneme-times=true {properties}", model) as pipeline:
        return pipeline.play().push(text, end=True).finish()


def get_tracks(pipeline):
    """Each speech's phonemes, which must fill its time exactly."""
    tracks = [message["phonemes"] for message in pipeline.posted("cltts-started")]
    assert tracks
    for track, speech in zip(tracks, pipeline.posted("cltts-utterance"), strict=True):
        starts, ends = ([phoneme[key] for phoneme in track] for key in ("start", "end"))
        assert starts == [speech["pts"], *ends[:-1]] and ends == sorted(ends)
        assert ends[-1] == pytest.approx(speech["pts"] + speech["actual-duration"], abs=Gst.MSECOND)
        assert {phoneme["viseme"] for phoneme in track} <= VISEMES
        assert all((phoneme["viseme"] == "sil") == (phoneme["ipa"] == "") for phoneme in track)
    return tracks


def get_sounds(pipeline):
    return [phoneme for track in get_tracks(pipeline) for phoneme in track if phoneme["ipa"]]


def assert_knows_every_sound(pipeline):
    """A letter that has no viseme of its own gets E."""
    for sound in get_sounds(pipeline):
        letter = unicodedata.normalize("NFD", sound["ipa"])[0]
        assert sound["viseme"] != "E" or letter in "eɛεəᵊɜɘɤhɦʔеє", sound


def test_visemes_of_english_words():
    sounds = get_sounds(read(" ".join(EXAMPLES) + "."))
    assert " ".join(sound["viseme"] for sound in sounds) == " ".join(EXAMPLES.values())
    assert "tʃ" in [sound["ipa"] for sound in sounds]


@MODELS
def test_only_on_request_and_with_the_same_sound(model):
    with speaker("", model) as usual:
        usual.play().push("One two.", end=True).finish()
    assert "phonemes" not in usual.posted("cltts-started")[0]
    assert np.array_equal(read("One two.", model=model).samples(), usual.samples())


@MODELS
@pytest.mark.parametrize("properties", ["", "speed=0.4", "speed=3 pitch=4"])
def test_phonemes_lie_in_their_words(model, properties):
    pipeline = read("Mum sees foxes.", properties, model)
    words, sounds = pipeline.posted("cltts-started")[0]["words"], get_sounds(pipeline)
    visemes = [sound["viseme"] for sound in sounds]
    for word, first in zip(words, (0, visemes.index("SS"), visemes.index("FF")), strict=True):
        assert sounds[first]["start"] <= word["start"] < sounds[first + 2]["end"]


def test_phonemes_follow_a_compressed_cue(tmp_path):
    def read_cue(length):
        path = write_subtitles(tmp_path / "a.srt", [(1, 1 + length, "Mum sees foxes. So do we.")])
        source = f"filesrc location={path} ! clttssubparse"
        with Pipeline(f"{source} ! cltts model={TINY} phoneme-times=true ! fakesink") as pipeline:
            (track,) = get_tracks(pipeline.play().finish())
        return np.array([phoneme["end"] for phoneme in track]) / Gst.SECOND - 1

    usual = read_cue(20)
    assert read_cue(usual[-1] / 1.4) == pytest.approx(usual / 1.4, abs=0.002)


@pytest.mark.parametrize(
    ("code", "voice", "text"),
    [
        pytest.param(*r, id=r[0], marks=[] if r[1] in ("de", "vi") else pytest.mark.long)
        for r in ROWS
    ],
)
def test_every_language_of_piper(tmp_path, code, voice, text):
    model = copy_voice(tmp_path, espeak={"voice": voice}, language={"code": code})
    pipeline = read(text.replace("|", " "), model=model)
    assert_knows_every_sound(pipeline)
    # There, that letter is the number of a tone.
    assert voice != "vi" or "ɜ" not in [sound["ipa"] for sound in get_sounds(pipeline)]


def test_voxcpm_gives_none_and_says_so():
    pipeline = read("One. Two.", "steps=1", VOXCPM2)
    assert ["phonemes" in message for message in pipeline.posted("cltts-started")] == [False] * 2
    assert sum("no times for its phonemes" in warning for warning in pipeline.warnings()) == 1


@pytest.mark.long
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en-GB", "The judge's boat is out there."),
        ("es", "El niño lleva jamón a la iglesia."),
        ("fr", "Un peu de vin blanc, huit agneaux."),
        ("hi", "मुझे ठंडा पानी चाहिए, धन्यवाद।"),
        ("it", "Gli gnocchi e la pizza sono già qui."),
        ("pt", "Não tenho pão, minha filha."),
        ("ja", "私はちょっと富士山へ行きます。"),
        ("zh", "这是中国人去学校吃的鱼。"),
    ],
)
def test_every_language_of_kokoro(published_kokoro, language, text):
    properties = f"voice-id={VOICE} language-code={language}"
    assert_knows_every_sound(read(text, properties, published_kokoro))


@pytest.mark.long
@pytest.mark.parametrize("speed", [0.5, 1, 2])
@pytest.mark.parametrize("family", ["piper", "kokoro"])
def test_hissing_is_heard_when_the_mouth_shows_it(default_voice, published_kokoro, family, speed):
    model, rate, voice = {
        "piper": (default_voice, 22050, ""),
        "kokoro": (published_kokoro, 24000, f"voice-id={VOICE} language-code=en-US"),
    }[family]
    pipeline = read(TEXT, f"speed={speed} {voice}", model)
    size, samples = rate // 100, pipeline.samples()
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    power, hertz = abs(np.fft.rfft(frames * np.hanning(size))) ** 2, np.fft.rfftfreq(size, 1 / rate)
    hiss = np.log((power[:, hertz > 3500].sum(1) + 1e-4) / (power[:, hertz < 1500].sum(1) + 1e-4))
    times = (np.arange(len(frames)) + 0.5) * size / rate * Gst.SECOND
    sibilants = [sound for sound in get_sounds(pipeline) if sound["viseme"] in ("SS", "CH")]
    shown = sum((times >= sound["start"]) & (times < sound["end"]) for sound in sibilants)

    likeness = {lag: np.corrcoef(np.roll(shown, lag), hiss)[0, 1] for lag in range(-10, 11)}
    # The lag is in steps of 10 ms, and must be under one frame of video.
    assert abs(max(likeness, key=likeness.get)) < 4 and likeness[0] > 0.5
