"""ElevenLabs' WebSockets, message by message."""

import base64
import json
import re
import socket
from collections import defaultdict
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from serving import LONG_TEXT, Server
from support import PATIENCE, RATE, TINY, VOXCPM2, speak_s16, wait_until
from test_elevenlabs import STOCK_VOICE, word_starts

ENGINE_LOG = {"GST_DEBUG": "clttsengine:LOG"}
POLICY_VIOLATION = 1008
MESSAGE_TOO_BIG = 1009


class Agent:
    """One WebSocket. It keeps what each context was sent."""

    def __init__(self, url, route="multi-stream-input", query="", dialogue=False, **options):
        api = "text-to-dialogue" if dialogue else f"text-to-speech/{STOCK_VOICE}"
        address = f"{url.replace('http', 'ws')}/v1/{api}/{route}"
        address += f"?output_format=pcm_{RATE}&{query}"
        self.socket = connect(address, proxy=None, **options).__enter__()
        self.audio = defaultdict(bytes)
        self.alignments = defaultdict(list)
        self.finished = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close_socket()

    def send(self, **members):
        self.socket.send(json.dumps(members))
        return self

    def receive(self):
        message = json.loads(self.socket.recv(PATIENCE))
        context = message.get("contextId")
        self.audio[context] += base64.b64decode(message.get("audio") or "")
        if message.get("alignment"):
            self.alignments[context].append(message["alignment"])
        if message.get("isFinal"):
            self.finished.append(context)
        return message

    def receive_until(self, condition):
        while not condition():
            assert "error" not in self.receive()
        return self

    def hear(self, context=None):
        return self.receive_until(lambda: context in self.finished).audio[context]

    def speak(self, context, text):
        self.send(text=" ", context_id=context).send(text=text, context_id=context)
        return self.send(context_id=context, close_context=True)

    def characters(self, context=None):
        return "".join(c for part in self.alignments[context] for c in part["chars"])

    def close_code(self):
        with pytest.raises(ConnectionClosed) as caught:
            self.receive()
        return caught.value.rcvd.code


def test_one_text_in_pieces(server):
    with Agent(server.url, "stream-input") as agent:
        for piece in " ", "It cos", "ts $", "5 to", "day. ", "":
            agent.send(text=piece)
        assert agent.hear() == speak_s16("It costs $5 today.")
        assert agent.characters().strip() == "It costs $5 today."
        assert agent.close_code() == 1000


def test_clause_is_spoken_before_the_turn_is_whole(server):
    with Agent(server.url) as agent:
        agent.send(text="Well now let me see, and th", context_id="a")
        agent.receive_until(lambda: agent.audio["a"] and agent.characters("a"))
        assert agent.characters("a").strip() == "Well now let me see,"
        agent.send(text="en more.", context_id="a").send(context_id="a", close_context=True)
        agent.hear("a")
        assert agent.characters("a").strip() == "Well now let me see, and then more."


def test_flush_speaks_all_and_keeps_the_context(server):
    with Agent(server.url) as agent:
        agent.send(text="No stop here", context_id="a", flush=True)
        agent.receive_until(lambda: agent.characters("a").strip() == "No stop here")
        agent.send(text="and more", context_id="a").send(context_id="a", close_context=True)
        agent.hear("a")
        assert agent.characters("a").split() == ["No", "stop", "here", "and", "more"]
        assert agent.finished == ["a"]


@pytest.mark.parametrize("query", ["", "auto_mode=true"])
def test_flush_inside_a_thought_speaks_none_of_it(server, query):
    with Agent(server.url, query=query) as agent:
        agent.send(text="<think>The user wants a number.", context_id="a", flush=True)
        agent.send(text="I had better lie.", context_id="a", flush=True)
        assert agent.speak("a", "</think>One.").hear("a") == speak_s16("One.")


@pytest.mark.parametrize("from_start", [True, False])
def test_times_are_the_elements(server, from_start):
    text = "Né here today. It costs $5."
    with Agent(server.url, query=f"sync_alignment={str(from_start).lower()}") as agent:
        assert agent.speak("a", text).hear("a") == speak_s16(text)
    starts, origin = [], 0
    for part in agent.alignments["a"]:
        starts += [(origin + time) / 1000 for time in part["charStartTimesMs"]]
        if not from_start:
            origin += part["charStartTimesMs"][-1] + part["charDurationsMs"][-1]
    expected = word_starts(text)
    assert agent.characters("a").rstrip() == text and len(agent.alignments["a"]) > 1
    assert {offset: starts[offset] for offset in expected} == pytest.approx(expected, abs=0.003)


