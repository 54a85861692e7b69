"""Times piper-tts on the lines of standard input, after a warm-up, and prints JSON."""

import json
import sys
import time

from piper import PiperVoice


def main() -> None:
    voice = PiperVoice.load(sys.argv[1])
    list(voice.synthesize("Hello there."))

    audio = 0.0
    ends = []
    start = time.perf_counter()
    for line in sys.stdin.read().splitlines():
        for chunk in voice.synthesize(line):
            audio += len(chunk.audio_float_array) / chunk.sample_rate
            ends.append(time.perf_counter() - start)
    print(json.dumps({"speed": audio / ends[-1], "first": 1000 * ends[0]}))


if __name__ == "__main__":
    main()
