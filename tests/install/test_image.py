"""The archive of `./dev image`, run as a container engine would: by its own entry point, user and
variables, on a read-only root with one volume. The mounts and the change of user need root."""

import contextlib
import hashlib
import json
import os
import shlex
import shutil
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import openai
import pytest
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize

import mock_hub
from serving import Server
from support import KOKORO, RATE, ROOT, TINY, command, relative_error, speak_s16, wait_until
from test_wyoming import Peer

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]
# The image's espeak-ng is newer, and reads this text as Debian 12's does.
TEXT = "The quick brown fox jumps over the lazy dog."

# Each program replaces the one before, so that a signal reaches the entry point.
CONTAIN = r"""
set -e
root=$1 data=$2 user=$3 && shift 3
mount --bind -o ro "$root" "$root"
mount --bind "$data" "$root/data"
for folder in dev proc sys; do mount --rbind "/$folder" "$root/$folder"; done
exec /usr/sbin/chroot --userspec "$user" "$root" env -i -C /data "$@"
"""


def run(*words, **rest):
    result = command(*words, patience=3400, **rest)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()[-5000:]
    return result.stdout.decode()


class Image:
    """An OCI archive, unpacked. Each blob must have the size and the digest that name it."""

    def __init__(self, archive, folder):
        self.archive, self.root = archive, folder / "root"
        with tarfile.open(archive) as layout:

            def read(descriptor):
                digest = descriptor["digest"].removeprefix("sha256:")
                blob = layout.extractfile(f"blobs/sha256/{digest}").read()
                assert (len(blob), hashlib.sha256(blob).hexdigest()) == (descriptor["size"], digest)
                return blob

            manifest = json.loads(read(json.load(layout.extractfile("index.json"))["manifests"][0]))
            self.config = json.loads(read(manifest["config"]))["config"]
            self.root.mkdir(parents=True)
            for layer in manifest["layers"]:
                unpack = "--" + layer["mediaType"].partition("+")[2]
                run("tar", "-x", unpack, "--numeric-owner", "-C", self.root, stdin=read(layer))
                # A layer marks each file that it removes.
                for mark in list(self.root.rglob(".wh.*")):
                    run("rm", "-rf", mark, mark.with_name(mark.name.removeprefix(".wh.")))
        for name in "dev", "proc", "sys":
            (self.root / name).mkdir(exist_ok=True)

    def words(self, data, env, program=None):
        user = self.config["User"]
        start = "unshare", "--mount", "sh", "-c", CONTAIN, "sh", self.root, data, user
        variables = [*self.config["Env"], *(f"{name}={value}" for name, value in env.items())]
        return [str(word) for word in (*start, *variables, *(program or self.config["Entrypoint"]))]

    def run(self, data, *words, **env):
        return command(*self.words(data, env), *words, patience=900)

    def is_healthy(self, data, port):
        kind, *program = self.config["Healthcheck"]["Test"]
        assert kind == "CMD"
        return command(*self.words(data, {"CLTTS_HTTP_PORT": port}, program)).returncode == 0

    def serve(self, data, *options, key=None, start='"$@"', **env):
        """`start` has the arguments of the entry point, which are otherwise those of `Server`."""
        words = self.words(data, env | ({"CLTTS_API_KEY": key} if key else {}))
        script = data.parent / "start"
        script.write_text(f"#!/bin/sh\nexec {shlex.join(words)} {start}\n")
        script.chmod(0o755)
        return Server("--no-zeroconf", *options, key=key, program=script)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    yield Image(Path(run(ROOT / "dev", "image").splitlines()[-1]), folder)
    shutil.rmtree(folder)


@pytest.fixture
def data(image, tmp_path):
    """A new volume, which begins as a copy of the image's folder."""
    assert list(image.config["Volumes"]) == ["/data"]
    run("cp", "-a", image.root / "data", tmp_path / "data")
    return tmp_path / "data"