def test_closed_context_is_spoken_whole_but_delays_no_newer_one():
    old = LONG_TEXT[: 61 * 20]
    with Server("--model", TINY, "--set", "slots=1") as server, Agent(server.url) as agent:
        agent.speak("old", old).speak("new", "One.")
        assert agent.hear("new") == speak_s16("One.")
        sent_before = len(agent.audio["old"])
        parts_before = len(agent.alignments["old"])
        assert agent.hear("old") == speak_s16(old)
        assert sent_before < len(agent.audio["old"]) / 4
        # Its times still came sentence by sentence, with their audio.
        assert len(agent.alignments["old"]) > parts_before + 10
        assert agent.characters("old").strip() == old.strip()


def test_close_socket_lets_the_contexts_end(server):
    with Agent(server.url) as agent:
        agent.send(text="One", context_id="a").send(text="Two", context_id="b")
        agent.send(close_socket=True)
        assert (agent.hear("a"), agent.hear("b")) == (speak_s16("One"), speak_s16("Two"))
        assert agent.close_code() == 1000


def test_context_without_text_ends_and_its_id_can_be_used_again(server):
    with Agent(server.url) as agent:
        agent.send(text=" ", context_id="a").send(context_id="a", close_context=True)
        assert not any(agent.hear("a"))
        agent.finished.clear()
        agent.audio.clear()
        assert agent.speak("a", "One.").hear("a") == speak_s16("One.")


def test_socket_that_closes_frees_its_slots_within_a_step():
    """The take is held back, so no write could find the client gone."""
    options = "--set", "max-takes=100", "--set", "steps=20"
    with Server("--model", VOXCPM2, *options, env=ENGINE_LOG) as server:
        with Agent(server.url) as agent:
            agent.speak("a", LONG_TEXT).speak("b", LONG_TEXT)
            wait_until(lambda: server.metric("cltts_steps_total") > 0)
        wait_until(lambda: server.metric("cltts_active_requests") == 0)
        steps = server.metric("cltts_steps_total")
        wait_until(lambda: (log := server.logged()).count("admitting") == log.count("has left"))
        assert server.metric("cltts_steps_total") <= steps + 2
        assert server.metric("cltts_requests_total", protocol="websocket", code="499") == 2


@pytest.mark.parametrize("data", ["not JSON", "[]", '{"text": 5}', b"\x00\x01"])
def test_wrong_message_is_named_and_closes_the_socket(server, data):
    with Agent(server.url) as agent:
        agent.socket.send(data)
        assert agent.receive()["error"] == "invalid_request"
        assert agent.close_code() == POLICY_VIOLATION


@pytest.mark.parametrize("pieces", [1, 11, 40])
def test_message_that_is_too_large_is_named_and_closes_the_socket(server, pieces):
    with Agent(server.url) as agent:
        with suppress(ConnectionClosed):
            agent.socket.send(" " * 1_100_000 if pieces == 1 else [" " * 100_000] * pieces)
        assert agent.receive()["code"] == 413
        assert agent.close_code() == MESSAGE_TOO_BIG


def test_context_of_which_nothing_can_be_read_is_refused(server):
    with Agent(server.url) as agent:
        error = agent.speak("a", "Привет. 你好。").receive()
        assert (error["code"], error["contextId"]) == (400, "a")
        agent.send(text="Привет.", context_id="b", flush=True)
        assert agent.speak("b", "One.").hear("b") == speak_s16("One.")


def test_wrong_model_is_refused_at_the_handshake(server):
    with pytest.raises(InvalidStatus) as caught:
        Agent(server.url, query="model_id=nothing")
    assert caught.value.response.status_code == 404 and b"model" in caught.value.response.body


@pytest.fixture(scope="module")
def guarded():
    limits = "--max-text", 100, "--max-requests", 2, "--allow-origin", "https://app.example"
    with Server("--model", TINY, *limits, key="secret") as running:
        yield running


KEY = {"additional_headers": {"xi-api-key": "secret"}}


