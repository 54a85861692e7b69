"""The server while files change under it, and while clients are slow, odd or many."""

import json
import os
import re
import resource
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPResponse

import numpy as np
import pytest
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart

from editing import copy_voice, edit_voice, replace
from serving import LONG_TEXT, Server
from support import DATA, KOKORO, SPEAKERS, TINY, VOXCPM2, speak_s16, wait_until
from test_wyoming import Peer

ONE = speak_s16("One.", rate=24000)
BODY = b'{"input": "One.", "response_format": "pcm"}'
HEAD = b"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


def read_reply(peer):
    response = HTTPResponse(peer)
    response.begin()
    return response.read()


def test_requests_share_one_lexicon(tmp_path):
    lexicon = tmp_path / "lexicon"
    lexicon.write_bytes((DATA / "version-1.lexicon").read_bytes())
    options = "--model", TINY, "--set", f"lexicon={lexicon}"
    with (
        Server(*options, env={"GST_DEBUG": "cltts*:DEBUG"}) as server,
        ThreadPoolExecutor(8) as pool,
    ):
        at_start = server.logged().count("parsed the lexicon")
        replies = pool.map(lambda _: server.speech("US.").read(), range(16))
        assert list(replies) == [speak_s16("United States.", rate=24000)] * 16
        assert server.speech("US.").read()
        assert server.logged().count("parsed the lexicon") == at_start > 0

        lexicon.write_text("US = One\n")
        assert server.speech("US.").read() == ONE


def test_requests_that_are_stopping_count_against_the_limit():
    options = "--set", "max-takes=100", "--set", "steps=200", "--max-requests", 2
    body = json.dumps({"input": LONG_TEXT}).encode()
    with Server("--model", VOXCPM2, *options) as server:
        threads = []
        for _ in range(60):
            with server.connect() as peer:
                peer.sendall(HEAD % len(body) + body)
                time.sleep(0.005)
            threads.append(len(os.listdir(f"/proc/{server.process.pid}/task")))
            assert server.metric("cltts_active_requests") <= 2
        wait_until(lambda: server.metric("cltts_active_requests") == 0)
        # Each request has three threads or so, and 60 that piled up would show.
        assert max(threads) - min(threads) < 30


def test_changed_model_replaces_the_old_one(tmp_path):
    model = copy_voice(tmp_path)
    with Server("--model", model) as server:
        assert server.speech("One.").read() == ONE
        held = server.metric("cltts_device_bytes")
        for seconds in range(1, 4):
            os.utime(model, (seconds, seconds))
            assert server.speech("One.").read() == ONE
        wait_until(lambda: server.metric("cltts_engines") == 1)
        assert server.metric("cltts_device_bytes") <= held

        copy_voice(tmp_path, audio={"sample_rate": 16000})
        peer = Peer(server)
        with peer.file:
            assert peer.send(Synthesize("One.")).hear() == speak_s16("One.", model=model)
            assert peer.format == (16000, 2, 1)


