"""The same text through each way in, beside the bare element: one word, and an hour of speech.

Usage: bench_width.py [MINUTES]
"""

import html
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast
from urllib.request import Request, urlopen

import gi
from websockets.sync.client import connect
from wyoming.event import read_event, write_event
from wyoming.tts import Synthesize

from bench_piper import pull
from harness import Figures, measure, run, serve, show, show_heading

gi.require_versions({"Gst": "1.0", "GstCltts": "1.0"})
from gi.repository import Gst, GstCltts  # noqa: E402

Way = Callable[[list[str]], object]

# Every Debian system has these, and nothing was tuned to them.
LICENCES = [Path("/usr/share/common-licenses", name) for name in ("GPL-3", "GFDL-1.3")]
VOICE = "en_US-ljspeech-medium"
CHARACTERS_A_SECOND = 15
PARAGRAPHS_A_REQUEST = 20


def read_paragraphs(minutes: float) -> list[str]:
    text = "".join(path.read_text() for path in LICENCES)[: int(minutes * 60 * CHARACTERS_A_SECOND)]
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def split_requests(paragraphs: list[str]) -> list[str]:
    starts = range(0, len(paragraphs), PARAGRAPHS_A_REQUEST)
    return ["\n\n".join(paragraphs[start : start + PARAGRAPHS_A_REQUEST]) for start in starts]


def element(model: str, paragraphs: list[str]) -> None:
    pipeline = f"fdsrc ! cltts model={model} ! fakesink"
    run(["gst-launch-1.0", "-q", *pipeline.split()], "\n\n".join(paragraphs))


def library(settings: GstCltts.Settings, paragraphs: list[str]) -> None:
    session = GstCltts.Session.new(settings, None)
    session.push_text("\n\n".join(paragraphs))
    session.end_text()
    while session.pull_audio(Gst.CLOCK_TIME_NONE):
        pass


def say(model: str, output: Path, paragraphs: list[str]) -> None:
    source = output.with_suffix(".txt")
    source.write_text("\n\n".join(paragraphs))
    words = ["cltts", "say", "-m", model, "-f", str(source), "-o", str(output)]
    subprocess.run(words, check=True, capture_output=True)


def format_time(seconds: int) -> str:
    return time.strftime("%H:%M:%S,000", time.gmtime(seconds))


def prepare_dub(model: str, folder: Path, paragraphs: list[str]) -> Way:
    """The film is only a stereo sound track, so that copying a picture does not count."""
    film, subtitles = folder / "film.wav", folder / "film.srt"
    cues, start = [], 0
    for number, paragraph in enumerate(paragraphs, 1):
        end = start + 1 + len(paragraph) // (CHARACTERS_A_SECOND - 2)
        cues.append(f"{number}\n{format_time(start)} --> {format_time(end)}\n{paragraph}\n")
        start = end
    subtitles.write_text("\n".join(cues))
    run([*f"ffmpeg -v error -y -f lavfi -i anoisesrc=d={start}:a=0.1 -ac 2".split(), str(film)])
    words = ["cltts", "dub", "-m", model, str(film), str(subtitles), "-o", str(folder / "dub.wav")]
    return lambda _: subprocess.run(words, check=True, capture_output=True)


def post(url: str, member: str, rest: dict[str, str], paragraphs: list[str]) -> None:
    for text in split_requests(paragraphs):
        body = json.dumps({member: text, **rest}).encode()
        with urlopen(Request(url, body, {"Content-Type": "application/json"})) as response:
            response.read()


def websocket(url: str, paragraphs: list[str]) -> None:
    for text in split_requests(paragraphs):
        with connect(url.replace("http", "ws", 1)) as connection:
            for piece in " ", text, "":
                connection.send(json.dumps({"text": piece}))
            assert all("error" not in json.loads(message) for message in connection)


def wyoming(port: int, paragraphs: list[str]) -> None:
    for text in split_requests(paragraphs):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            stream = cast(BinaryIO, connection.makefile("rwb"))
            write_event(Synthesize(text).event(), stream)
            while (event := read_event(stream)) and event.type != "audio-stop":
                assert event.type != "error", event


@contextmanager
def desktop(voice: str) -> Iterator[Way]:
    """Takes speech-dispatcher's place, before a module that does not wait for its audio to play."""
    program = Path(os.environ["CLTTS_BUILD"], "tests/unpaced-module")
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as module:

        def ask(command: str, last_reply: bytes) -> None:
            assert module.stdin and module.stdout
            module.stdin.write(f"{command}\n".encode())
            module.stdin.flush()
            while not (reply := module.stdout.readline()).startswith(last_reply):
                assert reply and not reply.startswith((b"3", b"703")), reply

        def speak(paragraphs: list[str]) -> None:
            for text in split_requests(paragraphs):
                ask(f"SPEAK\n<speak>{html.escape(text)}</speak>\n.", b"702 END")

        ask("INIT", b"299 OK")
        ask(f"SET\nsynthesis_voice={voice}\nvolume=100\n.", b"203 OK SETTINGS")
        speak(["Ready."])
        yield speak


def list_routes(http_port: int, wyoming_port: int) -> dict[str, Way]:
    http = f"http://127.0.0.1:{http_port}"
    openai = partial(post, f"{http}/v1/audio/speech", "input")
    elevenlabs = f"{http}/v1/text-to-speech/alloy"
    return {
        "OpenAI's route, PCM": partial(openai, {"response_format": "pcm"}),
        "OpenAI's route, MP3": partial(openai, {}),
        "ElevenLabs' route, with times": partial(post, f"{elevenlabs}/with-timestamps", "text", {}),
        "ElevenLabs' WebSocket": partial(websocket, f"{elevenlabs}/stream-input"),
        "Wyoming": partial(wyoming, wyoming_port),
    }


def time_way(way: Way, paragraphs: list[str]) -> Figures:
    start = time.perf_counter()
    way(paragraphs)
    return {"seconds": time.perf_counter() - start}


def main(minutes: float) -> None:
    Gst.init(None)
    model = pull(VOICE)
    settings = GstCltts.Settings(model=model)
    hold = GstCltts.ModelHold.new(settings)
    hold.wait(None)

    with (
        tempfile.TemporaryDirectory() as folder,
        serve("-m", model) as ports,
        desktop(VOICE) as module,
    ):
        for paragraphs, rounds in (["Hello."], 5), (read_paragraphs(minutes), 1):
            ways: dict[str, Way] = {
                "the element": partial(element, model),
                "the library": partial(library, settings),
                **{
                    f"say, {kind}": partial(say, model, Path(folder, f"book.{kind.lower()}"))
                    for kind in ("WAV", "MP3", "Opus", "M4B")
                },
                "dub": prepare_dub(model, Path(folder), paragraphs),
                **list_routes(*ports),
                "the desktop module": module,
            }
            timers = (partial(time_way, way, paragraphs) for way in ways.values())
            results = measure(*timers, rounds=rounds)
            show_heading(f"the element, on {sum(map(len, paragraphs))} characters")
            for name, figures in zip(ways, results, strict=True):
                show(name, "s", figures["seconds"], results[0]["seconds"])


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
