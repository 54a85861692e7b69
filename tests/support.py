"""What the Python tests share. Run them through `./dev test`, or `./dev run`."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

DATA = Path(__file__).parent / "data"
BUILD = Path(os.environ["CLTTS_BUILD"])
TINY = DATA / "store/tiny-medium/tiny-medium.onnx"
SPEAKERS = DATA / "store/tiny-speakers/tiny-speakers.onnx"
VOXCPM2 = DATA / "voxcpm/2"
KOKORO = DATA / "kokoro"
ROOT = DATA.parents[1]
SENTENCES = (DATA / "sentences.txt").read_text().splitlines()
PATIENCE = 120
RATE = 22050
LIVE_SOURCE = (
    "appsrc name=src is-live=true format=time do-timestamp=true caps=text/x-raw,format=utf8"
)

# State that is read before it is written then shows.
os.environ["CLTTS_POISON"] = "1"
# Listeners cost nothing, so that a slow machine makes none of them wait, and refuses none.
os.environ["CLTTS_COST"] = "0"
# A test that installs or rebuilds the library must get its own copy, and not the built one.
if "LD_LIBRARY_PATH" in os.environ:
    folders = os.environ["LD_LIBRARY_PATH"].split(":")
    os.environ["LD_LIBRARY_PATH"] = ":".join(f for f in folders if f != f"{BUILD}/gst/lib")
Gst.init([])


def relative_error(actual, expected):
    assert len(actual) == len(expected) > 0
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def command(*words, stdin=b"", env=None, patience=PATIENCE):
    return subprocess.run(
        [str(word) for word in words],
        input=stdin,
        capture_output=True,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        timeout=patience,
    )


def launch(pipeline, text="", env=None, flag="-q"):
    """Runs a pipeline in a process of its own."""
    return command("gst-launch-1.0", "-f", flag, *pipeline.split(), stdin=text.encode(), env=env)


def say(*words, model=TINY, **rest):
    return command("cltts", "say", "--model", model, *words, **rest)


def wait_until(condition):
    limit = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.005)


class Log:
    """The lines of some debug categories. `hook` gets each on its own thread, and may hold it."""

    active = []

    def __init__(self, *categories, hook=lambda line: None):
        self.categories, self.hook, self.lines = categories, hook, []

    def __enter__(self):
        Log.active.append(self)
        for category in self.categories:
            Gst.debug_set_threshold_for_name(category, Gst.DebugLevel.LOG)
        return self

    def __exit__(self, *_):
        for category in self.categories:
            Gst.debug_unset_threshold_for_name(category)
        Log.active.remove(self)

    def count(self, words):
        return sum(words in line for line in self.lines)

    @staticmethod
    def dispatch(category, _level, _file, _function, _line, _object, message, *_):
        for log in Log.active:
            log.lines.append(f"{category.get_name()}: {message.get()}")
            log.hook(log.lines[-1])


Gst.debug_set_active(True)
Gst.debug_add_log_function(Log.dispatch, None)
if "GST_DEBUG" not in os.environ:
    Gst.debug_remove_log_function(None)


class Pipeline:
    """A pipeline in this process. It keeps its messages, and what its fakesinks get."""

    def __init__(self, description):
        self.pipeline = Gst.parse_launch(description)
        self.messages = []
        self.buffers = {}
        self.pipeline.get_bus().set_sync_handler(self._on_message)
        for element in self.pipeline.children:
            if element.find_property("keep-alive") and "cltts" in element.get_factory().name:
                element.set_property("keep-alive", 0)
            if element.get_factory().get_name() == "fakesink":
                self.buffers[element.name] = []
                element.set_property("signal-handoffs", True)
                element.connect("handoff", self._on_buffer)

    def _on_message(self, _bus, message):
        self.messages.append(message.copy())
        return Gst.BusSyncReply.DROP

    def _on_buffer(self, sink, buffer, _pad):
        self.buffers[sink.name].append(buffer.copy_deep())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.pipeline.set_state(Gst.State.NULL)

    def __getitem__(self, name):
        return self.pipeline.get_by_name(name)

    def play(self):
        self.pipeline.set_state(Gst.State.PLAYING)
        return self

    def push(self, text, source="src", end=False):
        data = text.encode() if isinstance(text, str) else text
        if data:
            self[source].emit("push-buffer", Gst.Buffer.new_wrapped(data))
        if end:
            self[source].emit("end-of-stream")
        return self

    def of_type(self, kind):
        """An extended type, such as a player's STREAMS_SELECTED, is a number and not a flag."""
        if kind & Gst.MessageType.EXTENDED:
            return [message for message in self.messages if message.type == kind]
        return [m for m in self.messages if m.type & kind and not m.type & Gst.MessageType.EXTENDED]

    def wait(self):
        wait_until(lambda: self.of_type(Gst.MessageType.EOS | Gst.MessageType.ERROR))
        return self

    def finish(self):
        assert self.wait().errors() == []
        return self

    def errors(self):
        return [m.parse_error()[0].message for m in self.of_type(Gst.MessageType.ERROR)]

    def warnings(self):
        return [m.parse_warning()[0].message for m in self.of_type(Gst.MessageType.WARNING)]

    def posted(self, name):
        found = [m.get_structure() for m in self.of_type(Gst.MessageType.ELEMENT)]
        return [as_dict(structure) for structure in found if structure.get_name() == name]

    def said(self):
        return [message["content"] for message in self.posted("cltts-utterance")]

    def stats(self, name="tts"):
        return as_dict(self[name].get_property("stats"))

    def samples(self, sink="sink", dtype=np.float32):
        data = b"".join(b.extract_dup(0, b.get_size()) for b in self.buffers[sink])
        return np.frombuffer(data, dtype)


