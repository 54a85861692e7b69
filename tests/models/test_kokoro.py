"""Kokoro's network against onnxruntime, on small models. Its bounds are the published model's."""

import numpy as np
import onnx
import pytest

from kokoro_stages import Probe, find_failing_stages, infer, open_graph, run_stages, snr
from kokoro_support import open_model, our_ids, read_voice
from make_kokoro import GENERATOR, Network, Shape, write_model
from noise import noise, noise_key
from support import KOKORO, TINY, Pipeline, launch, speak, speaker

TEXT = "When the rain stopped, we walked."
LIFELIKE = Shape(is_tame=False)
ANOTHER_SHAPE = Shape(
    style=16,
    heads=3,
    albert_layers=1,
    lstm=17,
    generator=67,
    rates=(2, 3, 4),
    kernels=(5,),
    dilations=(2, 1, 7),
    harmonics=1,
    stft_size=36,
    stft_hop=9,
    is_tame=False,
)


def run_both(folder, shape, env=None):
    model = write_model(folder, shape)
    ids, table = (
        our_ids(model, [TEXT], "af_heart")[0],
        read_voice(model, "af_heart", 2 * shape.style),
    )
    expected = infer(open_model(model), ids, table)
    return run_stages(model, folder, ids, table, expected, env), expected, ids, table


@pytest.mark.parametrize("kernels", ["cpu", "gpu"])
@pytest.mark.parametrize("shape", [LIFELIKE, ANOTHER_SHAPE])
def test_stages_equal_onnxruntime(tmp_path, shape, kernels):
    ours, expected, *_ = run_both(tmp_path, shape, {"CLTTS_KERNELS": kernels})
    assert expected["pitch"].min() < 10 < expected["pitch"].max()
    assert find_failing_stages(ours, expected) == []


@pytest.mark.parametrize(
    ("fault", "stage"),
    [
        ("gelu", "decoded"),
        ("epsilon", "durations"),
        ("pool", "pitch"),
        ("snake", "waveform"),
        ("mirror", "waveform"),
        ("slope", "waveform"),
        ("window", "waveform"),
    ],
)
def test_planted_fault_is_caught(tmp_path, fault, stage):
    model = write_model(tmp_path, LIFELIKE)
    ids, table = our_ids(model, [TEXT], "af_heart")[0], read_voice(model, "af_heart")
    faulty = infer(open_graph(Network(LIFELIKE, fault).build()), ids, table)
    assert stage in find_failing_stages(run_stages(model, tmp_path, ids, table, faulty), faulty)


@pytest.mark.parametrize("kernels", ["cpu", "gpu"])
@pytest.mark.parametrize("shape", [LIFELIKE, ANOTHER_SHAPE])
def test_chunks_with_the_measured_norms_equal_the_whole(tmp_path, shape, kernels):
    model = write_model(tmp_path, shape)
    ids = our_ids(model, [TEXT], "af_heart")[0]
    with Probe(model, tmp_path, env={"CLTTS_KERNELS": kernels}) as probe:
        whole = probe.speak(ids, read_voice(model, "af_heart", 2 * shape.style)[len(ids) - 3])
        frames, expected = whole["frames"].sum(), whole["waveform"]
        for end in len(expected), len(expected) // 2, 1:
            ours = probe.run("chunks", frames, wanted=[0, end])["waveform"]
            np.testing.assert_allclose(ours, expected[:end], atol=2e-4 * np.abs(expected).max())

        # After a late start, the frames that were skipped are soon out of the convolutions' reach.
        start, settled = len(expected) // 3, 8 * len(expected) // frames
        ours = probe.run("chunks", frames, wanted=[start, len(expected)])["waveform"]
        assert snr(ours[settled:], expected[start + settled :]) > 80


def find_in(whole, part):
    """The stretch of `whole` that a trimmed `part` of it stands for."""
    starts = range(len(whole) - len(part) + 1)
    return min((whole[i : i + len(part)] for i in starts), key=lambda it: np.abs(it - part).sum())