def install(model, data):
    shutil.copytree(model, data / "models" / model.name)
    run("chown", "-R", "1000:1000", data)


def find_difference(*speeches):
    return relative_error(*(np.frombuffer(each, np.int16).astype(float) for each in speeches))


def is_like(speech, model=TINY):
    """The image has another compiler and other libraries, which may round differently."""
    return find_difference(speech, speak_s16(TEXT, model=model)) < 1e-2


def hear_wyoming(server):
    peer = Peer(server)
    with peer.file:
        [program] = Info.from_event(peer.send(Describe()).read()).tts
        return [voice.name for voice in program.voices], peer.send(Synthesize(TEXT)).hear()


def find_server(server):
    """The status of the entry point's child."""
    child = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text()
    return Path(f"/proc/{child.strip()}/status").read_text()


def test_it_is_small_and_has_nothing_of_this_machine(image):
    assert image.archive.stat().st_size < 300_000_000
    assert not any("proxy" in variable.lower() for variable in image.config["Env"])
    for name in "etc/hostname", "etc/resolv.conf":
        assert not (image.root / name).exists() or not (image.root / name).read_text()
    settings = "".join(path.read_text() for path in (image.root / "etc/apt/apt.conf.d").iterdir())
    assert "Acquire::" not in settings


def test_it_refuses_to_start_without_a_key_or_a_volume(image, data):
    result = image.run(data)
    assert result.returncode == 2 and b"CLTTS_API_KEY" in result.stderr
    os.chown(data, 0, 0), shutil.rmtree(data / "tmp")
    result = image.run(data, CLTTS_API_KEY="secret")
    assert result.returncode == 2 and b"cannot write to /data" in result.stderr


def test_a_real_voice_for_openais_and_wyomings_clients(image, data, default_voice):
    install(default_voice.parent, data)
    with image.serve(data, key="secret", CLTTS_WYOMING_WITHOUT_KEY="yes") as server:
        assert server.url.startswith("http://0.0.0.0:") and "Uid:\t1000" in find_server(server)
        assert image.is_healthy(data, server.port)
        address = {"base_url": f"http://127.0.0.1:{server.port}/v1", "max_retries": 0}
        request = {"model": "tts-1", "voice": "alloy", "input": TEXT}
        with pytest.raises(openai.AuthenticationError):
            openai.OpenAI(api_key="wrong", **address).audio.speech.create(**request)
        create = openai.OpenAI(api_key="secret", **address).audio.speech.create
        # A whole reply would be levelled, which the element and Wyoming do not do.
        speech = create(**request, response_format="wav", stream_format="audio").content[44:]
        assert is_like(speech, default_voice)
        for name in "mp3", "opus", "aac", "flac":
            reply = create(**request, response_format=name, extra_body={"stream": name != "flac"})
            to_raw = "ffmpeg", "-i", "-", "-ac", 1, "-ar", RATE, "-f", "s16le", "-"
            decoded = command(*to_raw, stdin=reply.content).stdout
            assert len(decoded) / 2 / RATE == pytest.approx(len(speech) / 2 / RATE, abs=0.3)
        assert hear_wyoming(server) == ([default_voice.stem], speech)
    assert not image.is_healthy(data, server.port)
    assert any((data / "cache/cltts").iterdir())


def test_only_the_first_start_downloads(image, data):
    with mock_hub.serve() as hub:
        env = {"HF_ENDPOINT": hub.url, "CLTTS_WYOMING_WITHOUT_KEY": "yes"}
        result = image.run(data, CLTTS_PULL="xx_XX-absent-low", **env)
        assert result.returncode != 0 and b"xx_XX-absent-low" in result.stderr
        for is_first in True, False:
            hub.requests.clear()
            with image.serve(data, CLTTS_PULL=mock_hub.NAME, **env) as server:
                assert server.url.startswith("http://127.0.0.1:")
                voices, speech = hear_wyoming(server)
                assert voices == [mock_hub.NAME] and is_like(speech)
            assert bool(hub.requests) == is_first


