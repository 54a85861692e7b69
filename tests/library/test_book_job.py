"""An application makes an audiobook by itself."""

import re
import sys

import pytest
from gi.repository import Gio, GLib

import mock_hub
from introspected import ENV, GstCltts, new_settings
from media import probe
from support import ROOT, SENTENCES, command, read_cues


def make_job(folder, text, **properties):
    (folder / "book.md").write_text(text)
    settings = new_settings()
    job = GstCltts.BookJob.new(settings, [str(folder / "book.md")], str(folder / "a.mp3"))
    job.set_properties(captions=[str(folder / "a.srt")], **properties)
    return job


def test_whole_book(tmp_path, capfd):
    job, fractions = make_job(tmp_path, "# One\n\nHi.\n\n# Two\n\nBye.", title="Both"), []
    job.connect("progress", lambda _, fraction, activity: fractions.append(fraction))
    assert job.run(None) and job.get_written() == [str(tmp_path / n) for n in ("a.mp3", "a.srt")]
    assert fractions == sorted(fractions) and fractions.index(1) == len(fractions) - 1
    assert probe(tmp_path / "a.mp3")["format"]["tags"]["title"] == "Both"
    assert len(read_cues(tmp_path / "a.srt")) == 4 and capfd.readouterr() == ("", "")


def test_cancelled_book_takes_other_names(tmp_path):
    text = " ".join(f"{n} {line}" for n, line in enumerate(SENTENCES * 500))
    job, cancellable = make_job(tmp_path, text), Gio.Cancellable()
    job.connect("progress", lambda _, fraction, activity: fraction > 0 and cancellable.cancel())
    with pytest.raises(GLib.Error) as failure:
        job.run(cancellable)
    assert failure.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    assert job.get_written() == [str(tmp_path / f"a.partial.{end}") for end in ("mp3", "srt")]
    assert float(probe(tmp_path / "a.partial.mp3")["format"]["duration"]) > 0
    assert not (tmp_path / "a.mp3").exists() and any((tmp_path / "a.mp3.resume").iterdir())


def test_error_names_the_property(tmp_path):
    job = make_job(tmp_path, "Hi.", chapters="7")
    with pytest.raises(GLib.Error):
        job.run(None)
    assert job.get_setting_at_fault() == "chapters"


def test_example(tmp_path):
    (tmp_path / "book.md").write_text("# Um\n\nOlá.\n\n# Dois\n\nAdeus.\n")
    example = ROOT / "gst/examples/audiobook.py"
    words = tmp_path / "book.md", tmp_path / "a.m4b"
    with mock_hub.serve() as hub:
        env = {**ENV, "HF_ENDPOINT": hub.url, "no_proxy": "127.0.0.1", "CLTTS_MODELS": tmp_path}
        result = command(sys.executable, example, mock_hub.NAME, *words, env=env)
        missing = command(sys.executable, example, "nobody", *words, env=env)
    assert result.returncode == 0
    assert re.search(rb"(?s)Downloading.*#{30}\] \S+ of speech", result.stdout)
    assert [c["tags"]["title"] for c in probe(tmp_path / "a.m4b")["chapters"]] == ["Um", "Dois"]
    assert missing.returncode == 1 and b"no voice" in missing.stderr
    assert len(example.read_text().splitlines()) < 40
