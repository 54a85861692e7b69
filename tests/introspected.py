"""The built library, as a Python application sees it."""

import ctypes
import os
import shutil
import tempfile
from pathlib import Path

import gi

# Introspection makes the symbols of our espeak-ng global. Piper, the reference, has another version
# with the same names, and must bind them first.
import piper.espeakbridge  # noqa: F401

from support import BUILD, TINY

FOLDER = BUILD / "gst/lib"
# For a program that a test starts. This process finds both files by the two lines below.
ENV = {"GI_TYPELIB_PATH": FOLDER, "LD_LIBRARY_PATH": FOLDER}

ctypes.CDLL(os.fspath(FOLDER / "libgstcltts-1.0.so.0"))
gi.require_version("GIRepository", "2.0")
from gi.repository import GIRepository  # noqa: E402

GIRepository.Repository.prepend_search_path(os.fspath(FOLDER))
gi.require_version("GstCltts", "1.0")
from gi.repository import GstCltts  # noqa: E402

# Python frees a session when it likes, and the session's model stays loaded until then. Other tests
# expect to be the first to load theirs, so these tests speak with a copy.
STORE = tempfile.TemporaryDirectory()
MODEL = Path(shutil.copytree(TINY.parent, STORE.name, dirs_exist_ok=True)) / TINY.name


def new_settings(**properties):
    return GstCltts.Settings(**{"model": str(MODEL), "keep_alive": 0, **properties})
