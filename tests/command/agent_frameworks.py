"""Speaks through LiveKit's or pipecat's own ElevenLabs plugin, and prints what came as JSON.

Usage: agent_frameworks.py CLIENT URL TOKEN...
It runs in the environment of requirements-agents.txt, so it imports nothing of the tests.
"""

import asyncio
import base64
import json
import sys
from unittest.mock import Mock

import aiohttp

WAYS = {
    "socket": {},
    "http": {"streamed": False},
    "interrupted": {"barge_in": True},
    "dialogue": {"dialogue": True},
    "dialogue-http": {"dialogue": True, "streamed": False},
    "overlapped": {"overlap": True},
}


def describe(audio, rate, words):
    return {"audio": base64.b64encode(b"".join(audio)).decode(), "rate": rate, "words": words}


async def livekit(session, url, tokens, streamed=True, barge_in=False, dialogue=False):
    from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
    from livekit.plugins import elevenlabs

    model = {"model": "eleven_v3"} if dialogue else {}
    tts = elevenlabs.TTS(api_key="secret", base_url=f"{url}/v1", http_session=session, **model)
    assert tts.capabilities.streaming and tts.capabilities.aligned_transcript
    assert await tts.list_voices()
    if barge_in:
        async with tts.stream() as old:
            old.push_text("Nobody will hear the end of this sentence. " * 30)
            await anext(old)
    async with tts.stream() if streamed else tts.synthesize("".join(tokens)) as stream:
        if streamed:
            for token in tokens:
                stream.push_text(token)
                await asyncio.sleep(0.02)
            stream.end_input()
        frames = [event.frame async for event in stream]
    await tts.aclose()
    timed = [word for frame in frames for word in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, [])]
    words = [(word.strip(), word.start_time) for word in timed if word.strip()]
    return describe([bytes(frame.data) for frame in frames], frames[0].sample_rate, words)


async def pipecat(
    session, url, tokens, streamed=True, barge_in=False, overlap=False, dialogue=False
):
    # pipecat imports its resampler, but has no use for it while it gets the rate that it asks for.
    sys.modules["pipecat_resampler"] = Mock(Resampler=object, StreamResampler=object)
    from pipecat.frames import frames
    from pipecat.services.elevenlabs.dialogue.tts import ElevenLabsDialogueTTSService
    from pipecat.services.elevenlabs.tts import ElevenLabsHttpTTSService, ElevenLabsTTSService
    from pipecat.tests.utils import SleepFrame, run_test

    if dialogue:
        settings = ElevenLabsDialogueTTSService.Settings(voice="alloy")
        tts = ElevenLabsDialogueTTSService(
            api_key="secret", url=url.replace("http", "ws"), settings=settings
        )
    elif streamed:
        tts = ElevenLabsTTSService(api_key="secret", url=url.replace("http", "ws"))
    else:
        tts = ElevenLabsHttpTTSService(api_key="secret", base_url=url, aiohttp_session=session)
    sent = []
    if barge_in:
        old = frames.LLMTextFrame("Nobody will hear the end of this sentence. " * 30)
        sent += [frames.LLMFullResponseStartFrame(), old, SleepFrame(1)]
        sent += [frames.InterruptionFrame(), SleepFrame(0.5)]
    if overlap:
        sent += [frames.TTSSpeakFrame("".join(tokens)), frames.TTSSpeakFrame("Next.")]
    else:
        sent += [frames.LLMFullResponseStartFrame(), *map(frames.LLMTextFrame, tokens)]
        sent += [frames.LLMFullResponseEndFrame()]
    sent += [SleepFrame(8)]
    down, up = await run_test(tts, frames_to_send=sent, start_timeout=30)
    assert not [frame.error for frame in up if isinstance(frame, frames.ErrorFrame)]

    starts = [i for i, frame in enumerate(down) if isinstance(frame, frames.TTSStartedFrame)]
    turn = down[starts[0] : starts[1]] if overlap else down[starts[-1] :]
    audio = [frame for frame in turn if isinstance(frame, frames.TTSAudioRawFrame)]
    timed = [frame for frame in down if isinstance(frame, frames.TTSTextFrame)]
    timed = [frame for frame in timed if frame.context_id == audio[0].context_id]
    words = [(frame.text.strip(), (frame.pts - timed[0].pts) / 1e9) for frame in timed]
    return describe([frame.audio for frame in audio], audio[0].sample_rate, words)


async def main(client, url, *tokens):
    framework, _, way = client.partition("-")
    speak = {"livekit": livekit, "pipecat": pipecat}[framework]
    async with aiohttp.ClientSession() as session:
        print(json.dumps(await speak(session, url, tokens, **WAYS[way])))


asyncio.run(main(*sys.argv[1:]))
