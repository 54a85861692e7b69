"""Voice agents on WebSockets: fed at a language model's pace, heard in real time, and interrupted.

No peer speaks this protocol on a local machine, so the figures stand alone.
"""

import asyncio
import base64
import json
import random
import re
import socket
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field

from websockets.asyncio.client import ClientConnection, connect

from bench_piper import SENTENCES, pull
from bench_server import wait_for
from harness import resident_megabytes

AGENTS = 16
SECONDS = 300
TOKENS_A_SECOND, CHARACTERS_A_TOKEN = 40, 4
INTERRUPTED_SHARE = 1 / 3
RATE = 24000
ROUTE = f"v1/text-to-speech/alloy/multi-stream-input?output_format=pcm_{RATE}&sync_alignment=true"


@dataclass
class Turn:
    """One answer, and all that happened to it, on the clock of time.monotonic()."""

    text: str
    sent: list[float] = field(default_factory=list)  # when each character was sent
    starts: list[float] = field(default_factory=list)  # where in the audio each character starts
    arrivals: list[tuple[float, float]] = field(default_factory=list)  # when, and seconds so far
    is_final: asyncio.Event = field(default_factory=asyncio.Event)
    has_audio: asyncio.Event = field(default_factory=asyncio.Event)
    stopped: float = float("inf")

    def clauses(self) -> list[tuple[float, float]]:
        """For each that was whole and heard: when it was whole, and where its audio starts."""
        first = re.search(r"[,;:.!?](?= |$)", self.text)
        assert first
        ends = sorted({first.end(), *(m.end() for m in re.finditer(r"[.!?](?= |$)", self.text))})
        return [
            (self.sent[end - 1], self.starts[start + 1] if start else 0)
            for start, end in zip([0, *ends], ends, strict=False)
            if end <= min(len(self.sent), len(self.starts))
        ]

    def latencies(self) -> list[float]:
        return [
            next(when for when, seconds in self.arrivals if seconds > position) - whole
            for whole, position in self.clauses()
        ]

    def underruns(self) -> int:
        """How often a player without a jitter buffer ran dry, although the text had been sent."""
        count, played, dry = 0, 0.0, self.arrivals[0][0]
        for when, seconds in self.arrivals:
            whole = [whole for whole, position in self.clauses() if position < seconds]
            count += dry < when < self.stopped and bool(whole) and whole[-1] < dry
            dry, played = max(dry, when) + seconds - played, seconds
        return count


async def receive(connection: ClientConnection, turns: list[Turn]) -> None:
    async for data in connection:
        message = json.loads(data)
        assert "error" not in message, message
        turn = turns[int(message["contextId"])]
        if message.get("alignment"):
            turn.starts += [start / 1000 for start in message["alignment"]["charStartTimesMs"]]
        if message.get("audio"):
            seconds = len(base64.b64decode(message["audio"])) / 2 / RATE
            before = turn.arrivals[-1][1] if turn.arrivals else 0
            turn.arrivals.append((time.monotonic(), before + seconds))
            turn.has_audio.set()
        if message.get("isFinal"):
            turn.is_final.set()


async def answer(connection: ClientConnection, context: str, turn: Turn) -> None:
    """Sends the tokens, and returns once all has been played."""
    try:
        await connection.send(json.dumps({"text": " ", "context_id": context}))
        for start in range(0, len(turn.text), CHARACTERS_A_TOKEN):
            await asyncio.sleep(1 / TOKENS_A_SECOND)
            token = turn.text[start : start + CHARACTERS_A_TOKEN]
            turn.sent += [time.monotonic()] * len(token)
            await connection.send(json.dumps({"text": token, "context_id": context}))
    finally:
        await connection.send(json.dumps({"context_id": context, "close_context": True}))
    await turn.is_final.wait()
    await asyncio.sleep(turn.arrivals[0][0] + turn.arrivals[-1][1] - time.monotonic())


async def converse(port: int, seed: int, seconds: float) -> tuple[list[Turn], float]:
    """Returns the turns, and for how long the agent spoke."""
    chance, end = random.Random(seed), time.monotonic() + seconds
    turns: list[Turn] = []
    speaking = 0.0
    async with connect(f"ws://127.0.0.1:{port}/{ROUTE}", proxy=None) as connection:
        receiver = asyncio.create_task(receive(connection, turns))
        await asyncio.sleep(chance.uniform(0, 10))
        while time.monotonic() < end and not receiver.done():
            turn = Turn(" ".join(chance.sample(SENTENCES, chance.randint(1, 3))))
            turns.append(turn)
            task = asyncio.create_task(answer(connection, str(len(turns) - 1), turn))
            await asyncio.wait_for(turn.has_audio.wait(), 60)
            is_interrupted = chance.random() < INTERRUPTED_SHARE
            await asyncio.wait([task], timeout=chance.uniform(0.1, 4) if is_interrupted else None)
            task.cancel()
            turn.stopped = time.monotonic()
            spoken = turn.stopped - turn.arrivals[0][0]
            speaking += spoken
            # The user speaks about as long as the agent did.
            await asyncio.sleep(spoken * chance.uniform(0.5, 1.5))
        if receiver.done():
            receiver.result()
        await asyncio.wait_for(turns[-1].is_final.wait(), 60)
    return turns, speaking / (time.monotonic() - end + seconds)


async def watch_memory(pid: int, seconds: int) -> list[float]:
    return [await asyncio.sleep(1, resident_megabytes(pid)) for _ in range(seconds)]


def show_latencies(name: str, latencies: list[float]) -> None:
    cuts = statistics.quantiles(latencies, n=100, method="inclusive")
    print(
        f"{name} ({len(latencies)}): median {1000 * cuts[49]:.0f} ms, "
        f"99th percentile {1000 * cuts[98]:.0f} ms, most {1000 * max(latencies):.0f} ms"
    )


async def load(port: int, pid: int, seconds: int) -> None:
    watcher = asyncio.create_task(watch_memory(pid, seconds))
    agents = await asyncio.gather(*(converse(port, seed, seconds) for seed in range(AGENTS)))
    turns, memory = [turn for turns, _ in agents for turn in turns], await watcher
    share = statistics.mean(share for _, share in agents)

    print(f"\n{AGENTS} agents for {seconds} s, each speaking {share:.0%} of the time")
    show_latencies("a turn's first clause", [x for turn in turns for x in turn.latencies()[:1]])
    show_latencies("every clause", [x for turn in turns for x in turn.latencies()])
    print(f"underruns: {sum(turn.underruns() for turn in turns)}")
    fifths = [memory[i * seconds // 5 : (i + 1) * seconds // 5] for i in range(5)]
    print("most memory in each fifth of the time:", *(f"{max(f):.0f}" for f in fifths), "MB")


def main() -> None:
    model = pull("en_US-ljspeech-medium")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["cltts", "serve", "--model", model, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(port)
            asyncio.run(load(port, server.pid, int(sys.argv[1]) if sys.argv[1:] else SECONDS))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
