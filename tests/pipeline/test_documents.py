"""Documents as media, in playbin and playbin3.

What is heard should be what cltts alone makes of each sentence. The players have no clock: the
audio sink takes as much as a test asks for, and waits for the next action.
"""

import functools
import json
import random
import re
import subprocess
import threading
import zipfile
from collections import namedtuple

import numpy as np
import pytest

import books
from media import ffmpeg
from support import (
    BUILD,
    DATA,
    PATIENCE,
    RATE,
    SPEAKERS,
    TINY,
    Gst,
    Pipeline,
    command,
    launch,
    speak,
    speaker,
    wait_until,
    write_subtitles,
)

PLAYERS = pytest.mark.parametrize("kind", ["playbin", "playbin3"])
WAYS = pytest.mark.parametrize(
    ("kind", "prefix"),
    [("playbin", "cltts+"), ("playbin3", "")]
    + [
        pytest.param(*way, marks=pytest.mark.long)
        for way in [("playbin", ""), ("playbin3", "cltts+")]
    ],
)
EAR = "audioconvert ! audio/x-raw,format=F32LE ! fakesink name=ear"
FLAG, SET, NONE = Gst.SeekFlags, Gst.SeekType.SET, Gst.SeekType.NONE
THINGS = "gate", "café", "old mill", "weir", "long barge"
DEEDS = "was there", "stood in the rain all night", "is gone", "cost 15 pounds", "looked very odd"
CHAPTERS = [[f"The {thing} {deed}." for thing in THINGS] for deed in DEEDS]
SENTENCES = [sentence for chapter in CHAPTERS for sentence in chapter]
Heard = namedtuple("Heard", "position time duration samples is_pause")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    bodies = [f"<p>{' '.join(some[:3])}</p><p>{' '.join(some[3:])}</p>" for some in CHAPTERS]
    return books.make_plain_epub(tmp_path_factory.mktemp("documents") / "book.epub", bodies)


@functools.cache
def alone(sentence, speed=1.0, model=TINY, caps="audio/x-raw"):
    with speaker(f"speed={speed}", model, f"{caps} !") as pipeline:
        return pipeline.play().push(sentence, end=True).finish().samples()


class Player(Pipeline):
    def __init__(self, kind, path, prefix="", **properties):
        super().__init__(kind)
        audio = Gst.parse_bin_from_description(EAR, True)
        self.pipeline.set_properties(uri=prefix + path.as_uri(), audio_sink=audio)
        self.properties = {"model": str(TINY), "loudness": 0, "keep_alive": 0} | properties
        self.pipeline.connect("element-setup", self._set_up)
        self.pipeline.use_clock(None)
        self.heard, self.limit, self.changed = [], 1, threading.Condition()
        self.speaker, self.is_flushing = None, False
        pad = audio.get_by_name("ear").get_static_pad("sink")
        pad.add_probe(Gst.PadProbeType.BUFFER, self._hear)
        pad.add_probe(Gst.PadProbeType.EVENT_FLUSH, self._flush)

    def __exit__(self, *_):
        self.allow(np.inf)
        super().__exit__()

    def _set_up(self, _playbin, element):
        if element.get_factory() and element.get_factory().name in ("clttsdec", "clttsfilesrc"):
            self.speaker = element
            element.set_properties(**self.properties)

    def _flush(self, _pad, info):
        with self.changed:
            self.is_flushing = info.get_event().type == Gst.EventType.FLUSH_START
            self.heard, self.limit = [], 1
            self.messages[:] = self.of_type(Gst.MessageType.ERROR)
            self.changed.notify_all()
        return Gst.PadProbeReturn.OK

    def _hear(self, pad, info):
        buffer = info.get_buffer()
        segment = pad.get_sticky_event(Gst.EventType.SEGMENT, 0).parse_segment()
        assert segment.rate == 1
        heard = Heard(
            segment.to_stream_time(Gst.Format.TIME, buffer.pts),
            segment.to_running_time(Gst.Format.TIME, buffer.pts),
            buffer.duration,
            np.frombuffer(buffer.extract_dup(0, buffer.get_size()), "f4"),
            buffer.has_flags(Gst.BufferFlags.GAP),
        )
        with self.changed:
            self.changed.wait_for(lambda: self.is_flushing or len(self.heard) < self.limit)
            self.heard += [] if self.is_flushing else [heard]
        return Gst.PadProbeReturn.OK

    def allow(self, limit):
        with self.changed:
            self.limit = limit
            self.changed.notify_all()

    def is_over(self):
        return self.of_type(Gst.MessageType.EOS | Gst.MessageType.ERROR)

    def listen(self, n_buffers):
        """Takes so many more buffers, and returns all since the last flush."""
        self.allow(len(self.heard) + n_buffers)
        wait_until(lambda: len(self.heard) >= self.limit or self.is_over())
        assert self.errors() == []
        return list(self.heard)

    def sentences(self, count=np.inf):
        """The buffers of each sentence since the last flush, once there are so many."""
        while len(found := split(self.heard)) <= count and not self.is_over():
            self.listen(25)
        assert self.errors() == []
        return split(self.heard) if self.is_over() else found[:-1]

    def seek(self, place, rate=1, flags=FLAG.FLUSH, unit=Gst.Format.TIME, stop=-1):
        assert self.pipeline.seek(rate, unit, flags, SET, place, SET, stop)
        return self

    def change_rate(self, rate):
        flags = FLAG.INSTANT_RATE_CHANGE
        assert self.pipeline.seek(rate, Gst.Format.TIME, flags, NONE, 0, NONE, 0)

    def duration(self):
        self.listen(1)
        return self.pipeline.query_duration(Gst.Format.TIME)[1]


