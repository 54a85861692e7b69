"""`cltts say` delivers chapter files, ACX's preset and EPUBs with narration. FFmpeg, Python's XML
parser and epubcheck are the references."""

import posixpath
import re
import signal
import subprocess
import zipfile
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import openai
import pytest

import books
from media import decibels, measure_loudness, probe, read_sound
from serving import Server
from support import SENTENCES, TINY, command, decode, say, wait_until

VOICE = "en_US-ljspeech-medium"
PROMPTS = "Level 11!", "Press 28."
MIXED = (
    "<h1>A <i>Tale</i></h1><p>One sentence.</p><p><i>Go home. Now</i> or never, she said."
    '<aside epub:type="footnote"><p>A note.</p></aside> Tom &amp; Ann ran.</p>'
    "<ol><li>First thing. <b>Second</b> thing.</li></ol><table><tr><td>Red</td><td>blue</td></tr>"
    '</table><p hidden="hidden">Unseen words.</p>'
)


@pytest.fixture
def epub(tmp_path):
    return books.make_epub(tmp_path / "a.epub")


def deliver(*words, **rest):
    result = say(*words, **rest)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def loudness_of(path):
    frames, rate = read_sound(path)
    return measure_loudness(frames[:, 0], rate)


def test_a_file_for_each_chapter(tmp_path, epub):
    deliver("-f", epub, "-o", f"{tmp_path}/out/", "--rate", 32000, "--bitrate", 128)
    assert names(tmp_path / "out") == ["01 The Gate.mp3", "02 Café Nights.mp3", "03 Home.mp3"]
    for number, title in enumerate(books.CHAPTERS, 1):
        path = tmp_path / f"out/0{number} {title}.mp3"
        found = probe(path)
        sound, cover = found["streams"]
        tags = [found["format"]["tags"][name] for name in ("title", "album", "artist", "track")]
        assert tags == [title, books.TITLE, books.AUTHOR, f"{number}/3"]
        assert (sound["sample_rate"], sound["bit_rate"], cover["width"]) == ("32000", "128000", 32)
        assert loudness_of(path)[0] == pytest.approx(-18, abs=1)


def test_chapter_files_hold_all_the_speech(tmp_path, epub):
    plain = "-f", epub, "--loudness", "off", "--format", "raw"
    deliver(*plain, "-o", f"{tmp_path}/out/")
    deliver(*plain, "-o", tmp_path / "whole")
    whole = np.fromfile(tmp_path / "whole", np.int16)
    parts = [np.fromfile(path, np.int16) for path in sorted((tmp_path / "out").iterdir())]
    lead = (sum(map(len, parts)) - len(whole)) // 3
    assert not any(part[:lead].any() for part in parts)
    assert abs(np.concatenate([part[lead:] for part in parts]) - whole).max() <= 1


def test_names_are_safe_and_a_selection_keeps_its_numbers(tmp_path):
    titles = "Left out", "../a\\\\b: $(c)?", "é" * 200, "Last..."
    (tmp_path / "a.md").write_text("".join(f"# {title}\n\nYes.\n\n" for title in titles))
    (out := tmp_path / "out").mkdir()
    deliver("-f", tmp_path / "a.md", "-o", out, "--chapters", "2-", "--format", "m4a")
    assert names(out) == ["02 a b (c).m4a", f"03 {'é' * 60}.m4a", "04 Last.m4a"]
    assert probe(out / "04 Last.m4a")["format"]["tags"]["track"] == "4/4"


def test_a_stop_keeps_the_old_files_and_the_work(tmp_path):
    lines = "".join(f"Line {number}.\n\n" for number in range(9999))
    (tmp_path / "a.md").write_text(f"# One\n\nYes.\n\n# Two\n\n{lines}")
    (out := tmp_path / "out").mkdir()
    (out / "01 One.mp3").write_text("old")
    with subprocess.Popen(["cltts", "say", "-m", TINY, "-f", tmp_path / "a.md", "-o", out]) as run:
        wait_until((out / ".02 Two.mp3.part").exists)
        run.send_signal(signal.SIGINT)
    assert names(out) == [".resume", "01 One.mp3", "01 One.partial.mp3", "02 Two.partial.mp3"]
    assert (out / "01 One.mp3").read_text() == "old"
    assert read_sound(out / "02 Two.partial.mp3")[0].size > 0


