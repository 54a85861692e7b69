import pytest

import kokoro_voices
from support import BUILD, Gst, command, wait_until


@pytest.fixture(scope="session")
def pull():
    """Downloads a published voice into a store of the tests' own."""

    def download(name):
        store = BUILD.parent / "models"
        result = command("cltts", "pull", name, env={"CLTTS_MODELS": store})
        assert result.returncode == 0, result.stderr
        return store / name / f"{name}.onnx"

    return download


@pytest.fixture(scope="session")
def default_voice(pull):
    return pull("en_US-ljspeech-medium")


@pytest.fixture(scope="session")
def published_kokoro():
    return kokoro_voices.install(BUILD.parent / "models")


@pytest.fixture(scope="module")
def no_engine():
    """For tests that count engines or watch a load. An earlier module's may still be kept alive."""
    element = Gst.ElementFactory.make("cltts")
    wait_until(lambda: element.get_property("stats").get_value("engines") == 0)
