"""What an operator sees: the log, the probes, and several devices."""

import fcntl
import json
import re
import shlex
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from wyoming.tts import Synthesize

from serving import LONG_TEXT, Server
from support import SPEAKERS, TINY, speak_s16, wait_until
from test_elevenlabs_socket import Agent
from test_wyoming import Peer


def records(server):
    lines = re.findall(r"\bid=.*", server.logged())
    return [dict(field.split("=", 1) for field in shlex.split(line)) for line in lines]


def test_each_request_has_one_line_without_its_text_or_key():
    text = "Walrus. Привет."
    with Server("--model", SPEAKERS, key="hush") as server:
        body = {"input": text, "voice": "2", "response_format": "pcm"}
        audio = server.call("/v1/audio/speech", body, **{"X-Request-Id": "mine-1"}).read()
        server.call("/Walrus?key=hush").read()
        server.speech("Привет.").read()
        server.call("/v1/models", Authorization="Bearer hushed").read()
        for route in "/health", "/ready", "/metrics":
            server.call(route).read()
        with (peer := Peer(server)).file:
            peer.send(Synthesize(text)).hear()
        headers = {"X-Request-Id": "call"}
        with Agent(server.url, query="authorization=hush", additional_headers=headers) as agent:
            agent.speak("Walrus", text).hear("Walrus")
        wait_until(lambda: len(records(server)) == 7)
        first, *others = records(server)
        assert not re.search("Walrus|Привет|hush", server.logged())

    assert int(first.pop("audio_ms")) == pytest.approx(len(audio) / 48, abs=1)
    assert 0 <= int(first.pop("wait_ms")) <= int(first.pop("first_audio_ms"))
    assert first == {
        **{"id": "mine-1", "route": "/v1/audio/speech", "status": "200"},
        **{"voice": "tiny-speakers#2", "device": "0", "characters": "15", "unspoken": "7"},
    }
    socket = "/v1/text-to-speech/{voice}/multi-stream-input"
    assert [(record["route"], record["status"]) for record in others] == [
        *[("unknown", "404"), ("/v1/audio/speech", "400"), ("/v1/models", "401")],
        *[("wyoming", "200"), (socket, "200"), (socket, "101")],
    ]
    assert [record["id"] for record in others[-2:]] == ["call.1", "call"]


@pytest.mark.parametrize("given", ["", "a status=200", "é", "a" * 129, '"'])
def test_request_id_that_is_not_plain_is_replaced(server, given):
    returned = server.call("/v1/models", **{"X-Request-Id": given}).headers["X-Request-Id"]
    assert re.fullmatch("[0-9a-f]{16}", returned) and f"id={returned} " in server.logged()


def test_request_id_comes_back_with_a_refusal(server):
    response = server.call("/v1/audio/speech", b" " * 2_000_000, **{"X-Request-Id": "a:1"})
    assert (response.status, response.headers["X-Request-Id"]) == (413, "a:1")


def state(server, route):
    response = server.call(route)
    return response.status, json.load(response)["status"]


def test_port_is_open_while_the_model_loads(tmp_path):
    """A lease on the lexicon makes the load wait for the test."""
    lexicon = tmp_path / "lexicon"
    lexicon.write_text("a = b\n")
    with lexicon.open() as leased, ThreadPoolExecutor() as pool:
        fcntl.fcntl(leased, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        with Server("--model", TINY, "--set", f"lexicon={lexicon}", waits=False) as server:
            early = pool.submit(lambda: server.speech("One.").read())
            wait_until(lambda: server.metric("cltts_active_requests") == 1)
            assert state(server, "/health") == (200, "ok")
            assert state(server, "/ready") == (503, "loading")
            leased.close()
            assert early.result() == speak_s16("One.", rate=24000)
            assert state(server, "/ready") == (200, "ok")


def test_full_server_lives_but_is_not_ready():
    with Server("--model", TINY, "--max-requests", 1) as server:
        with server.speech(LONG_TEXT, speed=0.25):
            assert (state(server, "/ready"), state(server, "/health")[0]) == ((503, "full"), 200)
        wait_until(lambda: state(server, "/ready") == (200, "ok"))


TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}


def test_new_stream_gets_the_least_loaded_device():
    with Server("--model", TINY, env=TWO_DEVICES) as server:
        assert server.metric("cltts_engines") == 2
        with server.speech(LONG_TEXT, speed=0.25):
            for _ in range(2):
                assert server.speech("One.").read() == speak_s16("One.", rate=24000)
        wait_until(lambda: len(records(server)) == 3)
        assert [record["device"] for record in records(server)] == ["1", "1", "0"]


@pytest.mark.parametrize("option", [("--device", 1), ("--set", "device=1")])
def test_one_device_can_be_named(option):
    with Server("--model", TINY, *option, env=TWO_DEVICES) as server:
        server.speech("One.").read()
        assert (server.metric("cltts_engines"), records(server)[0]["device"]) == (1, "1")