@pytest.mark.parametrize(
    ("output", "words", "cause"),
    [
        ("a.mp3", ["--rate", 22050, "--bitrate", 192], "--bitrate: At 22050 Hz"),
        ("a.opus", ["--rate", 44100], "--rate: "),
        ("a.wav", ["--bitrate", 64], "--bitrate: "),
        ("a.wav", ["--preset", "acx"], "only MP3"),
        ("out/", ["--preset", "ax"], "no known preset"),
        ("out/", ["--preset", "acx", "--bitrate", 128], "no less than 192"),
        ("no/out/", [], "Could not write into"),
        ("a.epub", [], "from one EPUB file"),
    ],
)
def test_refusals_leave_nothing(tmp_path, output, words, cause):
    result = say("Hello.", "-o", f"{tmp_path}/{output}", *words)
    assert result.returncode != 0 and cause in result.stderr.decode() and not names(tmp_path)


def check_acx(path, report):
    """The requirements that ACX publishes, and the figures that were printed."""
    stream = probe(path)["streams"][0]
    assert (stream["codec_name"], stream["sample_rate"]) == ("mp3", "44100")
    sizes = command("ffprobe", "-select_streams", "a", "-show_entries", "packet=size", path).stdout
    assert set(re.findall(rb"size=(\d+)", sizes)) <= {b"626", b"627"}  # a constant 192 kbit/s
    samples = read_sound(path)[0][:, 0]
    rms, peak = decibels(np.sqrt(np.mean(samples**2))), decibels(abs(samples).max())
    audible = np.flatnonzero(abs(samples) > 10 ** (-50 / 20)) / 44100
    assert -23 <= rms <= -18 and peak <= -3 and measure_loudness(samples, 44100)[1] <= -3
    assert -90 < decibels(samples[4410:22050].std()) <= -60
    assert audible[0] == pytest.approx(1, abs=0.05) and 1 <= len(samples) / 44100 - audible[-1] <= 5
    printed = re.search(rf"{re.escape(path.name)}: RMS (\S+) dB, peak (\S+) dB", report).groups()
    assert list(map(float, printed)) == pytest.approx([rms, peak], abs=0.1)


@pytest.mark.parametrize("voice", [None, pytest.param(VOICE, marks=pytest.mark.long)])
def test_acx(tmp_path, request, voice):
    model = request.getfixturevalue("pull")(voice) if voice else TINY
    (tmp_path / "a.md").write_text(f"# One\n\nYes.\n\n# Two\n\n{' '.join(SENTENCES[:4])}")
    words = "--preset", "acx", "--leading-silence", 3000
    report = deliver("-f", tmp_path / "a.md", "-o", f"{tmp_path}/out/", *words, model=model)
    for name in "01 One.mp3", "02 Two.mp3":
        check_acx(tmp_path / "out" / name, report)
    credits = tmp_path / "credits.mp3"
    check_acx(credits, deliver("The end of the book.", "-o", credits, *words, model=model))


@pytest.mark.parametrize("voice", [None, pytest.param(VOICE, marks=pytest.mark.long)])
def test_short_prompts_are_at_the_target(tmp_path, request, voice):
    model = request.getfixturevalue("pull")(voice) if voice else TINY
    with Server("--model", model) as server:
        for prompt in PROMPTS:
            deliver(prompt, "-o", tmp_path / "a.wav", "--loudness", -20, model=model)
            reply = decode(server.speech(prompt, response_format="wav", stream=False).read())
            for (level, peak), target in (
                (loudness_of(tmp_path / "a.wav"), -20),
                (measure_loudness(*reply), -18),
            ):
                assert level == pytest.approx(target, abs=1) and peak < -1


def test_short_prompt_is_whole_unless_the_client_asks_for_a_stream(server):
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0)
    request = {"model": "tts-1", "voice": "alloy", "response_format": "flac"}
    for prompt in PROMPTS:
        whole = server.speech(prompt, **request, stream=False).read()
        assert measure_loudness(*decode(whole))[0] == pytest.approx(-18, abs=1)
        assert server.speech(prompt, **request).read() == whole
        assert client.audio.speech.create(**request, input=prompt).content == whole
    with client.audio.speech.with_streaming_response.create(**request, input=prompt) as response:
        assert "Content-Length" not in response.headers
    for text, members in (
        (prompt, {"stream": True}),
        (prompt, {"stream_format": "audio"}),
        (prompt, {"response_format": "pcm"}),
        (prompt * 6, {}),
    ):
        with server.speech(text, **request | members) as response:
            assert "Content-Length" not in response.headers


