"""No text from before `interrupt` is spoken after it, and no later text is lost."""

import os
import random
import threading

import pytest

from support import LIVE_SOURCE, SENTENCES, TINY, Gst, Pipeline, send_custom, wait_until

OLD = " ".join(SENTENCES) + " And half a"


def speaking(upstream):
    return Pipeline(f"{upstream} ! cltts name=tts model={TINY} ! fakesink name=sink").play()


def stall(element, pad="sink"):
    """Holds the next buffer at the pad. Returns the events `reached` and `released`."""
    reached, released = threading.Event(), threading.Event()

    def hold(_pad, _info):
        reached.set()
        released.wait()
        return Gst.PadProbeReturn.REMOVE

    element.get_static_pad(pad).add_probe(Gst.PadProbeType.BUFFER, hold)
    return reached, released


@pytest.mark.parametrize(
    ("upstream", "signal"),
    [
        ("appsrc name=src", "interrupt"),
        ("appsrc name=src", "interrupt-in-band"),
        (LIVE_SOURCE, "interrupt"),
        ("appsrc name=src is-live=true format=time", "interrupt"),
        ("appsrc name=src ! queue max-size-buffers=2 ! identity ! queue", "interrupt"),
        ("appsrc name=src ! tee name=t ! queue ! fakesink async=false t. ! queue", "interrupt"),
    ],
)
def test_old_text_that_arrives_long_after_the_call(upstream, signal):
    with speaking(upstream) as pipeline:
        wait_until(pipeline.push("First one. And ").said)
        reached, released = stall(pipeline["tts"])
        for word in OLD.split():
            pipeline.push(f"{word} ")
        reached.wait()
        pipeline["tts"].emit(signal)
        if signal == "interrupt-in-band":
            send_custom(pipeline, "cltts/resume")
        pipeline.push("Fresh.", end=True)
        released.set()
        assert pipeline.finish().said() == ["First one.", "Fresh."]
        # Offsets still count all that was ever pushed.
        assert pipeline.posted("cltts-started")[-1]["offset"] == len(f"First one. And {OLD} ")


def test_marker_passes_ghost_pads():
    source = Gst.parse_bin_from_description("appsrc name=src ! queue", True)
    with Pipeline(f"cltts name=tts model={TINY} ! fakesink name=sink") as pipeline:
        pipeline.pipeline.add(source)
        assert source.link(pipeline["tts"])
        reached, released = stall(pipeline["src"], "src")
        pipeline.play().push("Old. ").push("Older. ")
        reached.wait()
        pipeline["tts"].emit("interrupt")
        released.set()
        assert pipeline.push("Fresh.", end=True).finish().said() == ["Fresh."]


def test_text_goes_on_if_an_element_drops_the_marker():
    def drop_custom(_pad, info):
        is_custom = info.get_event().type == Gst.EventType.CUSTOM_DOWNSTREAM
        return Gst.PadProbeReturn.DROP if is_custom else Gst.PadProbeReturn.OK

    with speaking("appsrc name=src ! identity name=filter") as pipeline:
        pad = pipeline["filter"].get_static_pad("src")
        pad.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, drop_custom)
        wait_until(pipeline.push("First one. And ").said)
        pipeline["tts"].emit("interrupt")
        assert pipeline.push("Fresh.", end=True).finish().said() == ["First one.", "Fresh."]


@pytest.mark.parametrize("seed", range(3))
def test_only_the_last_of_several_interruptions_counts(seed):
    choices = random.Random(seed)
    with speaking("appsrc name=src ! queue max-size-buffers=3") as pipeline:
        reached, released = stall(pipeline["tts"])
        pipeline.push("Old. ")
        reached.wait()
        for _ in range(5):
            for _ in range(choices.randrange(4)):
                pipeline.push("Old. ")
            pipeline["tts"].emit("interrupt")
        released.set()
        assert pipeline.push("Fresh.", end=True).finish().said() == ["Fresh."]


def test_old_text_that_waits_in_a_pipe():
    reading, writing = os.pipe()
    with speaking(f"fdsrc fd={reading} blocksize=100") as pipeline, open(reading, "rb"):
        reached, released = stall(pipeline["tts"])
        os.write(writing, OLD.encode())
        reached.wait()
        pipeline["tts"].emit("interrupt")
        os.write(writing, b"Fresh.")
        os.close(writing)
        released.set()
        assert len(OLD) % 100 != 0 and pipeline.finish().said() == ["Fresh."]


def test_all_of_a_file_is_old(tmp_path):
    (tmp_path / "text").write_text(OLD)
    source = f"filesrc location={tmp_path}/text blocksize=50"
    with Pipeline(f"{source} ! cltts name=tts model={TINY} ! fakesink name=sink") as pipeline:
        reached, released = stall(pipeline["tts"])
        pipeline.play()
        reached.wait()
        pipeline["tts"].emit("interrupt")
        pipeline["tts"].emit("speak", "Fresh.")
        released.set()
        assert pipeline.finish().said() == ["Fresh."]