def split(heard):
    """At the pauses."""
    found = []
    for before, buffer in zip([None, *heard], heard, strict=False):
        if not buffer.is_pause and len(buffer.samples):
            found += [[]] if not before or before.is_pause else []
            found[-1].append(buffer)
    return found


def join(buffers):
    return np.concatenate([buffer.samples for buffer in buffers])


def is_speech_of(buffers, *what):
    return np.array_equal(join(buffers), alone(*what))


@pytest.fixture(scope="module")
def whole(book):
    """One reading from the start to the end: each sentence's buffers, and the duration."""
    with Player("playbin", book).play() as player:
        duration = player.duration()
        return player.sentences(), duration


def sentence_at(whole, position):
    return sum(buffers[0].position <= position for buffers in whole[0]) - 1


def check_timeline(heard):
    for one, next_one in zip(heard, heard[1:], strict=False):
        assert next_one.time == one.time + one.duration and next_one.position >= one.position


def test_no_speech_is_cut_or_changed(whole):
    sentences, duration = whole
    assert len(sentences) == len(SENTENCES)
    assert all(map(is_speech_of, sentences, SENTENCES))
    assert sentences[0][0].position == 0 and sentences[-1][-1].position < duration
    for index, buffers in enumerate(sentences):
        assert {sentence_at(whole, buffer.position) for buffer in buffers} == {index}


@WAYS
@pytest.mark.parametrize("n_seeks", [4, pytest.param(60, marks=pytest.mark.long)])
def test_random_seeks_and_rates(kind, prefix, n_seeks, book, whole):
    rng, rate = random.Random(f"{kind} {prefix} {n_seeks}"), 1.0
    with Player(kind, book, prefix).play() as player:
        assert player.duration() == whole[1]
        for _ in range(n_seeks):
            action = rng.choice(["time", "time", "bookmark", "chapter", "contents", "twice"])
            rate = rate if action == "contents" else rng.choice([0.5, 1.0, 1.0, 2.0])
            place, chapter = rng.randrange(whole[1]), rng.randrange(len(CHAPTERS))
            if action == "bookmark":
                place = rng.choice(player.heard).position // Gst.MSECOND * Gst.MSECOND
            if action == "twice":
                player.seek(rng.randrange(whole[1]), 3)
            index = sentence_at(whole, place)
            if action == "chapter":
                player.seek(chapter, rate, unit=Gst.format_get_by_nick("chapter"))
            elif action == "contents":
                assert player.pipeline.send_event(Gst.Event.new_toc_select(str(chapter + 1)))
            else:
                player.seek(place, rate, FLAG.FLUSH | rng.choice([FLAG.ACCURATE, FLAG.KEY_UNIT]))
            index = chapter * len(THINGS) if action in ("chapter", "contents") else index

            heard = player.sentences(2)
            assert len(heard) >= min(2, len(SENTENCES) - index) and player.heard[0].time == 0
            check_timeline(player.heard)
            for at, buffers in enumerate(heard, index):
                assert is_speech_of(buffers, SENTENCES[at], rate)
                assert buffers[0].position == whole[0][at][0].position
                assert sentence_at(whole, buffers[-1].position) == at


