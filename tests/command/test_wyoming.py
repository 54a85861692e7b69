"""Wyoming, through PyPI's `wyoming`, as Home Assistant speaks it."""

import pytest
from wyoming.audio import AudioChunk, AudioStart
from wyoming.error import Error
from wyoming.event import Event, read_event, write_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from editing import copy_voice
from serving import LONG_TEXT, Server
from support import RATE, SPEAKERS, TINY, VOXCPM2, speak_s16, wait_until


class Peer:
    def __init__(self, server):
        with server.connect(server.wyoming_port) as connection:
            self.file = connection.makefile("rwb")

    def send(self, *messages):
        for message in messages:
            write_event(message if isinstance(message, Event) else message.event(), self.file)
        return self

    def read(self):
        return read_event(self.file)

    def hear(self):
        start = AudioStart.from_event(self.read())
        self.format = start.rate, start.width, start.channels
        audio = b""
        while (event := self.read()).type != "audio-stop":
            audio += AudioChunk.from_event(event).audio
        return audio


@pytest.fixture
def peer(server):
    client = Peer(server)
    yield client
    client.file.close()


def test_describe(peer):
    [program] = Info.from_event(peer.send(Describe()).read()).tts
    assert program.installed and program.supports_synthesize_streaming
    voices = {voice.name: voice for voice in program.voices}
    assert list(voices) == ["tiny-medium", "tiny-speakers", "2", "2#version-1"]
    assert len(voices["tiny-speakers"].speakers) > 1 and "de" in voices["2"].languages
    assert Pong.from_event(peer.send(Event("unknown", {}, b"x"), Ping("a")).read()).text == "a"


def test_requests_are_answered_in_order(peer):
    voices = [
        None,
        SynthesizeVoice("tiny-speakers", speaker="2"),
        SynthesizeVoice(language="de-DE"),
    ]
    peer.send(*(Synthesize("Né là.", voice) for voice in voices), Synthesize(""))
    assert (peer.hear(), peer.format) == (speak_s16("Né là."), (RATE, 2, 1))
    assert peer.hear() == speak_s16("Né là.", "voice-id=2", SPEAKERS)
    assert peer.hear() == speak_s16("Né là.", model=VOXCPM2)
    assert not any(peer.hear())


def test_stream_speaks_early_and_only_once(peer):
    peer.send(SynthesizeStart(), SynthesizeChunk("It costs $1"), SynthesizeChunk("2. And th"))
    assert peer.file.peek(1)
    text = "It costs $12. And then some."
    peer.send(SynthesizeChunk("en some."), Synthesize(text), SynthesizeStop())
    assert peer.hear() == speak_s16(text)
    assert peer.read().type == "synthesize-stopped"
    assert peer.send(Synthesize("One.")).hear() == speak_s16("One.")


def test_stream_without_chunks_loses_no_text(peer):
    assert peer.send(SynthesizeStart(), Synthesize("One."), SynthesizeStop()).hear() == speak_s16(
        "One."
    )


def test_data_in_the_header_and_a_byte_at_a_time(peer):
    for byte in b'{"type": "synthesize", "data": {"text": "One."}}\n':
        peer.file.write(bytes([byte]))
        peer.file.flush()
    assert peer.hear() == speak_s16("One.")


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        ([Synthesize("A.", SynthesizeVoice(str(TINY)))], "400"),
        ([Synthesize("A.", text_format="html")], "400"),
        ([Synthesize("Привет.")], "400"),
        ([SynthesizeStart(), SynthesizeChunk("Привет."), SynthesizeStop()], "400"),
        ([Event("synthesize")], "400"),
        ([SynthesizeChunk("A.")], "400"),
        ([SynthesizeStart(), SynthesizeStart()], "400"),
        ([SynthesizeStart(), *[SynthesizeChunk(" " * 15000)] * 2], "413"),
        ([Event("audio-chunk", {}, bytes(3_000_000))], "413"),
    ],
)
def test_error_ends_the_session(peer, messages, code):
    assert Error.from_event(peer.send(*messages).read()).code == code
    assert peer.read() is None


def test_disconnect_and_drain():
    text = LONG_TEXT[:610]
    with Server("--model", TINY) as server:
        leaving, staying, idle = (Peer(server) for _ in range(3))
        leaving.send(Synthesize(LONG_TEXT)).read()
        leaving.file.close()
        wait_until(lambda: server.metric("cltts_requests_total", protocol="wyoming", code="499"))
        assert staying.send(Synthesize(text)).file.peek(1)
        server.process.terminate()
        assert staying.hear() == speak_s16(text)
        assert staying.read() is idle.read() is None and server.process.wait() == 0


def test_language_reaches_a_model_that_speaks_any(peer):
    audio = peer.send(Synthesize("Es sind 25.", SynthesizeVoice(language="de-DE"))).hear()
    assert audio == speak_s16("Es sind 25.", "language-code=de-DE", VOXCPM2)
    assert audio != speak_s16("Es sind 25.", "language-code=en", VOXCPM2)


def test_language_is_found_by_any_of_its_codes_or_refused(tmp_path):
    norwegian = copy_voice(tmp_path, language={"code": "no_NO"}, espeak={"voice": "nb"})
    with Server("--model", TINY, "--model", norwegian) as server, (peer := Peer(server)).file:
        audio = peer.send(Synthesize("Hei 21.", SynthesizeVoice(language="nb"))).hear()
        assert audio == speak_s16("Hei 21.", model=norwegian) != speak_s16("Hei 21.")
        refusal = peer.send(Synthesize("Hallo.", SynthesizeVoice(language="de"))).read()
        assert "language" in Error.from_event(refusal).text
