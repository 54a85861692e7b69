"""Runs a contender as a process, and compares contenders in one interleaved run."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 5

Figures = dict[str, float]


@dataclass
class Series:
    """One figure of one contender, in each round."""

    rounds: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)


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


@contextmanager
def serve(*options: str) -> Iterator[list[int]]:
    """Runs `cltts serve`. Yields its ports for HTTP and for Wyoming, once its models are loaded."""
    command = ["cltts", "serve", "--port", "0", "--wyoming-port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        try:
            yield [int(server.stdout.readline().rpartition(b":")[2]) for _ in range(2)]
        finally:
            server.terminate()


def resident_megabytes(pid: int | str = "self") -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6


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
        "flops": (max(read("flops")) - max(read("integer-flops"))) / seconds,
        "integers": max(read("integer-flops")) / seconds,
        "bytes": max(read("weight-bytes")) / seconds,
        "launches": max(read("launches")) / max(read("steps")),
    }


def measure_peak() -> Figures:
    """The FLOPs, integer operations and bytes a second of the device that `auto` chooses."""
    listing = subprocess.check_output(["cltts", "devices", "--measure"], text=True)
    print(listing, end="", flush=True)
    pattern = r"\(auto\).*?(\d+) GFLOP/s, (\d+) MB/s[^\n]*(?:\n +(\d+) GOP/s)?"
    found = re.search(pattern, listing, re.DOTALL)
    assert found
    flops, megabytes, integers = map(float, found.groups("inf"))
    return {"flops": 1e9 * flops, "integers": 1e9 * integers, "bytes": 1e6 * megabytes}


def share_of(peak: Figures, ours: dict[str, Series]) -> str:
    """Each kind of product counts against the peak of its own instruction."""
    arithmetic = sum(ours[kind].median / peak[kind] for kind in ("flops", "integers"))
    share, bound = max((arithmetic, "arithmetic"), (ours["bytes"].median / peak["bytes"], "memory"))
    return f"{share:.0%} of {bound}"


def measure(*contenders: Callable[[], Figures], rounds: int = ROUNDS) -> list[dict[str, Series]]:
    """Takes turns, so that a change in the machine's load falls on all alike."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        {key: Series([figures[key] for figures in own]) for key in own[0]}
        for own in zip(*results, strict=True)
    ]


def show(work: str, unit: str, ours: Series, peer: Series, limit: str = "") -> None:
    """The ratio is of the medians, and its range is that of the rounds' own ratios."""
    ratios = [a / b for a, b in zip(ours.rounds, peer.rounds, strict=True)]
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    cells = f"{ours.median:.4g} {unit}", f"{peer.median:.4g} {unit}"
    ratio = f"{ours.median / peer.median:.2f}{spread}"
    print(f"| {work} | {' | '.join(cells)} | {ratio} | {limit} |", flush=True)


def show_heading(peer: str) -> None:
    print(f"\n| work | cltts | {peer} | ratio | limit reached |\n|---|---|---|---|---|", flush=True)
