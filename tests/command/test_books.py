"""`cltts say --file`, from a book to an audiobook. FFmpeg reads the result."""

import json
import re
import zipfile

import pytest

import books
from media import ffmpeg, probe
from support import SENTENCES, say

RAW = "-o", "-", "--format", "raw"
MARKDOWN = f"""---
title: "{books.TITLE}"
author: {books.AUTHOR}
---
## The Gate

The gate was open.[^1] Nobody had come in.

Café Nights
-----------

They met at eight.

## Home
Then they went home.
"""
HTML = f"""<!DOCTYPE html><meta charset=windows-1252><title>The Mill &amp; the Weir</title>
<meta name=author content={books.AUTHOR}><style>p {{ color: red }}</style><nav>Menu</nav>
{"".join(books.BODIES).replace("</p>", "")}<script>alert("no")</script>"""
GUTENBERG = """The Project Gutenberg eBook of The Mill

This eBook is for the use of anyone.

Title: The Mill

Author: Anonymous

*** START OF THE PROJECT GUTENBERG EBOOK THE MILL ***

CHAPTER I

The gate was open.[1] Nobody
[Pg 7]
had come in.

CHAPTER II

They met at eight.

*** END OF THE PROJECT GUTENBERG EBOOK THE MILL ***

Section 1. General Terms of Use
"""


def read_aloud(folder, *words, output="a.m4b"):
    """The sentences, and what FFmpeg finds in the file."""
    result = say(*words, "-o", folder / output, "-c", folder / "a.json", "--quiet")
    assert (result.returncode, result.stderr) == (0, b"")
    return json.loads((folder / "a.json").read_text())["sentences"], probe(folder / output)


def texts(sentences):
    return [" ".join(sentence["text"].split()) for sentence in sentences]


def titles(found):
    return [chapter["tags"]["title"] for chapter in found["chapters"]]


def tags(found):
    both = found["streams"][0].get("tags", {}) | found["format"].get("tags", {})
    both = {name.lower(): value for name, value in both.items()}
    return both.get("title"), both.get("artist")


@pytest.mark.parametrize(
    ("version", "extension"), [(2, "m4b"), *((3, e) for e in ("m4b", "mp3", "opus", "flac", "mka"))]
)
def test_epub(tmp_path, version, extension):
    book, file = books.make_epub(tmp_path / "a.epub", version), f"a.{extension}"
    sentences, found = read_aloud(tmp_path, "-f", book, output=file)
    assert texts(sentences) == books.SENTENCES
    assert (titles(found), tags(found)) == (list(books.CHAPTERS), (books.TITLE, books.AUTHOR))
    cover = ffmpeg("-i", tmp_path / file, "-map", "0:v", "-c", "copy", "-f", "image2pipe", "-")
    assert cover == books.make_cover()

    for chapter, index in zip(found["chapters"][1:], (3, 5), strict=True):
        end, start = sentences[index - 1]["end"], sentences[index]["start"]
        assert start - end == pytest.approx(2, abs=0.002)
        assert start - 0.2 < float(chapter["start_time"]) <= start


