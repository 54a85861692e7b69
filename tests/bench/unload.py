"""Loads a model, speaks and unloads it several times, and prints the resident memory as JSON.

Usage: unload.py TIMES PROPERTY=VALUE...
"""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import gi

from harness import resident_megabytes
from live import wait_for

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

TINY_VOICE = Path(__file__).parent.parent / "data/store/tiny-medium/tiny-medium.onnx"


def speak_and_unload(properties: Sequence[str]) -> None:
    source = f"clttssrc name=tts keep-alive=0 text=Hello. {' '.join(properties)}"
    pipeline = Gst.parse_launch(f"{source} ! fakesink")
    pipeline.set_state(Gst.State.PLAYING)
    wait_for(pipeline, "cltts-utterance")
    pipeline.set_state(Gst.State.NULL)
    while pipeline.get_by_name("tts").get_property("stats").get_value("engines") > 0:
        time.sleep(0.05)


def main() -> None:
    Gst.init(None)
    # The OpenCL driver and espeak-ng stay in a process once they were used, whatever the model.
    speak_and_unload([f"model={TINY_VOICE}"])
    before = resident_megabytes()
    for _ in range(int(sys.argv[1])):
        speak_and_unload(sys.argv[2:])
    print(json.dumps({"before": before, "after": resident_megabytes()}))


if __name__ == "__main__":
    main()