def as_dict(structure):
    names = [structure.nth_field_name(i) for i in range(structure.n_fields())]
    arrays = {"words", "phonemes"}.intersection(names)
    fields = {name: structure.get_value(name) for name in names if name not in arrays}
    for name in arrays:
        entries = structure.get_array(name)[1]
        fields[name] = [as_dict(entries.get_nth(i)) for i in range(entries.n_values)]
    return fields


def speaker(properties="", model=TINY, after=""):
    return Pipeline(
        f"appsrc name=src ! cltts name=tts model={model} {properties} ! {after} fakesink name=sink"
    )


def agent(properties="", after="fakesink name=sink sync=true", model=TINY, loads=True):
    """With `loads`, it is the model's first user, and this waits for the load."""
    pipeline = Pipeline(
        f"{LIVE_SOURCE} ! cltts name=tts model={model} {properties} ! {after}"
    ).play()
    wait_until(lambda: not loads or Gst.ProgressType.COMPLETE in progress(pipeline))
    return pipeline


def progress(pipeline):
    return [m.parse_progress()[0] for m in pipeline.of_type(Gst.MessageType.PROGRESS)]


def speak(text, properties="", model=TINY):
    with speaker(properties, model) as pipeline:
        return pipeline.play().push(text, end=True).finish().samples()


def error_of(text, properties="", model=TINY):
    with speaker(properties, model) as pipeline:
        return pipeline.play().push(text, end=True).wait().errors()[0]


def send_custom(pipeline, structure):
    """In order with what the appsrc holds."""
    event = Gst.Event.new_custom(
        Gst.EventType.CUSTOM_DOWNSTREAM, Gst.Structure.from_string(structure)[0]
    )
    assert pipeline["src"].send_event(event)


def flush(pipeline):
    pad = pipeline["src"].get_static_pad("src")
    pad.push_event(Gst.Event.new_flush_start())
    pad.push_event(Gst.Event.new_flush_stop(True))


def feed_directly(pipeline, text):
    pad = pipeline["tts"].get_static_pad("sink")
    segment = Gst.Segment()
    segment.init(Gst.Format.BYTES)
    pad.send_event(Gst.Event.new_stream_start("text"))
    pad.send_event(Gst.Event.new_segment(segment))
    return pad.chain(Gst.Buffer.new_wrapped(text.encode()))


def stamp(seconds, point):
    whole, part = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{part:03}"


def write_subtitles(path, cues):
    point, heading = (".", "WEBVTT\n\n") if path.suffix == ".vtt" else (",", "")
    path.write_text(
        heading
        + "".join(
            f"{number}\n{stamp(start, point)} --> {stamp(end, point)}\n{text}\n\n"
            for number, (start, end, text) in enumerate(cues, 1)
        )
    )
    return path


def read_cues(path):
    """The times of a file's cues, by GStreamer's own parser."""
    with Pipeline(f"filesrc location={path} ! subparse ! fakesink name=sink") as pipeline:
        cues = pipeline.play().finish().buffers["sink"]
    return [(c.pts / Gst.SECOND, (c.pts + c.duration) / Gst.SECOND) for c in cues]


def decode(data):
    """Any audio file's samples and rate, by GStreamer's own decoders."""
    # The channels are bounded for the reason in gstclttsclip.c.
    rest = "decodebin caps=audio/x-raw,channels=[1,256] ! audioconvert ! audio/x-raw,format=F32LE"
    rest += " ! fakesink name=sink"
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data)
        with Pipeline(f"filesrc location={file.name} ! {rest}") as pipeline:
            samples = pipeline.play().finish().samples()
            caps = pipeline["sink"].get_static_pad("sink").get_current_caps()
            return samples, caps.get_structure(0).get_value("rate")


def speak_s16(text, properties="", model=TINY, rate=None):
    """What the command and the server should give, by the element."""
    caps = "audio/x-raw,format=S16LE" + (f",rate={rate}" if rate else "")
    with speaker(f"loudness=-18 {properties}", model, f"{caps} !") as pipeline:
        return pipeline.play().push(text, end=True).finish().samples(dtype=np.int16).tobytes()


class Relevelled:
    """Equals the same 16-bit speech after one change of its gain, as a short whole file has."""

    def __init__(self, speech):
        self.samples = np.frombuffer(speech, np.int16).astype(float)

    def __eq__(self, other):
        actual = np.frombuffer(other, np.int16).astype(float)
        if len(actual) != len(self.samples):
            return False
        gain = actual @ self.samples / (self.samples @ self.samples)
        # Each side was rounded by up to half a step.
        return gain > 0 and abs(actual - gain * self.samples).max() < 0.55 * (1 + gain)


def conda(name, *packages):
    """A folder of packages from conda-forge. It needs micromamba."""
    home = BUILD.parent / "conda" / name
    if not (home / "whole").exists():
        words = "micromamba", "create", "-y", "-p", home, "-c", "conda-forge", *packages
        result = command(*words, patience=800)
        assert result.returncode == 0, result.stderr
        (home / "whole").touch()
    return home


def launch_stats(pipeline, text="", env=None):
    result = launch(pipeline, text, env, flag="-m")
    assert (result.returncode, result.stderr) == (0, b"")
    line = [line for line in result.stdout.decode().splitlines() if "cltts-stats" in line][-1]
    return {name: int(value) for name, value in re.findall(r"([\w-]+)=\(guint64\)(\d+)", line)}
