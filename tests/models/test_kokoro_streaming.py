"""Kokoro's generator as a stream, on the tiny model with a table that is fitted here."""

import shutil

import numpy as np
import pytest

from fit_kokoro_statistics import make_table
from kokoro_stages import snr
from kokoro_support import read_voice
from make_kokoro import Shape, write_model
from support import KOKORO, SENTENCES, Log, agent, error_of, launch, speak, speaker, wait_until

# Low latency cuts a turn's first sentence at a clause, and this one has none.
TEXT = SENTENCES[0]
STREAMED = "low-latency=on"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = shutil.copytree(KOKORO, tmp_path_factory.mktemp("streaming") / "kokoro")
    for name in "ef_dora", "ff_siwis", "jm_kumo":
        (folder / "voices" / f"{name}.bin").unlink()
    # A real voice changes slowly from row to row, and the tiny model's rows are all random.
    for path in (folder / "voices").iterdir():
        table = read_voice(folder, path.stem)
        np.tile(table[0], (len(table), 1)).tofile(path)
    table = make_table(folder, tmp_path_factory.mktemp("pieces"), 24, Shape().style, rank=12)
    (folder / "statistics.bin").write_bytes(table)
    return folder


def speak_and_watch(properties, model):
    """Returns the samples, the words, and whether the generator ran in chunks."""
    with Log("clttsengine") as log, speaker(properties, model) as pipeline:
        samples = pipeline.play().push(TEXT, end=True).finish().samples()
        words = pipeline.posted("cltts-started")[0]["words"]
    assert log.count("is generated") == 1
    return samples, words, log.count("is generated in chunks") == 1


# The three random voices are far apart, so the table knows less of what lies between them.
@pytest.mark.parametrize(("voice", "decibels"), [("af_heart", 20), ("af_heart+af_nova", 12)])
def test_low_latency_streams_nearly_the_exact_samples(model, voice, decibels):
    exact, exact_words, in_chunks = speak_and_watch(f"voice-id={voice}", model)
    assert not in_chunks
    streamed, words, in_chunks = speak_and_watch(f"voice-id={voice} {STREAMED}", model)
    assert in_chunks and words == exact_words
    assert snr(streamed, exact) > decibels


def test_live_source_streams_by_default(model):
    with Log("clttsengine") as log, agent(model=model, after="fakesink") as pipeline:
        pipeline["tts"].emit("speak", TEXT)
        wait_until(pipeline.said)
    assert log.count("is generated in chunks") == 1


def test_weights_without_a_table_stay_exact():
    samples, _, in_chunks = speak_and_watch(STREAMED, KOKORO)
    assert not in_chunks and np.array_equal(samples, speak(TEXT, model=KOKORO))


@pytest.mark.parametrize(("fitted", "new"), [(4, 0), (1, 0.4)])
def test_voice_unlike_the_fitted_ones_stays_exact(model, tmp_path, fitted, new):
    table = fitted * read_voice(model, "af_heart") + new * read_voice(KOKORO, "ef_dora")
    table.tofile(tmp_path / "af_odd.bin")
    voice = f"voice-id={tmp_path}/af_odd.bin"
    samples, _, in_chunks = speak_and_watch(f"{voice} {STREAMED}", model)
    assert not in_chunks and np.array_equal(samples, speak(TEXT, voice, model))


@pytest.mark.parametrize("fault", ["other weights", "cut short", "empty"])
def test_unusable_table_is_refused(model, tmp_path, fault):
    # One more harmonic shifts the random numbers of all the generator's weights, but no shape.
    write_model(tmp_path, Shape(harmonics=5 if fault == "other weights" else 4))
    table = (model / "statistics.bin").read_bytes()
    (tmp_path / "statistics.bin").write_bytes(
        table[: {"cut short": -100, "empty": 0}.get(fault, len(table))]
    )
    assert "statistics.bin cannot be read, is damaged" in error_of(TEXT, model=tmp_path)


@pytest.mark.parametrize("kernels", ["cpu", "gpu"])
def test_same_bits_alone_and_in_a_crowd(model, tmp_path, kernels):
    jobs = [
        (TEXT, STREAMED),
        (" ".join(SENTENCES[1:4]), f"{STREAMED} voice-id=bf_emma"),
        ("No.", f"{STREAMED} voice-id=af_nova"),
        (TEXT, ""),
    ]
    env, branches = {"CLTTS_KERNELS": kernels}, []
    for number, (text, properties) in enumerate(2 * jobs):
        (tmp_path / f"{number}.txt").write_text(text)
        branches.append(
            f"filesrc location={tmp_path}/{number}.txt ! cltts model={model} {properties} "
            f"! filesink location={tmp_path}/{number}"
        )
    assert launch(" ".join(branches), env=env).returncode == 0
    for number, (text, properties) in enumerate(jobs):
        alone = launch(f"fdsrc ! cltts model={model} {properties} ! fdsink", text, env).stdout
        in_company = {(tmp_path / str(n)).read_bytes() for n in (number, number + len(jobs))}
        assert alone and in_company == {alone}


def test_stream_that_gives_its_slot_up_loses_nothing(model):
    book, settings = " ".join(SENTENCES), f"{STREAMED} slots=1"
    expected = [speak(text, settings, model) for text in (book, TEXT)]
    with speaker(settings, model) as reader:
        before = reader.stats()["preemptions"]
        reader.play().push(book, end=True)
        while len(reader.said()) < len(SENTENCES) and reader.stats()["preemptions"] < before + 10:
            assert np.array_equal(speak(TEXT, settings, model), expected[1])
        assert np.array_equal(reader.finish().samples(), expected[0])
        assert reader.stats()["preemptions"] > before
