"""How soon the desktop's voice starts and stops, beside speech-dispatcher's own espeak-ng module.

The dispatcher plays to a PulseAudio of its own, and the times are those of that server's output.
"""

import contextlib
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench_piper import pull
from harness import Figures, measure, show, show_heading

TESTS = Path(__file__).parents[1]
sys.path += [str(TESTS), str(TESTS / "command")]
from dispatching import SHIPPED, Dispatcher  # noqa: E402

LINES = (TESTS / "data/sentences.txt").read_text().splitlines()
TRIALS = 10
QUIET_SECONDS = 0.4


class Ear(threading.Thread):
    """Notes the times at which the server plays anything but digital silence."""

    def __init__(self, recorder: "subprocess.Popen[bytes]") -> None:
        super().__init__(daemon=True)
        assert recorder.stdout
        # A copy, since the recorder's own is closed while this thread may still read.
        self.pipe = os.dup(recorder.stdout.fileno())
        self.sounds: list[float] = []
        self.start()

    def run(self) -> None:
        while piece := os.read(self.pipe, 65536):
            if any(piece):
                self.sounds.append(time.perf_counter())

    def wait_for_sound(self) -> float:
        while not self.sounds:
            time.sleep(0.001)
        return self.sounds[0]

    def wait_for_quiet(self) -> float:
        """Returns the time of the last sound, and forgets all of them."""
        while time.perf_counter() < self.sounds[-1] + QUIET_SECONDS:
            time.sleep(0.02)
        last, self.sounds = self.sounds[-1], []
        return last


@contextlib.contextmanager
def running(words: list[str], env: dict[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ | env) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def sound_server() -> Iterator[tuple[dict[str, str], Ear]]:
    """Gives the environment of the server's clients, and an ear on its output."""
    with tempfile.TemporaryDirectory() as home:
        env = {"PULSE_SERVER": f"unix:{home}/socket"}
        own = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"), home)
        server = ["pulseaudio", "-n", "--exit-idle-time=-1", "--log-target=file:/dev/null"]
        server += ["-L", "module-null-sink"]
        server += ["-L", f"module-native-protocol-unix socket={home}/socket auth-anonymous=1"]
        with running(server, own) as process:
            while not Path(home, "socket").exists():
                assert process.poll() is None, "PulseAudio did not start"
                time.sleep(0.05)
            with running(["parec", "-d", "null.monitor", "--latency-msec=4"], env | own) as parec:
                yield env, Ear(parec)


def listen(client: Any, ear: Ear) -> Figures:
    """The ms from a key or a line to its first sound, and from a stop to the last."""
    keys, lines, stops = [], [], []
    for trial in range(TRIALS):
        start = time.perf_counter()
        client.send("char", chr(ord("a") + trial)).wait("end")
        keys.append(ear.wait_for_sound() - start)
        ear.wait_for_quiet()

        start = time.perf_counter()
        client.send("speak", LINES[trial])
        lines.append(ear.wait_for_sound() - start)
        time.sleep(random.uniform(0.2, 0.8))
        start = time.perf_counter()
        client.cancel()
        stops.append(ear.wait_for_quiet() - start)
    medians = {"key": keys, "line": lines, "stop": stops}
    figures = {name: statistics.median(times) for name, times in medians.items()}
    return {name: 1000 * time for name, time in (figures | {"worst": max(stops)}).items()}


def main() -> None:
    store = Path(pull("en_US-ljspeech-medium")).parents[1]
    del os.environ["CLTTS_POISON"], os.environ["CLTTS_COST"]
    config = f'{SHIPPED}AudioOutputMethod "pulse"\n'
    with (
        sound_server() as (env, ear),
        Dispatcher(config, store=store, others=["espeak-ng"], env=env) as desktop,
        desktop.client() as ours,
        desktop.client(output_module="espeak-ng") as peer,
    ):
        assert {"cltts", "espeak-ng"} <= set(peer.list_output_modules()), desktop.log("cltts")
        for client in ours, peer:
            client.send("speak", "Ready.").wait("end")
            ear.wait_for_quiet()
        results = measure(lambda: listen(ours, ear), lambda: listen(peer, ear), rounds=2)

    show_heading("espeak-ng")
    for name, work in {
        "key": "from a key to its sound",
        "line": "from a sentence to its sound",
        "stop": "from a stop to silence",
        "worst": f"the longest of {TRIALS} stops",
    }.items():
        show(work, "ms", results[0][name], results[1][name])


if __name__ == "__main__":
    main()
