"""ElevenLabs' HTTP routes, through its own client."""

import audioop
import base64
import io
import json
import wave

import numpy as np
import pytest
from elevenlabs import ElevenLabs, VoiceSettings
from elevenlabs.core.api_error import ApiError

from serving import Server
from support import SPEAKERS, TINY, Relevelled, decode, speak_s16, speaker

TEXT = "Né here. It costs $5."
# The ids that ElevenLabs' examples and the agent frameworks use by default.
STOCK_VOICE, STOCK_MODEL = "JBFqnCBsd6RMkjVDRZzb", "eleven_flash_v2_5"


@pytest.fixture
def client(server):
    return ElevenLabs(api_key="unused", base_url=server.url)


def convert(client, voice=STOCK_VOICE, text=TEXT, **options):
    return b"".join(client.text_to_speech.convert(voice, text=text, **options))


def word_starts(text):
    """When each word starts in the element's audio, by its first character."""
    with speaker("loudness=-18") as pipeline:
        utterances = pipeline.play().push(text, end=True).finish().posted("cltts-started")
    return {word["offset"]: word["start"] / 1e9 for u in utterances for word in u["words"]}


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 24000, 44100, 48000])
def test_pcm_is_the_elements_samples(client, rate):
    audio = convert(client, model_id=STOCK_MODEL, output_format=f"pcm_{rate}")
    assert audio == Relevelled(speak_s16(TEXT, rate=rate))


def test_stream_is_the_same_audio(client):
    pieces = client.text_to_speech.stream(STOCK_VOICE, text=TEXT, output_format="pcm_16000")
    assert b"".join(pieces) == speak_s16(TEXT, rate=16000)


@pytest.mark.parametrize(
    ("name", "expand"), [("ulaw_8000", audioop.ulaw2lin), ("alaw_8000", audioop.alaw2lin)]
)
def test_telephone_formats(client, name, expand):
    heard = np.frombuffer(expand(convert(client, output_format=name), 2), np.int16).astype(float)
    spoken = np.frombuffer(speak_s16(TEXT, rate=8000), np.int16).astype(float)
    spoken *= heard.std() / spoken.std()
    # G.711 keeps about 38 dB of speech at a usual level.
    assert np.linalg.norm(heard - spoken) < 0.03 * np.linalg.norm(spoken)


def test_wav_tells_its_true_length(client):
    with wave.open(io.BytesIO(convert(client, output_format="wav_16000"))) as file:
        assert 2 * file.getnframes() == len(speak_s16(TEXT, rate=16000))


@pytest.mark.parametrize(
    ("options", "rate"),
    [
        ({}, 44100),
        ({"output_format": "mp3_22050_32"}, 22050),
        ({"output_format": "opus_48000_64"}, 48000),
    ],
)
def test_lossy_formats(client, options, rate):
    samples, found = decode(convert(client, **options))
    assert found == rate
    assert len(samples) == pytest.approx(len(speak_s16(TEXT, rate=rate)) / 2, abs=0.15 * rate)


def test_voice_speed_and_normalization(client):
    audio = convert(
        client,
        "tiny-speakers:2",
        output_format="pcm_22050",
        voice_settings=VoiceSettings(speed=1.2, stability=0.5),
        apply_text_normalization="off",
    )
    assert audio == Relevelled(
        speak_s16(TEXT, "voice-id=2 speed=1.2 normalize=false", SPEAKERS, 22050)
    )


@pytest.mark.parametrize("streamed", [False, True])
def test_every_character_has_its_time(client, streamed):
    request = {"text": TEXT, "output_format": "pcm_22050"}
    if streamed:
        replies = list(client.text_to_speech.stream_with_timestamps(STOCK_VOICE, **request))
    else:
        replies = [client.text_to_speech.convert_with_timestamps(STOCK_VOICE, **request)]
    audio = b"".join(base64.b64decode(reply.audio_base_64) for reply in replies)
    timed = [reply.alignment for reply in replies if reply.alignment]
    starts = [time for part in timed for time in part.character_start_times_seconds]
    ends = [time for part in timed for time in part.character_end_times_seconds]

    assert audio == (speak_s16(TEXT) if streamed else Relevelled(speak_s16(TEXT)))
    assert "".join(c for part in timed for c in part.characters) == TEXT
    assert starts == sorted(starts) and ends[-1] == pytest.approx(len(audio) / 2 / 22050, abs=0.002)
    assert all(start <= end for start, end in zip(starts, ends, strict=True))
    expected = word_starts(TEXT)
    assert len(expected) == 5
    assert {offset: starts[offset] for offset in expected} == pytest.approx(expected, abs=0.002)


def test_voices_and_models(client):
    ids = [voice.voice_id for voice in client.voices.search().voices]
    assert ids == [voice.voice_id for voice in client.voices.get_all().voices]
    assert "tiny-medium" in ids and "2:version-1" in ids
    assert client.voices.get("2:version-1").voice_id == "2:version-1"
    assert [m.model_id for m in client.models.list()] == ["tiny-medium", "tiny-speakers", "2"]


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ({"voice": "nobody"}, 400, "voice"),
        ({"model_id": "nothing"}, 404, "model"),
        ({"output_format": "pcm_1"}, 400, "output_format"),
        ({"output_format": "ulaw_16000"}, 400, "output_format"),
        ({"voice_settings": VoiceSettings(speed=9)}, 400, "speed"),
        ({"text": "a" * 20001}, 413, "20000"),
    ],
)
def test_errors_have_elevenlabs_shape(client, options, status, words):
    with pytest.raises(ApiError) as caught:
        convert(client, **options)
    assert caught.value.status_code == status
    assert words in caught.value.body["detail"]["message"]


def test_key_and_alias():
    with Server(
        "--model", TINY, "--model", SPEAKERS, "--alias", "alloy=tiny-speakers#2", key="k"
    ) as server:
        stranger = ElevenLabs(api_key="wrong", base_url=server.url)
        for call in lambda: convert(stranger), stranger.voices.search, stranger.models.list:
            with pytest.raises(ApiError) as caught:
                call()
            assert caught.value.status_code == 401
        expected = speak_s16(TEXT, "voice-id=2", SPEAKERS, 24000)
        client = ElevenLabs(api_key="k", base_url=server.url)
        assert convert(client, "alloy", output_format="pcm_24000") == Relevelled(expected)
        assert server.speech(TEXT, voice="alloy").read() == expected
        assert server.metric("cltts_requests_total", protocol="http", code="200") == 2


def test_unknown_voice_is_not_found(server):
    response = server.call("/v1/voices/nobody")
    assert response.status == 404 and "no such" in json.load(response)["detail"]["message"]
