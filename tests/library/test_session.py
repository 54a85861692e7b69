"""Text in, audio and word times out, and a model that is held."""

import numpy as np
import pytest
from gi.repository import GLib

from introspected import MODEL, GstCltts, new_settings
from support import RATE, TINY, VOXCPM2, Gst, Log, speak, speak_s16, wait_until

TEXT = "Café costs $5. It is late!"


def pull_all(session):
    audio = b""
    while sample := session.pull_audio(Gst.CLOCK_TIME_NONE):
        audio += sample.get_buffer().extract_dup(0, sample.get_buffer().get_size())
    assert session.is_finished()
    return audio


def start(text, caps=None, **properties):
    settings = new_settings(**properties)
    session = GstCltts.Session.new(settings, caps and Gst.Caps.from_string(caps))
    for piece in text:
        session.push_text(piece)
    session.end_text()
    return session


def test_audio_is_the_elements():
    assert pull_all(start(TEXT, loudness=0)) == speak(TEXT).tobytes()
    caps = "audio/x-raw,format=S16LE,rate=8000"
    assert pull_all(start(TEXT, caps)) == speak_s16(TEXT, rate=8000)


@pytest.mark.parametrize("model", [MODEL, VOXCPM2])
def test_word_times(model):
    session, sentences = start(TEXT, f"audio/x-raw,rate={RATE}", model=str(model)), []
    session.connect("sentence-finished", lambda _, sentence: sentences.append(sentence))
    duration = len(np.frombuffer(pull_all(session), np.float32)) * Gst.SECOND / RATE

    assert " ".join(sentence.text for sentence in sentences) == TEXT
    assert {sentence.words_are_estimated for sentence in sentences} == {model == VOXCPM2}
    words = [word for sentence in sentences for word in sentence.words]
    assert [word.text for word in words] == ["Café", "costs", "$5", "It", "is", "late"]
    assert all(TEXT[word.offset :].startswith(word.text) for word in words)
    times = [time for word in words for time in (word.start, word.end)]
    assert times == sorted(times) and times[0] < times[-1] <= sentences[-1].end
    assert sentences[-1].end == pytest.approx(duration, abs=Gst.MSECOND)


def test_main_loop_is_told_of_audio_and_marks():
    context, audio, marks = GLib.MainContext(), [], []
    session = GstCltts.Session.new(new_settings(), None)
    session.connect("ready", lambda _: audio.extend(iter(lambda: session.pull_audio(0), None)))
    session.connect("mark", lambda _, name, time: marks.append((name, time)))
    session.attach(context)
    session.set_ssml()
    assert session.pull_audio(Gst.MSECOND) is None and not session.is_finished()
    session.push_text('<speak>One <mark name="here"/>two.</speak>')
    session.end_text()
    while not session.is_finished():
        context.iteration(True)
    [(name, time)] = marks
    assert (
        name == "here" and 0 < time < audio[-1].get_buffer().pts + audio[-1].get_buffer().duration
    )


def test_errors():
    with pytest.raises(GLib.Error, match="no speaker") as failure:
        pull_all(start("Hi.", voice_id="7"))
    assert failure.value.matches(GstCltts.error_quark(), GstCltts.Error.SETTINGS)
    with pytest.raises(GLib.Error, match="mono"):
        start("Hi.", "audio/x-raw,channels=2")
    with pytest.raises(GLib.Error, match="from 0.25 to 4") as failure:
        GstCltts.Settings().parse("speed", "9")
    assert failure.value.matches(GstCltts.error_quark(), GstCltts.Error.INVALID_VALUE)


def test_hold_keeps_the_model_between_sessions(tmp_path):
    model = tmp_path / "held.onnx"
    model.write_bytes(TINY.read_bytes())
    model.with_suffix(".onnx.json").write_bytes(TINY.with_suffix(".onnx.json").read_bytes())
    hold = GstCltts.ModelHold.new(new_settings(model=str(model)))
    assert hold.wait(None)
    with Log("clttsengine") as log:
        for _ in range(2):
            assert pull_all(start("Hi.", model=str(model)))
        assert log.count("load") == 0
        del hold
        wait_until(lambda: log.count("unload"))


def test_hold_finds_a_wrong_voice():
    hold = GstCltts.ModelHold.new(new_settings(voice_id="7"))
    with pytest.raises(GLib.Error, match="no speaker"):
        hold.wait(None)