@pytest.mark.parametrize(
    ("name", "data"), [("a.md", MARKDOWN.encode()), ("a.html", HTML.encode("cp1252"))]
)
def test_chapters_from_headings(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    sentences, found = read_aloud(tmp_path, "-f", tmp_path / name)
    assert texts(sentences) == books.SENTENCES
    assert (titles(found), tags(found)) == (list(books.CHAPTERS), (books.TITLE, books.AUTHOR))


def test_project_gutenberg(tmp_path):
    (tmp_path / "pg.txt").write_text(GUTENBERG, newline="\r\n")
    sentences, found = read_aloud(tmp_path, "-f", tmp_path / "pg.txt")
    expected = ["CHAPTER I", *books.SENTENCES[1:3], "CHAPTER II", books.SENTENCES[4]]
    assert texts(sentences) == expected
    assert (titles(found), tags(found)) == (["CHAPTER I", "CHAPTER II"], ("The Mill", "Anonymous"))


def test_several_files_in_order(tmp_path):
    for name, text in ("z.txt", "First"), ("a.txt", "Second"), ("m.html", "<p>Third"):
        (tmp_path / name).write_text(text)
    words = "-f", tmp_path / "z.txt", "-f", tmp_path / "a.txt", tmp_path / "m.html"
    sentences, found = read_aloud(tmp_path, *words, "--title", "Three", "--author", "Nobody")
    assert texts(sentences) == ["First", "Second", "Third"]
    assert (titles(found), tags(found)) == (["z", "a", "m"], ("Three", "Nobody"))


def test_choice_of_chapters(tmp_path):
    book = books.make_epub(tmp_path / "a.epub")
    listed = say("-f", book, "--list-chapters").stdout.decode()
    assert re.findall(r"(\d)  (.*?)  ", listed) == list(zip("123", books.CHAPTERS, strict=True))
    sentences, found = read_aloud(tmp_path, "-f", book, "--chapters", "2-3")
    assert (texts(sentences), titles(found)) == (books.SENTENCES[3:], ["Café Nights", "Home"])
    for wrong in "0", "4", "3-2", "2-9", "two", "":
        result = say("-f", book, "--chapters", wrong, *RAW)
        assert result.returncode == 2 and b"from 1 to 3" in result.stderr


def read_id3_tables(data):
    """The entries of each CTOC frame by its id, as far as the frame's count goes."""
    tables, at = {}, 10
    while data[at]:
        end = at + 10 + int.from_bytes(data[at + 4 : at + 8])
        if data[at : at + 4] == b"CTOC":
            name, rest = data[at + 10 : end].split(b"\0", 1)
            tables[name] = rest[2:].split(b"\0")[: rest[1]]
        at = end
    return tables


@pytest.mark.long
@pytest.mark.parametrize("extension", ["m4b", "mp3"])
def test_more_than_255_chapters(tmp_path, extension):
    book = books.make_plain_epub(tmp_path / "a.epub", ["<p>A.</p>"] * 260)
    words = "-f", book, "--set", "chapter-pause=0", "--speed", 2
    _, found = read_aloud(tmp_path, *words, output=f"a.{extension}")
    assert titles(found) == [f"p{number}.xhtml" for number in range(260)]
    data = (tmp_path / f"a.{extension}").read_bytes()
    if extension == "m4b":
        assert b"chpl" not in data
    else:
        tables = read_id3_tables(data)
        listed = [entry for name in tables[b"toc"] for entry in tables[name]]
        assert listed == [b"ch%d" % number for number in range(260)]


def test_damaged_epub_is_refused(tmp_path):
    whole = books.make_epub(tmp_path / "a.epub").read_bytes()
    (tmp_path / "cut.epub").write_bytes(whole[:-300])
    lock = '<encryption><EncryptedData><CipherReference URI="b/text/a.xhtml"/></EncryptedData>'
    locked = {"META-INF/encryption.xml": f"{lock}</encryption>"}
    for book, reason in (
        (tmp_path / "cut.epub", "again"),
        (books.make_epub(tmp_path / "b.epub", **{"b/text/a.xhtml": None}), "a.xhtml"),
        (books.make_epub(tmp_path / "c.epub", **locked), "DRM"),
    ):
        result = say("-f", book, *RAW)
        assert (result.returncode, result.stdout) == (4, b"") and reason in result.stderr.decode()


def test_other_files_are_named_with_a_way_to_convert_them(tmp_path):
    (tmp_path / "a.txt").write_text("%!PS\nshowpage\n")
    with zipfile.ZipFile(tmp_path / "a.odt", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
    for name, pattern in ("a.txt", b"PostScript.*`ps2ascii "), ("a.odt", b"ODT.*`pandoc "):
        result = say("-f", tmp_path / name, *RAW)
        assert (result.returncode, result.stdout) == (4, b"") and re.search(pattern, result.stderr)


def test_wrong_encoding_is_refused_before_any_speech(tmp_path):
    data = " ".join(SENTENCES * 200).encode() + b" caf\xe9."
    (tmp_path / "a.txt").write_bytes(data)
    result = say("-f", tmp_path / "a.txt", *RAW)
    assert (result.returncode, result.stdout) == (4, b"") and b"--encoding" in result.stderr