def test_a_bookmark_holds_with_another_voice_speed_and_pauses(book, whole):
    rng = random.Random(3)
    others = {"model": str(SPEAKERS), "speed": 0.5, "sentence_pause": 3000}
    with Player("playbin3", book, **others).play() as player:
        assert player.duration() == whole[1]
        for index in rng.sample(range(len(SENTENCES)), 3):
            heard = player.seek(rng.choice(whole[0][index]).position).sentences(1)
            assert is_speech_of(heard[0], SENTENCES[index], 0.5, SPEAKERS)
            assert sentence_at(whole, heard[0][-1].position) == index
            check_timeline(player.heard)


@WAYS
def test_changes_are_heard_from_the_next_sentence(kind, prefix, book):
    """The player's own queues hold some audio, so that is the next to leave the element."""
    rng, rate, speed, model = random.Random(kind + prefix), 1.0, 1.0, TINY
    first_caps = f"audio/x-raw,rate={RATE}"
    with Player(kind, book, prefix).play() as player:
        player.sentences(1)
        for action in rng.sample(["rate", "speed", "voice"], 3):
            player.listen(rng.randrange(1, 60))
            if action == "rate":
                player.change_rate(rate := 1.5 - rate)
            elif action == "speed":
                player.speaker.set_property("speed", speed := 3 - speed)
            else:
                model = SPEAKERS if model == TINY else TINY
                player.speaker.set_property("model", str(model))
            # One more may just be about to be posted.
            index = len(player.posted("cltts-started")) + 1
            buffers = player.sentences(index + 1)[index]
            assert is_speech_of(buffers, SENTENCES[index], rate * speed, model, first_caps)
        check_timeline(player.heard)
        said = [message["text"] for message in player.posted("cltts-started")]
        assert said == SENTENCES[: len(said)]


@PLAYERS
def test_tracks_follow_without_a_gap(kind, tmp_path):
    first = write(tmp_path / "a.ssml", b"<speak>One. Two. Ten.</speak>")
    rest = ["cltts+" + write(tmp_path / "b.txt", b"Six. End.").as_uri()]
    with Player(kind, first) as player:
        player.pipeline.connect(
            "about-to-finish", lambda playbin: rest and playbin.set_property("uri", rest.pop())
        )
        player.play().allow(np.inf)
        heard = player.finish().heard
        assert np.array_equal(join(split(heard)[-1]), alone("End."))
        check_timeline([buffer._replace(position=0) for buffer in heard])


def test_ends_and_snapping(book, whole):
    starts = [buffers[0].position for buffers in whole[0]]
    with Player("playbin", book).play() as player:
        player.listen(1)
        for flag, index in (FLAG.SNAP_AFTER, 4), (FLAG.SNAP_NEAREST, 3):
            player.seek(starts[3] + 1, 1, FLAG.FLUSH | FLAG.KEY_UNIT | flag)
            assert player.listen(1)[0].position == starts[index]
        assert len(player.seek(starts[3], stop=starts[5]).sentences()) == 2
        assert player.seek(2 * whole[1]).sentences() == []
        for rate in -1, 5:
            assert not player.pipeline.seek(rate, Gst.Format.TIME, FLAG.FLUSH, SET, 0, NONE, 0)

        player.seek(starts[1], 1, FLAG.FLUSH | FLAG.SEGMENT, stop=starts[2]).allow(np.inf)
        wait_until(lambda: player.of_type(Gst.MessageType.SEGMENT_DONE))
        first, second = player.seek(starts[-1], 1, FLAG.NONE).finish().sentences()
        assert is_speech_of(first, SENTENCES[1]) and is_speech_of(second, SENTENCES[-1])
        check_timeline(player.heard)


