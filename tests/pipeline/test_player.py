"""Spoken subtitles in playbin and playbin3.

The film is silent, so all sound is speech, and should be what cltts alone makes of each cue. The
players have no clock: the audio sink takes a few seconds of film, and waits for the next action.
"""

import random
import threading

import numpy as np
import pytest

from media import ffmpeg
from support import PATIENCE, RATE, TINY, Gst, Log, Pipeline, speak, wait_until, write_subtitles

SECONDS, STRETCH = 60, 5
TRACKS = {
    "One.": [1 + 2 * i for i in range(29)],
    "Two.": [0.5 + 3 * i for i in range(19)],
    "Six.": [1.25 + 2.5 * i for i in range(23)],
}
EAR = "audioconvert ! audio/x-raw,format=F32LE,channels=1 ! fakesink name=ear"
SEEK = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
PLAYERS = pytest.mark.parametrize("kind", ["playbin", "playbin3"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """film.mkv has the first two tracks, and 2.srt is the third."""
    home = tmp_path_factory.mktemp("player")
    for index, (text, starts) in enumerate(TRACKS.items()):
        write_subtitles(home / f"{index}.srt", [(start, start + 1.5, text) for start in starts])
    picture = f"-f lavfi -i color=s=64x48:r=5:d={SECONDS}"
    codecs = f"-c:v mjpeg -c:a flac -frame_size 1024 -t {SECONDS}"
    inputs = f"{picture} -f lavfi -i anullsrc=r={RATE}:cl=mono -i {home}/0.srt -i {home}/1.srt"
    ffmpeg(*f"{inputs} -map 0 -map 1 -map 2 -map 3 {codecs} {home}/film.mkv".split())
    ffmpeg(*f"{picture} -f lavfi -i sine=r={RATE} {codecs} {home}/plain.mkv".split())
    return home


class Player(Pipeline):
    def __init__(self, kind, film, properties="", filters="audio-filter=clttsduck"):
        super().__init__(f"{kind} uri={film.as_uri()} video-sink=fakesink {filters} {properties}")
        self.kind, self.sink = kind, Gst.ElementFactory.make("clttssink")
        self.sink.set_properties(model=str(TINY), keep_alive=0)
        audio = Gst.parse_bin_from_description(EAR, True)
        self.pipeline.set_properties(text_sink=self.sink, audio_sink=audio)
        self.pipeline.use_clock(None)
        self.heard, self.limit, self.changed = [], STRETCH, threading.Condition()
        self.is_flushing, self.expected = False, []
        ear = audio.get_by_name("ear")
        ear.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, self._hear)
        ear.get_static_pad("sink").add_probe(Gst.PadProbeType.EVENT_FLUSH, self._flush)

    def __exit__(self, *_):
        self.expected = []
        self.allow(np.inf)
        super().__exit__()

    def _flush(self, _pad, info):
        with self.changed:
            self.is_flushing = info.get_event().type == Gst.EventType.FLUSH_START
            self.heard, self.limit = [], STRETCH
            self.changed.notify_all()
        return Gst.PadProbeReturn.OK

    def _hear(self, pad, info):
        buffer = info.get_buffer()
        segment = pad.get_sticky_event(Gst.EventType.SEGMENT, 0).parse_segment()
        time = (buffer.pts - segment.start + segment.time) / Gst.SECOND
        with self.changed:
            self.heard.append((time, np.frombuffer(buffer.extract_dup(0, buffer.get_size()), "f4")))
            self.changed.wait_for(lambda: self.is_flushing or self._length() < self.limit)
        return Gst.PadProbeReturn.OK

    def _length(self):
        return sum(len(samples) for _, samples in self.heard) / RATE

    def allow(self, limit):
        with self.changed:
            self.limit = limit
            self.changed.notify_all()

    def listen(self):
        """Returns the time of the first sample since the last seek, and all samples."""
        wait_until(lambda: self._length() >= self.limit or self.errors())
        assert self.errors() == []
        return self.heard[0][0], np.concatenate([samples for _, samples in self.heard])

    def seek(self, time, rate=1):
        start = Gst.SeekType.SET, round(time * Gst.SECOND)
        assert self.pipeline.seek(rate, Gst.Format.TIME, SEEK, *start, Gst.SeekType.NONE, 0)

    def pause_briefly(self):
        # The picture is not held back with the sound, so it has no next frame to preroll with.
        self.pipeline.get_property("video-sink").set_property("async", False)
        self.pipeline.set_state(Gst.State.PAUSED)
        self.allow(4 * STRETCH)
        assert self.pipeline.get_state(PATIENCE * Gst.SECOND).state == Gst.State.PAUSED
        self.play()

    def keep_sound_behind(self, taken):
        """On a busy machine, the sound's thread could overtake a cue. `taken` tells if it came."""

        def hold(pad, info):
            time = info.get_buffer().pts / Gst.SECOND
            for cue in (cue for cue in self.expected if 0 <= cue - time < 0.1):
                wait_until(
                    lambda cue=cue: taken(cue) or self.is_flushing or cue not in self.expected
                )
            return Gst.PadProbeReturn.OK

        duck = self.pipeline.get_property("audio-filter")
        duck.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, hold)

    def choose_track(self, index):
        if self.kind == "playbin":
            self.pipeline.set_property("current-text", index)
            return
        found = self.of_type(Gst.MessageType.STREAM_COLLECTION)[-1].parse_stream_collection()
        streams = [found.get_stream(i) for i in range(found.get_size())]
        texts = [s for s in streams if s.get_stream_type() == Gst.StreamType.TEXT]
        chosen = [s for s in streams if s not in texts] + [texts[index]]
        self.pipeline.send_event(Gst.Event.new_select_streams([s.get_stream_id() for s in chosen]))


