"""The speech API, through OpenAI's own client and as other clients call it."""

import base64
import io
import json
import wave

import numpy as np
import openai
import pytest

from serving import LONG_TEXT, Server
from support import DATA, RATE, SPEAKERS, TINY, VOXCPM2, Gst, decode, speak, speak_s16, speaker

TEXT = "Hello there. It costs $5."
SAVED = DATA / "store/voices/version-1.voice"


@pytest.fixture
def client(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0)


def pcm(text=TEXT, properties="", model=TINY):
    return speak_s16(text, properties, model, 24000)


def events(response):
    assert response.headers["content-type"] == "text/event-stream"
    return [json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: ")]


def test_wav_and_flac_are_the_elements_samples(client):
    request = {"model": "tts-1", "voice": "alloy", "input": TEXT, "stream_format": "audio"}
    data = client.audio.speech.create(**request, response_format="wav").content
    with wave.open(io.BytesIO(data)) as file:
        assert (file.getframerate(), file.readframes(10**7)) == (RATE, speak_s16(TEXT))
    samples, _ = decode(client.audio.speech.create(**request, response_format="flac").content)
    assert (samples * 32768).astype(np.int16).tobytes() == speak_s16(TEXT)


@pytest.mark.parametrize(
    ("name", "kind", "start"),
    [("mp3", "audio/mpeg", b"\xff"), ("opus", "audio/ogg", b"OggS"), ("aac", "audio/aac", b"\xff")],
)
def test_lossy_formats(server, name, kind, start):
    response = server.speech(TEXT, response_format=name)
    data = response.read()
    assert response.headers["Content-Type"] == kind and data.startswith(start)
    if name == "aac":
        frames = 0
        while data:
            assert data[0] == 0xFF
            data, frames = data[int.from_bytes(data[3:6]) >> 5 & 0x1FFF :], frames + 1
        seconds = frames * 1024 / RATE
    else:
        samples, rate = decode(data)
        seconds = len(samples) / rate
    assert seconds == pytest.approx(len(speak(TEXT)) / RATE, abs=0.15)


def test_as_pipecat_calls_it(client):
    with client.audio.speech.with_streaming_response.create(
        input=TEXT,
        model="gpt-4o-mini-tts",
        voice="alloy",
        response_format="pcm",
        instructions="Speak warmly.",
        speed=1.25,
    ) as response:
        assert b"".join(response.iter_bytes(24000)) == pcm(properties="speed=1.25")


def test_as_livekit_calls_it(client, server):
    assert client.models.list().data[0].id == "tiny-medium"
    with client.audio.speech.with_streaming_response.create(
        input=TEXT,
        model="gpt-4o-mini-tts",
        voice="ash",
        response_format="mp3",
        speed=1.0,
        stream_format="sse",
    ) as response:
        *deltas, done = events(response)
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    assert done["type"] == "speech.audio.done" and done["usage"]["total_tokens"] == 0
    audio = b"".join(base64.b64decode(delta["audio"]) for delta in deltas)
    assert audio == server.speech(TEXT, response_format="mp3", stream=True).read()


def test_as_open_webui_calls_it(server):
    models = json.load(server.call("/v1/audio/models"))["models"]
    assert [model["id"] for model in models] == ["tiny-medium", "tiny-speakers", "2"]
    voices = {v["id"]: v["name"] for v in json.load(server.call("/v1/audio/voices"))["voices"]}
    assert {"tiny-medium", "tiny-speakers", "2#version-1"} < voices.keys()
    # It keeps its one model whichever voice is picked, and saves the reply as an MP3.
    for voice in voices:
        body = {"input": "Hi.", "voice": voice, "model": models[0]["id"]}
        assert len(decode(server.call("/v1/audio/speech", body).read())[0]) > 0


def test_names_choose_the_voice(server):
    names = json.loads(SPEAKERS.with_suffix(".onnx.json").read_text())["speaker_id_map"]
    name = next(name for name, number in names.items() if number == 2)
    second = pcm(properties="voice-id=2", model=SPEAKERS)
    for members, expected in [
        ({}, pcm()),
        ({"model": None, "voice": "Nova", "speed": None, "unknown": 1}, pcm()),
        ({"model": "tiny-speakers", "voice": "alloy"}, pcm(model=SPEAKERS)),
        ({"model": "tiny-speakers", "voice": "2"}, second),
        ({"model": "tts-1-hd", "voice": name}, second),
        ({"voice": {"id": f"tiny-speakers#{name}"}}, second),
        ({"voice": "version-1"}, pcm(properties=f"voice-id={SAVED}", model=VOXCPM2)),
    ]:
        assert server.speech(TEXT, **members).read() == expected, members


def test_instructions_are_a_style(server):
    styled = server.speech("Hi.", model="2", instructions="calm").read()
    assert styled == pcm("Hi.", "style=calm", VOXCPM2) != pcm("Hi.", model=VOXCPM2)


def test_text_stays_text(server):
    text = '<speak>a</speak> " ! filesink location=x \\ 😀 [[h@]]\r\nX-Evil: 1'
    response = server.speech(text)
    # Without caps, the element would take a text that starts so for SSML.
    with speaker("loudness=-18", after="audio/x-raw,format=S16LE,rate=24000 !") as plain:
        plain["src"].set_property("caps", Gst.Caps.from_string("text/x-raw,format=utf8"))
        expected = plain.play().push(text, end=True).finish().samples(dtype=np.int16).tobytes()
    assert response.read() == expected and "Evil" not in str(response.headers)
    assert b"Evil" not in server.call("/metrics").read()


def test_nothing_to_say_is_a_short_silence(server):
    samples, rate = decode(server.speech("...", response_format="mp3").read())
    assert 0 < len(samples) < rate / 4 and not samples.any()


def test_audio_streams_while_it_is_made(server):
    with server.speech(LONG_TEXT) as response:
        assert response.read(4000) == pcm(LONG_TEXT[:61])[:4000]
        assert server.metric("cltts_active_requests") == 1


@pytest.mark.parametrize(
    ("members", "status", "param"),
    [
        ({"input": ""}, 400, "input"),
        ({"input": 5}, 400, "input"),
        ({"input": "a" * 20001}, 413, "input"),
        ({"speed": 5}, 400, "speed"),
        ({"speed": "fast"}, 400, "speed"),
        ({"response_format": "m4a"}, 400, "response_format"),
        ({"stream_format": "ws"}, 400, "stream_format"),
        ({"instructions": []}, 400, "instructions"),
        ({"lang_code": "xx"}, 400, "lang_code"),
        ({"lang_code": "zh-" + "a" * 500_000, "model": "2"}, 400, "lang_code"),
        ({"model": "whisper-1"}, 404, "model"),
        ({"model": str(TINY)}, 404, "model"),
        ({"voice": "nobody"}, 400, "voice"),
        ({"voice": str(SAVED), "model": "2"}, 400, "voice"),
        ({"voice": "2#../voices/version-1"}, 400, "voice"),
        ({"voice": "version-1", "model": "tiny-medium"}, 400, "voice"),
    ],
)
def test_errors_have_openais_shape(client, members, status, param):
    with pytest.raises(openai.APIStatusError) as caught:
        client.audio.speech.create(model="tts-1", voice="ash", input="A.", extra_body=members)
    error = caught.value
    assert (error.status_code, error.param, error.type) == (status, param, "invalid_request_error")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b'{"input": "\xff"}',
        rb'{"input": "\ud83d\u0041"}',
        rb'{"input": "half \ud83d"}',
        rb'{"input": "lost \u0000 words"}',
        b'{/* " */ "input": ' + b"[" * 100000,
    ],
    ids=range(7),
)
def test_body_that_is_not_json(server, body):
    response = server.call("/v1/audio/speech", body)
    assert response.status == 400 and "JSON" in json.load(response)["error"]["message"]


