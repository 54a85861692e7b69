"""LiveKit's and pipecat's own ElevenLabs plugins with a published voice, heard by Whisper."""

import base64
import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from hearing import error_rate, hear
from serving import Server
from support import BUILD, ROOT, command, speaker

pytestmark = [pytest.mark.long, pytest.mark.timeout(1200)]

TEXT = "The weather will be fine today. You can leave your coat at home."
TOKENS = [TEXT[start : start + 4] for start in range(0, len(TEXT), 4)]


@pytest.fixture(scope="module")
def python():
    home = BUILD.parent / "venv-agents"
    for words in [
        (sys.executable, "-m", "venv", home),
        (home / "bin/pip", "install", "-q", "-r", ROOT / "tests/requirements-agents.txt"),
        (home / "bin/pip", "install", "-q", "--no-deps", "pipecat-ai==1.19.0"),
    ]:
        result = command(*words, patience=900)
        assert result.returncode == 0, result.stderr
    return home / "bin/python"


@pytest.fixture(scope="module")
def server(default_voice):
    with Server("--model", default_voice, key="secret") as running:
        yield running


@pytest.mark.parametrize(
    ("framework", "way"),
    [
        *product(["livekit", "pipecat"], ["socket", "interrupted", "http", "dialogue"]),
        ("livekit", "dialogue-http"),
        ("pipecat", "overlapped"),
    ],
)
def test_only_the_address_is_changed(python, server, default_voice, framework, way):
    script = Path(__file__).with_name("agent_frameworks.py")
    result = command(python, script, f"{framework}-{way}", server.url, *TOKENS)
    assert result.returncode == 0, result.stderr.decode()
    reply = json.loads(result.stdout)
    samples = np.frombuffer(base64.b64decode(reply["audio"]), np.int16) / 32768
    assert error_rate([TEXT], [hear(samples, reply["rate"])]) == 0

    # LiveKit asks for no times over HTTP.
    if framework != "livekit" or "http" not in way:
        # Over HTTP, pipecat asks for each sentence alone, and puts no pause between them.
        with speaker("sentence-pause=0" if way == "http" else "", model=default_voice) as pipeline:
            started = pipeline.play().push(TEXT, end=True).finish().posted("cltts-started")
        expected = np.array([word["start"] / 1e9 for s in started for word in s["words"]])
        words, starts = zip(*reply["words"], strict=True)
        assert list(words) == TEXT.split()
        assert np.array(starts) - starts[0] == pytest.approx(expected - expected[0], abs=0.05)
