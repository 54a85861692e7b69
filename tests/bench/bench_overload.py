"""`cltts serve` with three times the Kokoro callers that the machine carries.

Each caller plays its reply as it comes, with no buffer, and asks again when that has been played.
A caller who is refused asks again after `Retry-After`.
"""

import json
import math
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from os import environ
from pathlib import Path
from urllib.request import urlopen

import kokoro_voices
from bench_piper import SENTENCES
from harness import Series, serve, show, show_heading

SECONDS = float(environ.get("SECONDS_OF_OVERLOAD", "40"))
BYTES_A_SECOND = 2 * 24000
# Less than this is the scheduling of the callers' own threads.
HOLE_SECONDS = 0.02


@dataclass
class Turn:
    asked: float
    arrivals: list[tuple[float, float]]  # of each piece: when, and its seconds; none if refused
    holes: int = 0
    over_at: float = 0  # when the audio has been played, or when to ask again


def take_turn(port: int, text: str) -> Turn:
    body = {"input": text, "response_format": "pcm", "stream": True, "lang_code": "en-US"}
    turn = Turn(time.perf_counter(), [])
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/v1/audio/speech", json.dumps(body))
    with connection.getresponse() as response:
        if response.status == HTTPStatus.TOO_MANY_REQUESTS:
            turn.over_at = time.perf_counter() + float(response.headers["Retry-After"])
            return turn
        assert response.status == HTTPStatus.OK, response.read()
        while piece := response.read1():
            now, seconds = time.perf_counter(), len(piece) / BYTES_A_SECOND
            turn.holes += bool(turn.arrivals) and now > turn.over_at + HOLE_SECONDS
            turn.over_at = max(turn.over_at, now) + seconds
            turn.arrivals.append((now, seconds))
    return turn


def measure_speed(port: int) -> float:
    """The seconds of audio a second for one client, who always has text."""
    turn = take_turn(port, " ".join(SENTENCES[:10]))
    return sum(seconds for _, seconds in turn.arrivals) / (turn.arrivals[-1][0] - turn.asked)


def call(port: int, seed: int, end: float) -> list[Turn]:
    chance, turns = random.Random(seed), []
    time.sleep(chance.uniform(0, 2))
    while time.perf_counter() < end:
        turns.append(take_turn(port, " ".join(chance.sample(SENTENCES, chance.randint(2, 6)))))
        time.sleep(max(min(turns[-1].over_at, end) - time.perf_counter(), 0))
    return turns


def main() -> None:
    model = kokoro_voices.install(Path(environ["CLTTS_BUILD"]).parent / "models")
    with serve("-m", str(model), "-v", kokoro_voices.VOICE) as (port, _):
        take_turn(port, SENTENCES[0])
        speeds = [measure_speed(port)]
        n_callers = math.ceil(3 * speeds[0])
        end = time.perf_counter() + SECONDS
        with ThreadPoolExecutor(n_callers) as pool:
            calls = pool.map(lambda seed: call(port, seed, end), range(n_callers))
            turns = [turn for own in calls for turn in own]
        metrics = urlopen(f"http://127.0.0.1:{port}/metrics").read().decode().splitlines()
        speeds.append(measure_speed(port))

    admitted = [turn for turn in turns if turn.arrivals]
    made = sum(seconds for turn in admitted for _, seconds in turn.arrivals)
    elapsed = max(turn.arrivals[-1][0] for turn in admitted) - min(turn.asked for turn in turns)
    waits = [turn.arrivals[0][0] - turn.asked for turn in admitted]
    show_heading("one client alone")
    alone = Series([statistics.mean(speeds)])
    show(f"{n_callers} Kokoro callers, in all", "audio s/s", Series([made / elapsed]), alone)
    print(
        f"\n{len(admitted)} turns were admitted, and {len(turns) - len(admitted)} refused.",
        f"The admitted had {sum(turn.holes for turn in admitted)} holes.",
        f"Their first audio took {statistics.median(waits):.1f} s, and {max(waits):.1f} s at most.",
    )
    counts = ("cltts_underruns", "cltts_waits", "cltts_refusals")
    print(*(line for line in metrics if line.startswith(counts)), sep="\n")


if __name__ == "__main__":
    main()
