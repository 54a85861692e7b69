"""The desktop's voice, through a real speech-dispatcher.

What is heard is compared with the element's speech of the words that should have been said.
"""

import difflib
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from dispatching import MODULE, Dispatcher
from hearing import hear
from support import BUILD, DATA, KOKORO, RATE, ROOT, SPEAKERS, TINY, command, speak_s16, wait_until

# The Python client ends its thread with sys.exit().
pytestmark = pytest.mark.filterwarnings("ignore:Exception in thread SSIP client")
# The fastest rate, since speech takes its real time.
FAST = {"rate": 100}
LONG = "This is the first sentence of some length. And this is the second one of them."


def assert_says(heard, words, properties="speed=3", model=TINY, count=None):
    """With a `count`, only the first so many samples were heard."""
    expected = np.frombuffer(speak_s16(words, f"low-latency=on {properties}", model), np.int16)
    assert len(expected) > 0
    np.testing.assert_array_equal(heard, np.trim_zeros(expected)[:count])


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = shutil.copytree(DATA / "store", tmp_path_factory.mktemp("desktop") / "store")
    shutil.copytree(KOKORO, folder / "kokoro")
    (folder / "german").mkdir()
    shutil.copy(TINY, folder / "german/german.onnx")
    config = json.loads(TINY.with_suffix(".onnx.json").read_text())
    config |= {"espeak": {"voice": "de"}, "language": {"code": "de_DE"}}
    (folder / "german/german.onnx.json").write_text(json.dumps(config))
    return folder


@pytest.fixture(scope="module")
def desktop(store):
    with Dispatcher(store=store) as running:
        yield running


@pytest.fixture(scope="module")
def bare(store):
    """With a user's own speechd.conf, it leaves every symbol to the module."""
    with Dispatcher("", store=store) as running:
        yield running


def test_spd_say_lists_the_voices_and_speaks(desktop):
    voices = dict(line.split()[:2] for line in desktop.spd_say("-L").splitlines())
    assert voices["german"] == "de-DE"
    assert voices["kokoro#bf_emma"] == "en-GB"
    assert "tiny-speakers#high" in voices
    assert voices["kokoro#jm_kumo"] == "ja"
    desktop.spd_say("-w", "-l", "en", "Hello.\n.\n.NET.")
    assert_says(desktop.heard(), "Hello. NET.", "")


@pytest.mark.parametrize(
    "settings, properties, model",
    [
        ({"rate": 50, "pitch": -25}, f"speed={3**0.5} pitch=-3", TINY),
        ({"volume": 0}, "speed=3 volume=0.5", TINY),
        ({"synthesis_voice": "tiny-speakers#high"}, "speed=3 voice-id=high", SPEAKERS),
        ({"language": "de-AT"}, "speed=3 language-code=de", TINY),
        ({"language": "fi"}, "speed=3 language-code=de", TINY),
        ({"synthesis_voice": "nobody"}, "speed=3", TINY),
    ],
)
def test_settings(desktop, settings, properties, model):
    assert_says(desktop.hear("speak", "Hello.", **FAST | settings), "Hello.", properties, model)
    for name in {"fi", "nobody"} & set(settings.values()):
        assert f'"{name}", so another is used' in desktop.log("cltts")


@pytest.mark.long
@pytest.mark.parametrize(
    "settings, voice",
    [({"language": "fr"}, "ff_siwis"), ({"language": "en-US", "voice": "FEMALE2"}, "af_nova")],
)
def test_kokoro_is_chosen_by_language_and_type(desktop, settings, voice):
    heard = desktop.hear("speak", "Salut.", **FAST | settings)
    assert_says(heard, "Salut.", f"speed=3 voice-id={voice}", KOKORO)


@pytest.mark.parametrize(
    "settings, kind, text, words",
    [
        ({}, "char", "a", "A."),
        ({}, "char", ".", "dot."),
        ({}, "char", " ", "space."),
        ({}, "char", "⎈", "helm symbol."),
        ({}, "key", "control_underscore", "control underscore."),
        ({}, "key", "shift_kp--", "shift keypad dash."),
        ({}, "key", "alt_f4", "alt F 4."),
        ({}, "sound_icon", "no-such", "no such."),
        ({"language": "de"}, "key", ",", "Komma."),
        ({"language": "de", "cap_let_recogn": "spell"}, "char", "B", "groß B."),
        ({"cap_let_recogn": "spell"}, "speak", "an Owl", "an capital Owl"),
        ({"spelling": True}, "speak", "a&b", "A, and, B,"),
        ({"punctuation": "none"}, "speak", "x, y.", "x, y."),
        ({"punctuation": "some"}, "speak", "x, y@z.", "x, y at z."),
        ({"punctuation": "all"}, "speak", "x, 1.5!", "x comma, 1.5 bang!"),
    ],
)
def test_names(bare, settings, kind, text, words):
    language = "language-code=de" if "language" in settings else ""
    assert_says(bare.hear(kind, text, **FAST | settings), words, f"speed=3 {language}")


