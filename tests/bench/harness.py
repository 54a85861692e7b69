"""Runs a contender as a process, and compares contenders in one interleaved run."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

ROUNDS = 5

Figures = dict[str, float]


@dataclass
class Run:
    output: bytes
    first_output_seconds: float
    peak_megabytes: float


def run(command: Sequence[str], text: str = "", env: Mapping[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile() as stdin:
        stdin.write(text.encode())
        stdin.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, env={**os.environ, **(env or {})}
        )
    assert process.stdout
    with process.stdout:
        output = process.stdout.read(1)
        first = time.perf_counter() - start
        output += process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, output)
    return Run(output, first, usage.ru_maxrss * 1024 / 1e6)


def speak(text: str, properties: Sequence[str], streams: int = 1) -> Figures:
    """Speaks `text` in each of `streams` elements of one pipeline, without pauses."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(text)
        file.flush()
        branch = ["filesrc", f"location={file.name}", "!", "cltts", "sentence-pause=0"]
        branch += [*properties, "!", "fakesink"]
        result = run(["gst-launch-1.0", "-f", "-m", *branch * streams])

    def seconds(field: str) -> list[float]:
        pattern = rf" {field}=\(guint64\)(\d+)"
        return [int(value) / 1e9 for value in re.findall(pattern, result.output.decode())]

    return {
        "speed": sum(seconds("audio-time")) / max(seconds("last-audio-time")),
        "first": 1000 * max(seconds("first-audio-time")),
        "memory": result.peak_megabytes,
    }


def medians(*contenders: Callable[[], Figures], rounds: int = ROUNDS) -> list[Figures]:
    """Takes turns, so that a change in the machine's load falls on all alike."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        {key: statistics.median(figures[key] for figures in own) for key in own[0]}
        for own in zip(*results, strict=True)
    ]


def show(work: str, unit: str, ours: float, peer: float) -> None:
    print(f"| {work} | {ours:.4g} {unit} | {peer:.4g} {unit} | {ours / peer:.2f} |", flush=True)


def show_heading(peer: str) -> None:
    print(f"\n| work | cltts | {peer} | ratio |\n|---|---|---|---|", flush=True)
