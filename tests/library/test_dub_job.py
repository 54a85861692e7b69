"""An application dubs a film by itself."""

import pytest
from gi.repository import Gio, GLib

from introspected import GstCltts, new_settings
from media import ffmpeg, probe
from support import write_subtitles


def make_job(folder, cues, seconds=4, **properties):
    ffmpeg("-f", "lavfi", "-i", f"sine=r=8000:d={seconds}", "-c:a", "flac", folder / "film.mkv")
    paths = folder / "film.mkv", write_subtitles(folder / "a.srt", cues), folder / "a.mkv"
    job = GstCltts.DubJob.new(new_settings(), *map(str, paths))
    job.set_properties(**properties)
    return job


def test_progress_and_report(tmp_path, capfd):
    cues = [(0, 0.2, "ANN: The gate is wide open."), (0.2, 3, "Go."), (3, 4, "No.")]
    job, fractions = make_job(tmp_path, cues, mode=GstCltts.DubMode.REPLACE), []
    job.connect("progress", lambda _, fraction, activity: fractions.append(fraction))
    assert job.run(None) and job.get_written() == [str(tmp_path / "a.mkv")]
    assert fractions == sorted(fractions) and fractions[-1] == 1

    (fast, late), n_spoken = job.get_report()
    assert (n_spoken, job.get_speakers(), capfd.readouterr()) == (3, ["ANN"], ("", ""))
    assert (fast.text, fast.compression, fast.is_clipped) == ("The gate is wide open.", 1.5, False)
    assert late.lateness == fast.overrun > 0 and late.start == 200_000_000


def test_cancelled_dub_leaves_the_old_film(tmp_path):
    cues = [(second, second + 1, f"It is {second}.") for second in range(600)]
    job, cancellable = make_job(tmp_path, cues, 600), Gio.Cancellable()
    (tmp_path / "a.mkv").write_text("old")
    job.connect("progress", lambda _, fraction, activity: fraction > 0.003 and cancellable.cancel())
    with pytest.raises(GLib.Error) as failure:
        job.run(cancellable)
    assert failure.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    assert (tmp_path / "a.mkv").read_text() == "old"
    assert float(probe(tmp_path / "a.partial.mkv")["format"]["duration"]) > 0