def test_what_the_dispatcher_has_named_is_not_named_again(desktop):
    assert_says(desktop.hear("speak", "x, y", **FAST, punctuation="all"), "x comma, y")
    assert_says(desktop.hear("char", "@", **FAST), "at")


def test_a_tone_tells_of_a_capital(desktop):
    small, capital = (desktop.hear("char", c, **FAST, cap_let_recogn="icon") for c in "bB")
    tone = np.abs(np.fft.rfft(capital[: len(capital) - len(small)], RATE))
    assert tone.argmax() == pytest.approx(1200, abs=10)
    assert np.array_equal(capital[-len(small) :], small)


def test_marks_come_in_order(desktop):
    text = '<speak><mark name="a"/>One <mark name="b"/>two. Three.<mark name="c"/></speak>'
    with desktop.client(**FAST, data_mode="ssml") as client:
        assert client.send("speak", text).wait("end") == ["begin", "a", "b", "c", "end"]
    assert_says(desktop.heard(), "One two. Three.")


def test_stop_drops_the_rest_and_one_process_serves_all(desktop):
    (process,) = desktop.find_module()
    with desktop.client(**FAST) as client:
        for waits in True, False, True:
            client.send("speak", LONG * 100)
            wait_until(lambda waits=waits: not waits or any(desktop.card.data))
            client.cancel()
            assert "end" not in client.wait("cancel")
            desktop.heard()
    assert_says(desktop.hear("speak", "Hello.", **FAST), "Hello.")
    assert desktop.find_module() == [process]


@pytest.mark.parametrize("before", ["", "One. "])
def test_pause_is_at_once_and_resume_repeats_the_sentence(desktop, before):
    sentence = "This is a sentence" + " which has no end in sight" * 8 + "."
    pauses, start = desktop.log().count("Pausing the queue"), len(desktop.log())
    with desktop.client() as client:
        client.send("speak", before + sentence).wait("begin")
        wait_until(lambda: not before or "INDEX MARK: __spd_0" in desktop.log()[start:])
        # A card that takes no time would leave the dispatcher none to note the pause.
        desktop.hold()
        client.pause()
        wait_until(lambda: desktop.log().count("Pausing the queue") > pauses)
        desktop.card.playing.set()
        client.wait("pause")
        desktop.heard()
        client.resume()
        wait_until(lambda: len(desktop.card.data) > RATE)
        client.cancel()
        assert client.wait("cancel") == ["begin", "pause", "resume", "cancel"]
    assert_says(desktop.heard()[: RATE // 4], sentence, "", count=RATE // 4)


def test_preferences(store):
    preferences = '# Mine.\r\nVoice "tiny-speakers#high"\r\nSet "speed=1.2"\r\n'
    with Dispatcher(preferences=preferences, store=store) as own:
        assert_says(own.hear("speak", "Hi.", **FAST), "Hi.", "speed=3.6 voice-id=high", SPEAKERS)


def test_the_manuals_lines_find_the_module_where_it_is_installed(store):
    installed = json.loads((BUILD / "meson-info/intro-installed.json").read_text())[str(MODULE)]
    lines = re.search(r"```text\n(.*?)```", (ROOT / "docs/desktop.md").read_text(), re.DOTALL)[1]
    assert "AddModule" in lines
    with Dispatcher(lines, store=store, mounted_at=Path(installed).parent) as own:
        assert_says(own.hear("speak", "Hi.", **FAST), "Hi.")


def test_a_wrong_preference_is_named(tmp_path):
    (tmp_path / "cltts.conf").write_text('\nSet "sped=2"\n')
    reply = command(MODULE, tmp_path / "cltts.conf", stdin=b"INIT\nSPEAK\nQUIT\n").stdout.decode()
    assert "cltts.conf, line 2: There is no property sped" in reply
    assert [line[:4] for line in reply.splitlines()] == ["399-", "399 ", "300 ", "210 "]


def test_without_a_voice_it_says_why_and_the_dispatcher_goes_on(tmp_path):
    with Dispatcher(store=tmp_path, others=["dummy"]) as empty:
        assert "cltts" not in empty.spd_say("-O")
        assert "Run `cltts pull`" in empty.log("cltts")


def test_a_voice_that_fails_cancels_its_message(store):
    failing = Dispatcher(preferences='Set "device=no-such-device"', store=store)
    with failing, failing.client() as client:
        for _ in range(2):
            assert "end" not in client.send("speak", "Hello.").wait("cancel")
        assert "no-such-device" in failing.log("cltts")


@pytest.mark.long
def test_a_real_voice_is_understood(default_voice):
    keys = {"control_alt_delete": "control alt delete", "shift_kp-enter": "shift keypad enter"}
    keys |= {"prior": "page up", "underscore": "underscore", "\\": "backslash", "%": "percent"}
    with Dispatcher(store=default_voice.parents[1]) as real:
        heard = [hear(real.hear("key", key) / 32768) for key in keys]
    # Whisper may misspell a word that it hears alone, so each must be nearest to its own name.
    names = list(keys.values())
    assert [difflib.get_close_matches(words, names, 1, 0.85) for words in heard] == [
        [name] for name in names
    ]
