"""clttssrc."""

import subprocess
import threading

import gi
import numpy as np
import pytest

from support import RATE, SENTENCES, TINY, Gst, Pipeline, as_dict, launch, speak, wait_until

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, GstRtspServer  # noqa: E402


def test_text_then_eos():
    with Pipeline(
        f'clttssrc name=tts text="One. Two" model={TINY} speed=2 ! fakesink name=sink'
    ) as pipeline:
        for _ in range(2):
            pipeline.messages.clear()
            pipeline.buffers["sink"].clear()
            assert np.array_equal(pipeline.play().finish().samples(), speak("One. Two", "speed=2"))
            assert {m.src for m in pipeline.of_type(Gst.MessageType.ELEMENT)} == {pipeline["tts"]}
            assert pipeline.stats()["audio-time"] > 0
            pipeline.pipeline.set_state(Gst.State.READY)


def test_it_has_all_that_cltts_has():
    names = [
        {p.name for p in Gst.ElementFactory.make(n).list_properties()}
        for n in ("cltts", "clttssrc")
    ]
    assert names[0] | {"text", "is-live"} <= names[1]


def test_live_source_is_silent_until_it_speaks():
    with Pipeline(
        f"clttssrc name=tts is-live=true model={TINY} ! fakesink name=sink sync=true"
    ) as pipeline:
        wait_until(lambda: len(pipeline.play().buffers["sink"]) > 20)
        assert pipeline.buffers["sink"][0].pts == 0 and not pipeline.samples().any()
        first = pipeline["tts"].emit("speak", "One.")
        wait_until(lambda: pipeline.posted("cltts-finished"))
        assert as_dict(pipeline["tts"].emit("interrupt")) == {"id": first, "offset": 4}

        assert pipeline["tts"].emit("speak", "The last.") > first > 0
        pipeline.pipeline.send_event(Gst.Event.new_eos())
        assert pipeline.finish().said() == ["One.", "The last."]


@pytest.mark.parametrize(
    ("player", "uri", "text"),
    [("playbin", "cltts:Hello", "Hello"), ("playbin3", "cltts://Caf%C3%A9%20two?", "Café two?")],
)
def test_playbin(tmp_path, default_voice, player, uri, text):
    env = {"CLTTS_MODELS": default_voice.parent.parent}
    result = launch(f"{player} uri={uri} audio-sink=fdsink", env=env)
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout == speak(text, model=default_voice).tobytes()


def test_rtsp_client_records_an_announcement(tmp_path):
    sources, loop = [], GLib.MainLoop.new(GLib.MainContext.new(), False)
    server, factory = (
        GstRtspServer.RTSPServer(address="127.0.0.1", service="0"),
        GstRtspServer.RTSPMediaFactory(),
    )
    factory.set_launch(
        f"( clttssrc name=tts is-live=true model={TINY} keep-alive=0 "
        "! audioconvert dithering=none ! rtpL16pay name=pay0 )"
    )
    factory.connect(
        "media-configure", lambda _, media: sources.append(media.get_element().get_by_name("tts"))
    )
    server.get_mount_points().add_factory("/news", factory)
    server.attach(loop.get_context())
    thread = threading.Thread(target=loop.run)
    thread.start()

    client = f"rtspsrc location=rtsp://127.0.0.1:{server.get_bound_port()}/news protocols=tcp"
    tail = f"rtpL16depay ! audioconvert ! filesink buffer-mode=unbuffered location={tmp_path}/a"
    expected = np.rint(speak(SENTENCES[0]) * 32768)
    expected = expected[np.abs(expected) > 0]

    def recorded():
        data = (tmp_path / "a").read_bytes() if (tmp_path / "a").exists() else b""
        return np.frombuffer(data[: len(data) // 2 * 2], ">i2")

    with subprocess.Popen(
        ["gst-launch-1.0", "-q", *f"{client} latency=200 ! {tail}".split()]
    ) as process:
        try:
            wait_until(lambda: len(recorded()) > RATE / 4)
            assert not recorded().any()
            sources[0].emit("speak", SENTENCES[0])
            wait_until(lambda: np.count_nonzero(recorded()) >= len(expected))
        finally:
            process.terminate()
            process.wait()
            wait_until(lambda: as_dict(sources[0].get_property("stats"))["engines"] == 0)
            loop.quit()
            thread.join()
    assert np.abs(recorded()[recorded() != 0] - expected).max() <= 1