@pytest.mark.parametrize("suffix", [".onnx", ".onnx.json"])
def test_half_written_model_does_not_displace_the_working_one(tmp_path, suffix):
    model = copy_voice(tmp_path, SPEAKERS)
    file = model.with_suffix(suffix)
    with Server("--model", TINY, "--model", model) as server:
        before = server.speech("One.", voice="voice#2").read()
        os.truncate(file, file.stat().st_size // 2)
        assert [server.speech("One.", voice="voice#2").read() for _ in range(2)] == [before] * 2
        assert server.logged().count("goes on as it was") <= 1
        copy_voice(tmp_path)
        assert server.speech("One.", voice="voice").read() == ONE


def test_model_that_loads_on_demand_outlasts_damage_and_is_freed(tmp_path):
    store = shutil.copytree(DATA / "store", tmp_path / "store")
    with Server("--set", "keep-alive=0", env={"CLTTS_MODELS": store}) as server:
        with server.speech(LONG_TEXT, model="tiny-speakers", speed=0.25):
            os.truncate(store / "tiny-speakers/tiny-speakers.onnx", 1000)
            audio = server.speech("One.", model="tiny-speakers").read()
            assert audio == speak_s16("One.", model=SPEAKERS, rate=24000)
        wait_until(lambda: server.metric("cltts_engines") == 1)
        assert server.speech("One.", model="tiny-speakers").status == 500


def test_loaded_model_serves_when_its_files_are_gone(tmp_path):
    with Server("--model", copy_voice(tmp_path)) as server:
        for file in tmp_path.iterdir():
            file.unlink()
        assert server.speech("One.").read() == ONE
        peer = Peer(server)
        with peer.file:
            [program] = Info.from_event(peer.send(Describe()).read()).tts
            assert [voice.name for voice in program.voices] == ["voice"]
            assert peer.send(Synthesize("One.")).hear() == speak_s16("One.")


def test_kokoro_keeps_a_used_voice_when_its_files_are_gone(tmp_path):
    with Server("--model", shutil.copytree(KOKORO, tmp_path / "kokoro")) as server:
        before = server.speech("One.").read()
        os.truncate(tmp_path / "kokoro/voices/af_heart.bin", 100)
        assert server.speech("One.").read() == before
        shutil.rmtree(tmp_path / "kokoro")
        assert server.speech("One.", voice="heart").read() == before


@pytest.mark.long
def test_reader_at_playing_speed_outlasts_the_timeout():
    """The sockets' buffers hold many seconds, so the server sees no progress for that long."""
    text = LONG_TEXT[: 61 * 100]
    with Server("--model", TINY, "--timeout", 1) as server, server.speech(text) as response:
        heard = b""
        for _ in range(30):
            heard += response.read(2 * 24000 // 10)
            time.sleep(0.1)
        assert heard + response.read() == speak_s16(text, rate=24000)


def test_client_that_half_closes_gets_its_speech(server):
    with server.connect() as peer:
        peer.sendall(HEAD % len(BODY) + BODY)
        peer.shutdown(socket.SHUT_WR)
        assert read_reply(peer) == ONE
    with server.connect(server.wyoming_port) as connection:
        peer = Peer.__new__(Peer)
        with connection.makefile("rwb") as peer.file:
            peer.send(Synthesize("One."))
            connection.shutdown(socket.SHUT_WR)
            assert peer.hear() == speak_s16("One.")


@pytest.mark.parametrize("pause", [0, 0.05])
def test_line_end_after_the_body_is_ignored(server, pause):
    text = LONG_TEXT[:610]
    body = json.dumps({"input": text, "response_format": "pcm"}).encode()
    with server.connect() as peer:
        peer.sendall(HEAD % len(body) + body)
        time.sleep(pause)
        peer.sendall(b"\r\n")
        time.sleep(0.2)
        assert read_reply(peer) == speak_s16(text, rate=24000)


@pytest.mark.parametrize("with_key", [False, True])
def test_unfinished_uploads_hold_little(with_key):
    head = HEAD.replace(b"Host", b"Authorization: Bearer k\r\nHost") if with_key else HEAD
    with Server("--model", TINY, key="k") as server:
        server.speech("One.").read()
        before = server.metric("process_resident_memory_bytes")
        peers = [server.connect() for _ in range(300)]
        for peer in peers:
            with suppress(ConnectionError):
                peer.sendall(head % 1_000_000 + bytes(999_999))
        assert server.speech("One.").read() == ONE
        # They sent 300 MB, of which the manual allows 32 MiB; each connection has its buffers too.
        assert server.metric("process_resident_memory_bytes") - before < 75e6
        for peer in peers:
            peer.close()


def test_server_without_descriptors_rests_and_recovers():
    def count_sleeps():
        """A thread that spins never gives its processor up by itself."""
        with open(f"/proc/{server.process.pid}/status") as file:
            return int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", file.read())[1])

    with Server("--model", TINY) as server:
        files = server.count_files()
        server.speech("One.").read()
        # poll() refuses to watch more descriptors than the limit, so that connection must be gone.
        wait_until(lambda: server.count_files() <= files)
        limit = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (3, limit[1]))
        with server.connect() as peer:
            peer.sendall(HEAD % len(BODY) + BODY)
            wait_until(lambda: "ulimit -n" in server.logged())
            before = count_sleeps()
            wait_until(lambda: count_sleeps() > before + 10)
            assert server.logged().count("ulimit -n") == 1
            resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limit)
            assert read_reply(peer) == ONE


def test_idle_wyoming_streams_leave_http_its_share():
    with Server("--model", TINY, "--max-requests", 2) as server:
        peers = [Peer(server).send(SynthesizeStart()) for _ in range(2)]
        for peer in peers:
            assert peer.send(SynthesizeChunk("One. And ")).read().type == "audio-start"
        # They count against the limit only until all their text is spoken.
        wait_until(lambda: server.speech("One.").read() == ONE)
        assert server.metric("cltts_requests_total", protocol="wyoming") == 0
        for peer in peers:
            peer.file.close()


@pytest.mark.parametrize(
    "members",
    [
        {"model": "tiny-speakers", "voice": "99"},
        {"model": "tiny-medium", "voice": "version-1"},
        {"model": "2", "instructions": "中" * 200, "input": "中" * 2000, "voice": "version-1"},
    ],
)
def test_input_that_does_not_fit_the_model_is_never_the_servers_fault(server, members):
    response = server.call("/v1/audio/speech", {"input": "One.", **members})
    assert response.status == 400


def test_damaged_model_is_the_servers_fault(tmp_path):
    def spoil(_, tensors):
        replace(tensors["dec.ups.2.bias"], np.full(3, np.nan, np.float32))

    with Server("--model", edit_voice(tmp_path, spoil)) as server:
        response = server.call("/v1/audio/speech", {"input": "One."})
        assert response.status == 500 and "not numbers" in server.logged()
