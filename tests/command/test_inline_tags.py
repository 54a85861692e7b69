"""What clients write inline, and dialogues. The reference is the element, given SSML."""

import base64
import json
import random

import pytest
from elevenlabs import DialogueInput, ElevenLabs
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop

from serving import Server
from support import KOKORO, RATE, SPEAKERS, TINY, Pipeline, Relevelled, command, speak_s16
from test_elevenlabs_socket import Agent
from test_wyoming import Peer

SECOND = f"{SPEAKERS}#2"


@pytest.fixture(scope="module")
def server():
    models = "--model", TINY, "--model", SPEAKERS, "--model", KOKORO
    with Server(*models, "--alias", "bob=tiny-speakers#2") as running:
        yield running


def ssml(text, model=TINY, rate=RATE):
    source = "appsrc name=src caps=application/ssml+xml"
    element = f'cltts loudness=-18 model={model} speaker-map="speakers,bob=\\"{SECOND}\\""'
    sink = f"audio/x-raw,format=S16LE,rate={rate} ! fakesink name=sink"
    with Pipeline(f"{source} ! {element} ! {sink}") as pipeline:
        return pipeline.play().push(text, end=True).finish().samples(dtype="int16").tobytes()


def elevenlabs(server, text):
    route = f"/v1/text-to-speech/alloy/stream?output_format=pcm_{RATE}"
    return server.call(route, {"text": text}).read()


ELEVENLABS = [
    ('One.<break time="1.5s" /> Two.', None),
    ('A <phoneme alphabet="ipa" ph="kˈæt">dog</phoneme> ran.', None),
    (
        '<phoneme alphabet="cmu-arpabet" ph="B AH1 T ER0">Jam</phoneme> now.',
        '<phoneme ph="bˈʌtɚ">Jam</phoneme> now.',
    ),
    ("[laughs] It is [Sighs deeply] fine.", "It is fine."),
    ("See [the page](https://example.org).", "See the page."),
    (
        '<think>A <break time="9s"/></think># One\n**Two** & 3 < 4.',
        "<s>One</s> Two &amp; 3 &lt; 4.",
    ),
]


@pytest.mark.parametrize(("text", "meaning"), ELEVENLABS)
def test_elevenlabs_tags(server, text, meaning):
    assert elevenlabs(server, text) == ssml(meaning or text)


def test_tags_may_be_split_over_messages(server):
    text = 'One.<break time="0.5s" /> [sighs] A <phoneme ph="kˈæt">dog</phoneme>.'
    expected = elevenlabs(server, text)
    rng = random.Random(1)
    with Agent(server.url) as agent:
        for context in "abc":
            cuts = [0, *sorted(rng.sample(range(1, len(text)), 12)), len(text)]
            for start, end in zip(cuts, cuts[1:], strict=False):
                agent.send(text=text[start:end], context_id=context)
            assert agent.send(context_id=context, close_context=True).hear(context) == expected
            assert agent.characters(context).strip() == text


def test_flush_inside_a_tag_leaves_the_tag_whole(server):
    with Agent(server.url, query="auto_mode=true") as agent:
        agent.send(text='One.<break time="1.', context_id="a")
        audio = agent.send(text='5s"/>Two.', context_id="a", close_context=True).hear("a")
    assert len(audio) == len(ssml('One.<break time="1.5s"/>Two.'))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("One. [pause:1.5s] Two.", 'One.<break time="1.5s"/> Two.'),
        ("One[PAUSE:300ms] two.", 'One<break time="300ms"/> two.'),
        ("A [dog](/kˈAt/) ran.", 'A <phoneme alphabet="x-kokoro" ph="kˈAt">dog</phoneme> ran.'),
        (
            "A. [rate:1.5] B. [voice:af_nova(2)+bf_emma] C. [rate:2] D. [voice:me] E.",
            'A.<prosody rate="1.5">B.</prosody><voice name="af_nova(2)+bf_emma">C.'
            '<prosody rate="2">D.</prosody></voice><voice name="bob">E.</voice>',
        ),
    ],
)
def test_kokoro_fastapi_tags(server, text, meaning):
    members = {"allow_voice_tags": True, "voice_aliases": {"me": "bob"}}
    audio = server.speech(text, model="kokoro", stream=False, **members).read()
    assert audio == Relevelled(ssml(meaning, KOKORO, 24000))


def test_tags_count_only_on_their_own_routes(server):
    foreign = 'A <break time="2s"/> [laughs] [voice:bob] [rate:2] b.'
    assert server.speech(foreign).read() == speak_s16(foreign, rate=24000)
    foreign = 'A [pause:2s] <prosody rate="2">b.'
    assert elevenlabs(server, foreign) == speak_s16(foreign)
    with (peer := Peer(server)).file:
        assert peer.send(Synthesize("A [pause:2s].")).hear() == speak_s16("A [pause:2s].")


