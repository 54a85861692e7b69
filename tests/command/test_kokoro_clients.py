"""Kokoro through the server, as Kokoro-FastAPI's, OpenAI's and Home Assistant's clients ask."""

import json

import openai
import pytest
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from serving import Server
from support import KOKORO, TINY, speak_s16
from test_wyoming import Peer

TEXT = "Hello there."


def streamed(text, properties):
    return speak_s16(text, f"low-latency=on {properties}", KOKORO)


@pytest.fixture(scope="module")
def server():
    with Server("--model", TINY, "--model", KOKORO) as running:
        yield running


@pytest.mark.parametrize(
    ("voice", "own"),
    [
        ("bf_emma", "bf_emma"),
        ("af_nova(2)+bf_emma(1)", "af_nova(2)+bf_emma(1)"),
        ("kokoro#af_nova+kokoro#bf_emma", "af_nova+bf_emma"),
        ("nova", "af_nova"),
        ("shimmer", "af_heart"),
    ],
)
def test_openai_client(server, voice, own):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="none") as client:
        reply = client.audio.speech.create(
            model="kokoro", voice=voice, input=TEXT, response_format="pcm"
        )
    assert reply.content == streamed(TEXT, f'voice-id="{own}"')


def test_request_of_kokoro_fastapi(server):
    others = {
        "stream": True,
        "download_format": "mp3",
        "return_download_link": False,
        "normalization_options": {},
    }
    reply = server.speech(TEXT, model="kokoro", voice="jm_kumo", lang_code="b", speed=1.5, **others)
    assert reply.read() == streamed(TEXT, "voice-id=jm_kumo language-code=en-GB speed=1.5")


@pytest.mark.parametrize(
    "members",
    [
        {"voice": "af_heart+af_nobody"},
        {"voice": f"{KOKORO}/voices/af_nova.bin"},
        {"lang_code": "de"},
    ],
)
def test_wrong_request_is_the_clients_fault(server, members):
    assert server.speech(TEXT, model="kokoro", **members).status == 400


def test_language_letter_means_nothing_to_other_models(server):
    assert server.speech(TEXT, lang_code="a").read() == speak_s16(TEXT, rate=24000)


def test_voices_are_listed(server):
    voices = json.loads(server.call("/v1/audio/voices").read())["voices"]
    assert "kokoro#bf_emma" in [voice["id"] for voice in voices]


def test_wyoming(server):
    peer = Peer(server)
    with peer.file:
        [program] = Info.from_event(peer.send(Describe()).read()).tts
        assert {voice.name: voice.languages for voice in program.voices}["kokoro#ef_dora"] == ["es"]
        for voice in SynthesizeVoice("kokoro#ef_dora"), SynthesizeVoice(language="es-MX"):
            assert peer.send(Synthesize("Hola.", voice)).hear() == streamed(
                "Hola.", "voice-id=ef_dora"
            )


def test_wyoming_announces_only_what_a_voice_speaks():
    """Home Assistant takes each language's first voice by name, and sends only that name."""
    for options, usual in ((), "en-US"), (("--voice", "ef_dora"), "es"):
        with Server("--model", KOKORO, *options) as server, (peer := Peer(server)).file:
            [program] = Info.from_event(peer.send(Describe()).read()).tts
            languages = {voice.name: voice.languages for voice in program.voices}
            assert languages["kokoro"] == [usual] and languages["kokoro#ff_siwis"] == ["fr-FR"]
            for name, [language] in languages.items():
                text = {"ja": "こんにちは。"}.get(language, "Hola.")
                assert any(peer.send(Synthesize(text, SynthesizeVoice(name))).hear())


@pytest.mark.parametrize(
    ("name", "language", "properties"),
    [
        ("kokoro", "es", "voice-id=ef_dora"),
        ("kokoro", "en-GB", "voice-id=bf_emma"),
        ("kokoro", "en", "voice-id=af_heart"),
        ("kokoro#bf_emma", "en-US", "voice-id=bf_emma"),
        ("kokoro#af_nova", "es", "voice-id=af_nova language-code=es"),
    ],
)
def test_wyoming_heeds_the_language_beside_a_name(server, name, language, properties):
    with (peer := Peer(server)).file:
        audio = peer.send(Synthesize("Hay 21.", SynthesizeVoice(name, language))).hear()
    assert audio == streamed("Hay 21.", properties)


def test_only_a_streamed_reply_has_low_latency(server):
    text = "Well now let me see, and then there is a great deal more to say."
    whole = server.speech(text, model="kokoro", stream=False).read()
    assert whole == speak_s16(text, model=KOKORO)
    assert server.speech(text, model="kokoro").read() == streamed(text, "") != whole
