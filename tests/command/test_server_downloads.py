"""`serve --download`, against a hub of the tests' own."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from wyoming.error import Error
from wyoming.info import Describe, Info
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from mock_hub import NAME
from serving import Server
from support import TINY, speak_s16, wait_until
from test_wyoming import Peer

VOICE = SynthesizeVoice(NAME)


def count_downloads(hub):
    return sum(how == "GET" and path.endswith(".onnx") for how, path, _ in hub.requests)


def hold_back(hub):
    """The hub sends no model until the event that this returns is set."""
    may_send = threading.Event()
    hub.intervene = lambda _, path: path.endswith(".onnx") and not may_send.wait()
    return may_send


def test_first_use_downloads_once_and_holds_nobody_else_up(hub):
    may_send = hold_back(hub)
    with Server("-m", TINY, "--download", 50, env=hub.env) as server, ThreadPoolExecutor() as pool:
        try:
            peer, leaving = Peer(server), Peer(server)
            [program] = Info.from_event(peer.send(Describe()).read()).tts
            offered = {voice.name: voice.languages for voice in program.voices}
            assert offered == {"tiny-medium": ["en"], NAME: ["pt-PT"]}
            assert NAME in [
                voice["id"] for voice in json.load(server.call("/v1/audio/voices"))["voices"]
            ]

            peer.send(SynthesizeStart(VOICE), SynthesizeChunk("One."), SynthesizeStop())
            leaving.send(Synthesize("One.", VOICE)).file.close()
            route = f"/v1/text-to-speech/{quote(NAME)}/stream?output_format=pcm_24000"
            waiting = [
                pool.submit(lambda: server.speech("One.", voice=NAME).read()),
                pool.submit(lambda: server.call(route, {"text": "One."}).read()),
            ]
            wait_until(lambda: "Downloading" in server.logged())
            expected = speak_s16("One.", rate=24000)
            assert server.speech("One.").read() == expected
        finally:
            may_send.set()
        with peer.file:
            assert peer.hear() == speak_s16("One.")
        assert [reply.result() for reply in waiting] == [expected] * 2
        assert server.logged().count("Downloading") == 1
        assert server.speech("One.", voice="someone/else").status == 400


def test_nothing_is_downloaded_past_the_limit_or_unasked(hub, tmp_path):
    (tmp_path / "ballast").write_bytes(bytes(2_000_000))
    with Server("-m", TINY, "--download", 2, env=hub.env) as server:
        assert server.speech("One.", voice=NAME).status == 507
        with (peer := Peer(server)).file:
            assert Error.from_event(peer.send(Synthesize("One.", VOICE)).read()).code == "507"
    assert count_downloads(hub) == 0
    hub.requests.clear()
    with Server("-m", TINY, env=hub.env) as server:
        assert server.speech("One.", voice=NAME).status == 400 and not hub.requests


def test_server_runs_without_the_hub(hub):
    del hub.files["voices.json"]
    with Server("-m", TINY, "--download", 50, env=hub.env) as server:
        assert [server.speech("One.", voice=name).status for name in ("", NAME)] == [200, 400]


def test_sigterm_ends_a_download(hub):
    may_send = hold_back(hub)
    with Server("-m", TINY, "--download", 50, env=hub.env) as server, ThreadPoolExecutor() as pool:
        reply = pool.submit(server.speech, "One.", voice=NAME)
        wait_until(lambda: "Downloading" in server.logged())
        server.process.terminate()
        try:
            assert reply.result().status == 500 and server.process.wait() == 0
        finally:
            may_send.set()