@PLAYERS
def test_words_have_their_places(kind, book, whole):
    with Player(kind, book).play() as player:
        player.listen(1)
        heard = player.seek(whole[0][12][0].position).sentences(4)
        text = player.speaker.get_property("text")
        for buffers, started in zip(heard, player.posted("cltts-started"), strict=False):
            assert (started["position"], started["running-time"]) == buffers[0][:2]
            assert started["offset"] == text.index(started["text"])
            assert [word["text"] for word in started["words"]] == started["text"][:-1].split()
            for word in started["words"]:
                assert text.startswith(word["text"], word["offset"])
                index = sum(buffer.time <= word["start"] for buffer in buffers) - 1
                assert buffers[index].position <= word["position"] <= buffers[index + 1].position


def test_a_seek_in_ssml_keeps_its_open_tags(tmp_path):
    path = tmp_path / "doc.ssml"
    path.write_text(
        '<?xml version="1.0"?>\n<!DOCTYPE speak PUBLIC "-" "a.dtd"><!-- <voice> -->\n<speak>Café. '
        '<prosody rate="50%"><p>One. <prosody rate="400%">Two. <sub alias="Six">6</sub> more.'
        '</prosody> Ten.</p></prosody><break time="9s"/>End.</speak>'
    )
    expected = [("Café.", 1), ("One.", 0.5), ("Two.", 2), ("Six more.", 2), ("Ten.", 0.5)]
    with Player("playbin3", path).play() as player:
        assert player.duration() > 9 * Gst.SECOND
        starts = [buffers[0].position for buffers in player.sentences()]
        for index in 3, 1, 4:
            heard = player.seek(starts[index]).sentences()
            for buffers, what in zip(heard, [*expected, ("End.", 1)][index:], strict=True):
                assert is_speech_of(buffers, *what)
            assert player.posted("cltts-started")[-1]["offset"] == path.read_text().index("End.")
    spoken = launch(f"filesrc location={path} ! cltts model={TINY} ! fdsink").stdout
    assert spoken.startswith(alone("Café.").tobytes())


@pytest.mark.long
def test_a_long_chapter_is_read_as_say_reads_it(tmp_path):
    """Its text reaches the hidden element in many pieces."""
    rng, path = random.Random(4), tmp_path / "long.md"
    blocks = [
        rng.choice(["### ", "- ", "", ""]) + " ".join(rng.sample(SENTENCES, 2))[:-1]
        for _ in range(60)
    ]
    path.write_text("\n\n".join(blocks))
    raw = "--format", "raw", "--loudness", "off", "--speed", 2, "-o", "-"
    expected = command("cltts", "say", "-m", TINY, "-f", path, *raw).stdout
    source = f"clttsfilesrc location={path} model={TINY} loudness=0 speed=2 sentence-pause=200"
    assert launch(f"{source} ! audio/x-raw,format=S16LE ! fdsink").stdout == expected != b""


