"""A `cltts serve` of the tests' own, on loopback."""

import json
import os
import re
import socket
import subprocess
import tempfile
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

from support import DATA, PATIENCE, SPEAKERS, TINY, VOXCPM2, wait_until

MODELS = ["--model", TINY, "--model", SPEAKERS, "--model", VOXCPM2]
# Minutes of speech, and more than any socket's buffers hold.
LONG_TEXT = "This sentence is one of very many that nobody will wait for. " * 300


class Server:
    def __init__(self, *options, key=None, env=None, program="cltts", waits=True):
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}
        words = [program, "serve", "--port", 0, "--wyoming-port", 0, *(options or MODELS)]
        settings = {"CLTTS_MODELS": DATA / "store", "G_DEBUG": "fatal-criticals", **(env or {})}
        settings |= {"CLTTS_API_KEY": key} if key else {}
        self.process = subprocess.Popen(
            list(map(str, words)),
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
            env={**os.environ, **{name: str(value) for name, value in settings.items()}},
        )
        if not waits:
            wait_until(lambda: "for HTTP" in self.logged())
            self.port = int(re.search(r":(\d+) for HTTP", self.logged())[1])
            return
        self.url, wyoming = (self.process.stdout.readline().split()[-1] for _ in range(2))
        self.port, self.wyoming_port = (int(url.split(":")[-1]) for url in (self.url, wyoming))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0, self.logged()
        finally:
            self.process.kill()
            self.process.stdout.close()

    def logged(self):
        """It leaves the file's position alone, since the server writes there."""
        descriptor = self.log.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def call(self, route, body=None, method=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        method = method or ("GET" if body is None else "POST")
        connection.request(method, route, data, {**self.headers, **headers})
        return connection.getresponse()

    def speech(self, text, **members):
        body = {"input": text, "response_format": "pcm", **members}
        return self.call("/v1/audio/speech", body)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.call("/metrics").read().decode())
        samples = [sample for family in families for sample in family.samples]
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def connect(self, port=None):
        return socket.create_connection(("127.0.0.1", port or self.port), PATIENCE)

    def count_files(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))
