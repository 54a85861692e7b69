"""How the command reads: its help, its suggestions, its progress, and completion in bash."""

import re
import shlex

import pytest

import books
from support import DATA, ROOT, command, say


@pytest.mark.parametrize("name", ["say", "dub", "serve"])
def test_help_groups_the_options(name):
    usage = command("cltts", name, "--help").stdout.decode()
    groups = re.findall(r"^([A-Z][\w ]+):\n((?:  -.*\n)+)", usage, re.M)
    assert len(groups) == len(dict(groups)) >= 4 and groups[-1][0] == "General"
    assert "--voice=" in dict(groups)["Voices"]
    assert sum(body.count("\n") for _, body in groups) == len(re.findall(r"^  -", usage, re.M))


@pytest.mark.parametrize(
    ("words", "suggestion"),
    [
        ("say --speed 2 --ouptut=a.wav", " Did you mean --output?"),
        ("say --dialogue x", " Did you mean --dialogue-voice?"),
        ("serve --prot 0", " Did you mean --port?"),
        ("say --xylophone", ""),
    ],
)
def test_mistyped_option_gets_the_nearest(words, suggestion):
    result = command("cltts", *words.split(), env={"LC_ALL": "C"})
    assert result.returncode == 2
    assert re.search(rf"option \S+\.{re.escape(suggestion)} See", result.stderr.decode())


def test_progress_names_the_chapter_and_the_run_ends_with_the_files(tmp_path):
    audio, captions = tmp_path / "a.wav", tmp_path / "a.srt"
    words = "-f", books.make_epub(tmp_path / "a.epub"), "-o", audio, "-c", captions
    *progress, last = say(*words, "--progress", env={"LC_ALL": "C"}).stderr.decode().splitlines()
    assert "Home (3 of 3)" in progress[-1]
    kilobytes = (audio.stat().st_size + captions.stat().st_size) / 1000
    assert last.split() == f"cltts say: Wrote {audio} and {captions} ({kilobytes:.1f} kB).".split()
    assert say(*words, "--quiet").stderr == b""


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("s", "say serve"),
        ("say --spe", "--speed --speaker"),
        ("say -v tiny-", "tiny-medium tiny-speakers"),
        ("say --model = tiny-m", "tiny-medium"),
        ("say --speaker Ann = tiny-s", "tiny-speakers"),
        ("say --speaker = Ann = tiny-s", "tiny-speakers"),
        ("say --dialogue-voice vers", "version-1"),
        ("say --model vers", ""),
        ("say -f tiny", ""),
    ],
)
def test_completion(line, offers):
    *_, previous, word = ["cltts", *line.split()]
    script = f"""source {shlex.quote(str(ROOT / "gst/command/cltts.bash"))}
        COMP_WORDS=(cltts {line}) COMP_CWORD={len(line.split())}
        _cltts cltts {word} {previous}
        echo "${{COMPREPLY[@]}}" """
    result = command("bash", "-c", script, env={"CLTTS_MODELS": DATA / "store"})
    assert sorted(result.stdout.decode().split()) == sorted(offers.split())
