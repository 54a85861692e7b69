"""A document in a player: the time from a seek to its sound, and the error of the duration.

    ./dev run build/venv/bin/python tests/bench/bench_player.py BOOK VOICE...

The error does not depend on the machine's load. It is that of a few minutes from several places.
"""

import argparse
import random
import statistics
import threading
import time

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PATIENCE = 600
# How long a listener stays at one place before the next seek, in seconds.
STAYS = {"at once": 0.05, "after 3 s": 3.0}


class Player:
    def __init__(self, kind: str, path: str, voice: str, is_paced: bool) -> None:
        self.playbin = Gst.ElementFactory.make(kind)
        sink = Gst.parse_launch(f"fakesink sync={is_paced}")
        self.playbin.set_properties(uri="cltts+" + Gst.filename_to_uri(path), audio_sink=sink)
        self.playbin.connect("source-setup", lambda _, new: new.set_property("voice-id", voice))
        self.has_sounded = threading.Event()
        self.played = 0
        pad = sink.get_static_pad("sink")
        pad.add_probe(Gst.PadProbeType.BUFFER | Gst.PadProbeType.EVENT_FLUSH, self.hear)
        self.playbin.set_state(Gst.State.PAUSED)
        self.wait_for(Gst.MessageType.ASYNC_DONE)
        self.duration: int = self.playbin.query_duration(Gst.Format.TIME)[1]

    def hear(self, _pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        if info.type & Gst.PadProbeType.BUFFER:
            self.played += info.get_buffer().duration
            if not info.get_buffer().has_flags(Gst.BufferFlags.GAP):
                self.has_sounded.set()
        else:
            self.has_sounded.clear()
            self.played = 0
        return Gst.PadProbeReturn.OK

    def wait_for(self, kind: Gst.MessageType) -> None:
        wanted = kind | Gst.MessageType.ERROR
        message = self.playbin.get_bus().timed_pop_filtered(PATIENCE * Gst.SECOND, wanted)
        if not message or message.type == Gst.MessageType.ERROR:
            raise SystemExit(message.parse_error()[0].message if message else "Nothing happens.")

    def seek(self, start: int, stop: int = -1) -> None:
        place = Gst.SeekType.SET
        self.playbin.seek(1, Gst.Format.TIME, Gst.SeekFlags.FLUSH, place, start, place, stop)

    def find_sentence(self, near: int) -> int:
        self.playbin.set_state(Gst.State.PAUSED)
        self.seek(near)
        self.playbin.get_state(PATIENCE * Gst.SECOND)
        return int(self.playbin.query_position(Gst.Format.TIME)[1])


def time_seeks(player: Player, count: int, stay: float) -> list[float]:
    rng, times = random.Random(0), []
    player.playbin.set_state(Gst.State.PLAYING)
    for _ in range(count):
        time.sleep(stay)
        began = time.monotonic()
        player.seek(rng.randrange(player.duration))
        player.has_sounded.wait(PATIENCE)
        times.append(1000 * (time.monotonic() - began))
    return times


def measure_error(player: Player, count: int, length: int) -> float:
    estimated = played = 0
    for index in range(count):
        start = player.find_sentence(player.duration * (2 * index + 1) // (2 * count))
        stop = player.find_sentence(min(start + length, player.duration - 1))
        player.seek(start, stop)
        player.playbin.set_state(Gst.State.PLAYING)
        player.wait_for(Gst.MessageType.EOS)
        estimated += stop - start
        played += player.played
    return estimated / played - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book")
    parser.add_argument("voices", nargs="+")
    parser.add_argument("--seeks", type=int, default=20, help="of each kind; may be 0")
    parser.add_argument("--minutes", type=int, default=5, help="of speech for the error; may be 0")
    options = parser.parse_args()
    Gst.init(None)

    for voice in options.voices:
        for kind in ["playbin", "playbin3"] if options.seeks else []:
            player = Player(kind, options.book, voice, is_paced=True)
            for name, stay in STAYS.items():
                times = time_seeks(player, options.seeks, stay)
                figures = f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
                print(f"{voice}, {kind}, seek to sound {name}: {figures}", flush=True)
            player.playbin.set_state(Gst.State.NULL)
        if options.minutes:
            player = Player("playbin", options.book, voice, is_paced=False)
            error = measure_error(player, options.minutes, 60 * Gst.SECOND)
            print(f"{voice}: the estimate is off by {error:+.1%}", flush=True)
            player.playbin.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
