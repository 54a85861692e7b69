"""The tree's structure, from its includes and from the symbols of the build's objects."""

import json
import re
import subprocess
from collections import defaultdict
from graphlib import TopologicalSorter

from support import BUILD, ROOT

TOP_FOLDERS = ["gst", "src", "opencl"]
# The families are one layer with the list of them, and so are the languages with their users.
SHARED_LAYERS = {
    "src/models": r"src/models(/.*)?",
    "languages": r"src/text/(reading|sentences|english|european)",
}


def list_includes():
    for top in TOP_FOLDERS:
        for path in (ROOT / top).rglob("*.[ch]"):
            for name in re.findall(r'#include ["<](\S+/\S+)[">]', path.read_text()):
                yield str(path.relative_to(ROOT)), name


def layer_of(path):
    folder = path.rpartition("/")[0]
    return next((name for name, p in SHARED_LAYERS.items() if re.fullmatch(p, folder)), folder)


def test_includes_point_one_way():
    graph = defaultdict(set)
    for path, name in list_includes():
        top, other = path.split("/")[0], name.split("/")[0]
        # This also keeps GStreamer's own headers, in gst/, out of the lower folders.
        assert other not in TOP_FOLDERS[: TOP_FOLDERS.index(top)], f"{path} includes {name}"
        if (ROOT / name).exists() and layer_of(path) != layer_of(name):
            graph[layer_of(path)].add(layer_of(name))
    assert "opencl/plan" in graph["opencl/ops"]
    TopologicalSorter(graph).prepare()  # Raises CycleError, which lists the folders.


def test_no_two_files_call_each_other():
    sources = {
        entry["output"]: entry["file"]
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if entry["output"].split("/")[0] in TOP_FOLDERS
    }
    definers, users = {}, defaultdict(set)
    symbols = subprocess.check_output(["nm", "-gPA", *sources], cwd=BUILD, text=True)
    for output, name, kind, *_ in map(str.split, symbols.splitlines()):
        if kind == "U":
            users[name].add(sources[output[:-1]])
        else:
            definers[name] = sources[output[:-1]]
    calls = {(user, definer) for name, definer in definers.items() for user in users[name]}
    assert len(calls) > 100
    assert [f"{a} and {b}" for a, b in sorted(calls) if a < b and (b, a) in calls] == []
