"""More listeners than the server can keep up with. CLTTS_COST stands in for the measured speed,
and tests/unit/overload.c tests the measuring and the scheduling."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from wyoming.error import Error
from wyoming.tts import Synthesize

from editing import copy_voice
from serving import LONG_TEXT, Server
from support import KOKORO, PATIENCE, RATE, SPEAKERS, TINY, VOXCPM2, command, speak_s16, wait_until
from test_elevenlabs_socket import Agent
from test_server_operating import TWO_DEVICES, records, state
from test_wyoming import Peer

ONE = speak_s16("One.", rate=24000)


def serve(cost, *options, wait=0, env=None):
    return Server("-m", TINY, "--max-wait", wait, *options, env={"CLTTS_COST": cost, **(env or {})})


def listen(server, **members):
    """A listener who stays until the reply is closed, since the sockets hold minutes of it."""
    response = server.speech(LONG_TEXT, speed=0.25, **members)
    assert response.status == 200
    return response


@pytest.fixture(scope="module")
def full():
    with serve(0.4) as server, listen(server), listen(server):
        yield server


def test_each_protocol_refuses_in_its_own_way(full):
    before = full.metric("cltts_refusals_total")
    response = full.speech("One.")
    assert (response.status, response.headers["Retry-After"]) == (429, "1")
    assert json.load(response)["error"]["code"] == "rate_limit_exceeded"

    response = full.call("/v1/text-to-speech/default/stream", {"text": "One."})
    assert (response.status, response.headers["Retry-After"]) == (429, "1")
    assert json.load(response)["detail"]["status"] == "too_many_concurrent_requests"

    with Agent(full.url) as agent:
        message = agent.speak("a", "One.").receive()
        assert (message["contextId"], message["code"]) == ("a", 429)
    with Agent(full.url, "stream-input") as agent:
        assert agent.send(text="One. ").receive()["error"] == "too_many_concurrent_requests"
    with (peer := Peer(full)).file:
        assert Error.from_event(peer.send(Synthesize("One.")).read()).code == "429"
    assert full.metric("cltts_refusals_total") == before + 5


def test_work_that_nobody_plays_live_is_not_refused(full):
    too_long_to_hold = "One." + " " * 1000
    client = openai.OpenAI(base_url=f"{full.url}/v1", api_key="unused", max_retries=0)
    saved = client.audio.speech.create(
        model="", voice="", input=too_long_to_hold, response_format="pcm"
    )
    assert saved.content == ONE
    for response in (
        full.speech("One.", stream=False),
        full.call("/v1/text-to-speech/default", {"text": "One."}),
        full.call("/dev/phonemize", {"text": "One."}),
    ):
        assert response.status == 200 and response.read()


def test_monitors_see_the_load(full):
    assert full.metric("cltts_load", device="0") == 0.8
    assert (state(full, "/ready"), state(full, "/health")) == ((503, "busy"), (200, "ok"))
    with full.connect() as agent_check:
        agent_check.sendall(b"LOAD\n")
        assert int(agent_check.recv(9).rstrip(b"%\n")) <= 20 // 3


def test_newcomer_waits_for_a_listener_to_leave():
    """The model is slower than real time, which a lone listener is not refused for."""
    with serve(3, wait=PATIENCE) as server, ThreadPoolExecutor() as pool:
        assert state(server, "/ready") == (200, "ok")
        with listen(server):
            newcomer = pool.submit(lambda: server.speech("One.").read())
            wait_until(lambda: server.metric("cltts_waits_total") == 1)
            assert not newcomer.done()
        assert newcomer.result() == ONE
        wait_until(lambda: server.metric("cltts_load") == 0)
        assert server.metric("cltts_refusals_total") == 0


def test_wait_is_bounded():
    with serve(0.5, wait=0.3) as server, listen(server):
        assert server.speech("One.").status == 429
        assert int(records(server)[0]["wait_ms"]) >= 299


def test_fallback_voice_speaks_its_own_language_while_there_is_room(tmp_path):
    german = copy_voice(tmp_path, language={"code": "de_DE"}, espeak={"voice": "de"})
    options = "-m", SPEAKERS, "-m", german, "--fallback-voice", "tiny-speakers#2"
    with serve(0.49, *options) as server, listen(server):
        assert server.speech("Eins.", model="voice").status == 429
        assert server.speech("One.").read() == speak_s16("One.", "voice-id=2", SPEAKERS, 24000)
        with (peer := Peer(server)).file:
            heard = peer.send(Synthesize("One.")).hear()
            assert heard == speak_s16("One.", "voice-id=2", SPEAKERS, RATE)
        assert server.metric("cltts_fallbacks_total") == 2
        assert {"voice": "tiny-speakers#2", "fallback": "1"}.items() < records(server)[1].items()
        with listen(server):
            assert server.speech("One.").status == 429


@pytest.mark.parametrize("option", [("--fallback-voice", "nobody"), ("--max-wait", "-1")])
def test_wrong_option_stops_the_start(option):
    result = command("cltts", "serve", "--port", 0, "-m", TINY, *option)
    assert result.returncode != 0 and (b"--fallback-voice" in result.stderr) == ("nobody" in option)


def test_interrupted_turn_gives_its_place_to_the_next():
    """No turn ends during the test, since each sentence takes a hundred attempts."""
    options = "-m", VOXCPM2, "--set", "max-takes=100", "--set", "steps=20", "--max-wait", 0
    with Server(*options, env={"CLTTS_COST": 0.6}) as server, Agent(server.url) as agent:
        agent.speak("old", LONG_TEXT)
        wait_until(lambda: server.metric("cltts_steps_total") > 0)
        # A context that is still open keeps its place.
        for context in "new", "surplus 1", "surplus 2", "surplus 3":
            agent.send(text=LONG_TEXT, context_id=context)
        while "error" not in (message := agent.receive()):
            pass
        assert message["contextId"].startswith("surplus")


def test_each_device_has_its_own_room():
    with serve(0.6, env=TWO_DEVICES) as server, listen(server):
        assert state(server, "/ready") == (200, "ok")
        with listen(server):
            assert [server.metric("cltts_load", device=d) for d in "01"] == [0.6, 0.6]
            assert server.speech("One.").status == 429


def test_underrun_is_counted_and_logged():
    """The server is stopped for longer than the audio that it has sent lasts."""

    def starve():
        nonlocal heard
        heard += len(response.read1())
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(max(start + heard / 48000 + 0.5 - time.monotonic(), 0.2))
        server.process.send_signal(signal.SIGCONT)
        return server.metric("cltts_underruns_total") > 0

    with Server("-m", VOXCPM2, "--set", "steps=200") as server:
        with server.speech(LONG_TEXT) as response:
            start, heard = time.monotonic(), 0
            wait_until(starve)
        wait_until(lambda: records(server))
        assert int(records(server)[0]["underruns"]) == server.metric("cltts_underruns_total") > 0


@pytest.mark.parametrize("model", [TINY, KOKORO, VOXCPM2], ids=["piper", "kokoro", "voxcpm"])
def test_deferral_and_preemption_change_no_sample(model):
    """The speed is really measured here, and listeners take the slots of whole files."""
    requests = [(text, stream) for stream in (False, True) for text in ("One. Two.", "Yes. No.")]
    options = "-m", model, "--set", "slots=2", "--max-wait", PATIENCE
    with Server(*options, env={"CLTTS_COST": -1}) as server, ThreadPoolExecutor(8) as pool:

        def hear(request):
            return server.speech(request[0], stream=request[1]).read()

        alone = [hear(request) for request in requests]
        assert list(pool.map(hear, requests * 2)) == alone * 2
        assert server.metric("cltts_requests_total", code="200") == 12
