"""Limits, bad clients, and the drain."""

import json
import re
from http.client import HTTPResponse, IncompleteRead

import pytest

from serving import LONG_TEXT, Server
from support import TINY, VOXCPM2, command, speak_s16, wait_until

ONE = speak_s16("One.", rate=24000)
ENGINE_LOG = {"GST_DEBUG": "clttsengine:LOG"}


def test_large_body_is_refused_before_it_arrives(server):
    for header, body in [
        (b"Content-Length: 99999999999", b""),
        (b"Content-Length: 2000000\r\nExpect: 100-continue", b""),
        (b"Transfer-Encoding: chunked", b"ffffff\r\n" + bytes(2_000_000)),
    ]:
        with server.connect() as peer:
            peer.sendall(
                b"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n%s"
                % (header, body)
            )
            response = HTTPResponse(peer)
            response.begin()
            assert (response.status, json.load(response)["error"]["code"]) == (
                413,
                "request_too_large",
            )
    assert server.speech("a" * 5_000_000).status == 413


def test_slow_reader_stalls_only_itself_and_the_queue_is_limited():
    options = "--max-requests", 3, "--set", "slots=2"
    with Server("--model", TINY, *options, env=ENGINE_LOG) as server:
        stalled = [server.speech(LONG_TEXT, speed=0.25) for _ in range(2)]
        wait_until(lambda: len(set(re.findall(r"stream (\S+) holds all", server.logged()))) == 2)
        assert server.speech("One.").read() == ONE
        stalled.append(server.speech(LONG_TEXT, speed=0.25))
        refused = server.speech("One.")
        assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
        assert json.load(refused)["error"]["type"] == "rate_limit_error"
        for response in stalled:
            response.close()
        wait_until(lambda: server.metric("cltts_active_requests") == 0)
        assert server.speech("One.").read() == ONE
        assert server.metric("cltts_requests_total", code="499") == 3


def test_disconnect_frees_the_slot_while_no_audio_flows():
    """The take is held back, so no write could find the client gone."""
    options = "--set", "max-takes=100", "--set", "steps=200", "--set", "slots=1"
    with Server("--model", VOXCPM2, *options, env=ENGINE_LOG) as server:
        body = json.dumps({"input": LONG_TEXT}).encode()
        with server.connect() as peer:
            head = b"POST /v1/audio/speech HTTP/1.1\r\nHost: [::1]\r\nContent-Length: %d\r\n\r\n"
            peer.sendall(head % len(body) + body)
            wait_until(lambda: server.metric("cltts_steps_total") > 0)
        wait_until(lambda: server.metric("cltts_active_requests") == 0)
        steps = server.metric("cltts_steps_total")
        wait_until(lambda: (log := server.logged()).count("admitting") == log.count("has left"))
        assert server.metric("cltts_steps_total") <= steps + 2


def test_clients_that_misbehave_leave_nothing_open():
    with Server("--model", TINY, "--timeout", 1) as server:
        server.speech("One.").read()
        files = server.count_files()
        for port in server.port, server.wyoming_port:
            for data in b"", b"\x16\x03\x01\n\n", b"GET / HTTP/1.1\r\nA: ", b"a" * 200000:
                with server.connect(port) as peer:
                    peer.sendall(data)
        silent = [server.connect(port) for port in (server.port, server.wyoming_port)]
        stalled = server.speech(LONG_TEXT, speed=0.25)
        assert [peer.recv(1) for peer in silent] == [b"", b""]
        wait_until(lambda: server.metric("cltts_active_requests") == 0)
        wait_until(lambda: server.count_files() <= files)
        with pytest.raises(IncompleteRead):
            stalled.read()
        assert server.speech("One.").read() == ONE


def test_idle_connections_lock_nobody_out():
    with Server("--model", TINY, "--max-requests", 1) as server:
        idle = [server.connect() for _ in range(600)]
        assert server.speech("One.").read() == ONE and idle[0].recv(1) == b""


def test_sigterm_lets_requests_finish():
    text = LONG_TEXT[:610]
    with Server("--model", TINY) as server, server.connect(), server.speech(text) as response:
        server.process.terminate()
        wait_until(lambda: "Stopping" in server.logged())
        with pytest.raises(ConnectionRefusedError):
            server.connect()
        assert response.read() == speak_s16(text, rate=24000)
        assert server.process.wait() == 0


def test_drain_gives_up_on_a_stalled_reader():
    with Server("--model", TINY, "--drain-timeout", 1) as server:
        stalled = server.speech(LONG_TEXT, speed=0.25)
    with pytest.raises(IncompleteRead):
        stalled.read()


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--model", "en_US-nobody-low"], 3, b"cltts pull en_US-nobody-low"),
        (["--model", TINY, "--voice", "x"], 4, b'no speaker "x"'),
        (["--model", TINY, "--set", "slots=-1"], 2, b"slots"),
        (["--model", TINY, "--host", "everywhere"], 2, b"--host"),
        (["--model", TINY, "--api-key", ""], 2, b"empty"),
        (["--wyoming-port", 70000], 2, b"65535"),
    ],
)
def test_wrong_start(options, status, words):
    result = command("cltts", "serve", "--port", 0, *options)
    assert (result.returncode, result.stdout) == (status, b"") and words in result.stderr


def test_port_in_use(server):
    result = command("cltts", "serve", "--port", server.port, "--model", TINY)
    assert result.returncode == 1 and b"another port" in result.stderr


@pytest.mark.parametrize("members", [{}, {"stream": False}, {"response_format": "wav"}])
def test_text_of_which_nothing_can_be_read_is_refused(server, members):
    response = server.speech("Привет. 你好。", **members)
    error = json.load(response)["error"]
    assert (response.status, error["param"]) == (400, "input") and "Cyrillic" in error["message"]
    assert server.speech("Привет. One.", **members).status == 200
