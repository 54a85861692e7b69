"""Tokens from a live source, on the system's clock. What must be exact is in harness.c."""

import wave

import numpy as np
import pytest

from support import (
    DATA,
    PATIENCE,
    RATE,
    SENTENCES,
    SPEAKERS,
    TINY,
    Gst,
    Log,
    Pipeline,
    agent,
    as_dict,
    send_custom,
    speak,
    speaker,
    wait_until,
)

STORY = " ".join(SENTENCES * 3)


def sound(samples):
    return samples[samples != 0]


def write(path, text):
    path.write_text(text + "\n")
    return path


def test_tokens_are_joined_and_the_first_clause_is_early():
    with agent("turn-timeout=600000") as pipeline:
        pipeline.push("We").push("ll").push(",")
        wait_until(lambda: pipeline.said() == ["Well,"])
        for token in b" **it**| is $|1|,|200|.|5|0, at the caf|\xc3|\xa9|. And".split(b"|"):
            pipeline.push(token)
        wait_until(lambda: len(pipeline.said()) == 2)
        pipeline.push(" so on")
        send_custom(pipeline, "cltts/end-of-turn")
        wait_until(lambda: len(pipeline.said()) == 3)
        assert pipeline.said()[1:] == [
            "it is one thousand two hundred dollars and fifty cents, at the café.",
            "And so on.",
        ]


def test_timeout_releases_the_rest():
    with agent("turn-timeout=50") as pipeline:
        pipeline.push("It is 42")
        wait_until(lambda: pipeline.said() == ["It is forty-two"])


@pytest.mark.parametrize(
    ("first", "rest", "said"),
    [
        (
            "It is $1,2",
            "50.75! ",
            "It is one thousand two hundred fifty dollars and seventy-five cents!",
        ),
        ("It is 1.", "5! ", "It is one point five!"),
        ("It is extra", "ordinary! ", "It is extraordinary!"),
    ],
)
def test_stall_inside_a_word_cuts_nothing(first, rest, said):
    """A second element's timeout, which began later, shows that the first one's has passed."""
    with (
        agent("turn-timeout=1") as pipeline,
        agent("turn-timeout=20", loads=False) as timer,
        Log("clttstext") as log,
    ):
        pipeline.push(first)
        wait_until(lambda: log.count("a piece of text is read") == 1)
        timer.push("Done ")
        wait_until(lambda: log.count("the turn is over") > 0)
        assert pipeline.push(rest, end=True).finish().said() == [said]


def test_without_low_latency_arrival_times_do_not_count():
    with speaker("turn-timeout=1") as pipeline:
        wait_until(pipeline.play().push("First one. Well, it is ").said)
        with agent("turn-timeout=20", loads=False) as timer:
            wait_until(timer.push("Done ").said)
        assert pipeline.push("42.", end=True).finish().said()[1:] == ["Well, it is forty-two."]


def test_messages():
    with speaker("input-mode=message") as pipeline:
        pipeline.play().push("No stop").push("Two. Three", end=True).finish()
        ids = [message["id"] for message in pipeline.posted("cltts-utterance")]
        assert pipeline.said() == ["No stop.", "Two.", "Three."] and ids[0] != ids[1] == ids[2]
        assert [message["id"] for message in pipeline.posted("cltts-finished")] == ids[:2]
        assert pipeline["tts"].emit("speak", "After the end.") == 0
        assert "ended" in pipeline.warnings()[0]


@pytest.mark.parametrize("model", [TINY, DATA / "voxcpm/2"])
@pytest.mark.parametrize("how", ["interrupt", "flush"])
def test_no_old_word_after_a_stop(model, how):
    with agent("slots=1", model=model) as pipeline:
        for word in STORY.split():
            pipeline.push(f"{word} ")
        wait_until(lambda: len(sound(pipeline.samples())) > 600)
        if how == "flush":
            pipeline["src"].send_event(Gst.Event.new_flush_start())
            pipeline["src"].send_event(Gst.Event.new_flush_stop(True))
        else:
            heard = as_dict(pipeline["tts"].emit("interrupt"))
            assert 0 <= heard["offset"] < len(" ".join(SENTENCES[:3]))
        # By the sink's own buffers, which no load on the machine can stretch.
        count = len(pipeline.buffers["sink"])
        wait_until(lambda: len(pipeline.buffers["sink"]) > count + 60)
        later = pipeline.buffers["sink"][count:]
        assert sum(b.duration for b in later if not b.has_flags(Gst.BufferFlags.GAP)) <= 50e6

        pipeline.messages.clear()
        pipeline.push("Fresh words.", end=True).finish()
        assert [m["content"] for m in pipeline.posted("cltts-started")] == ["Fresh words."]


@pytest.mark.parametrize("reset_time", [False, True])
@pytest.mark.parametrize("queue", ["", "queue !"])
def test_speech_goes_on_in_time_after_a_flush(reset_time, queue):
    with agent(after=f"{queue} fakesink name=sink sync=true") as pipeline:
        wait_until(lambda: len(pipeline.samples()) > 2 * RATE)
        pipeline["src"].send_event(Gst.Event.new_flush_start())
        pipeline["src"].send_event(Gst.Event.new_flush_stop(reset_time))
        pipeline.push("Again! ")
        wait_until(pipeline.said)
        (spoken,) = pipeline.posted("cltts-utterance")
        end = spoken["running-time"] + spoken["actual-duration"]
        assert end <= pipeline["sink"].get_current_running_time()


