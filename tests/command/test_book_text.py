"""What `cltts say --file` speaks of a book, and what it leaves out."""

import json
import os
import re
import subprocess

import pytest

import books
import documents
from media import ffmpeg, probe
from support import TINY, command, say


def hear(folder, *paths, options=(), **rest):
    """The sentences of the captions, and the result of the command."""
    files = [word for path in paths for word in ("-f", path)]
    outputs = "-o", folder / "a.wav", "-c", folder / "a.json"
    result = say(*files, *outputs, "--loudness", "off", *options, **rest)
    assert result.returncode == 0, result.stderr[-2000:]
    return json.loads((folder / "a.json").read_text())["sentences"], result


def write(path, text):
    path.write_text(text)
    return path


def list_chapters(path):
    return re.findall(r"\d  (.*)  \(", say("-f", path, "--list-chapters").stdout.decode())


def make_epub(writer, path):
    return books.make_plain_epub(
        path,
        [writer.html_chapter(), writer.html_chapter()],
        manifest='<item id="s" href="é.css" media-type="text/css"/>',
        files={"é.css": documents.CSS},
        head='<link rel="stylesheet" href="%C3%A9.css"/>',
    )


MAKERS = {
    "epub": make_epub,
    "html": lambda writer, path: write(path, writer.web_page()),
    "md": lambda writer, path: write(path, writer.markdown()),
    "txt": lambda writer, path: write(path, writer.text()),
}


@pytest.mark.parametrize(
    ("seed", "count"), [(0, 2), *(pytest.param(n, 8, marks=pytest.mark.long) for n in (1, 2, 3))]
)
def test_every_visible_word_is_spoken_once_and_in_order(tmp_path, seed, count):
    writer = documents.Writer(seed)
    paths = [
        make(writer, tmp_path / f"{number}.{kind}")
        for number in range(count)
        for kind, make in MAKERS.items()
    ]
    options = "--speed", 4, "--set", "chapter-pause=0"
    sentences, result = hear(tmp_path, *paths, options=options, env={"GST_DEBUG": "cltts*:5"})
    assert re.findall(r"\w+", " ".join(s["text"] for s in sentences).lower()) == writer.heard

    # The captions show the text as written. This is what the model was given.
    spoken = " ".join(re.findall(r'queued id .*?: "(.*)"', result.stderr.decode())).lower()
    names = "script|style|think|nav|table"
    expected = [word for word in writer.heard if re.fullmatch(rf"ka\w+|{names}", word)]
    assert re.findall(rf"\b(?:ka\w+|{names})\b", spoken) == expected


def test_pauses_follow_the_structure(tmp_path):
    verse = "The wind is cold", "The night is near", "And we go in."
    paths = (
        write(tmp_path / "a.html", f"<p>{'<br>'.join(verse)}<p>She left.<hr><p>Winter came."),
        write(tmp_path / "a.md", "  \n".join(verse) + "\n\nShe left.\n\n* * *\n\nWinter came."),
        write(tmp_path / "a.txt", "\n".join(verse) + "\n\nShe\nleft.\n\n~~~\n\nWinter came."),
    )
    sentences, _ = hear(tmp_path, *paths)
    assert [s["text"] for s in sentences] == [*verse, "She left.", "Winter came."] * 3
    gaps = [b["start"] - a["end"] for a, b in zip(sentences, sentences[1:], strict=False)]
    assert gaps == pytest.approx(([0.2, 0.2, 0.6, 1.5, 2] * 3)[:-1], abs=0.002)


def test_formulas_and_code(tmp_path):
    formulas = {
        "<mfrac><mn>1</mn><mn>2</mn></mfrac>": "one half",
        "<msup><mi>x</mi><mn>2</mn></msup>": "x squared",
        "<semantics><msqrt><mi>y</mi></msqrt><annotation>no</annotation></semantics>": "root of y",
        "<mfrac><mi>b</mi><mi>c</mi></mfrac>": "b over c",
    }
    body = "".join(f"<p>Add <math>{formula}</math>.</p>" for formula in formulas)
    path = write(tmp_path / "a.html", f"{body}<pre><code>skipped ()</code></pre><pre>A poem</pre>")
    options = "--set", "skip-code=true"
    _, result = hear(tmp_path, path, options=options, env={"GST_DEBUG": "cltts*:5"})
    spoken = re.findall(r'queued id .*?: "(.*)"', result.stderr.decode())
    assert spoken[-1] == "A poem."
    for sentence, words in zip(spoken[:-1], formulas.values(), strict=True):
        assert words in sentence.lower()


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_tildes_hide_no_chapter(tmp_path, name):
    text = "".join(f"# Day {n}\n\nOne.\n\n~~~\n\nTwo.\n\n" for n in (1, 2, 3))
    text = text.replace("Day 2", "Day 2\n\n```")  # and a fence that is never closed
    assert list_chapters(write(tmp_path / name, text)) == ["Day 1", "Day 2", "Day 3"]


@pytest.mark.parametrize("separator", ["<br/>", " "])
def test_chapters_inside_one_paragraph(tmp_path, separator):
    body = separator.join(f'<a id="c{n}"/>Day {n}{separator}Some words.' for n in range(3))
    targets = [f"p0.xhtml#c{n}" for n in range(3)]
    assert list_chapters(books.make_plain_epub(tmp_path / "a.epub", [body], targets)) == targets