@pytest.mark.parametrize("voice", [None, pytest.param(VOICE, marks=pytest.mark.long)])
def test_long_file_is_at_the_target(tmp_path, request, voice):
    """The voice's gain is learnt from the sentences, and does not suit what follows them."""
    model = request.getfixturevalue("pull")(voice) if voice else TINY
    text = " ".join([*SENTENCES[:12], *(f"Level {number}!" for number in range(90))])
    deliver(text, "--set", "sentence-pause=1500", "-o", tmp_path / "a.wav", model=model)
    samples, rate = read_sound(tmp_path / "a.wav")
    assert len(samples) > 150 * rate
    for part in samples, samples[125 * rate :]:
        level, peak = measure_loudness(part, rate)
        assert level == pytest.approx(-18, abs=1) and peak < -1


def test_a_volume_is_not_undone(tmp_path):
    deliver(PROMPTS[0], "--volume", 0.25, "-o", tmp_path / "a.wav")
    assert loudness_of(tmp_path / "a.wav")[0] == pytest.approx(-30, abs=1)
    text = f'<speak><prosody volume="-20dB">{PROMPTS[0]}</prosody></speak>'
    deliver(text, "--ssml", "-o", tmp_path / "a.wav")
    assert loudness_of(tmp_path / "a.wav")[0] < -30


def read_clips(archive):
    """What a reading system would highlight and play: (text, audio file, begin, end)."""

    def follow(base, link):
        return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(link)))

    def seconds(clock):
        return sum(float(part) * 60**i for i, part in enumerate(reversed(clock.split(":"))))

    path = next(name for name in archive.namelist() if name.endswith(".opf"))
    package = ElementTree.fromstring(archive.read(path))
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    for reference in package.iterfind(".//{*}itemref"):
        if not (overlay := items[reference.get("idref")].get("media-overlay")):
            continue
        overlay = follow(path, items[overlay].get("href"))
        for text, audio in ElementTree.fromstring(archive.read(overlay)).iterfind(".//{*}par"):
            page, name = follow(overlay, text.get("src")).split("#")
            element = ElementTree.fromstring(archive.read(page)).find(f".//*[@id='{name}']")
            times = (seconds(audio.get(key)) for key in ("clipBegin", "clipEnd"))
            yield "".join(element.itertext()), follow(overlay, audio.get("src")), *times