def test_recording_stays_whole_over_an_interruption(tmp_path):
    with agent(
        after=f"audio/x-raw,format=S16LE ! wavenc ! filesink location={tmp_path}/a"
    ) as pipeline:
        pipeline["tts"].emit("speak", STORY)
        wait_until(pipeline.said)
        pipeline["tts"].emit("interrupt")
        pipeline.push("", end=True).finish()
    with wave.open(f"{tmp_path}/a") as file:
        actual = sound(np.frombuffer(file.readframes(file.getnframes()), np.int16))
    first = sound(np.rint(speak(SENTENCES[0]) * 32768))
    assert np.array_equal(actual[: len(first)], first) and len(actual) < 2 * len(first)


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("voice-id", "nobody", "last good voice"),
        ("model", "xx_XX-nobody-low", "last good voice"),
        ("language-code", "no/such", "last good voice"),
        ("lexicon", "/no/such/lexicon", "last good lexicon"),
    ],
)
def test_wrong_property_does_not_end_a_live_stream(tmp_path, name, value, reason):
    (tmp_path / "words").write_text("cat = dog\n")
    properties = f"voice-id=high lexicon={tmp_path}/words"
    with agent(properties, model=SPEAKERS) as pipeline:
        wait_until(pipeline.push("One! ").said)
        pipeline["tts"].set_property(name, value)
        samples = pipeline.push("A cat! Two! ", end=True).finish().samples()
        (warning,) = pipeline.warnings()
    assert reason in warning and value in warning
    assert np.array_equal(
        sound(samples), sound(speak("One! A dog! Two!", "voice-id=high", SPEAKERS))
    )


def test_bad_line_in_a_lexicon_keeps_the_last_good_one(tmp_path):
    with agent(f"lexicon={write(tmp_path / 'words', 'cat = dog')}") as pipeline:
        for count, lines in enumerate(["cat = dog", "cat = cow\nno sign", "cat = horse"], 1):
            write(tmp_path / "words", lines)
            pipeline.push("A cat! ")
            wait_until(lambda count=count: len(pipeline.said()) == count)
        assert pipeline.said() == ["A dog!", "A dog!", "A horse!"] and len(pipeline.warnings()) == 1


def test_mixer_loses_no_speech():
    """The mixer outwaits any load on the machine. harness.c checks deadlines, on a test clock."""
    caps = f"audio/x-raw,format=F32LE,rate={RATE},channels=1"
    music = f"audiotestsrc is-live=true wave=silence ! {caps} ! m."
    mixer = f"audiomixer name=m latency={PATIENCE * Gst.SECOND}"
    with agent(after=f"{mixer} ! {caps} ! fakesink name=sink {music}") as pipeline:
        for count, line in enumerate(SENTENCES[:3], 1):
            pipeline["tts"].emit("speak", line)
            wait_until(lambda count=count: len(pipeline.posted("cltts-finished")) == count)
        end = pipeline.posted("cltts-finished")[-1]["running-time"]
        wait_until(lambda: pipeline.buffers["sink"][-1].pts > end)
        actual = pipeline.samples()
    assert np.array_equal(sound(actual), sound(speak(" ".join(SENTENCES[:3]))))


def test_latency_probe_needs_no_model():
    """As transcriberbin does it."""
    with (
        Pipeline(
            f"fakesrc is-live=true ! cltts name=tts model={TINY} latency=750 ! fakesink"
        ) as pipeline,
        Log("clttstext") as log,
    ):
        assert pipeline.pipeline.set_state(Gst.State.PAUSED) == Gst.StateChangeReturn.NO_PREROLL
        query = Gst.Query.new_latency()
        assert pipeline["tts"].get_static_pad("src").query(query)
        assert query.parse_latency() == (True, 750 * Gst.MSECOND, Gst.CLOCK_TIME_NONE)
        # The way back joins the thread that would have opened the model.
        pipeline.pipeline.set_state(Gst.State.READY)
        assert log.count("using engine") == 0
        pipeline.play()
        wait_until(lambda: log.count("using engine") == 1)


def test_voice_that_joins_a_running_pipeline_starts_at_the_present():
    clock = Gst.SystemClock(clock_type=Gst.ClockType.REALTIME)
    with Pipeline(f"clttssrc is-live=true model={TINY} ! fakesink name=sink") as pipeline:
        pipeline.pipeline.use_clock(clock)
        pipeline.pipeline.set_start_time(Gst.CLOCK_TIME_NONE)
        pipeline.pipeline.set_base_time(clock.get_time() - 18 * Gst.SECOND)
        pipeline.play()
        wait_until(lambda: pipeline.buffers["sink"])
        assert pipeline.buffers["sink"][0].pts >= 18 * Gst.SECOND


def test_live_output_is_tagged_with_its_language():
    with agent("language-code=de") as pipeline:
        tags = Gst.TagList.new_from_string("taglist, title=News, language-code=fr")
        pipeline["src"].send_event(Gst.Event.new_tag(tags))
        pipeline.push("Ja.", end=True).finish()
        seen = [message.parse_tag() for message in pipeline.of_type(Gst.MessageType.TAG)]
    assert {tags.get_string("language-code")[1] for tags in seen} == {"de"}
    assert [tags.get_string("title")[1] for tags in seen] == [None, "News"]
