"""Whatever state the kernel cache is in, the audio is the same."""

import hashlib
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from gi.repository import GLib

from support import TINY, command, launch, launch_stats, speak

PIPELINE = f"fdsrc ! cltts model={TINY} ! fdsink"
IS_POCL = b"Portable Computing" in command("cltts", "devices").stdout


@pytest.fixture
def env(tmp_path):
    """An empty cache of ours. The driver keeps its own, which saves minutes."""
    own = os.environ.get("POCL_CACHE_DIR", GLib.get_user_cache_dir() + "/pocl/kcache")
    return {"XDG_CACHE_HOME": tmp_path, "POCL_CACHE_DIR": own}


def assert_speaks(result):
    assert (result.returncode, result.stderr, result.stdout) == (0, b"", speak("One.").tobytes())


def test_damaged_binaries_are_built_again(tmp_path, env):
    def run():
        stats = launch_stats(f"{PIPELINE[:-6]} filesink location={tmp_path}/a", "One.", env)
        assert (tmp_path / "a").read_bytes() == speak("One.").tobytes()
        return stats["programs-built"], stats["programs-loaded"]

    n_programs, loaded = run()
    assert n_programs > 0 and loaded == 0
    assert run() == (0, n_programs)

    cut, empty, foreign, misnamed, other = sorted((tmp_path / "cltts").iterdir())[:5]
    cut.write_bytes(cut.read_bytes()[:-9])
    empty.write_bytes(b"")
    # Whole, but as from another driver of the same name.
    binary = b"\x7fanother driver's binary" * 9
    foreign.write_bytes(hashlib.sha256(foreign.name.encode() + binary).digest() + binary)
    shutil.copy(other, misnamed)
    assert run() == (4, n_programs - 4)
    assert run() == (0, n_programs)


@pytest.mark.parametrize("options", ["ro", "size=4k"], ids=["read-only", "full"])
def test_cache_that_takes_nothing(tmp_path, env, options):
    script = f'mount -t tmpfs -o {options} none "$0" && exec gst-launch-1.0 -q {PIPELINE}'
    env["GST_REGISTRY"] = tmp_path.with_suffix(".registry")
    assert_speaks(command("unshare", "-rm", "sh", "-c", script, tmp_path, stdin=b"One.", env=env))


def test_no_home(env):
    unset = "env", "-u", "HOME", "-u", "XDG_CACHE_HOME", "-u", "XDG_DATA_HOME"
    assert_speaks(
        command(*unset, "gst-launch-1.0", "-q", *PIPELINE.split(), stdin=b"One.", env=env)
    )


def test_two_processes_fill_it_at_once(env):
    with ThreadPoolExecutor() as pool:
        for result in pool.map(lambda _: launch(PIPELINE, "One.", env), range(2)):
            assert_speaks(result)
    assert launch_stats(f"{PIPELINE[:-6]} fakesink", "One.", env)["programs-built"] == 0


@pytest.mark.long
@pytest.mark.parametrize(
    "ending",
    [
        "ctypes.PyDLL(None).exit(0)",
        "wait_until(lambda: len(list(cache.glob('cltts/' + '?' * 64))) >= n_programs); os._exit(0)",
    ],
    ids=["exit", "killed-later"],
)
def test_application_that_never_stops_its_element(tmp_path, env, ending):
    program = f"""
import ctypes
from support import *
cache = Path({str(tmp_path)!r})
pipeline = speaker().play().push("One. And")
wait_until(pipeline.said)
n_programs = pipeline.stats()["programs-built"]
assert n_programs > 0
{ending}
"""
    result = command(sys.executable, "-c", program, env=env | {"PYTHONPATH": TINY.parents[3]})
    assert (result.returncode, result.stderr) == (0, b"")
    assert launch_stats(f"{PIPELINE[:-6]} fakesink", "One.", env)["programs-built"] == 0


def test_driver_without_a_cache_of_its_own(tmp_path, env):
    (tmp_path / "file").touch()
    result = launch(PIPELINE, "One.", env | {"POCL_CACHE_DIR": tmp_path / "file/cache"})
    if IS_POCL:
        assert result.returncode > 0 and b"set POCL_CACHE_DIR" in result.stderr
    else:
        assert_speaks(result)


def test_loudness_that_other_kernels_measured_is_not_taken(tmp_path):
    model = shutil.copytree(TINY.parent, tmp_path / "new") / TINY.name

    def calibrates(**env):
        pipeline = f"fdsrc ! cltts model={model} loudness=-18 ! fakesink"
        result = launch(pipeline, "One.", env | {"GST_DEBUG": "clttsengine:4"})
        assert result.returncode == 0
        return b"the voice was calibrated" in result.stderr

    runs = [calibrates(CLTTS_INTEGERS="off"), calibrates(), calibrates()]
    assert runs == [True, True, False]
