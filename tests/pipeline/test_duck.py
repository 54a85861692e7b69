"""clttsduck. Tones stand in for the sound and the voice, so each can be measured in the mix."""

import numpy as np
import pytest

from media import decibels, measure_tone
from support import TINY, Gst, Pipeline, speak, wait_until

SOUND, VOICE = 300, 1900


def tone(frequency, seconds, rate, caps="format=F32LE,channels=1", start=0):
    source = f"audiotestsrc freq={frequency} volume=0.4 timestamp-offset={start * Gst.SECOND}"
    source += f" samplesperbuffer={rate // 10} num-buffers={seconds * 10}"
    return f"{source} ! audio/x-raw,rate={rate},{caps}"


def mix(sound, voice, properties="", dtype=np.float32):
    duck = f"clttsduck name=duck {properties} ! fakesink name=sink"
    with Pipeline(f"{duck} {sound} ! duck.sink" + (voice and f" {voice} ! duck.voice")) as pipeline:
        pipeline.play().finish()
        caps = pipeline["sink"].get_static_pad("sink").get_current_caps().get_structure(0)
        frames = pipeline.samples(dtype=dtype).reshape(-1, caps.get_value("channels"))
        return frames, caps.get_value("rate")


def unmixed(sound, dtype=np.float32):
    with Pipeline(f"{sound} ! fakesink name=sink") as pipeline:
        return pipeline.play().finish().samples(dtype=dtype)


@pytest.mark.parametrize(("properties", "reduction"), [("", 12), ("reduction=30", 30)])
def test_sound_is_lowered_only_under_the_voice(properties, reduction):
    sound = tone(SOUND, 5, 48000, "format=F32LE,channels=2")
    frames, rate = mix(sound, tone(VOICE, 1, 22050, start=2), properties)
    original = unmixed(sound).reshape(-1, 2)
    assert (rate, frames.shape) == (48000, original.shape)
    assert np.array_equal(frames[: int(1.85 * rate)], original[: int(1.85 * rate)])
    assert np.array_equal(frames[int(3.6 * rate) :], original[int(3.6 * rate) :])
    for under in frames[2 * rate : 3 * rate].T:
        assert decibels(0.4 / measure_tone(under, rate, SOUND)) == pytest.approx(reduction, abs=0.1)
        assert measure_tone(under, rate, VOICE) == pytest.approx(0.4, rel=0.02)


def test_gain_moves_smoothly():
    """In 5.1, the voice is in the centre alone, so the front left shows the gain."""
    layout = "format=F32LE,channels=6,channel-mask=(bitmask)0x3f"
    frames, rate = mix(tone("1 wave=square", 1, 8000, layout), tone(VOICE, 1, 8000, start=0))
    assert [measure_tone(channel, rate, VOICE) > 0.1 for channel in frames.T] == [0, 0, 1, 0, 0, 0]
    sound = tone("0.1 wave=square", 4, 8000, layout)
    gain = mix(sound, tone(VOICE, 1, 8000, start=1))[0][:, 0] / 0.4
    assert gain.min() == pytest.approx(10 ** (-12 / 20), rel=1e-3) and gain[-1] == pytest.approx(1)
    assert np.abs(np.diff(gain)).max() < 2 / (0.1 * rate)


@pytest.mark.parametrize("voice", ["", "audiotestsrc wave=silence num-buffers=5"])
def test_without_speech_the_sound_is_unchanged(voice):
    sound = tone(SOUND, 1, 44100, "format=S16LE,channels=2")
    assert np.array_equal(mix(sound, voice, dtype=np.int16)[0].ravel(), unmixed(sound, np.int16))


def test_voice_that_outlasts_the_sound_is_whole():
    text = "The gate is open."
    voice = f'clttssrc model={TINY} text="{text}" leading-silence=2000'
    frames, rate = mix(tone(SOUND, 1, 22050), voice)
    assert np.array_equal(frames[2 * rate :, 0], speak(text))


def test_live_announcement():
    """In 5.1, the centre less the front left is the voice, however late it comes to the mixer."""
    text = "The train is late."
    expected = speak(text)
    expected = expected[np.abs(expected) > 1e-4]
    # A square wave of so long a period is a constant, so the front left shows the gain.
    sound = "audiotestsrc is-live=true wave=square freq=0.001 volume=0.1"
    sound += " ! audio/x-raw,format=F64LE,rate=22050,channels=6,channel-mask=(bitmask)0x3f"
    with Pipeline(
        f"clttsduck name=duck latency=200000000 ! fakesink name=sink {sound} ! duck.sink"
        f" clttssrc name=voice is-live=true model={TINY} ! duck.voice"
    ) as pipeline:

        def split_mix():
            frames = pipeline.samples(dtype=np.float64).reshape(-1, 6)
            voice = (frames[:, 2] - frames[:, 0]).astype(np.float32)
            return frames[:, 0] / 0.1, voice[np.abs(voice) > 1e-4]

        pipeline.play()
        wait_until(lambda: pipeline.buffers["sink"])
        pipeline["voice"].emit("speak", text)
        wait_until(lambda: len(split_mix()[1]) >= len(expected))
        wait_until(lambda: split_mix()[0][-1] == pytest.approx(1))
        gain, voice = split_mix()
        assert pipeline.errors() == pipeline.warnings() == []
    assert len(expected) > 1000 and np.array_equal(voice, expected)
    assert gain[gain > 0].min() == pytest.approx(10 ** (-12 / 20))
