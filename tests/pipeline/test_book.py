"""A long text from a file."""

import os
import re
import subprocess
import textwrap

import pytest

from support import SENTENCES, TINY

PARAGRAPH = textwrap.fill(" ".join(SENTENCES), 60) + "\n\n"


def read_aloud(folder, paragraphs):
    """The sentences that were spoken, the peak memory in kB, and the launches."""
    (folder / "book").write_text(PARAGRAPH * paragraphs)
    pipeline = f"filesrc location={folder}/book ! cltts model={TINY} speed=4 ! audioconvert"
    command = ["gst-launch-1.0", "-f", "-m", *f"{pipeline} ! flacenc ! fakesink".split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        log = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    said = re.findall(r'cltts-utterance.*?content=\(string\)"(.*?)"', log.replace("\\", ""))
    return said, usage.ru_maxrss, int(re.search(r"launches=\(guint64\)(\d+)", log)[1])


def test_wrapped_lines_are_no_sentences(tmp_path):
    assert read_aloud(tmp_path, 2)[0] == SENTENCES * 2


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_whole_book_in_flat_memory(tmp_path):
    tenth = 50_000 // len(PARAGRAPH) + 1
    read_aloud(tmp_path, 1)
    _, small, some = read_aloud(tmp_path, tenth)
    said, large, many = read_aloud(tmp_path, 10 * tenth)
    assert said == SENTENCES * 10 * tenth
    assert large < 1.1 * small and many == pytest.approx(10 * some, rel=0.01)