@pytest.mark.long
@pytest.mark.parametrize("name", ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"])
def test_the_estimate_is_near_a_real_voice(name, pull):
    path, model = DATA / "sentences.txt", pull(name)
    with Player("playbin", path, "cltts+", model=str(model)).play() as player:
        duration = player.duration()
        player.allow(np.inf)
        last = player.finish().heard[-1]
    assert duration == pytest.approx(last.time + last.duration, rel=0.1)
    report = json.loads(command("cltts", "check", "--json", "-m", model, "-f", path).stdout)
    spoken = len(speak(path.read_text(), model=model)) / RATE
    assert report["seconds"] == pytest.approx(spoken, rel=0.1)


def test_a_fast_voice_gets_longer_pauses_unless_they_are_set(book, whole):
    def measure_pause(sentences):
        last = sentences[0][-1]
        return round((sentences[1][0].time - last.time - last.duration) / Gst.MSECOND)

    assert 200 < measure_pause(whole[0]) <= 600
    with Player("playbin", book, sentence_pause=200).play() as player:
        assert measure_pause(player.sentences(2)) == 200


def test_a_recording_is_one_stream(book, whole):
    source = f"filesrc location={book} ! clttsdec model={TINY} loudness=0"
    flac = launch(f"{source} ! queue ! audioconvert ! flacenc ! fdsink")
    last = whole[0][-1][-1]
    assert flac.stderr == b""
    samples = ffmpeg("-i", write(book.with_name("a.flac"), flac.stdout), "-f", "s16le", "-")
    assert len(samples) // 2 == round((last.time + last.duration) * RATE / Gst.SECOND)


def write(path, data):
    path.write_bytes(data)
    return path


def test_subtitles_keep_their_times(tmp_path):
    cues = [(3, 5, "One."), (6, 7, "[door slams]"), (20, 22, "<i>Two.</i>")]
    with Player("playbin", write_subtitles(tmp_path / "a.srt", cues), "cltts+").play() as player:
        one, two = player.sentences()
        assert is_speech_of(one, "One.") and is_speech_of(two, "Two.")
        assert (one[0].position, two[0].position) == (3 * Gst.SECOND, 20 * Gst.SECOND)
        assert abs(one[0].time / Gst.SECOND - 3) < 0.1 and 19 < two[0].time / Gst.SECOND < 21
        assert is_speech_of(player.seek(21 * Gst.SECOND).sentences()[0], "Two.")


def test_late_speech_is_put_off_and_not_dropped(book):
    """An hour passes before the third sentence, as if the model had stalled."""
    clock, hour = Gst.SystemClock(), 3600 * Gst.SECOND

    class Stalling(Pipeline):
        def _on_message(self, bus, message):
            if message.has_name("cltts-utterance") and len(self.said()) == 1:
                self.pipeline.get_state(PATIENCE * Gst.SECOND)
                clock.set_calibration(0, hour, 1, 1)
            return super()._on_message(bus, message)

    with Stalling(f"clttsfilesrc location={book} model={TINY} ! fakesink name=sink") as pipeline:
        pipeline.pipeline.use_clock(clock)
        started = pipeline.play().finish().posted("cltts-started")
        assert [message["text"] for message in started] == SENTENCES
        assert started[1]["running-time"] < hour < started[2]["running-time"]


def find_type(path, env=None):
    output = command("gst-typefind-1.0", path, env=env).stdout.decode()
    return output.partition(" - ")[2].strip()


def make_zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def test_only_epub_and_ssml_are_recognised(tmp_path, book):
    with zipfile.ZipFile(book) as archive:
        disordered = {name: archive.read(name) for name in reversed(archive.namelist())}
    for path in book, make_zip(tmp_path / "unnamed", disordered):
        assert find_type(path) == "application/epub+zip"
    assert find_type(write(tmp_path / "a", b"<speak>Hi.</speak>")) == "application/ssml+xml"

    others = [
        make_zip(tmp_path / "shelf.zip", {"book.epub": book.read_bytes()}, zipfile.ZIP_STORED),
        make_zip(tmp_path / "score.mxl", {"META-INF/container.xml": "<a/>", "score.xml": "<a/>"}),
        make_zip(tmp_path / "a.docx", {"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}),
        write(tmp_path / "text.epub", b"This is about <speak> and application/epub+zip.\n" * 9),
        write(tmp_path / "a.xml", b'<?xml version="1.0"?><speakers><speak>A</speak></speakers>'),
        write(tmp_path / "a.html", b"<!DOCTYPE html><html><body><speak>Hi.</speak></body></html>"),
        write_subtitles(
            tmp_path / "a.srt", [(at, at + 1, "<speak>One.</speak>") for at in range(9)]
        ),
    ]
    without = {"GST_PLUGIN_PATH": "", "GST_REGISTRY": BUILD / "registry-without-cltts"}
    for path in others:
        assert find_type(path) == find_type(path, without) != ""
    assert b"libgstcltts-" not in command("ldd", BUILD / "gst/plugin/libgstclttstypes.so").stdout


@pytest.mark.parametrize("prefix", ["", "cltts+"])
def test_the_discoverer_needs_no_voice(tmp_path, prefix):
    path = books.make_epub(tmp_path / "a book.epub")
    with zipfile.ZipFile(path) as archive:
        package = archive.read("b/book.opf").decode()
    package = package.replace("<dc:title>", "<dc:language>en-GB</dc:language><dc:title>")
    uri = prefix + books.make_epub(path, **{"b/book.opf": package}).as_uri()
    words = "gst-discoverer-1.0", "--toc", "--verbose", "--timeout", PATIENCE, uri
    shown = command(*words, env={"CLTTS_MODELS": tmp_path, "LC_ALL": "C.UTF-8"}).stdout.decode()
    assert re.search(r"Duration: 0:00:1\d\.\d+\s+Seekable: yes", shown)
    assert re.findall(r"title: (.*)", shown)[:4] == [books.TITLE, *books.CHAPTERS]
    for line in f"artist: {books.AUTHOR}", "language code: en", "image/jpeg":
        assert line in shown


@PLAYERS
def test_bad_documents_give_clear_errors(kind, tmp_path, book):
    start = books.make_epub(tmp_path / "whole.epub").read_bytes()[:200]
    for path, prefix, words in (
        (write(tmp_path / "cut.epub", start), "", "again"),
        (write(tmp_path / "empty.ssml", b"<speak>     </speak>"), "", "nothing to say"),
        (write(tmp_path / "a.rtf", b"{\\rtf1 Hello}"), "cltts+", "pandoc"),
        (tmp_path / "missing.md", "cltts+", "No such file"),
        (tmp_path, "cltts+", "not a regular file"),
    ):
        with Player(kind, path, prefix).play() as player:
            assert words in player.wait().errors()[0]
    with Player(kind, book, model="nobody").play() as player:
        assert "cltts pull" in player.wait().errors()[0]


@pytest.fixture
def user(tmp_path):
    """The environment of a user whose default voice is the last that cltts.conf names."""
    (tmp_path / "cltts").mkdir()
    (tmp_path / "cltts/cltts.conf").write_text('Voice "gone"\nVoice "tiny-speakers#high"\n')
    return {"XDG_CONFIG_HOME": tmp_path, "CLTTS_MODELS": DATA / "store"}


def test_the_default_voice(user, tmp_path):
    expected = speak("One.", "voice-id=high", SPEAKERS).tobytes()
    page = write(tmp_path / "a.html", b'<html lang="en"><p>One.</p></html>')
    assert launch("fdsrc ! cltts ! fdsink", "One.", user).stdout == expected
    assert launch(f"clttsfilesrc location={page} loudness=0 ! fdsink", "", user).stdout == expected
    say = functools.partial(command, "cltts", "say", "One.", "-o", "-", env=user)
    assert say().stdout == say("--voice", "tiny-speakers#high").stdout != b""
    assert say("-m", "tiny-medium").stdout != say().stdout
    assert b"en_US-ljspeech-medium" in say("-m", "en_US-ljspeech-medium").stderr

    marked = rb"(\S+) .*\(default\)"
    assert re.findall(marked, command("cltts", "voices", env=user).stdout) == [b"tiny-speakers"]

    module = BUILD / "gst/speechd/sd_cltts"
    listed = command(module, stdin=b"INIT\nLIST VOICES\nQUIT\n", env=user).stdout.decode()
    assert re.search(r"200-(\S+)", listed)[1] == "tiny-speakers#high"

    for line, words in ('Voice "gone"', b'voice "gone", which is not'), ("Voic", b"conf, line 1"):
        (tmp_path / "cltts/cltts.conf").write_text(line)
        assert words in say().stderr and say("-m", "tiny-medium").returncode == 0


def test_c_example(user, book):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    words = ["env", *(f"{name}={value}" for name, value in user.items()), BUILD / "gst/highlight"]
    with subprocess.Popen([*words, book, "fakesink sync=true"], **pipes) as app:
        lines = iter(app.stdout.readline, "")
        assert [next(lines)[:9] for _ in CHAPTERS] == [f"Chapter {n + 1}" for n in range(5)]
        assert any("The [gate] was there." in line for line in lines)
        app.stdin.write("c 4\n")
        assert any("The gate [cost] 15 pounds." in line for line in lines)
        app.stdin.write("q\n")
        assert app.wait(PATIENCE) == 0
