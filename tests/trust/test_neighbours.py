"""Bad streams beside healthy ones, in the same batch."""

from contextlib import ExitStack

import numpy as np
import onnx
import pytest

from editing import copy_model, edit_tensors, edit_voice, replace, silence_head
from support import SENTENCES, SPEAKERS, VOXCPM2, Gst, speak, speaker, wait_until
from voxcpm_stages import tokenize

TEXTS = ["One, two. Three.", SENTENCES[0]]
BAD_TEXT = "Zq"


def spoil_speaker(graph, tensors):
    """Speaker 2 overflows after its durations, so its slot fills with NaN."""
    table = next(n.input[0] for n in graph.node if n.op_type == "Gather" and n.input[1] == "sid")
    values = {
        name: onnx.numpy_helper.to_array(tensors[name]).copy()
        for name in (table, "dp.cond.weight", "dec.cond.weight")
    }
    values[table][:, 0] = 0
    values[table][2, 0] = 3e38
    values["dp.cond.weight"][:, 0] = 0
    values["dec.cond.weight"][:, 0] = 1e3
    for name, changed in values.items():
        replace(tensors[name], changed)


def spoil_token(header, data):
    bad, *healthy = map(set, tokenize(VOXCPM2, [BAD_TEXT, *TEXTS, "Three."]))
    token = min(bad.difference(*healthy))
    entry = header["base_lm.embed_tokens.weight"]
    start, size = entry["data_offsets"][0], 2 * entry["shape"][1]
    data[start + token * size : start + (token + 1) * size] = b"\xff" * size


def block(pipeline):
    pad = pipeline["sink"].get_static_pad("sink")
    pad.add_probe(
        Gst.PadProbeType.BLOCK | Gst.PadProbeType.BUFFER, lambda *_: Gst.PadProbeReturn.OK
    )
    pipeline.play().push(" ".join(SENTENCES))
    return pad.is_blocking


def pause(pipeline):
    pipeline.pipeline.set_state(Gst.State.PAUSED)
    pipeline.push(" ".join(SENTENCES))
    return lambda: pipeline.pipeline.get_state(0)[1] == Gst.State.PAUSED


def talk_for_ever(pipeline):
    pipeline["src"].connect("need-data", lambda *_: pipeline.push("And on. "))
    pipeline.play()
    return pipeline.said


@pytest.mark.parametrize("family", ["piper", "voxcpm"])
def test_healthy_streams_finish_bit_identical(tmp_path, family):
    if family == "piper":
        model = edit_voice(tmp_path, spoil_speaker, SPEAKERS)
    else:
        model = edit_tensors(copy_model(tmp_path), spoil_token)
    endless = edit_tensors(copy_model(tmp_path / "endless"), silence_head)
    settings = "slots=2 steps=2 speed=2"
    expected = [speak(text, settings, model) for text in TEXTS]

    with ExitStack() as stack:

        def start(extra="", model=model):
            return stack.enter_context(speaker(f"{settings} {extra}", model))

        for is_bad_now in [
            spoil(start()) for spoil in (block, block, block, pause, pause, talk_for_ever)
        ]:
            wait_until(is_bad_now)
        runaway = start(model=endless).play().push("On. " * 500)
        broken = start("voice-id=2" * (family == "piper")).play().push(f"{BAD_TEXT}!\n\n" * 500)
        wait_until(lambda: broken.warnings() and runaway.warnings())
        assert "not numbers" in broken.warnings()[0] and "did not stop" in runaway.warnings()[0]

        healthy = [start().play().push(text, end=True) for text in TEXTS]
        for pipeline, samples in zip(healthy, expected, strict=True):
            assert np.array_equal(pipeline.finish().samples(), samples) and not pipeline.warnings()
