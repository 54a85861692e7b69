"""A process that exits with a pipeline still playing ends cleanly."""

import sys
from pathlib import Path

import pytest

from support import KOKORO, SENTENCES, command

# This handler is older than all others, so it runs after every library's destructors. Its pause
# gives the threads that are still running the time to use what has been destroyed.
LINGER = """
#include <stdlib.h>
#include <unistd.h>
static void linger (int status, void *unused) { usleep (500000); }
__attribute__ ((constructor)) static void start (void) {
  on_exit (linger, NULL);
  unsetenv ("LD_PRELOAD");
}
"""
HOST = """
import ctypes, sys
from support import Gst, speaker, wait_until
model, properties, text, moment = sys.argv[1:]
pipeline = speaker(properties, model).play().push(text)
pipeline["sink"].set_property("signal-handoffs", False)
wait_until(lambda: pipeline.of_type(getattr(Gst.MessageType, moment)))
assert not pipeline.of_type(Gst.MessageType.ERROR)
ctypes.PyDLL(None).exit(0)
"""
# The driver is being loaded, the model is being loaded, and speech is being made.
MOMENTS = ["STATE_CHANGED", "PROGRESS", "ASYNC_DONE"]


@pytest.fixture(scope="module")
def exit_at(tmp_path_factory):
    preload = tmp_path_factory.mktemp("exit") / "linger.so"
    build = "cc", "-shared", "-fPIC", "-xc", "-", "-o", preload
    assert command(*build, stdin=LINGER.encode()).returncode == 0

    def run(moment, model, text, properties=""):
        env = {"LD_PRELOAD": preload, "PYTHONPATH": Path(__file__).parents[1]}
        result = command(sys.executable, "-c", HOST, model, properties, text, moment, env=env)
        return result.returncode, result.stderr

    return run


@pytest.mark.parametrize("moment", MOMENTS)
def test_exit_while_the_engine_works(exit_at, default_voice, moment):
    assert exit_at(moment, default_voice, " ".join(SENTENCES)) == (0, b"")


@pytest.mark.parametrize(
    "language, text",
    [("en", "I read it. "), ("zh", "我們今天去北京。"), ("ja", "東京に行きます。")],
)
def test_exit_while_a_language_is_being_loaded(exit_at, language, text):
    assert exit_at("PROGRESS", KOKORO, text * 50, f"language-code={language}") == (0, b"")
