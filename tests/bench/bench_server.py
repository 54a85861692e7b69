"""`cltts serve` under load, beside piper-tts's own HTTP server. Both answer with WAV."""

import json
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

from bench_piper import SENTENCES, pull
from harness import Figures, measure, resident_megabytes, show, show_heading

CLIENTS, REQUESTS = 32, 500
HEADER_BYTES, BYTES_A_SECOND = 44, 2 * 22050
# As short as an assistant's replies.
TEXTS = [" ".join(sentence.split()[:4]) + "." for sentence in SENTENCES]


def ask(url: str, body: dict[str, str]) -> tuple[float, float]:
    """Returns the seconds until the first sample, and those of the audio."""
    request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    start = time.perf_counter()
    with urlopen(request) as response:
        response.read(HEADER_BYTES + 2)
        first = time.perf_counter() - start
        return first, len(response.read()) / BYTES_A_SECOND


def wait_for(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


def load(command: list[str], route: str, member: str) -> Figures:
    """Any failed request ends the benchmark."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    quiet = subprocess.DEVNULL

    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as server:

        def serve(index: int) -> tuple[float, float, float]:
            body = {member: TEXTS[index % len(TEXTS)], "response_format": "wav"}
            body |= {"stream_format": "audio"}
            return *ask(f"http://127.0.0.1:{port}{route}", body), resident_megabytes(server.pid)

        try:
            wait_for(port)
            alone = [serve(index)[0] for index in range(len(TEXTS))]
            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as pool:
                firsts, seconds, memory = zip(*pool.map(serve, range(REQUESTS)), strict=True)
            elapsed = time.perf_counter() - start
        finally:
            server.terminate()
    cuts, fifth = statistics.quantiles(firsts, n=100), REQUESTS // 5
    return {
        "speed": sum(seconds) / elapsed,
        "alone": 1000 * statistics.median(alone),
        **{f"p{rank}": 1000 * cuts[rank - 1] for rank in (50, 95, 99)},
        "early": max(memory[fifth : 2 * fifth]),
        "late": max(memory[-fifth:]),
    }


def main() -> None:
    model = pull("en_US-ljspeech-medium")
    ours, theirs = measure(
        lambda: load(["cltts", "serve", "-m", model], "/v1/audio/speech", "input"),
        lambda: load(
            [sys.executable, "-m", "piper.http_server", "-m", model], "/synthesize", "text"
        ),
        rounds=3,
    )
    show_heading("piper-tts's server")
    show("first audio, one client", "ms", ours["alone"], theirs["alone"])
    show(f"{CLIENTS} clients, {REQUESTS} requests", "audio s/s", ours["speed"], theirs["speed"])
    for rank in "p50", "p95", "p99":
        show(f"first audio, {rank}", "ms", ours[rank], theirs[rank])
    show("most memory over requests 101 to 200", "MB", ours["early"], theirs["early"])
    show("most memory over the last 100", "MB", ours["late"], theirs["late"])


if __name__ == "__main__":
    main()