def test_ssml_where_a_request_says_so(server):
    text = '<speak><prosody rate="2">One.</prosody>'
    text += '<voice name="bob"><sub alias="Two">2b</sub>.</voice></speak>'
    assert server.speech(text, ssml=True).read() == ssml(text, rate=24000)
    with Agent(server.url, query="enable_ssml_parsing=true") as agent:
        assert agent.speak("a", text).hear("a") == ssml(text)
    with (peer := Peer(server)).file:
        assert peer.send(Synthesize(text, text_format="ssml")).hear() == ssml(text)
        pieces = SynthesizeChunk(text[:15]), SynthesizeChunk(text[15:])
        peer.send(SynthesizeStart(text_format="ssml"), *pieces, SynthesizeStop())
        assert peer.hear() == ssml(text)


def test_text_can_name_only_what_is_served():
    with Server("--model", TINY) as server:
        text = '<voice name="tiny-speakers">One.</voice>'
        assert server.speech(text, ssml=True).read() == speak_s16("One.", rate=24000)
        assert server.speech("[voice:tiny-speakers] A.", allow_voice_tags=True).status == 400
        assert server.metric("cltts_engines") == 1


def test_hours_of_pauses_are_refused(server):
    body = {"text": 'A.<break time="60s"/>' * 130}
    response = server.call("/v1/text-to-speech/alloy?output_format=pcm_8000", body)
    assert response.status == 400 and b"pauses" in response.read()


LINES = [("alloy", "One here."), ("bob", "[sighs] Two."), ("alloy", "Three.")]
DIALOGUE = 'One here. <voice name="bob">Two.</voice> Three.'


def test_dialogue_through_elevenlabs_client(server):
    api = ElevenLabs(api_key="unused", base_url=server.url).text_to_dialogue
    inputs = [DialogueInput(voice_id=voice, text=text) for voice, text in LINES]
    request = {"inputs": inputs, "model_id": "eleven_v3", "output_format": f"pcm_{RATE}"}
    assert b"".join(api.convert(**request)) == Relevelled(ssml(DIALOGUE))
    assert b"".join(api.stream(**request)) == ssml(DIALOGUE)

    reply = api.convert_with_timestamps(**request)
    assert base64.b64decode(reply.audio_base_64) == Relevelled(ssml(DIALOGUE))
    characters = "".join(reply.alignment.characters)
    found = [
        (part.voice_id, characters[part.character_start_index : part.character_end_index].strip())
        for part in reply.voice_segments
    ]
    assert found == LINES
    streamed = [part for r in api.stream_with_timestamps(**request) for part in r.voice_segments]
    assert {part.dialogue_input_index for part in streamed} == {0, 1, 2}


@pytest.mark.parametrize(
    "inputs", [None, [], [{"text": "A."}], [{"voice_id": "bob"}], [{"text": "A", "voice_id": "x"}]]
)
def test_wrong_dialogue(server, inputs):
    assert server.call("/v1/text-to-dialogue", {"inputs": inputs}).status == 400


@pytest.mark.parametrize("route", ["stream-input", "multi-stream-input"])
def test_dialogue_socket_has_times_that_both_frameworks_read_alike(server, route):
    """LiveKit adds the audio up to find where a message starts, and pipecat the characters."""
    with Agent(server.url, route, dialogue=True) as agent:
        agent.send(context_id="a", voices=["alloy", "bob"]).send(context_id="a", keep_alive=True)
        for voice, text in LINES:
            agent.send(context_id="a", inputs=[{"voice_id": voice, "text": text}])
        agent.send(close_socket=True)
        audio, text, starts, clock = b"", "", [], 0
        while not (message := json.loads(agent.socket.recv())).get("is_final"):
            times = message["alignment"]["char_start_times_ms"]
            assert clock == len(audio) * 1000 // (2 * RATE)
            text += "".join(message["alignment"]["chars"])
            starts += [clock + time for time in times]
            clock += times[-1] + message["alignment"]["char_durations_ms"][-1]
            audio += base64.b64decode(message["audio"] or "")
    assert audio == ssml(DIALOGUE) and text.split() == ["One", "here.", "[sighs]", "Two.", "Three."]
    assert message.get("context_id") == ("a" if "multi" in route else None)

    inputs = [{"voice_id": voice, "text": text} for voice, text in LINES]
    whole = json.load(server.call("/v1/text-to-dialogue/with-timestamps", {"inputs": inputs}))
    seconds = whole["alignment"]["character_start_times_seconds"][-len("Three.")]
    assert starts[text.index("Three")] == pytest.approx(seconds * 1000, abs=2)


@pytest.mark.parametrize(
    ("members", "options"),
    [
        ({}, ["-m", KOKORO]),
        ({"language": "b"}, ["-m", KOKORO, "--language", "en-GB"]),
        ({"model": "tiny-medium"}, ["-m", TINY]),
    ],
)
def test_phonemize_agrees_with_the_command(server, members, options):
    text = "The car costs $5. Read it."
    checked = json.loads(command("cltts", "check", "--json", *options, text).stdout)["sentences"]
    steps = server.metric("cltts_steps_total")
    reply = json.load(server.call("/dev/phonemize", {"text": text, **members}))
    assert reply == {"phonemes": " ".join(one["phonemes"] for one in checked), "tokens": []}
    assert "f" in reply["phonemes"]
    assert server.call("/dev/phonemize", {"text": "Привет.", **members}).status == 400
    assert server.metric("cltts_steps_total") == steps
