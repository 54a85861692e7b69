"""Times PyPI voxcpm on standard input, after a warm-up, and prints JSON.

Arguments: a folder, the seconds of audio, and cpu (in f32) or cuda (compiled, in bf16).
"""

import json
import sys
import time
from pathlib import Path

import voxcpm_oracle as oracle


def main() -> None:
    folder, seconds, on_cpu = Path(sys.argv[1]), float(sys.argv[2]), sys.argv[3] == "cpu"
    model = oracle.load(folder) if on_cpu else oracle.load_compiled(folder)
    text = sys.stdin.read()
    for _ in range(0 if on_cpu else 3):
        list(model.generate_streaming(text, max_len=8, retry_badcase=False))
    patch = model.generate(text, max_len=1, retry_badcase=False).numel() / model.sample_rate

    start = time.perf_counter()
    next(model.generate_streaming(text, retry_badcase=False))
    first = time.perf_counter()
    samples = model.generate(text, max_len=round(seconds / patch), retry_badcase=False)
    speed = samples.numel() / model.sample_rate / (time.perf_counter() - first)
    print(json.dumps({"speed": speed, "first": 1000 * (first - start)}))


if __name__ == "__main__":
    main()
