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


def speak(text: str, properties: Sequence[str], streams: int = 1, buffers: int = -1) -> Figures:
    """Speaks `text` in each of `streams` elements of one pipeline, without pauses.

    Each stops after `buffers`, of which a second of speech has about 25.
    """
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(text)
        file.flush()
        branch = ["filesrc", f"location={file.name}", "!", "cltts", "sentence-pause=0"]
        branch += [*properties, "!", "fakesink", f"num-buffers={buffers}"]
        result = run(["gst-launch-1.0", "-f", "-m", *branch * streams])

    def read(field: str) -> list[int]:
        return list(map(int, re.findall(rf" {field}=\(guint64\)(\d+)", result.output.decode())))

    seconds = max(read("last-audio-time")) / 1e9
    return {
        "speed": sum(read("audio-time")) / 1e9 / seconds,
        "seconds": seconds,
        "first": max(read("first-audio-time")) / 1e6,
        "memory": result.peak_megabytes,
        "flops": max(read("flops")) / seconds,
        "bytes": max(read("weight-bytes")) / seconds,
        "launches": max(read("launches")) / max(read("steps")),
    }


def measure_peak() -> Figures:
    """The FLOPs and bytes a second of the device that `auto` chooses."""
    listing = subprocess.check_output(["cltts", "devices", "--measure"], text=True)
    print(listing, end="", flush=True)
    found = re.search(r"\(auto\).*?(\d+) GFLOP/s, (\d+) MB/s", listing, re.DOTALL)
    assert found
    return {"flops": 1e9 * int(found[1]), "bytes": 1e6 * int(found[2])}


def share_of(peak: Figures, ours: Figures) -> str:
    share, bound = max((ours[key] / peak[key], key) for key in peak)
    return f"{share:.0%} of {'arithmetic' if bound == 'flops' else 'memory'}"


def medians(*contenders: Callable[[], Figures], rounds: int = ROUNDS) -> list[Figures]:
    """Takes turns, so that a change in the machine's load falls on all alike."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        {key: statistics.median(figures[key] for figures in own) for key in own[0]}
        for own in zip(*results, strict=True)
    ]


def show(work: str, unit: str, ours: float, peer: float, limit: str = "") -> None:
    print(
        f"| {work} | {ours:.4g} {unit} | {peer:.4g} {unit} | {ours / peer:.2f} | {limit} |",
        flush=True,
    )


def show_heading(peer: str) -> None:
    print(f"\n| work | cltts | {peer} | ratio | limit reached |\n|---|---|---|---|---|", flush=True)
