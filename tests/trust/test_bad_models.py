"""Sizes from a file: each is refused or harmless, and none can exhaust memory."""

import json
import random
import shutil
import struct
import wave
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnx
import pytest

from editing import copy_model, copy_voice, edit_tensors, edit_voice, replace
from support import BUILD, SPEAKERS, VOXCPM2, command, launch

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
FENCED = {"LD_PRELOAD": BUILD / "tests/libdriver.so", "FENCE_BUFFERS": 1}


def resize(name, axis, change, _, tensors):
    values = onnx.numpy_helper.to_array(tensors[name])
    replace(tensors[name], values.take(range(values.shape[axis] + change), axis, mode="wrap"))


def set_attribute(index, name, value, graph, _):
    (attribute,) = [a for a in graph.node[index].attribute if a.name == name]
    attribute.ints[:] = [value] * len(attribute.ints)


def changed_voices():
    graph = onnx.load(SPEAKERS).graph
    edits = [
        partial(resize, tensor.name, axis, change)
        for tensor in graph.initializer
        for axis in range(len(tensor.dims))
        for change in (-1, 2)
    ] + [
        partial(set_attribute, index, attribute.name, value)
        for index, node in enumerate(graph.node)
        for attribute in node.attribute
        for value in (0, 3, 500, -1, 2**32 + 1)
        if node.op_type.startswith("Conv") and attribute.name in ("pads", "strides", "dilations")
    ]
    return [partial(edit_voice, edit=edit, source=SPEAKERS) for edit in edits]


def variations(value):
    if isinstance(value, dict):
        return [{**value, key: v} for key, inner in value.items() for v in variations(inner)]
    if isinstance(value, list):
        return [value[1:], value + value[:1], *([v, *value[1:]] for v in variations(value[0]))]
    if isinstance(value, bool):
        return [not value]
    return [0, 1, value + 1, 2 * value, 2**32 + value] if isinstance(value, int) else []


def changed_configurations():
    config = json.loads((VOXCPM2 / "config.json").read_text())
    return [partial(copy_model, **changed) for changed in variations(config)]


@pytest.mark.parametrize(
    "count", [8, pytest.param(400, marks=[pytest.mark.long, pytest.mark.timeout(1800)])]
)
@pytest.mark.parametrize("changes", [changed_voices, changed_configurations])
def test_no_size_reaches_a_kernel_unchecked(tmp_path, changes, count):
    """A kernel that leaves a fenced buffer kills its process."""

    def attempt(numbered):
        (folder := tmp_path / str(numbered[0])).mkdir()
        model = numbered[1](folder)
        voice = f"reference={VOXCPM2}/clip.wav steps=2" if model.is_dir() else "voice-id=1"
        result = launch(f"fdsrc ! cltts model={model} {voice} slots=1 ! fakesink", "Hi.", FENCED)
        refused = result.returncode in (1, 255) and b"ERROR" in result.stderr
        assert refused or result.returncode == 0, (numbered, result)
        assert b"CRITICAL" not in result.stderr, (numbered, result)
        shutil.rmtree(folder)

    makers = changes()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(attempt, enumerate(random.Random(1).sample(makers, min(count, len(makers))))))


def write(name, data):
    def make(folder):
        (copy_model(folder) / name).write_bytes(data())
        return f"model={folder}"

    return make


def many_values():
    return b'{"a":[' + b"0," * 30_000_000 + b"0]}"


def one_tensor_many_times(folder):
    def repeat(header, data):
        whole = {"dtype": "BF16", "shape": [len(data) // 2], "data_offsets": [0, len(data)]}
        header.update({f"copy {i}": whole for i in range(50)})

    return f"model={edit_tensors(copy_model(folder), repeat)}"


def long_pickle(folder):
    name = b"X" + struct.pack("<I", 1000) + b"a" * 1000 + b"q\0"
    with zipfile.ZipFile(copy_model(folder) / "audiovae.pth", "w") as file:
        file.writestr("a/data.pkl", name + b"h\0h\0\x93" * 10_000_000 + b".")
    return f"model={folder}"


def many_nodes(folder):
    size = 100_000_000
    copy_voice(folder).write_bytes(b"\x3a\x80\xc2\xd7\x2f" + b"\n\0" * (size // 2))
    return f"model={folder}/voice.onnx"


def many_ids(folder):
    ids = {"_": [0] * 1_000_000, "^": [1], "$": [2]}
    return f"model={copy_voice(folder, phoneme_id_map=ids)}"


def endless_voice(folder):
    metadata = {"format": "cltts-voice", "version": "1", "rate": "1000"}
    samples = {"dtype": "F16", "shape": [10**8], "data_offsets": [0, 2 * 10**8]}
    header = json.dumps({"__metadata__": metadata, "samples": samples}).encode()
    with open(folder / "a.voice", "wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.truncate(file.tell() + 2 * 10**8)
    return f"model={VOXCPM2} voice-id={folder}/a.voice"


def clip_of_a_wild_rate(folder):
    with wave.open(str(folder / "a.wav"), "wb") as file:
        file.setparams((1, 2, 1_000_000_007, 0, "NONE", ""))
        file.writeframes(np.arange(9999, dtype="<i2").tobytes())
    return f"model={VOXCPM2} reference={folder}/a.wav"


def large_lexicon(folder):
    with open(folder / "lexicon", "wb") as file:
        file.truncate(5 << 30)
    return f"model={VOXCPM2} lexicon={folder}/lexicon"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (write("tokenizer.json", many_values), "2 million values"),
        (write("config.json", lambda: b" " * 70_000_000), "64 MB"),
        (write("model.safetensors", lambda: b"\xff" * 99), "damaged"),
        (write("model.safetensors", lambda: POINTER), "Git LFS"),
        (write("audiovae.pth", lambda: POINTER), "Git LFS"),
        (write("tokenizer.json", lambda: POINTER), "Git LFS"),
        (one_tensor_many_times, "model.safetensors"),
        (long_pickle, "audiovae.pth"),
        (many_nodes, "voice.onnx"),
        (many_ids, "phoneme_id_map"),
        (endless_voice, "a.voice"),
        (clip_of_a_wild_rate, "384 kHz"),
        (large_lexicon, "32 MB"),
    ],
)
def test_refusal_within_2_gb(tmp_path, make, reason):
    pipeline = f"fdsrc ! cltts {make(tmp_path)} ! fakesink".split()
    limits = "prlimit", f"--data={2 << 30}", "--cpu=30"
    result = command(*limits, "gst-launch-1.0", "-fq", *pipeline, stdin=b"Hi.")
    shutil.rmtree(tmp_path)
    assert result.returncode in (1, 255) and reason in result.stderr.decode(), result.stderr