def assert_speaks(heard, text, since=0):
    """Each cue that lies inside is heard whole and within 5 ms, with silence between the cues."""
    start, samples = heard
    speech, count = np.trim_zeros(speak(text)), 0
    for cue in TRACKS[text]:
        first, last = (round((cue + offset - start) * RATE) for offset in (-0.4, 1.5))
        if first < since * RATE or last > len(samples):
            continue
        onset = np.flatnonzero(samples[first:last])
        assert len(onset) > 0, f"the cue at {cue} s is silent"
        assert onset[0] / RATE == pytest.approx(0.4, abs=0.005), cue
        np.testing.assert_allclose(np.trim_zeros(samples[first:last]), speech, atol=1e-4)
        count += 1
    assert count > 0


@PLAYERS
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in (1, 2, 3))])
@pytest.mark.parametrize("is_external", [False, pytest.param(True, marks=pytest.mark.long)])
def test_random_actions(folder, kind, seed, is_external):
    choices = random.Random(f"{kind} {seed} {is_external}")
    film = folder / ("film.mkv" if not is_external else "silent.mkv")
    if is_external and not film.exists():
        ffmpeg("-i", folder / "film.mkv", "-c", "copy", "-sn", film)
    external = f"suburi={(folder / '2.srt').as_uri()}" if is_external else ""
    text = "Six." if is_external else "One."
    actions = ["seek", "mute", "pause"] + ["track"] * (not is_external)
    with Log("clttssubparse") as log, Player(kind, film, external) as player:
        player.keep_sound_behind(lambda cue: log.count(f"took the cue at {round(cue * 1000)} ms"))
        player.expected = TRACKS[text]
        assert_speaks(player.play().listen(), text)
        for _ in range(6):
            action = choices.choice(actions)
            start, player.expected = choices.uniform(0, 30), []
            if not is_external:
                log.lines.clear()
            player.seek(start, choices.choice([0.5, 1, 1, 1.5, 2]))
            player.expected = [cue for cue in TRACKS[text] if cue > start + 0.2]
            assert_speaks(player.listen(), text)
            if action == "mute":
                player.sink.set_property("mute", True)
                player.allow(2 * STRETCH)
                assert not player.listen()[1][(STRETCH + 3) * RATE :].any()
                player.sink.set_property("mute", False)
            elif action == "track":
                text = "Two." if text == "One." else "One."
                player.expected = [cue for cue in TRACKS[text] if cue > start + 13]
                player.choose_track(list(TRACKS).index(text))
            elif action == "pause":
                player.pause_briefly()
            player.allow(4 * STRETCH)
            assert_speaks(player.listen(), text, {"mute": 13, "track": 13}.get(action, 0))
        assert player.warnings() == []


