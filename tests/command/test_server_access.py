"""Who may call the server, and what a client can learn from it or leave in it."""

import shutil
import subprocess

import pytest
from websockets.exceptions import InvalidStatus
from wyoming.tts import Synthesize

from editing import copy_voice
from serving import Server
from support import KOKORO, TINY
from test_elevenlabs_socket import Agent
from test_wyoming import Peer

SPEECH = "/v1/audio/speech", {"input": "A.", "response_format": "pcm"}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((name, 200) for name in ["localhost", "LOCALHOST.:80", "a.localhost", "127.0.0.2:1"]),
        ("[::1]:8000", 200),
        *((name, 403) for name in ["other.example", "localhost.other.example", "notlocalhost"]),
        *((name, 403) for name in ["127.0.0.1.other.example", "192.0.2.1", "other.example:1"]),
    ],
)
def test_on_loopback_only_its_names_are_answered(server, host, status):
    assert server.call("/metrics", Host=host).status == status
    assert server.call(*SPEECH, Host=host, Origin=f"http://{host}").status == status


def test_websocket_of_a_rebound_page_is_refused(server):
    with pytest.raises(InvalidStatus, match="403"):
        Agent("http://other.example", sock=server.connect(), origin="http://other.example")


def test_other_names_are_answered_when_told_or_with_a_key():
    with Server("--model", TINY, "--allow-host", "TTS.example") as server:
        assert server.call(*SPEECH, Host="tts.example:443").status == 200
        assert b"--allow-host" in server.call(*SPEECH, Host="a.tts.example").read()
    with Server("--model", TINY, key="k") as server:
        assert server.call(*SPEECH, Host="tts.example").status == 200


@pytest.mark.parametrize(
    ("origin", "site", "status"),
    [
        ("http://other.example", None, 403),
        ("null", None, 403),
        ("http://127.0.0.1:1", "same-site", 403),
        ("https://behind-a-proxy.example", "same-origin", 200),
        ("chrome-extension://abc", "none", 200),
    ],
)
def test_post_from_another_origin(server, origin, site, status):
    headers = {"Origin": origin} | ({"Sec-Fetch-Site": site} if site else {})
    assert server.call(*SPEECH, **headers).status == status


def test_wyoming_has_an_address_of_its_own():
    words = "cltts", "serve", "-m", TINY, "-p", "0", "-w", "0", "--wyoming-host", "127.0.0.2"
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(2)]
        process.terminate()
    assert "http://127.0.0.1:" in lines[0] and "tcp://127.0.0.2:" in lines[1]


def test_unknown_methods_never_reach_libsoup(server):
    """libsoup would keep each of them for ever."""
    assert server.call("/health", method="MADEUP").status == 501
    assert server.call("/health", method="A" * 5000).status == 501
    assert server.call("/health", method="DELETE").status == 405


def test_no_error_names_a_file(tmp_path):
    lexicon = tmp_path / "words"
    lexicon.write_text("a = b\n")
    kokoro = shutil.copytree(KOKORO, tmp_path / "kokoro")
    options = "--model", copy_voice(tmp_path), "--model", kokoro, "--set", f"lexicon={lexicon}"
    with Server(*options) as server:
        (kokoro / "voices/af_nova.bin").write_bytes(b"half")
        replies = [server.speech("A.", voice="af_nova").read()]
        lexicon.write_bytes(b"\xff")
        replies.append(server.speech("A.").read())
        replies.append(server.call("/v1/text-to-speech/alloy", {"text": "A."}).read())
        with Agent(server.url) as agent, (peer := Peer(server)).file:
            replies += [agent.speak("a", "A.").receive(), peer.send(Synthesize("A.")).read()]
        for reply in map(str, replies):
            assert "Its log tells" in reply and tmp_path.name not in reply
        assert str(lexicon) in server.logged() and "af_nova.bin" in server.logged()
