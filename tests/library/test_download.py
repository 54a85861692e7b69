"""An application downloads a voice by itself."""

import pytest
from gi.repository import Gio, GLib

import mock_hub
from introspected import GstCltts
from mock_hub import FILES, NAME


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with mock_hub.serve() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("CLTTS_MODELS", str(tmp_path))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / ".hub"))
        yield server


def test_listing(hub):
    assert [entry.name for entry in GstCltts.list_downloads("pt", None)][:2] == [NAME, "kokoro"]
    assert NAME not in [entry.name for entry in GstCltts.list_downloads("de", None)]


def test_cancelled_download_goes_on(hub, tmp_path):
    job, cancellable = GstCltts.DownloadJob.new(NAME, False), Gio.Cancellable()
    job.connect("progress", lambda _, fraction, activity: fraction > 0.3 and cancellable.cancel())
    with pytest.raises(GLib.Error) as failure:
        job.run(cancellable)
    assert failure.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    assert job.get_model() is None and GstCltts.list_voices(None) == []

    job, fractions = GstCltts.DownloadJob.new(NAME, False), []
    job.connect("progress", lambda _, fraction, activity: fractions.append(fraction))
    assert job.run(None) and job.get_model() == NAME
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert hub.starts[-1] > 0
    assert (tmp_path / NAME / f"{NAME}.onnx").read_bytes() == FILES[f"pt/{NAME}.onnx"]
    assert [voice.name for voice in GstCltts.list_voices(None)] == [NAME]


def test_cancel_ends_the_wait_for_a_busy_hub(hub):
    hub.retry_after = 500
    hub.intervene = lambda handler, _: handler.answer(429)
    job, cancellable = GstCltts.DownloadJob.new(NAME, False), Gio.Cancellable()
    job.connect("warning", lambda *_: cancellable.cancel())
    with pytest.raises(GLib.Error) as failure:
        job.run(cancellable)
    assert failure.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
