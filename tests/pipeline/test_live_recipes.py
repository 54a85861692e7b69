"""The manual's recipes for HLS, WebRTC and a telephone, run as they are printed, on loopback."""

import functools
import http.server
import queue
import re
import threading

import gi
import numpy as np
import pytest

from media import probe, read_sound
from support import (
    PATIENCE,
    ROOT,
    SENTENCES,
    TINY,
    Gst,
    Pipeline,
    launch,
    speak,
    speaker,
    wait_until,
)

gi.require_version("GstSdp", "1.0")
gi.require_version("GstWebRTC", "1.0")
from gi.repository import GstSdp, GstWebRTC  # noqa: E402

TEXT = SENTENCES[0]
EAR = "audioconvert ! audio/x-raw,format=F32LE,channels=1 ! fakesink name=sink async=false"


class Recipe(Pipeline):
    """Runs a section's code with the tiny voice. `prepare` gets the pipeline before it starts."""

    def __init__(self, heading, prepare=lambda pipeline: None, **names):
        section = (ROOT / "docs/recipes.md").read_text().partition(f"\n## {heading}\n")[2]
        code = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]

        def build(description):
            Pipeline.__init__(self, description)
            self["voice"].set_property("model", str(TINY))
            prepare(self)
            return self.pipeline

        self.names = {"Gst": Gst, "GstSdp": GstSdp, "GstWebRTC": GstWebRTC, "build": build}
        self.names |= names
        exec(code.replace("Gst.parse_launch", "build"), self.names)


def measure_bands(samples, rate):
    """The energy in six bands that a telephone carries. A slow machine's pauses leave it alone."""
    power = abs(np.fft.rfft(samples)) ** 2 / len(samples)
    return np.histogram(np.fft.rfftfreq(len(samples), 1 / rate), 6, (300, 3300), weights=power)[0]


@functools.cache
def get_expected(rate):
    with speaker("loudness=-18", after=f"audio/x-raw,rate={rate} !") as pipeline:
        return measure_bands(pipeline.play().push(TEXT, end=True).finish().samples(), rate)


def is_the_speech(samples, rate):
    """Within 1.5 dB in each band, for the lossy codecs."""
    return measure_bands(samples, rate) == pytest.approx(get_expected(rate), rel=0.3)


def assert_hears(receiver, recipe, rate):
    wait_until(lambda: len(receiver.samples()) > rate / 4 or recipe.errors())
    assert recipe.errors() == [] and abs(receiver.samples()).max() < 1e-3
    recipe["voice"].emit("speak", TEXT)
    wait_until(lambda: recipe.posted("cltts-finished"))
    wait_until(lambda: is_the_speech(receiver.samples(), rate))
    assert recipe.errors() == receiver.errors() == []


def test_hls(tmp_path, monkeypatch):
    def keep_all(recipe):
        recipe["hls"].set_properties(playlist_length=0, max_files=0)

    monkeypatch.chdir(tmp_path)
    with Recipe("Broadcast over HLS", keep_all) as recipe:
        recipe["voice"].emit("speak", TEXT)
        wait_until(lambda: (tmp_path / "news.m3u8").exists() or recipe.errors())
        recipe.pipeline.send_event(Gst.Event.new_eos())
        recipe.finish()

    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            frames, rate = read_sound(f"http://127.0.0.1:{server.server_port}/news.m3u8")
        finally:
            server.shutdown()
    assert is_the_speech(frames[:, 0], rate)
    assert probe(tmp_path / "news00000.ts")["streams"][0]["tags"]["language"] == "eng"


@pytest.mark.parametrize(
    ("source", "language"),
    [
        ("clttssrc text=One. {}", "eng"),
        ("fdsrc ! cltts language-code=de-AT {}", "ger"),
        ("fdsrc ! taginject tags=language-code=fr ! cltts {}", "fre"),
    ],
)
def test_a_recording_has_its_language(tmp_path, source, language):
    muxing = f"audioconvert ! flacenc ! matroskamux ! filesink location={tmp_path}/a.mka"
    assert launch(f"{source.format(f'model={TINY}')} ! {muxing}", "One.").returncode == 0
    assert probe(tmp_path / "a.mka")["streams"][0]["tags"]["language"] == language


def test_a_wav_ends_with_its_samples():
    wav = launch(f"fdsrc ! cltts model={TINY} ! queue ! ( wavenc ) ! fdsink", "One.").stdout
    assert b"LIST" not in wav and speak("One.").tobytes() in wav


def test_telephone():
    caps = "application/x-rtp,media=audio,clock-rate=8000,encoding-name=PCMU,payload=0"
    with Pipeline(
        f"udpsrc name=line address=127.0.0.1 port=0 caps={caps} ! tee name=packets"
        f" ! fakesink name=wire async=false packets. ! rtppcmudepay ! mulawdec ! {EAR}"
    ) as phone:
        address = {"host": "127.0.0.1", "port": phone.play()["line"].get_property("port")}
        with Recipe("Speak into a telephone call", **address) as recipe:
            assert_hears(phone, recipe, 8000)
            packets = [buffer.extract_dup(0, buffer.get_size()) for buffer in phone.buffers["wire"]]
    # RTP's header has the payload type in its second byte, and then a number and a timestamp.
    assert {(len(packet), packet[1] & 0x7F) for packet in packets} == {(12 + 160, 0)}
    stamps = [int.from_bytes(packet[4:8]) for packet in packets]
    assert set(np.diff(stamps) % 2**32) == {160}


def keep_to_loopback(pipeline):
    ice = pipeline["peer"].get_property("ice-agent")
    # Some versions hand out this object's floating reference, which Python then takes for its own.
    if ice.__grefcount__ == 1:
        ice._ref()
    ice.get_property("agent").set_property("upnp", False)
    ice.emit("add-local-ip-address", "127.0.0.1")


def answer(peer, text):
    sdp = GstSdp.SDPMessage.new_from_text(text)[1]
    offer = GstWebRTC.WebRTCSessionDescription.new(GstWebRTC.WebRTCSDPType.OFFER, sdp)
    peer.emit("set-remote-description", offer, None)
    promise = Gst.Promise.new()
    peer.emit("create-answer", None, promise)
    promise.wait()
    reply = promise.get_reply()
    peer.emit("set-local-description", reply.get_value("answer"), None)
    wait_until(lambda: peer.props.ice_gathering_state == GstWebRTC.WebRTCICEGatheringState.COMPLETE)
    description = peer.props.local_description
    return description.sdp.as_text()


def test_webrtc():
    offers = queue.Queue()
    with Pipeline(f"webrtcbin name=peer ! rtpopusdepay ! opusdec ! {EAR}") as listener:
        keep_to_loopback(listener)
        listener.play()
        heading = "Speak to a browser over WebRTC"
        with Recipe(heading, keep_to_loopback, send_offer=offers.put) as recipe:
            offer = offers.get(timeout=PATIENCE)
            assert set(re.findall(r"a=candidate:(?:\S+ ){4}(\S+)", offer)) == {"127.0.0.1"}
            recipe.names["take_answer"](answer(listener["peer"], offer))
            assert_hears(listener, recipe, 48000)
