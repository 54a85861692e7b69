"""Times PyPI voxcpm in f32 on standard input, after a warm-up, and prints JSON."""

import json
import sys
import time
from pathlib import Path

import voxcpm_oracle as oracle


def main() -> None:
    model = oracle.load(Path(sys.argv[1]))
    text = sys.stdin.read()
    model.generate(text, max_len=1, retry_badcase=False)

    start = time.perf_counter()
    samples = model.generate(text, retry_badcase=False)
    print(
        json.dumps({"speed": samples.numel() / model.sample_rate / (time.perf_counter() - start)})
    )


if __name__ == "__main__":
    main()
