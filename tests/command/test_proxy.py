"""Two servers behind the manual's recipe for HAProxy."""

import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from urllib.request import urlopen

from elevenlabs import ElevenLabs, VoiceSettings

from serving import LONG_TEXT, Server
from support import ROOT, TINY, command, speak_s16, wait_until
from test_elevenlabs import STOCK_VOICE
from test_elevenlabs_socket import Agent


@contextmanager
def haproxy(folder, one, two, bind_options=""):
    """Gives the port."""
    with socket.create_server(("127.0.0.1", 0), backlog=64) as door:
        config = (ROOT / "docs/haproxy.cfg").read_text()
        config = re.sub(r"\b800([12])\b", lambda m: str((one, two)[int(m[1]) - 1].port), config)
        config += f"global\n    stats socket {folder}/stats\n"
        bind = f"bind fd@{door.fileno()} {bind_options}"
        (folder / "cfg").write_text(re.sub(r"bind \S+", bind, config))
        words = ["/usr/sbin/haproxy", "-db", "-f", folder / "cfg"]
        with subprocess.Popen(words, pass_fds=[door.fileno()]) as proxy:
            try:
                yield door.getsockname()[1]
            finally:
                proxy.terminate()


def test_no_request_is_lost(tmp_path):
    body = b'{"input": "One.", "response_format": "pcm"}'
    with Server("--model", TINY) as one, Server("--model", TINY) as two:
        with haproxy(tmp_path, one, two) as port, ThreadPoolExecutor(8) as pool:
            url = f"http://127.0.0.1:{port}/v1/audio/speech"
            replies = pool.map(lambda _: urlopen(url, body).read(), range(300))
            wait_until(lambda: one.metric("cltts_requests_total") >= 20)
            one.process.terminate()
            assert list(replies) == [speak_s16("One.", rate=24000)] * 300
        assert one.process.wait() == 0 and 200 < two.metric("cltts_requests_total") <= 280


def test_requests_avoid_a_server_that_is_busy_on_few_connections(tmp_path):
    def list_weights():
        with socket.socket(socket.AF_UNIX) as stats, suppress(OSError):
            stats.connect(str(tmp_path / "stats"))
            stats.sendall(b"get weight servers/one; get weight servers/two\n")
            return re.findall(r"(\d+) \(", stats.makefile().read())

    body = b'{"input": "One.", "response_format": "pcm"}'
    with Server("--model", TINY) as one, Server("--model", TINY) as two:
        with haproxy(tmp_path, one, two) as port, Agent(one.url, max_queue=1) as agent:
            for context in "abc":
                agent.send(text=LONG_TEXT, context_id=context, voice_settings={"speed": 0.25})
            wait_until(lambda: list_weights() == ["25", "100"])
            assert urlopen(f"http://127.0.0.1:{port}/v1/audio/speech", body).read()
        assert two.metric("cltts_requests_total", protocol="http") == 1


def test_programs_may_call_the_proxy_by_any_name_but_pages_may_not(server, tmp_path):
    with haproxy(tmp_path, server, server) as port:
        for agent, status in ("curl/8", 200), ("Mozilla/5.0 (X11, Linux)", 403):
            connection = HTTPConnection("127.0.0.1", port)
            connection.request(
                "GET", "/v1/models", None, {"Host": "tts.example", "User-Agent": agent}
            )
            assert connection.getresponse().status == status


def test_websockets_are_carried(server, tmp_path):
    with haproxy(tmp_path, server, server) as port, Agent(f"http://127.0.0.1:{port}") as agent:
        for context in "a", "b":
            assert agent.speak(context, "One.").hear(context) == speak_s16("One.")


def test_elevenlabs_client_streams_text_through_tls(server, tmp_path, monkeypatch):
    pem = tmp_path / "pem"
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    names = "-addext", "subjectAltName=IP:127.0.0.1"
    pem.write_bytes(command(*request, *names, "-keyout", "-").stdout)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with haproxy(tmp_path, server, server, f"ssl crt {pem}") as port:
        client = ElevenLabs(api_key="unused", base_url=f"https://127.0.0.1:{port}")
        audio = client.text_to_speech.convert_realtime(
            STOCK_VOICE,
            text=iter(["It is ", "fine ", "today."]),
            output_format="pcm_22050",
            voice_settings=VoiceSettings(speed=1),
        )
        assert b"".join(audio) == speak_s16("It is fine today.")