@pytest.mark.parametrize(
    ("properties", "weights"),
    [
        ("", {"af_heart": 1}),
        ("voice-id=af_nova", {"af_nova": 1}),
        ("voice-id=af_nova+af_heart", {"af_nova": 1 / 2, "af_heart": 1 / 2}),
        ('voice-id="af_nova(2)+bf_emma(1)"', {"af_nova": 2 / 3, "bf_emma": 1 / 3}),
        ('voice-id="af_nova(3)-bf_emma"', {"af_nova": 3 / 4, "bf_emma": -1 / 4}),
    ],
)
def test_element_equals_onnxruntime(properties, weights):
    ours = speak(TEXT, f"temperature=0 {properties}", KOKORO)
    table = sum(weight * read_voice(KOKORO, name) for name, weight in weights.items())
    expected = infer(open_model(KOKORO), our_ids(KOKORO, [TEXT], "af_heart")[0], table)
    assert len(ours) > 0.99 * len(expected["waveform"])
    assert snr(ours, find_in(expected["waveform"], ours)) > 50


def test_noise_equals_onnxruntime_given_the_same():
    ours = speak(TEXT, "seed=7 temperature=0.9", KOKORO)
    session, table = open_model(KOKORO), read_voice(KOKORO, "af_heart")
    ids = our_ids(KOKORO, [TEXT], "af_heart")[0]
    silent = infer(session, ids, table)

    # We draw once for all harmonics. These shares of the draw give the same mix.
    tensors = {
        tensor.name: tensor for tensor in onnx.load(KOKORO / "onnx/model.onnx").graph.initializer
    }
    mix = onnx.numpy_helper.to_array(tensors[f"onnx::MatMul_{GENERATOR}.m_source.l_linear"])
    draws = noise(noise_key(TEXT, seed=7), 0, Shape().samples_per_pitch, len(silent["pitch"]))
    shares = 0.9 * mix / np.linalg.norm(mix) * draws[0].T.ravel()
    assert snr(ours, find_in(infer(session, ids, table, noise=shares[None])["waveform"], ours)) > 50
    assert snr(ours, find_in(silent["waveform"], ours)) < 30


@pytest.mark.parametrize("kernels", ["cpu", "gpu"])
def test_same_bits_alone_in_a_crowd_and_beside_piper(tmp_path, kernels):
    jobs = [
        (TEXT, f"model={KOKORO}"),
        ("No.", f"model={KOKORO} voice-id=bf_emma speed=1.7"),
        (f"{TEXT[:-1]} and {TEXT.lower()} {TEXT}", f"model={KOKORO} voice-id=af_nova speed=0.6"),
        (TEXT, f"model={TINY}"),
    ]
    env, branches = {"CLTTS_KERNELS": kernels}, []
    for number, (text, properties) in enumerate(2 * jobs):
        (tmp_path / f"{number}.txt").write_text(text)
        source, sink = (
            f"filesrc location={tmp_path}/{number}.txt",
            f"filesink location={tmp_path}/{number}",
        )
        branches.append(f"{source} ! cltts {properties} ! {sink}")
    assert launch(" ".join(branches), env=env).returncode == 0
    for number, (text, properties) in enumerate(jobs):
        alone = launch(f"fdsrc ! cltts {properties} ! fdsink", text, env).stdout
        assert alone and {
            (tmp_path / str(n)).read_bytes() for n in (number, number + len(jobs))
        } == {alone}


@pytest.mark.parametrize("speed", [0.25, 1, 4])
def test_word_times_follow_the_durations(speed):
    with speaker(f"speed={speed}", KOKORO) as pipeline:
        samples = pipeline.play().push("Red car.", end=True).finish().samples()
        words = pipeline.posted("cltts-started")[0]["words"]
    ids = our_ids(KOKORO, ["Red car."], "af_heart")[0]
    frames = infer(open_model(KOKORO), ids, read_voice(KOKORO, "af_heart"))["frames"]
    frame = 2 * Shape().samples_per_pitch / 24000 / speed

    # The pad, the four symbols of "red" and the space; a symbol is heard two frames early.
    assert [word["text"] for word in words] == ["Red", "car"]
    assert words[1]["start"] / 1e9 == pytest.approx((frames[:6].sum() - 2) * frame, abs=0.002)
    assert len(samples) / 24000 == pytest.approx(frames.sum() * frame, rel=0.03)


def test_source_element_speaks():
    source = f"clttssrc model={KOKORO} voice-id=bf_emma text=Hello."
    with Pipeline(f"{source} ! fakesink name=sink") as pipeline:
        samples = pipeline.play().finish().samples()
    assert len(samples) > 0 and np.array_equal(samples, speak("Hello.", "voice-id=bf_emma", KOKORO))