@PLAYERS
def test_film_without_subtitles_is_untouched(folder, kind):
    def play(filters):
        with Player(kind, folder / "plain.mkv", filters=filters) as player:
            player.play().listen()
            player.seek(50)
            player.listen()
            player.allow(np.inf)
            return player.finish().heard, player.warnings()

    (ours, warnings), (usual, _) = play("audio-filter=clttsduck"), play("")
    assert warnings == [] and [time for time, _ in ours] == [time for time, _ in usual]
    assert all(np.array_equal(a[1], b[1]) for a, b in zip(ours, usual, strict=True))


def test_subtitles_are_also_shown(folder):
    shown = []
    with Player("playbin3", folder / "film.mkv") as player:
        overlay = Gst.ElementFactory.make("textoverlay", "subtitles")
        overlay.connect("notify::text", lambda *_: shown.append(overlay.get_property("text")))
        player.pipeline.set_property("video-filter", overlay)
        player.play().listen()
    assert shown[:3] == ["One.", "", "One."]


@pytest.mark.long
def test_missing_duck_is_named(folder):
    with Player("playbin3", folder / "film.mkv", filters="") as player:
        wait_until(player.play().warnings)
        assert "audio-filter=clttsduck" in player.warnings()[0]


def test_playbin_does_not_make_a_file_live(folder):
    """A live cltts would keep to the clock from before a seek."""
    with Pipeline(f"playbin uri={(folder / 'film.mkv').as_uri()} video-sink=fakesink") as player:
        text = Gst.parse_bin_from_description(
            f"cltts name=tts model={TINY} keep-alive=0 ! fakesink", True
        )
        player.pipeline.set_properties(text_sink=text, audio_sink=Gst.parse_launch("fakesink"))
        wait_until(player.play().said)
        query = Gst.Query.new_latency()
        assert text.get_by_name("tts").get_static_pad("src").query(query)
        assert not query.parse_latency().live


def test_seek_replays_the_last_cue_of_a_track(folder):
    source = f"filesrc location={folder}/film.mkv ! matroskademux name=in in.subtitle_0 ! queue"
    with Pipeline(f"{source} ! clttssubparse ! cltts model={TINY} ! fakesink") as pipeline:
        pipeline.play().finish()
        for _ in range(2):
            pipeline.messages.clear()
            assert pipeline.pipeline.seek_simple(Gst.Format.TIME, SEEK, 56_800 * Gst.MSECOND)
            assert pipeline.finish().said() == ["One."]


@pytest.mark.parametrize("rate", [0.5, 2])
def test_voice_pad_keeps_its_place_at_any_rate(folder, rate):
    with Pipeline(
        f"clttsduck name=duck ! audioconvert ! audio/x-raw,format=F32LE ! fakesink name=sink"
        f" filesrc location={folder}/film.mkv ! decodebin ! audioconvert ! duck.sink"
        f" filesrc location={folder}/1.srt ! clttssubparse ! cltts model={TINY} ! duck.voice"
    ) as pipeline:
        pipeline.pipeline.set_state(Gst.State.PAUSED)
        pipeline.pipeline.get_state(Gst.CLOCK_TIME_NONE)
        start, stop = ((Gst.SeekType.SET, time * Gst.SECOND) for time in (20, 30))
        assert pipeline.pipeline.seek(rate, Gst.Format.TIME, SEEK, *start, *stop)
        samples = pipeline.play().finish().samples()
        assert pipeline.buffers["sink"][0].pts == 20 * Gst.SECOND
    sounding = np.flatnonzero(samples) / RATE + 20
    onsets = sounding[np.diff(sounding, prepend=0) > 0.5]
    assert onsets == pytest.approx([21.5, 24.5, 27.5], abs=0.02)
    # The sink plays `rate` times as fast, so the speech is heard at its usual speed.
    length = sounding[sounding < 24].max() - 21.5
    assert length == pytest.approx(rate * len(speak("Two.")) / RATE, abs=0.05)
