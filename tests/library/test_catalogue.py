"""Voices by name and by language, as an application and the element find them."""

import json
import shutil

import pytest
from gi.repository import GLib

from introspected import GstCltts
from support import DATA, KOKORO, SPEAKERS, TINY, error_of, speak


@pytest.fixture
def store(tmp_path, monkeypatch):
    shutil.copytree(DATA / "store", tmp_path, dirs_exist_ok=True)
    (tmp_path / "kokoro").symlink_to(KOKORO)
    monkeypatch.setenv("CLTTS_MODELS", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / ".hub"))
    return tmp_path


def install_piper(store, name):
    config = json.loads(TINY.with_suffix(".onnx.json").read_text())
    config["language"] = {"code": name.partition("-")[0]}
    config["espeak"]["voice"] = name[:2]
    (store / f"{name}.onnx").symlink_to(TINY)
    (store / f"{name}.onnx.json").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("name", "whole_name", "model", "voice"),
    [
        ("heart", "kokoro#af_heart", KOKORO, "af_heart"),
        ("kokoro#bf_emma", "kokoro#bf_emma", KOKORO, "bf_emma"),
        ("hexgrad/Kokoro-82M#nova", "kokoro#af_nova", KOKORO, "af_nova"),
        ("kokoro#af_nova+kokoro#bf_emma", "kokoro#af_nova+bf_emma", KOKORO, "af_nova+bf_emma"),
        ("high", "tiny-speakers#high", SPEAKERS, "high"),
        ("tiny-medium", "tiny-medium", TINY, '""'),
    ],
)
def test_element_and_library_take_the_same_names(store, name, whole_name, model, voice):
    assert GstCltts.find_voice(name).name == whole_name
    expected = speak("Hi.", f"voice-id={voice}", model)
    assert (speak("Hi.", f'voice-id="{name}"', model='""') == expected).all()


def test_mistyped_names_get_the_nearest(store):
    with pytest.raises(GLib.Error, match="Did you mean bf_emma") as failure:
        GstCltts.find_voice("bf_ema")
    assert failure.value.matches(GstCltts.error_quark(), GstCltts.Error.NOT_FOUND)
    assert "Did you mean af_nova" in error_of("Hi.", "voice-id=af_nva", "kokoro")
    assert "Did you mean tiny-medium" in error_of("Hi.", model="tiny-medum")
    assert "`cltts pull kokoro`" in error_of("Hi.", "voice-id=am_adam", '""')


@pytest.mark.parametrize(
    ("language", "first"),
    [
        ("fr", "kokoro#ff_siwis"),
        ("fre", "kokoro#ff_siwis"),
        ("fra", "kokoro#ff_siwis"),
        ("fr_CA.UTF-8", "kokoro#ff_siwis"),
        ("en-GB", "kokoro#bf_emma"),
        ("en-AU", "kokoro#bf_emma"),
        ("nb", "no_NO-a-low"),
        ("nob", "no_NO-a-low"),
        ("ger", "de_DE-a-low"),
        ("pt-AO", "pt_PT-a-low"),
        ("pt-br", "pt_BR-a-low"),
        # ICU's own fallbacks would give English, Norwegian and Spanish.
        ("cy", None),
        ("da", None),
        ("gl", None),
        ("", None),
        ("no such thing", None),
    ],
)
def test_voices_of_a_language(store, language, first):
    for name in "no_NO-a-low", "de_DE-a-low", "pt_BR-a-low", "pt_PT-a-low":
        install_piper(store, name)
    names = [voice.name for voice in GstCltts.list_voices(language)]
    assert names[:1] == ([first] if first else [])


def test_a_voice_lists_only_what_it_reads(store):
    languages = {voice.name: voice.languages for voice in GstCltts.list_voices(None)}
    assert languages["kokoro"] == languages["kokoro#af_heart"] == ["en-US"]
    assert languages["kokoro#ef_dora"] == ["es"]