@pytest.mark.parametrize("version", [2, 3])
def test_each_sentence_is_highlighted_while_it_is_heard(tmp_path, version):
    book = books.make_epub(tmp_path / "a.epub", version)
    deliver("-f", book, "-o", tmp_path / "b.epub")
    old, new = zipfile.ZipFile(book), zipfile.ZipFile(tmp_path / "b.epub")
    assert new.testzip() is None and new.read("b/front.jpg") == old.read("b/front.jpg")
    assert (tmp_path / "b.epub").read_bytes()[30:58] == b"mimetypeapplication/epub+zip"
    clips = list(read_clips(new))
    assert [text for text, *_ in clips][:4] == [
        "The Gate",
        "The gate was open.",
        "Nobody had 7come in.",
        "Café Nights",
    ]
    assert len({audio for _, audio, *_ in clips}) == 3
    # The pause after a sentence ends where the next sentence's clip begins.
    samples, rate = decode(new.read(clips[0][1]))
    for _, _, begin, _ in clips[1:3]:
        before, after = (abs(samples[int((begin + t) * rate) :][: rate // 10]) for t in (-0.1, 0.1))
        assert before.max() < after.max() / 20
    assert clips[2][3] == pytest.approx(len(samples) / rate, abs=0.15)
    assert names(tmp_path) == ["a.epub", "b.epub"]
    again = say("-f", tmp_path / "b.epub", "-o", tmp_path / "c.epub")
    assert again.returncode != 0 and b"narration already" in again.stderr


def test_the_books_markup_is_kept(tmp_path):
    book = books.make_epub(tmp_path / "a.epub", **{"b/text/z one.xhtml": books.make_page(MIXED)})
    deliver("-f", book, "-o", tmp_path / "b.epub", "--chapters", "1,3")
    new = zipfile.ZipFile(tmp_path / "b.epub")
    page = new.read("b/text/z one.xhtml").decode()
    assert MIXED in re.sub(r'</?span[^>]*>| id="cltts-\d+"', "", page)
    clips = list(read_clips(new))
    heard = [text for text, *_ in sorted(clips, key=lambda clip: clip[1:])]
    assert heard[:12] == [
        *("A Tale", "One sentence.", "Go home.", "Now", "or never, she said.", "Tom & Ann ran."),
        *("First thing.", "Second thing.", "Red", "blue", "A note.", "Home"),
    ]


def test_a_cast_is_highlighted_too(tmp_path):
    page = books.make_page("<p>Zoé: Who is there?</p><p>Zoé: Come in.</p>")
    book = books.make_epub(tmp_path / "a.epub", **{"b/text/z one.xhtml": page})
    deliver("-f", book, "-o", tmp_path / "b.epub", "--speaker", f"Zoé={TINY}")
    heard = [text for text, *_ in read_clips(zipfile.ZipFile(tmp_path / "b.epub"))]
    assert heard[:3] == ["Zoé: Who is there?", "Zoé: Come in.", "Café Nights"]


def make_valid_epub(path, version):
    """A book that epubcheck accepts. Version 2 has markup that EPUB 3 has dropped."""
    page = books.make_page(MIXED.replace("aside", "span").replace("<p>A note.</p>", "A note."))
    page = page.replace(' epub:type="footnote"', "")
    item = '<item id="toc" href="toc" properties="nav" media-type="application/xhtml+xml"/>'
    contents = books.make_page(
        '<nav epub:type="toc"><ol><li><a href="a.xhtml">A</a></li></ol></nav>'
    )
    metadata = '<meta property="dcterms:modified">2020-01-01T00:00:00Z</meta>'
    if version == 2:
        page = (
            '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" '
            '"http://www.w3.org/TR/xhtml11/DTD/xhtml11.dtd">'
        ) + books.make_page(
            "<p><tt>One&nbsp;two.</tt> <big>Three</big> <acronym>FAQ</acronym>.</p>"
            '<table border="0"'
            ' summary="A" cellpadding="2" width="50%"><col width="9"/><tfoot><tr><td>End</td></tr>'
            '</tfoot><tbody><tr valign="top"><td align="right">Red</td></tr></tbody></table>',
            '<meta http-equiv="Content-Type" content="application/xhtml+xml; charset=utf-8"/>',
        )
        item = '<item id="toc" href="toc" media-type="application/x-dtbncx+xml"/>'
        contents = """<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1"><head>
          <meta name="dtb:uid" content="a"/></head><docTitle><text>A</text></docTitle><navMap>
          <navPoint id="a" playOrder="1"><navLabel><text>A</text></navLabel>
          <content src="a.xhtml"/></navPoint></navMap></ncx>"""
        metadata = """<dc:creator opf:role="aut" opf:file-as="A">A</dc:creator><dc:rights/>
          <dc:date opf:event="creation">2001</dc:date><dc:date>2002</dc:date>"""
    name = "toc.ncx" if version == 2 else "toc.xhtml"
    package = f"""<package xmlns="http://www.idpf.org/2007/opf" version="{version}.0"
      unique-identifier="id"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/"
      xmlns:opf="http://www.idpf.org/2007/opf"><dc:title>A</dc:title><dc:language>en</dc:language>
      <dc:identifier id="id">a</dc:identifier>{metadata}</metadata><manifest>
      {item.replace('href="toc"', f'href="{name}"')}
      <item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>
      <spine {'toc="toc"' * (version == 2)}><itemref idref="a"/></spine></package>"""
    container = """<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
      <rootfiles><rootfile full-path="a.opf" media-type="application/oebps-package+xml"/>
      </rootfiles></container>"""
    files = {"META-INF/container.xml": container, "a.opf": package, name: contents, "a.xhtml": page}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in ({"mimetype": "application/epub+zip"} | files).items():
            archive.writestr(name, data)
    return path


@pytest.mark.long
@pytest.mark.timeout(900)
@pytest.mark.parametrize("version", [2, 3])
def test_epubcheck_finds_no_error(tmp_path, version):
    book = make_valid_epub(tmp_path / "a.epub", version)
    deliver("-f", book, "-o", tmp_path / "b.epub")
    for path in book, tmp_path / "b.epub":
        result = command("java", "-jar", "/usr/share/java/epubcheck.jar", path, patience=400)
        assert result.returncode == 0, result.stderr
