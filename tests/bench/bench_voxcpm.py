"""VoxCPM-0.5B at full size, with random weights, beside PyPI voxcpm in f32."""

import json
import os
import sys
from functools import partial
from pathlib import Path

from harness import Figures, medians, run, show, show_heading, speak

HERE = Path(__file__).parent
# Two tokens. The model never stops, so both run to the same cap of 22 patches.
TEXT = "A."


def make_model() -> Path:
    """In a process of its own, whose memory the contenders do not inherit."""
    parent = Path(os.environ["CLTTS_BUILD"]).parent / "models"
    result = run(
        [sys.executable, str(HERE.parent / "reference/voxcpm_random.py"), "0.5B", str(parent)]
    )
    return Path(result.output.decode().strip())


def peer(folder: Path) -> Figures:
    result = run([sys.executable, str(HERE / "voxcpm_peer.py"), str(folder)], TEXT)
    return {**json.loads(result.output), "memory": result.peak_megabytes}


def main() -> None:
    folder = make_model()
    ours = partial(speak, TEXT, [f"model={folder}", "slots=1"])
    ours()
    one, eight, theirs = medians(
        ours, partial(speak, TEXT, [f"model={folder}", "slots=8"], streams=8), partial(peer, folder)
    )

    show_heading("voxcpm")
    show("0.5B, one stream", "audio s/s", one["speed"], theirs["speed"])
    show("0.5B, 8 streams", "audio s/s", eight["speed"], theirs["speed"])
    show("0.5B, peak memory with one slot", "MB", one["memory"], theirs["memory"])
    print(f"\nThe checkpoint has {sum(f.stat().st_size for f in folder.iterdir()) / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
