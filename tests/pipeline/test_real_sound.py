"""Speed and loudness with published voices. Whisper and FFmpeg's meter are the references."""

import pytest

from hearing import error_rate, hear
from kokoro_voices import VOICE
from media import measure_loudness
from support import SENTENCES, speaker

pytestmark = [pytest.mark.long, pytest.mark.timeout(900)]

RATE = 48000
PIPER = "en_US-ljspeech-medium", "en_GB-cori-high"


@pytest.fixture(params=[*PIPER, "kokoro"])
def speak(request, pull):
    """Speaks a text with one of the voices, which stays loaded meanwhile."""
    if request.param == "kokoro":
        model = request.getfixturevalue("published_kokoro")
        voice = f"voice-id={VOICE} language-code=en-US"
    else:
        model, voice = pull(request.param), ""

    def run(text, properties=""):
        with speaker(f"{voice} {properties}", model, f"audio/x-raw,rate={RATE} !") as pipeline:
            return pipeline.play().push(text, end=True).finish().samples()

    with speaker(voice, model) as keeper:
        keeper.play().push("Hi.", end=True).finish()
        yield run


@pytest.mark.parametrize(
    ("speak", "limit"), [(PIPER[0], 0.1), ("kokoro", 0.1), (PIPER[1], 0.25)], indirect=["speak"]
)
def test_words_are_heard_at_twice_the_speed(speak, limit):
    """The manual states the limits. The last voice then speaks over 400 words a minute."""
    clips = (speak(line, "speed=2 loudness=-18") for line in SENTENCES)
    errors = error_rate(SENTENCES, (hear(clip, RATE) for clip in clips))
    print(f"word error rate at speed 2: {errors:.1%}")
    assert errors <= limit


def test_speed_is_the_factor_that_it_names(speak):
    text = " ".join(SENTENCES[:2])
    usual = len(speak(text))
    for speed in 0.25, 0.8, 1.25, 2, 4:
        assert usual / len(speak(text, f"speed={speed}")) == pytest.approx(speed, rel=0.03)


@pytest.mark.parametrize("properties", ["loudness=-18", "loudness=-23 speed=2", "loudness=-16"])
def test_loudness_is_within_one_unit(speak, properties):
    target = int(properties.split()[0].partition("=")[2])
    loudness, peak = measure_loudness(speak(" ".join(SENTENCES[:10]), properties), RATE)
    print(f"{properties}: {loudness} LUFS, with true peaks at {peak} dB")
    assert loudness == pytest.approx(target, abs=1) and peak < -1
