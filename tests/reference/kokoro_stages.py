"""Runs Kokoro's stages through the probe and through onnxruntime, and compares them."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

# The results of the stages, as the published graph names them.
STAGES = {
    "durations": "/encoder/predictor/ReduceSum_output_0",
    "frames": "/encoder/Clip_output_0",
    "pitch": "/encoder/F0_proj/Conv_output_0",
    "energy": "/encoder/N_proj/Conv_output_0",
    "decoded": "/decoder/decoder/decode.3/Div_4_output_0",
    "source": "/decoder/decoder/generator/m_source/l_tanh/Tanh_output_0",
    "spectrum": "/decoder/decoder/generator/Concat_3_output_0",
}
# The published export does not divide by the windows' sum, but in its first samples. That sum is
# 1.5 except at the two ends.
EXPORT: dict[str, Any] = {"level": 1.5, "margin": 10}

Stages = Mapping[str, Any]


def snr(actual: Any, expected: Any) -> Any:
    actual, expected = np.ravel(actual).astype(float), np.ravel(expected).astype(float)
    assert len(actual) == len(expected) > 0
    return 10 * np.log10(np.sum(expected**2) / max(np.sum((actual - expected) ** 2), 1e-300))


def open_graph(graph: Any) -> Any:
    """`graph` is a loaded model. The session gives each stage's result too."""
    import onnx
    import onnxruntime

    graph.graph.output.extend(onnx.ValueInfoProto(name=name) for name in STAGES.values())
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph.SerializeToString(), options)


def infer(session: Any, ids: Sequence[int], table: Any, noise: Any = 0) -> Stages:
    inputs = {"input_ids": np.array([ids]), "style": table[len(ids) - 3][None]}
    inputs["speed"] = np.array([1], np.float32)
    if any(given.name == "noise" for given in session.get_inputs()):
        inputs["noise"] = np.array(noise, np.float32)
    results = session.run([*STAGES.values(), "waveform"], inputs)
    return dict(
        zip([*STAGES, "waveform"], (np.squeeze(result).T for result in results), strict=True)
    )


class Probe:
    """A running kokoro-probe, which keeps `model` loaded and exchanges tensors through `folder`."""

    def __init__(
        self, model: Path, folder: Path, *options: str, env: Mapping[str, str] | None = None
    ) -> None:
        self.folder = folder
        self.process = subprocess.Popen(
            [f"{os.environ['CLTTS_BUILD']}/tests/kokoro-probe", "stages", model, folder, *options],
            env={**os.environ, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> "Probe":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()
        assert self.process.returncode == 0

    def run(self, stage: str, frames: int, temperature: float = 0, **inputs: Any) -> dict[str, Any]:
        """An input that is not given is the last tensor that had its name."""
        assert self.process.stdin and self.process.stdout
        for name, values in inputs.items():
            np.array(values, np.float32).tofile(self.folder / name)
        print(stage, frames, temperature, file=self.process.stdin, flush=True)
        names = self.process.stdout.readline().split()
        assert names, f"the probe failed in the stage {stage}"
        return {name: np.fromfile(self.folder / name, np.float32) for name in names}

    def decode(self, ids: Sequence[int], styles: Any, frames: Any = None) -> dict[str, Any]:
        """Runs all stages up to the decoder. `frames` replaces the ids' predicted durations."""
        sound, prosody = np.split(styles, 2)
        text = self.run("text", len(ids), ids=ids, positions=range(len(ids)), prosody_style=prosody)
        logits = text.pop("logits").astype(float).reshape(len(ids), -1)
        durations = (1 / (1 + np.exp(-logits))).sum(1)
        frames = np.array(np.maximum(np.rint(durations), 1) if frames is None else frames, int)
        repeated = {name: it.reshape(len(ids), -1).repeat(frames, 0) for name, it in text.items()}
        decoded = self.run("decoder", frames.sum(), sound_style=sound, **repeated)
        return {"durations": durations, "frames": frames, **decoded}

    def speak(self, ids: Sequence[int], styles: Any) -> dict[str, Any]:
        """Runs all stages, with the generator over the whole sentence."""
        results = self.decode(ids, styles)
        frames = results["frames"].sum()
        self.run("source", frames, temperature=1)
        self.run("spectrum", frames)
        return results | self.run("generator", frames)


def run_stages(
    model: Path,
    folder: Path,
    ids: Sequence[int],
    table: Any,
    expected: Stages,
    env: Mapping[str, str] | None = None,
) -> Stages:
    """Ours, where the stages that amplify rounding errors get the reference's input."""
    with Probe(model, folder, env=env) as probe:
        ours = probe.decode(ids, table[len(ids) - 3], expected["frames"])
        frames = ours["frames"].sum()
        ours |= probe.run("source", frames, pitch=expected["pitch"])
        ours |= probe.run("spectrum", frames, source=expected["source"])
        return ours | probe.run("generator", frames, spectrum=expected["spectrum"])


def as_complex(spectrum: Any, width: int) -> Any:
    magnitudes, angles = np.split(np.reshape(spectrum, (-1, width)), 2, axis=1)
    return np.stack([magnitudes * np.cos(angles), magnitudes * np.sin(angles)])


def find_failing_stages(
    ours: Stages, expected: Stages, level: float = 1, margin: int = 0
) -> list[str]:
    """`level` is how much too loud the reference is, except in `margin` samples at each end."""
    width = expected["spectrum"].shape[1]
    figures = {name: snr(ours[name], expected[name]) for name in ("pitch", "energy", "decoded")}
    figures["spectrum"] = snr(*(as_complex(each["spectrum"], width) for each in (ours, expected)))
    passes = {name: figure > 90 for name, figure in figures.items()}
    for name, bound in ("durations", 1e-4), ("source", 0.02):
        figures[name] = np.abs(ours[name] - expected[name]).max()
        passes[name] = figures[name] < bound
    inner = slice(margin, -margin or None)
    figures["waveform"] = snr(level * ours["waveform"][inner], expected["waveform"][inner])
    passes["waveform"] = figures["waveform"] > 70
    print(", ".join(f"{name} {figure:.3g}" for name, figure in figures.items()))
    return [name for name, has_passed in passes.items() if not has_passed]