def test_routes(server):
    assert json.load(server.call("/health")) == {"status": "ok"}
    assert server.call("/health", method="HEAD").status == 200
    assert server.call("/v1/audio/speech").status == 405
    assert "route" in json.load(server.call("/v1/chat/completions", {}))["error"]["message"]
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert server.call("/v1/audio/speech", {"input": "A."}, **foreign).status == 403
    with server.connect() as old:
        body = b'{"input": "A.", "response_format": "pcm"}'
        old.sendall(b"POST /v1/audio/speech HTTP/1.0\r\nContent-Length: 41\r\n\r\n" + body)
        assert old.makefile("rb").read().partition(b"\r\n\r\n")[2] == pcm("A.")


def test_metrics(server):
    names = "characters_total", "audio_seconds_total", "first_audio_seconds_count"
    before = [server.metric(f"cltts_{name}") for name in names]
    served = server.metric("cltts_requests_total", protocol="http", code="200")
    seconds = len(server.speech("Né là.").read()) / 48000
    after = [server.metric(f"cltts_{name}") for name in names]
    assert np.subtract(after, before) == pytest.approx([6, seconds, 1])
    assert server.metric("cltts_requests_total", protocol="http", code="200") == served + 1
    assert server.metric("cltts_engines") == 3


def test_api_key_and_options():
    options = "--model", SPEAKERS, "--voice", 1, "--set", "seed=7"
    with Server(*options, key="secret") as server:
        client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="secret")
        audio = client.audio.speech.create(
            model="tts-1", voice="ash", input=TEXT, response_format="pcm", stream_format="audio"
        )
        assert audio.content == pcm(properties="voice-id=1 seed=7", model=SPEAKERS)
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="secre").models.list()
        server.headers = {}
        routes = "/health", "/", "/metrics", "/v1/audio/voices"
        assert [server.call(route).status for route in routes] == [200, 200, 401, 401]
        assert server.speech(TEXT).status == 401


def test_without_a_model_all_that_are_installed_are_served():
    with Server("--max-text", 50) as server:
        assert server.url.startswith("http://127.0.0.1:") and server.metric("cltts_engines") == 1
        assert server.speech(TEXT, voice="tiny-speakers").read() == pcm(model=SPEAKERS)


def test_control_characters_stay_inside_json_strings(server):
    text = 'A\x1f\x01"\\b.'
    reply = json.load(server.call("/v1/text-to-speech/alloy/with-timestamps", {"text": text}))
    assert "".join(reply["alignment"]["characters"]) == text