@pytest.mark.parametrize(
    ("language", "text", "word"), [("ja", "東京。", "toːkʲoː"), ("zh", "银行。", "xa")]
)
def test_it_has_kokoros_dictionaries(image, data, language, text, word):
    install(KOKORO, data)
    tokenizer = data / "models/kokoro/tokenizer.json"
    symbols = json.loads(tokenizer.read_text())
    symbols["model"]["vocab"] |= dict.fromkeys("↗", 1)
    tokenizer.write_text(json.dumps(symbols))
    result = image.run(data, "check", "--json", "-m", "kokoro", "-l", language, text)
    assert word in json.loads(result.stdout)["sentences"][0]["phonemes"], result.stderr


def test_it_finds_a_library_under_nvidias_name(image, data):
    """PoCL stands in for the library that NVIDIA's runtime mounts."""
    only = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/nvidia.icd", "LD_LIBRARY_PATH": "/data"}
    assert image.run(data, "devices", **only).returncode != 0
    pocl = next((image.root / "usr/lib").glob("*/libpocl.so.2")).relative_to(image.root)
    (data / "libnvidia-opencl.so.1").symlink_to(f"/{pocl}")
    (data / "pocl").symlink_to(f"/{pocl.parent}/pocl")
    assert b"Portable Computing Language" in image.run(data, "devices", **only).stdout


def test_the_driver_of_intel_and_amd_gpus_speaks(image, data):
    """Mesa's software device stands in for the GPU."""
    install(TINY.parent, data)
    only = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}
    words = "say", "-m", TINY.stem, "--set", "weights=f32", "-o", "-", "--format", "raw", "One."
    on_mesa, on_pocl = image.run(data, *words, **only), image.run(data, *words)
    assert on_mesa.returncode == 0, on_mesa.stderr
    assert find_difference(on_mesa.stdout, on_pocl.stdout) < 1e-3


@contextlib.contextmanager
def mock_supervisor():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200), self.end_headers()
            server.posts.append((self.path, self.headers["Authorization"], body))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_the_addon_announces_itself_and_speaks(image, data, tmp_path):
    folder = run(ROOT / "dev", "addon", f"oci-archive:{image.archive}").strip()
    archive = tmp_path / "addon.tar"
    storage = tmp_path / "storage"
    buildah = "buildah", "--root", storage, "--runroot", storage, "--storage-driver", "vfs"
    options = "--isolation", "chroot", "--disable-compression=false"
    run(*buildah, "build", *options, "--tag", f"oci-archive:{archive}", folder)
    shutil.rmtree(storage)
    addon = Image(archive, image.root.with_name("addon"))
    # As the Supervisor leaves them.
    os.chown(data, 0, 0), data.chmod(0o755)
    options = {"models": [mock_hub.NAME], "download_limit": 100, "api_key": "secret"}
    (data / "options.json").write_text(json.dumps(options))
    (data / "options.json").chmod(0o600)
    # The announcement waits on the health check, which must know the port.
    with socket.create_server(("", 0)) as unused:
        port = unused.getsockname()[1]

    with mock_hub.serve() as hub, mock_supervisor() as supervisor:
        env = {"HF_ENDPOINT": hub.url, "CLTTS_WYOMING_WITHOUT_KEY": "yes", "CLTTS_HTTP_PORT": port}
        env |= {"SUPERVISOR_API": f"http://127.0.0.1:{supervisor.server_port}"}
        with addon.serve(data, start="-w 0", SUPERVISOR_TOKEN="token", **env) as server:
            assert "Uid:\t1000" in find_server(server) and server.speech(TEXT).status == 401
            voices, speech = hear_wyoming(server)
            assert voices == [mock_hub.NAME] and is_like(speech)
            wait_until(lambda: supervisor.posts)
    message = {"service": "wyoming", "config": {"uri": f"tcp://{socket.gethostname()}:10200"}}
    assert supervisor.posts == [("/discovery", "Bearer token", message)]
