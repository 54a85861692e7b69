"""What Kokoro-FastAPI's clients send beyond OpenAI's speech API."""

import base64
import io
import json

import pytest
import soundfile

from support import RATE, VOXCPM2, Relevelled, speak_s16, speaker

TEXT = "Né here. It costs $5."


@pytest.mark.parametrize("name", ["wav", "flac"])
def test_whole_file_tells_its_true_length(server, name):
    response = server.speech(TEXT, response_format=name, stream=False)
    data = response.read()
    samples, rate = soundfile.read(io.BytesIO(data), dtype="int16")
    assert int(response.headers["Content-Length"]) == len(data)
    assert soundfile.info(io.BytesIO(data)).frames == len(samples)
    assert (rate, samples.tobytes()) == (RATE, Relevelled(speak_s16(TEXT)))


def test_volume_and_language(server):
    quiet = server.speech(TEXT, volume_multiplier=0.5).read()
    assert quiet == speak_s16(TEXT, "volume=0.5", rate=24000)
    german = server.speech(TEXT, model="2", lang_code="de").read()
    assert german == speak_s16(TEXT, "language-code=de", VOXCPM2, 24000)
    assert server.speech(TEXT, volume_multiplier=11).status == 400


@pytest.mark.parametrize("stream", [True, False])
def test_captioned_speech(server, stream):
    body = {"input": TEXT, "response_format": "pcm", "stream": stream}
    parts = [json.loads(line) for line in server.call("/dev/captioned_speech", body)]
    with speaker("loudness=-18") as pipeline:
        started = pipeline.play().push(TEXT, end=True).finish().posted("cltts-started")
    expected = [word[key] / 1e9 for s in started for word in s["words"] for key in ("start", "end")]
    stamps = [stamp for part in parts for stamp in part["timestamps"]]

    assert stream or len(parts) == 1
    audio, speech = (
        b"".join(base64.b64decode(p["audio"]) for p in parts),
        speak_s16(TEXT, rate=24000),
    )
    assert audio == (speech if stream else Relevelled(speech))
    assert [stamp["word"].strip(".") for stamp in stamps] == ["Né", "here", "It", "costs", "$5"]
    assert [stamp["offset"] for stamp in stamps] == [0, 3, 9, 12, 18]
    times = [stamp[key] for stamp in stamps for key in ("start_time", "end_time")]
    assert times == pytest.approx(expected, abs=0.002)


def test_model_without_durations_has_estimated_times(server):
    body = {"input": TEXT, "model": "2", "response_format": "pcm", "stream": False}
    reply = json.load(server.call("/dev/captioned_speech", body))
    times = [stamp[key] for stamp in reply["timestamps"] for key in ("start_time", "end_time")]
    assert len(times) == 10 and times == sorted(times)
    assert 0 < times[-1] <= len(base64.b64decode(reply["audio"])) / 2 / 24000 + 0.001
