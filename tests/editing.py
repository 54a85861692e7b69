"""Changed copies of the tiny models."""

import json
import shutil
import struct

import onnx

from support import TINY, VOXCPM2


def copy_voice(folder, source=TINY, **config):
    path = folder / "voice.onnx"
    shutil.copy(source, path)
    changed = {**json.loads(source.with_suffix(".onnx.json").read_text()), **config}
    path.with_suffix(".onnx.json").write_text(json.dumps(changed))
    return path


def edit_voice(folder, edit, source=TINY):
    path = copy_voice(folder, source)
    model = onnx.load(path)
    edit(model.graph, {tensor.name: tensor for tensor in model.graph.initializer})
    onnx.save(model, path)
    return path


def replace(tensor, values):
    tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))


def copy_model(folder, source=VOXCPM2, **config):
    shutil.copytree(source, folder, dirs_exist_ok=True)
    changed = {**json.loads((source / "config.json").read_text()), **config}
    (folder / "config.json").write_text(json.dumps(changed))
    return folder


def edit_tensors(folder, edit):
    """`edit` gets the header of model.safetensors, and its data."""
    file = (folder / "model.safetensors").read_bytes()
    (length,) = struct.unpack("<Q", file[:8])
    header, data = json.loads(file[8 : 8 + length]), bytearray(file[8 + length :])
    edit(header, data)
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
    return folder


def silence_head(header, data):
    start, end = header["stop_head.weight"]["data_offsets"]
    data[start:end] = bytes(end - start)
