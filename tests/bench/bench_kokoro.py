"""Kokoro beside its peers, all on all cores and on the same ids; unloads; Piper beside Kokoro."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from huggingface_hub import hf_hub_download

import kokoro_voices
from bench_piper import SENTENCES, pull
from harness import Figures, Series, measure, measure_peak, run, share_of, show, show_heading, speak
from live import measure_live_stream

HERE = Path(__file__).parent
BUILD = Path(os.environ["CLTTS_BUILD"])
LANGUAGE = "en-US"
REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"


def peer(model: Path, lines: list[str], runtime: str = "onnxruntime", graph: str = "") -> Figures:
    probe = [str(BUILD / "tests/kokoro-probe"), "ids", str(model), kokoro_voices.VOICE, LANGUAGE]
    ids = subprocess.check_output(probe, input="\n".join(lines), text=True)
    files = graph or model / "onnx/model.onnx", model / "voices" / f"{kokoro_voices.VOICE}.bin"
    result = run([sys.executable, str(HERE / "kokoro_peer.py"), runtime, *map(str, files)], ids)
    return {**json.loads(result.output), "memory": result.peak_megabytes}


def show_unloading(work: str, times: int, properties: list[str]) -> None:
    script = [sys.executable, str(HERE / "unload.py"), str(times), *properties]
    memory = json.loads(run(script).output)
    show(f"{work}, {times} times", "MB", Series([memory["after"]]), Series([memory["before"]]))


def main() -> None:
    model = kokoro_voices.install(BUILD.parent / "models")
    int8 = hf_hub_download(
        REPOSITORY, "onnx/model_quantized.onnx", local_dir=BUILD.parent / "peers"
    )
    properties = [f"model={model}", f"voice-id={kokoro_voices.VOICE}", f"language-code={LANGUAGE}"]
    peak = measure_peak()

    def ours(lines: list[str]) -> Figures:
        return speak("\n".join(lines), properties)

    def streamed(lines: list[str]) -> Figures:
        return speak("\n".join(lines), [*properties, "low-latency=on"])

    ours(["Hello."])
    five = SENTENCES[:5]
    peers = {
        "onnxruntime in f32": partial(peer, model, five),
        "onnxruntime in int8": partial(peer, model, five, graph=int8),
        "OpenVINO": partial(peer, model, five, "openvino"),
    }
    # The first sentence has no clause and is short, so low latency does not cut it.
    few, live, *others = measure(partial(ours, five), partial(streamed, five), *peers.values())

    def find_speed(figures: dict[str, Series]) -> Series:
        """We trim the silent ends, so all are credited with the audio of the f32 graph."""
        return Series([others[0]["audio"].median / time for time in figures["seconds"].rounds])

    show_heading("its peer")
    for name, theirs in zip(peers, others, strict=True):
        work = f"5 sentences, beside {name}"
        show(work, "audio s/s", find_speed(few), find_speed(theirs), share_of(peak, few))
    show_heading("onnxruntime in f32")
    show("5 sentences, streamed", "audio s/s", find_speed(live), find_speed(others[0]))
    show("first audio of a sentence, exact", "ms", few["first"], others[0]["first"])
    show("first audio of a sentence, streamed", "ms", live["first"], others[0]["first"])
    for lines in SENTENCES[:1], [", ".join(line[:-1] for line in SENTENCES[:3])]:
        # After a short first sentence, low latency does not cut the long sentence either.
        contenders = partial(ours, lines), partial(streamed, [SENTENCES[0], *lines])
        one, chunks, theirs = measure(*contenders, partial(peer, model, lines), rounds=1)
        work = f"peak memory, a sentence of {theirs['audio'].median:.1f} s"
        show(f"{work}, exact", "MB", one["memory"], theirs["memory"])
        show(f"{work}, streamed", "MB", chunks["memory"], theirs["memory"])

    show_heading("cltts on 5 sentences")
    many, few = measure(partial(ours, 2 * SENTENCES), partial(ours, five), rounds=1)
    show("40 sentences, peak memory", "MB", many["memory"], few["memory"])

    piper = pull("en_US-ljspeech-medium")
    show_heading("before the first load")
    show_unloading("memory after Kokoro was loaded and unloaded", 3, properties)
    show_unloading("memory after Piper was loaded and unloaded", 6, [f"model={piper}"])

    alone = measure_live_stream(piper, SENTENCES[:5], [])
    beside = measure_live_stream(piper, SENTENCES[:5], properties)
    show_heading("cltts without the book")
    firsts = Series([beside["first"]]), Series([alone["first"]])
    show("live Piper beside a Kokoro book, latest first audio", "ms", *firsts)
    print(
        f"It ran dry {beside['dry']:.0f} times beside the book, "
        f"and {alone['dry']:.0f} times without."
    )


if __name__ == "__main__":
    main()
