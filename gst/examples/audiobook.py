#!/usr/bin/env python3
"""Downloads a voice, and makes an audiobook: ./audiobook.py af_heart book.epub book.m4b"""

import sys

import gi

gi.require_versions({"Gst": "1.0", "GstCltts": "1.0"})
from gi.repository import GLib, Gst, GstCltts  # noqa: E402


def draw(job: GstCltts.Job, fraction: float, activity: str) -> None:
    bar = "#" * round(30 * max(fraction, 0))
    print(f"\r[{bar:30}] {activity:48.48}", end="", flush=True)


def run(job: GstCltts.Job) -> None:
    job.connect("progress", draw)
    job.connect("warning", lambda _, warning: print(f"\n{warning.message}"))
    job.run(None)
    print()


def main(voice: str, book: str, output: str) -> None:
    Gst.init(None)
    run(GstCltts.DownloadJob.new(voice, False))
    run(GstCltts.BookJob.new(GstCltts.Settings(voice_id=voice), [book], output))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
    except GLib.Error as error:
        sys.exit(f"\n{error.message}")