@pytest.mark.parametrize(
    ("picture", "metadata", "first_page"),
    [
        ("cover.jpg", "", "<p>One.</p>"),
        ("i/front.jpg", '<meta name="cover" content="front.jpg"/>', "<p>One.</p>"),
        ("i/front.jpg", "", '<img src="i/front.jpg"/>'),
    ],
)
def test_loose_covers_and_roles(tmp_path, picture, metadata, first_page):
    creators = (
        '<creator id="a">A</creator><creator id="b">B</creator><creator role="trl">C</creator>'
        '<meta refines="#a" property="role">aut</meta><meta refines="#b" property="role">ill</meta>'
    )
    book = books.make_plain_epub(
        tmp_path / "a.epub",
        [first_page, "<p>Two.</p>"],
        metadata=metadata + creators,
        manifest=f'<item id="i" href="{picture}" media-type="image/jpeg"/>',
        files={picture: books.make_cover()},
    )
    assert say("-f", book, "-o", tmp_path / "a.mp3").returncode == 0
    assert probe(tmp_path / "a.mp3")["format"]["tags"]["artist"] == "A"
    cover = ffmpeg("-i", tmp_path / "a.mp3", "-map", "0:v", "-c", "copy", "-f", "image2pipe", "-")
    assert cover == books.make_cover()


@pytest.mark.parametrize("use", ["<p>{}</p>", '<p class="{}">One.</p>'])
def test_entities_cannot_fill_the_memory(tmp_path, use):
    def make(uses):
        page = f'<!DOCTYPE html [<!ENTITY a "{"word " * 2000}">]><html>{use.format("&a;" * uses)}'
        return books.make_plain_epub(
            tmp_path / "a.epub", [""], files={"p0.xhtml": f"{page}</html>"}
        )

    assert say("-f", make(2), "--list-chapters").returncode == 0
    result = say("-f", make(900), "--list-chapters")
    assert result.returncode == 4 and b"entities" in result.stderr


PROSE = "Über the lazy dog ran the fox. "


def make_anchors(path, count):
    body = "".join(f'<a id="c{n}"/>C<br/>{PROSE * 5}' for n in range(count))
    return books.make_plain_epub(path, [body], [f"p0.xhtml#c{n}" for n in range(count)])


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.txt", lambda path, n: write(path, f"{PROSE.strip()}[12] " * n)),
        ("a.md", lambda path, n: write(path, "".join(f"# É {i}\n\n" for i in range(n)) + "Hi.")),
        ("a.html", lambda path, n: write(path, f"<sup>{PROSE}" * n)),
        ("b.html", lambda path, n: write(path, f"<nav><!-- {PROSE}</body>" * n)),
        ("a.epub", make_anchors),
    ],
)
def test_time_grows_no_faster_than_the_book(tmp_path, name, make):
    """Eight times the text would take 64 times the CPU time if a step were quadratic."""

    def measure(count):
        words = "cltts", "say", "-m", TINY, "--list-chapters", "-f", make(tmp_path / name, count)
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_utime + usage.ru_stime

    assert measure(40_000) < 20 * measure(5_000)


@pytest.fixture
def store(tmp_path):
    """Two copies of the tiny voice, for English and for French."""
    for name, language in ("en_US-one-medium", "en"), ("fr_FR-un-medium", "fr"):
        folder = tmp_path / "store" / name
        folder.mkdir(parents=True)
        (folder / f"{name}.onnx").symlink_to(TINY)
        config = json.loads(TINY.with_suffix(".onnx.json").read_text())
        write(folder / f"{name}.onnx.json", json.dumps(config | {"espeak": {"voice": language}}))
    return tmp_path / "store"


def read_in_store(store, page, *options):
    """The result, and what the models were given, for a page that is read with no model named."""
    path = write(store.parent / "a.html", page)
    words = "cltts", "say", "-f", path, "-o", "-", "--format", "raw", "--loudness", "off", *options
    result = command(*words, env={"CLTTS_MODELS": store, "GST_DEBUG": "cltts*:5"})
    return result, re.findall(r'queued id .*?: "(.*)"', result.stderr.decode())


def test_language_of_a_book_chooses_its_voice_and_its_reading(store):
    result, spoken = read_in_store(
        store, '<html lang="fr"><p>Il a 21 maisons.<p lang="en">It is 21.'
    )
    assert result.returncode == 0 and spoken[1] == "It is twenty-one."
    assert re.fullmatch("Il a vingt.et.une maisons.", spoken[0])
    assert len(set(re.findall(rb"using engine (\w+)", result.stderr))) == 2

    _, spoken = read_in_store(store, '<html lang="fr"><p>It is 21.', "--language", "en")
    assert spoken == ["It is twenty-one."]


def test_language_without_a_voice_names_the_model_to_pull(store):
    result, _ = read_in_store(store, '<html lang="de"><p>Am 3. Mai.')
    assert (result.returncode != 0, result.stdout) == (True, b"")
    assert re.search(rb"German.*cltts pull de_DE", result.stderr)

    result, spoken = read_in_store(store, '<html lang="en"><p>One.<p lang="de">Am 3. Mai.')
    assert (result.returncode, spoken) == (0, ["One.", "Am dritten Mai."])
    assert result.stderr.index(b"cltts pull de_DE") < result.stderr.index(b"queued id")


def test_wrongly_declared_english_is_not_believed(store):
    text = "<p>Il y a 21 maisons dans le village, et elles sont toutes sur la place." * 6
    _, spoken = read_in_store(store, f'<html lang="en">{text}')
    assert len(spoken) == 6 and all("vingt" in sentence for sentence in spoken)


def test_start_offset_counts_the_text_of_the_book(tmp_path):
    path = write(tmp_path / "a.html", "<p><b>Été</b> &amp; more.</p><p>Second <i>one</i>.</p>")
    options = "--set", f"start-offset={len('Été & more.')}"
    assert [s["text"] for s in hear(tmp_path, path, options=options)[0]] == ["Second one."]
