"""Streamed Kokoro against exact Kokoro, on the published weights with the library's table.

The table was fitted on none of these sentences, and on none of these blends.
"""

import numpy as np
import pytest

from hearing import error_rate, hear
from kokoro_voices import VOICE
from support import SENTENCES, Log, speaker

pytestmark = [pytest.mark.long, pytest.mark.timeout(1500)]

RATE = 24000
ENGLISH = [
    ("Yes.", VOICE),
    ("Not just yet.", "jf_alpha"),
    ("Thank you very much indeed.", "jf_nezumi"),
    (SENTENCES[0], VOICE),
    (SENTENCES[1], "jf_gongitsune"),
    (SENTENCES[6], "jf_tebukuro"),
    (SENTENCES[8], "jm_kumo+jf_alpha"),
    (SENTENCES[11], "jf_nezumi(2)+jf_tebukuro+jm_kumo"),
    (SENTENCES[14], "jm_kumo(5)+jf_gongitsune"),
    (", ".join(line[:-1] for line in SENTENCES[2:6]) + ".", VOICE),
]
OTHERS = [
    ("Mañana vamos a la playa con los niños, si no llueve por la tarde.", "jf_alpha", "es"),
    ("Nous allons passer les vacances à la campagne.", "jm_kumo+jf_nezumi", "fr"),
    ("Domani andiamo al mare con i bambini.", "jf_gongitsune", "it"),
    ("Eu gosto muito de viajar com a minha família.", VOICE, "pt"),
]


def speak_both_ways(model, text, voice, language):
    """Returns the exact samples, the streamed ones, and whether those were made in chunks."""
    clips = []
    for mode in "off", "on":
        properties = f'voice-id="{voice}" language-code={language} low-latency={mode}'
        with Log("clttsengine") as log, speaker(f"{properties} sentence-pause=0", model) as tts:
            # Low latency would cut the first sentence of a turn, so a word goes before it.
            samples = tts.play().push(f"No. {text}", end=True).finish().samples()
            opening, sentence = tts.posted("cltts-utterance")
        assert sentence["text"] == text
        clips.append(samples[round(opening["actual-duration"] * RATE / 1e9) :])
    assert len(clips[0]) == len(clips[1])
    return *clips, log.count("is generated in chunks") > 0


def compare(exact, streamed):
    """Returns wide-band PESQ, which is 4.64 for equal clips, and the change of level in dB."""
    from pesq import pesq
    from scipy.signal import resample_poly

    score = pesq(16000, *(resample_poly(clip, 16000, RATE) for clip in (exact, streamed)), "wb")
    return score, 10 * np.log10(np.sum(streamed**2) / np.sum(exact**2))


@pytest.fixture(scope="module")
def clips(published_kokoro):
    cases = [(*case, "en-US") for case in ENGLISH] + OTHERS
    with speaker(f"voice-id={VOICE}", published_kokoro) as keeps_loaded:
        keeps_loaded.play()
        return [speak_both_ways(published_kokoro, *case) for case in cases]


def test_all_but_the_shortest_pieces_stream(clips):
    for exact, streamed, in_chunks in clips:
        assert in_chunks or (len(exact) < 1.5 * RATE and np.array_equal(exact, streamed))


def test_streams_sound_as_the_exact_sentences_do(clips):
    scores, levels = np.array([compare(*clip[:2]) for clip in clips if clip[2]]).T
    print(f"PESQ {scores.round(2)}, levels {levels.round(1)} dB")
    assert np.median(scores) >= 4.3 and scores.min() >= 3.9
    assert np.abs(levels).max() <= 1.2


@pytest.mark.parametrize("weight", [8, 20, 40])
def test_subtracted_voice_is_exact_or_close(published_kokoro, weight):
    voice = f"jm_kumo({weight})-jf_gongitsune"
    score, level = compare(*speak_both_ways(published_kokoro, SENTENCES[14], voice, "en-US")[:2])
    print(f"PESQ {score:.2f}, level {level:.1f} dB")
    assert score >= 3.9 and abs(level) <= 1.2


def test_streams_are_as_intelligible(clips):
    texts = [text for text, _ in ENGLISH]
    exact, streamed = (
        error_rate(texts, (hear(clip[way], RATE) for clip in clips[: len(texts)])) for way in (0, 1)
    )
    print(f"word error rate: exact {exact:.1%}, streamed {streamed:.1%}")
    assert streamed <= exact + 0.02