def test_key_comes_in_a_header_a_parameter_or_the_first_message(guarded):
    for options, members in [
        (KEY, {}),
        ({"query": "authorization=Bearer%20secret"}, {}),
        ({}, {"xi-api-key": "secret"}),
        ({}, {"xi_api_key": "secret"}),
    ]:
        with Agent(guarded.url, "stream-input", **options) as agent:
            agent.send(text=" ", **members).send(text="One.").send(text="")
            assert agent.hear() == speak_s16("One.")


@pytest.mark.parametrize("members", [{}, {"xi-api-key": "wrong"}])
def test_nothing_is_spoken_without_the_key(guarded, members):
    with Agent(guarded.url) as agent:
        assert (
            agent.send(text="One.", flush=True, **members).receive()["error"] == "invalid_api_key"
        )
        assert agent.close_code() == POLICY_VIOLATION


def test_wrong_model_is_explained_only_to_a_client_with_the_key(guarded):
    with pytest.raises(InvalidStatus, match="401") as caught:
        Agent(guarded.url, query="model_id=nothing")
    assert b"nothing" not in caught.value.response.body
    with pytest.raises(InvalidStatus, match="404"):
        Agent(guarded.url, query="model_id=nothing", **KEY)


def test_pages_of_other_sites_are_refused_unless_named(guarded):
    with pytest.raises(InvalidStatus, match="403"):
        Agent(guarded.url, origin="https://other.example", **KEY)
    with Agent(guarded.url, origin="https://app.example", **KEY) as agent:
        assert agent.speak("a", "One.").hear("a") == speak_s16("One.")

    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "xi-api-key",
    }
    route = f"/v1/text-to-speech/{STOCK_VOICE}"
    allowed = guarded.call(route, method="OPTIONS", Origin="https://app.example", **asking)
    assert allowed.status == 204
    assert allowed.headers["Access-Control-Allow-Origin"] == "https://app.example"
    assert re.search(r"xi-api-key|\*", allowed.headers["Access-Control-Allow-Headers"], re.I)
    for origin, status in ("https://app.example", 200), ("https://other.example", 403):
        site = {"Origin": origin, "Sec-Fetch-Site": "cross-site"}
        response = guarded.call(route, {"text": "One."}, **site)
        response.read()
        assert response.status == status
        assert response.headers["Access-Control-Allow-Origin"] == (
            origin if status == 200 else None
        )


def test_too_much_text_ends_its_context_alone(guarded):
    with Agent(guarded.url, **KEY) as agent:
        agent.send(text="a" * 60, context_id="a").send(text="a" * 60, context_id="a")
        error = agent.receive()
        assert (error["error"], error["contextId"]) == ("max_character_limit_exceeded", "a")
        assert agent.speak("b", "One.").hear("b") == speak_s16("One.")
        assert agent.finished == ["a", "b"]


def test_contexts_count_as_requests():
    options = "--set", "max-takes=100", "--set", "steps=200", "--max-requests", 2
    with Server("--model", VOXCPM2, *options) as server, Agent(server.url) as agent:
        agent.speak("a", LONG_TEXT).speak("b", LONG_TEXT)
        wait_until(lambda: server.metric("cltts_active_requests") == 2)
        assert server.speech("One.").status == 429
        error = agent.send(text="One.", context_id="c", flush=True).receive()
        assert (error["error"], error["contextId"]) == ("too_many_concurrent_requests", "c")


def test_stalled_socket_stalls_only_itself():
    with Server("--model", TINY, "--set", "slots=1", env=ENGINE_LOG) as server:
        stalled = server.connect()
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        with Agent(server.url, sock=stalled, max_queue=1) as agent:
            agent.send(text=LONG_TEXT, context_id="a", voice_settings={"speed": 0.25})
            wait_until(lambda: "holds all" in server.logged())
            assert server.speech("One.").read() == speak_s16("One.", rate=24000)


def test_sigterm_lets_a_turn_finish():
    text = LONG_TEXT[:610]
    with Server("--model", TINY) as server, Agent(server.url) as agent:
        agent.speak("a", text).receive()
        server.process.terminate()
        assert agent.hear("a") == speak_s16(text)
        assert agent.close_code() == 1001
        assert server.process.wait() == 0
