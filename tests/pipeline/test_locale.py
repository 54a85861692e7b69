"""The plugin neither changes its application's locale nor depends on it."""

import hashlib
import json
import sys
from pathlib import Path

import pytest

from support import KOKORO, TINY, command, speak

TEXT = "The FBI's IRIS site is WIKI.IO, à la carte. It costs $1.50 in Århus."
# This setlocale() stands in front of the C library's, and tells of each call that sets a locale.
SPY = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
char *setlocale (int category, const char *name) {
  char *(*real) (int, const char *) = dlsym (RTLD_NEXT, "setlocale");
  if (name) fprintf (stderr, "setlocale %d %s\n", category, name);
  return real (category, name);
}
"""
HOST = """
import hashlib, json, locale, os, sys
from support import speak
# With an empty kernel cache, PoCL starts a linker, which sets the locale of its own process.
del os.environ["LD_PRELOAD"]
locale.setlocale(locale.LC_ALL, sys.argv[1])
print("speaking", file=sys.stderr, flush=True)
sums = [hashlib.sha256(speak(sys.argv[2], model=model)).hexdigest() for model in sys.argv[3:]]
print(json.dumps([locale.setlocale(locale.LC_ALL), sums]))
"""


@pytest.mark.parametrize(
    "name", ["tr_TR.ISO-8859-9", pytest.param("de_DE.UTF-8", marks=pytest.mark.long)]
)
def test_speech_is_the_same_and_the_locale_is_never_set(tmp_path, name):
    """Turkish has a decimal comma and its own lower case of I, and this encoding has 8 bits."""
    language, encoding = name.split(".")
    assert command("localedef", "-i", language, "-f", encoding, tmp_path / name).returncode == 0
    build = "cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "spy.so"
    assert command(*build, stdin=SPY.encode()).returncode == 0
    env = {
        "LOCPATH": tmp_path,
        "LD_PRELOAD": tmp_path / "spy.so",
        "PYTHONPATH": Path(__file__).parents[1],
    }
    result = command(sys.executable, "-c", HOST, name, TEXT, TINY, KOKORO, env=env)
    before, after = result.stderr.split(b"speaking\n")
    assert name.encode() in before and after == b""
    expected = [hashlib.sha256(speak(TEXT, model=model)).hexdigest() for model in (TINY, KOKORO)]
    assert json.loads(result.stdout) == [name, expected]
