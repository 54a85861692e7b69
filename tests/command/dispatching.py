"""A real speech-dispatcher on a socket of its own, whose sound card is a pipe to the test."""

import contextlib
import fcntl
import os
import re
import subprocess
import tempfile
import threading
from pathlib import Path

import numpy as np
import speechd

from support import BUILD, DATA, PATIENCE, command, wait_until

MODULE = BUILD / "gst/speechd/sd_cltts"
# As speech-dispatcher is shipped, it names the symbols of a text by itself.
SHIPPED = 'SymbolsPreproc "char"\nSymbolsPreprocFile "symbols.dic"\n'
# With a short queue, it would stop reading the module's events while the card is held.
CONFIG = 'AudioOutputMethod "libao"\nDefaultVolume 100\nMaxQueueSize 1000000\n'
USUAL = {"output_module": "cltts", "language": "en", "priority": "message"}
ALSA = 'pcm.card {{ type file; file "{pipe}"; format raw; slave.pcm {{ type null }} }}'
# ALSA holds one buffer back from the pipe. Through libao, that can be made short.
LIBAO = "default_driver=alsa\ndev=card\nbuffer_time=10\nuse_mmap=no\n"
CHUNK_ARRIVED = "Got audio parameter bits"


def find_installed(name):
    """The program of one of the dispatcher's own modules."""
    places = (f"{lib}/speech-dispatcher-modules/sd_{name}" for lib in ("lib*", "lib/*"))
    found = [path for place in places for path in Path("/usr").glob(place)]
    assert found, f"speech-dispatcher's module {name} is not installed"
    return found[0]


class Card:
    """It takes audio as fast as that comes, unless it is held until `playing` is set."""

    def __init__(self, path):
        os.mkfifo(path)
        self.path = path
        # Open for writing too, so that it does not end when the dispatcher closes it.
        self.pipe = os.open(path, os.O_RDWR)
        fcntl.fcntl(self.pipe, fcntl.F_SETPIPE_SZ, 4096)
        self.data, self.playing, self.is_open = bytearray(), threading.Event(), True
        self.playing.set()
        self.thread = threading.Thread(target=self._read)
        self.thread.start()

    def _read(self):
        while self.is_open:
            self.is_waiting = not self.playing.is_set()
            self.playing.wait()
            self.data += os.read(self.pipe, 65536)

    def hold(self):
        """Stops taking audio, and fills the pipe with silence, so that the next write waits."""
        self.playing.clear()
        wait_until(lambda: self.is_waiting)
        filler = os.open(self.path, os.O_WRONLY | os.O_NONBLOCK)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(filler, b"\0\0")
        os.close(filler)

    def take(self):
        """All that was played since the last call."""
        divider = os.urandom(16)
        os.write(self.pipe, divider)
        wait_until(lambda: divider in self.data)
        played = self.data[: self.data.index(divider)]
        del self.data[: len(played) + len(divider)]
        return np.frombuffer(played, np.int16)

    def close(self):
        self.is_open = False
        self.playing.set()
        os.write(self.pipe, b"\0\0")
        self.thread.join()
        os.close(self.pipe)


class Dispatcher:
    """It finds the module by itself, in the folder `modules`, or else beside the `others`.

    With `mounted_at`, that folder is mounted there for this dispatcher alone, which is not told.
    """

    def __init__(
        self,
        config=SHIPPED,
        preferences=None,
        store=DATA / "store",
        modules=None,
        others=(),
        env=None,
        mounted_at=None,
    ):
        self.folder = tempfile.TemporaryDirectory()
        self.home = home = Path(self.folder.name)
        (home / "modules").mkdir()
        if not modules:
            (modules := home / "programs").mkdir()
            for program in MODULE, *map(find_installed, others):
                (modules / program.name).symlink_to(program)
        if preferences:
            (home / "modules/cltts.conf").write_text(preferences)
        (home / "speechd.conf").write_text(CONFIG + config)
        (home / ".libao").write_text(LIBAO)
        (home / "alsa.conf").write_text(ALSA.format(pipe=home / "card"))
        self.card = Card(home / "card")
        self.address = f"unix_socket:{home}/socket"
        folders = "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"
        env = dict.fromkeys(folders, home) | (env or {})
        env["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")
        env |= {"ALSA_CONFIG_PATH": home / "alsa.conf", "CLTTS_MODELS": store, "HF_HOME": home}
        mount = ["unshare", "-rm", "sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"']
        self.process = subprocess.Popen(
            ([*mount, modules, mounted_at] if mounted_at else [])
            + ["speech-dispatcher", "--run-single", "--timeout", "0", "--log-level", "5"]
            + ["--communication-method", "unix_socket", "--socket-path", home / "socket"]
            + ["--config-dir", home, "--log-dir", home, "--pid-file", home / "pid"]
            + ([] if mounted_at else ["--module-dir", modules]),
            env=os.environ | env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def __enter__(self):
        wait_until(lambda: "waiting for clients" in self.log() or self.process.poll() is not None)
        return self

    def __exit__(self, *_):
        self.card.playing.set()
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.card.close()
            self.folder.cleanup()

    def log(self, name="speech-dispatcher"):
        path = self.home / f"{name}.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def hold(self):
        """Holds the card, and waits until the dispatcher has audio that it cannot play."""
        self.card.hold()
        chunks = self.log().count(CHUNK_ARRIVED)
        wait_until(lambda: self.log().count(CHUNK_ARRIVED) > chunks + 2)

    def find_module(self):
        """The ids of the dispatcher's children that run our module."""
        found = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                if re.match(rf"\d+ \(sd_cltts\) [^Z] {self.process.pid} ", path.read_text()):
                    found.append(int(path.parent.name))
        return found

    def spd_say(self, *words):
        # If ours has failed, spd-say must not start a dispatcher of its own.
        env = {"SPEECHD_ADDRESS": self.address, "SPEECHD_CMD": "/bin/false", "LC_ALL": "C.UTF-8"}
        result = command("spd-say", "-o", "cltts", *words, env=env)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode()

    def client(self, **settings):
        return contextlib.closing(Client(self.address, USUAL | settings))

    def hear(self, kind, text, **settings):
        with self.client(**settings) as client:
            client.send(kind, text).wait("end")
        return self.heard()

    def heard(self):
        """All that was played since the last call, without the silence around it."""
        # This silence pushes the end of the speech out of ALSA's buffer.
        with self.client(data_mode="ssml") as client:
            client.send("speak", '<speak><break time="40ms"/></speak>').wait("end")
        return np.trim_zeros(self.card.take())


class Client(speechd.SSIPClient):
    """Each of `settings` is given to the method set_NAME."""

    def __init__(self, address, settings):
        super().__init__("test", address=address, autospawn=False)
        self.events = []
        # The public way gives no events of keys, and misses those that come soon.
        self._conn.set_callback(self._on_event)
        for name, value in settings.items():
            getattr(self, f"set_{name}")(value)

    def _on_event(self, _message, _client, kind, index_mark=None):
        self.events.append(index_mark or kind)

    def send(self, kind, text):
        """`kind` is speak, char, key or sound_icon."""
        self.events.clear()
        getattr(self, kind)(text)
        return self

    def wait(self, event):
        """Returns the message's events up to this one, and its marks by their names."""
        wait_until(lambda: event in self.events)
        return self.events
