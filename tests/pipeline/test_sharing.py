"""One engine, one kernel cache and one scratch pool for a whole process."""

import ctypes
import re

import numpy as np
import pytest
from gi.repository import GObject

from support import (
    SENTENCES,
    SPEAKERS,
    TINY,
    VOXCPM2,
    Gst,
    Log,
    Pipeline,
    speak,
    speaker,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("no_engine")

CONTEXT = "gst.cltts.context"
COSTS = "plan-misses", "launches", "steps"
TEXTS = [" ".join(SENTENCES[i : i + 2 + i % 2]) for i in range(4)]
SETTINGS = ["seed=1", "speed=1.5", "temperature=0.5", "seed=2 speed=0.8"]


def branches(model, indices, properties=""):
    return " ".join(
        f"appsrc name=src{i} ! cltts name=tts{i} model={model} {SETTINGS[i]} {properties} "
        f"! fakesink name=sink{i}"
        for i in indices
    )


def set_context(element, field, value):
    # The bindings would only change a copy of the context's structure.
    library, context = ctypes.CDLL("libgstreamer-1.0.so.0"), Gst.Context.new(CONTEXT, True)
    library.gst_context_writable_structure.restype = ctypes.c_void_p
    structure = library.gst_context_writable_structure(ctypes.c_void_p(hash(context)))
    string = ctypes.c_size_t(hash(GObject.TYPE_STRING))
    library.gst_structure_set(ctypes.c_void_p(structure), field, string, value, None)
    element.set_context(context)


@pytest.fixture(scope="module")
def solo(default_voice):
    return [speak(TEXTS[i], f"{SETTINGS[i]} slots=1", default_voice) for i in range(4)]


@pytest.mark.parametrize("groups", [[range(4)], [range(2), range(2, 4)]])
def test_streams_share_steps_and_equal_their_solo_runs(default_voice, solo, groups):
    def hold_the_loader(line):
        if "is loaded" in line:
            wait_until(lambda: log.count("queued id") == len(" ".join(TEXTS).split(". ")))

    with Log("clttstext", "clttsengine", hook=hold_the_loader) as log:
        pipelines = [Pipeline(branches(default_voice, group)).play() for group in groups]
        streams = [(p, i) for p, group in zip(pipelines, groups, strict=True) for i in group]
        for pipeline, i in streams:
            pipeline.push(TEXTS[i], f"src{i}", end=True)
        for pipeline, i in streams:
            assert np.array_equal(pipeline.finish().samples(f"sink{i}"), solo[i])
        for pipeline in pipelines:
            pipeline.pipeline.set_state(Gst.State.NULL)
    assert log.count("is loading") == 1
    # How many rows fit a step depends on the machine's speed, but the first step knows none.
    assert int(re.search(r"a step of (\d+) rows", " ".join(log.lines))[1]) > 1


@pytest.mark.parametrize("slots", [1, 3, 32])
def test_width_changes_no_sample(slots):
    text = " ".join(SENTENCES)
    expected = [speak(s, "voice-id=high", SPEAKERS) for s in SENTENCES]
    actual = speak(text, f"voice-id=high sentence-pause=0 slots={slots}", SPEAKERS)
    assert np.array_equal(actual, np.concatenate(expected))


@pytest.mark.parametrize(("model", "voice"), [(SPEAKERS, "voice-id=high"), (VOXCPM2, "steps=2")])
def test_row_that_gives_its_slot_up_loses_nothing(model, voice):
    book, call = " ".join(SENTENCES * 4), SENTENCES[0]
    # The engine's first user fixes its width, and that may be any of these streams.
    settings = f"{voice} slots=1"
    expected = [speak(text, settings, model) for text in (book, call)]
    with speaker(settings, model) as reader:
        before = reader.stats()["preemptions"]
        reader.play().push(book, end=True)
        # Calls without end would keep the book waiting.
        while not reader.of_type(Gst.MessageType.EOS | Gst.MessageType.ERROR):
            assert np.array_equal(speak(call, settings, model), expected[1])
            if reader.stats()["preemptions"] >= before + 10:
                break
        assert np.array_equal(reader.finish().samples(), expected[0])
        assert reader.stats()["preemptions"] > before


def test_many_solver_steps_take_many_short_steps_and_no_new_plan():
    with speaker(model=VOXCPM2) as keeper:
        keeper.play().push("", end=True).finish()
        costs = []
        for properties in "", "steps=200", "steps=3 guidance=1":
            before = keeper.stats()
            speak("One.", properties, VOXCPM2)
            costs.append({name: keeper.stats()[name] - before[name] for name in COSTS})
    usual, many, _ = costs
    assert [cost["plan-misses"] for cost in costs] == [0, 0, 0]
    assert many["launches"] / many["steps"] < usual["launches"] / usual["steps"]


def test_groups_share_no_engine():
    with speaker() as one, speaker() as same, speaker() as other:
        for pipeline, group in (one, "a"), (same, "a"), (other, "b"):
            set_context(pipeline.pipeline, b"group", group.encode())
            pipeline.play().push("One.", end=True).finish()
        assert one.stats()["engines"] == 2
        assert np.array_equal(one.samples(), other.samples())


def test_context_is_asked_for_and_pins_the_device():
    def answer(_bus, message):
        if message.type == Gst.MessageType.NEED_CONTEXT:
            set_context(message.src, b"device", b"abacus")
        pipeline.messages.append(message.copy())
        return Gst.BusSyncReply.DROP

    with speaker() as pipeline:
        pipeline.pipeline.get_bus().set_sync_handler(None)
        pipeline.pipeline.get_bus().set_sync_handler(answer)
        assert "abacus" in pipeline.play().wait().errors()[0]


def test_one_file_under_two_names_is_one_engine(tmp_path):
    (tmp_path / "link").symlink_to(TINY.parent.resolve())
    with speaker("slots=2") as one, speaker("slots=5", tmp_path / "link" / TINY.name) as other:
        for pipeline in one, other:
            pipeline.play().push("One.", end=True).finish()
        assert one.stats()["engines"] == 1
        assert one.warnings() == [] and "runs with 2" in other.warnings()[0]


def test_engine_outlives_its_last_user():
    with speaker() as pipeline:
        pipeline["tts"].set_property("keep-alive", 2)
        pipeline.play().push("One.", end=True).finish()
    before = pipeline.stats()
    speak("Two.")
    assert pipeline.stats()["engines"] == 1
    assert pipeline.stats()["device-allocations"] == before["device-allocations"]
    wait_until(lambda: pipeline.stats()["engines"] == pipeline.stats()["device-bytes"] == 0)


def test_steady_stream_allocates_and_builds_nothing():
    with speaker() as pipeline:
        pipeline.play().push("One.\n\n")
        wait_until(pipeline.said)
        before = pipeline.stats()
        long = ", ".join(line[:-1] for line in SENTENCES)
        after = pipeline.push(f"{' '.join(SENTENCES)} {long}", end=True).finish().stats()
    for name in "device-allocations", "plan-misses", "programs-built", "programs-loaded":
        assert after[name] == before[name]
    assert after["plan-hits"] > before["plan-hits"] + 40


def scratch_after(*models, properties=""):
    pipelines = [speaker(properties, model).play().push("One.", end=True) for model in models]
    retained = [pipeline.finish() for pipeline in pipelines][0].stats()["scratch-bytes"]
    for pipeline in pipelines:
        pipeline.pipeline.set_state(Gst.State.NULL)
    return retained


def test_two_voices_retain_no_more_than_the_larger():
    alone = [scratch_after(TINY), scratch_after(SPEAKERS)]
    assert 0 < min(alone) < max(alone) == scratch_after(TINY, SPEAKERS)


def test_level_shares_the_programs_and_the_pool():
    def costs(after):
        with speaker(after=after) as pipeline:
            before = pipeline.stats()
            stats = pipeline.play().push("One.", end=True).finish().stats()
        programs = sum(stats[n] - before[n] for n in ("programs-built", "programs-loaded"))
        return programs, stats["scratch-bytes"]

    assert costs("clttslevel !") == costs("")


def test_scratch_limit():
    assert scratch_after(TINY, properties="scratch-limit=0") == 0
    assert np.array_equal(speak(TEXTS[0], "scratch-limit=0"), speak(TEXTS[0]))


def test_paused_stream_stalls_only_itself():
    with speaker("slots=1") as paused, speaker() as running:
        paused.pipeline.set_state(Gst.State.PAUSED)
        paused.push(" ".join(SENTENCES * 10))
        assert paused.pipeline.get_state(Gst.CLOCK_TIME_NONE)[1] == Gst.State.PAUSED
        actual = running.play().push(TEXTS[0], end=True).finish().samples()
    assert np.array_equal(actual, speak(TEXTS[0]))
