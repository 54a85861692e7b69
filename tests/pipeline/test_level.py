"""clttslevel against GStreamer's own level, and against numpy."""

import numpy as np
import pytest

from support import Gst, Pipeline

SOURCE = "audiotestsrc wave=pink-noise num-buffers=30 samplesperbuffer=777"


def run(description):
    with Pipeline(description) as pipeline:
        messages = pipeline.play().finish().of_type(Gst.MessageType.ELEMENT)
        names = [message.src.name for message in messages]
        levels = pipeline.posted("level")
        by_name = {n: [m for m, own in zip(levels, names, strict=True) if own == n] for n in names}
        return by_name, pipeline


@pytest.mark.parametrize("format", ["F32LE", "S16LE"])
@pytest.mark.parametrize("channels", [1, 3])
def test_messages_equal_those_of_level(format, channels):
    caps = f"audio/x-raw,format={format},channels={channels},rate=16000"
    posted, _ = run(f"{SOURCE} ! {caps} ! level name=theirs ! clttslevel name=ours ! fakesink")
    assert len(posted["ours"]) == len(posted["theirs"]) == 15
    for ours, theirs in zip(posted["ours"], posted["theirs"], strict=True):
        assert ours["route"] == "device" and set(theirs) < set(ours)
        for field in "timestamp", "stream-time", "running-time", "duration", "endtime":
            assert ours[field] == theirs[field]
        for field in "rms", "peak":
            assert ours[field] == pytest.approx(theirs[field], abs=1e-3)


@pytest.mark.parametrize(("frames", "route"), [(5000, "device"), (100000, "host")])
def test_mean_deviation_and_route(frames, route):
    source = f"audiotestsrc wave=saw freq=1.3 num-buffers=1 samplesperbuffer={frames}"
    level = f"clttslevel name=ours interval={10 * Gst.SECOND}"
    posted, pipeline = run(f"{source} ! audio/x-raw,format=F32LE ! {level} ! fakesink name=sink")
    (message,), samples = posted["ours"], pipeline.samples().astype(float)
    assert len(samples) == frames
    assert message["mean"] == pytest.approx([20 * np.log10(abs(samples.mean()))], abs=1e-4)
    assert message["deviation"] == pytest.approx([20 * np.log10(samples.std())], abs=1e-4)
    assert message["route"] == route and bool(message["route-reason"]) == (route == "host")


def test_peak_is_held_and_then_falls():
    source = "audiotestsrc samplesperbuffer=4410"
    sources = f"{source} num-buffers=1 ! c. {source} num-buffers=8 volume=0.01 ! c."
    posted, _ = run(f"concat name=c ! clttslevel name=ours ! fakesink {sources}")
    decay = np.array([message["decay"][0] for message in posted["ours"]])
    assert decay[0] == posted["ours"][0]["peak"][0]
    assert decay - decay[0] == pytest.approx([0, 0, 0, 0, -1, -2, -3, -4, -5])
