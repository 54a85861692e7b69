"""`cltts check`, and the lexicon's option. Expected readings are model-labelled."""

import json
import re
import shutil

import pytest

from kokoro_support import our_symbols
from serving import Server
from support import DATA, KOKORO, SENTENCES, TINY, command, say, write_subtitles


@pytest.fixture
def check(tmp_path):
    """Runs the command where OpenCL has no driver, and the cache is empty."""
    (tmp_path / "vendors").mkdir()
    env = {"OCL_ICD_VENDORS": str(tmp_path / "vendors"), "XDG_CACHE_HOME": str(tmp_path)}

    def run(*words, model=TINY, stdin=b""):
        result = command("cltts", "check", "-m", model, *words, stdin=stdin, env=env)
        assert result.returncode == 0, result.stderr
        return result

    return run


def test_json_has_each_sentences_reading(check):
    report = json.loads(check("--json", "She read **2** pages. Stop!", model=KOKORO).stdout)
    spoken = ["She read two pages.", "Stop!"]
    assert [s["text"] for s in report["sentences"]] == ["She read 2 pages.", "Stop!"]
    assert [s["spoken"] for s in report["sentences"]] == spoken
    assert [s["phonemes"] for s in report["sentences"]] == our_symbols(KOKORO, spoken, "af_heart")
    assert report["seconds_to_make"] is None


@pytest.mark.parametrize("model", [TINY, KOKORO, DATA / "voxcpm/2"])
def test_long_sentence_stays_one(check, model):
    text = ", ".join(line[:-1] for line in SENTENCES[:6]) + ". Then more."
    first, second = json.loads(check("--json", stdin=text.encode(), model=model).stdout)[
        "sentences"
    ]
    assert re.findall(r"\w+", first["spoken"]) == re.findall(r"\w+", text)[:-2]
    assert f"{first['text']} {second['text']}" == text
    assert bool(first["phonemes"]) == (model != DATA / "voxcpm/2")


def test_subtitles_ssml_and_speakers_are_read_as_say_reads_them(check, tmp_path):
    lines = [(1, 3, "<v Al>Goats."), (60, 62, "<v Jo>[hum] Goats.")]
    cues = write_subtitles(tmp_path / "a.vtt", lines)
    report = check("--json", "-f", cues, "--speaker", "Al=bf_emma", model=KOKORO).stdout
    assert [s["phonemes"] for s in json.loads(report)["sentences"]] == ["ɡˈQts.", "ɡˈOts."]
    assert json.loads(report)["seconds"] >= 60
    report = check("--json", "--ssml", '<speak>A <phoneme ph="kˈæt">dog</phoneme></speak>').stdout
    assert json.loads(report)["sentences"][0]["phonemes"].endswith("kˈæt.")


def test_tells_what_is_left_out(check, tmp_path):
    result = check("Fine. Привет.", "-o", tmp_path / "speech.wav")
    assert "# Left out: Привет." in result.stdout.decode() and b"Cyrillic" in result.stdout
    assert not (tmp_path / "speech.wav").exists()


def test_report_is_a_lexicon_of_the_unknown_words(check, tmp_path):
    model = shutil.copytree(KOKORO, tmp_path / "kokoro")
    (model / "us_gold.json").write_text(json.dumps({"met": "mˈɛt", "dog": "dˈɔɡ"}))
    text = "Tadhg met Niamh. Niamh's dog met the Niamh."
    report = check(text, model=model).stdout
    entries = [line for line in report.decode().splitlines() if line[:1].isalpha()]
    assert [entry.split(" = /")[0] for entry in entries] == ["Niamh", "Tadhg"]

    def phonemes(*options):
        sentences = json.loads(check("--json", *options, "Tadhg met Niamh.", model=model).stdout)
        return sentences["sentences"][0]["phonemes"]

    (tmp_path / "words").write_bytes(report)
    assert phonemes("--lexicon", tmp_path / "words") == phonemes()
    (tmp_path / "words").write_text("Tadhg = /taɪɡ/\nNiamh = /niːv/\n")
    assert phonemes("--lexicon", tmp_path / "words") == "tIɡ mˈɛt niv."
    assert b" = /" not in check("--lexicon", tmp_path / "words", text, model=model).stdout


def test_names_stand_in_without_a_dictionary(check):
    report = json.loads(check("--json", "Then we met Niamh and Rose by a rose.").stdout)
    assert [word["word"] for word in report["unknown_words"]] == ["Niamh"]


def test_entry_that_matches_nothing_is_named(check, tmp_path):
    (tmp_path / "words").write_text("old mill = barn\nNimah = Neev\n")
    (tmp_path / "book.txt").write_text("Niamh saw the Old\nMill.\n")
    options = ["-f", tmp_path / "book.txt", "--lexicon", tmp_path / "words"]
    for result in check(*options), say(*options, "-o", tmp_path / "book.wav"):
        assert b'"Nimah" matches nothing' in result.stderr and b"mill" not in result.stderr


def test_time_to_make_is_known_after_a_run(tmp_path):
    """A copy of the voice is a model that no other test has run."""
    shutil.copy(f"{TINY}.json", tmp_path)
    model, text = shutil.copy(TINY, tmp_path), " ".join(SENTENCES)

    def predict():
        report = command("cltts", "check", "--json", "-m", model, text).stdout
        return json.loads(report)["seconds_to_make"]

    assert predict() is None
    assert say(text, "-o", tmp_path / "a.wav", model=model).returncode == 0
    assert predict() > 0


def test_log_has_the_phonemes(tmp_path):
    result = say("Goats.", "-o", tmp_path / "a.wav", env={"GST_DEBUG": "cltts*:5"})
    assert 'the phonemes are "ɡˈ' in result.stderr.decode()


def test_server_takes_a_lexicon(tmp_path):
    (tmp_path / "words").write_text("goats = sheep\n")
    with Server("--model", TINY, "--lexicon", tmp_path / "words") as server:
        replies = [server.speech(text, response_format="pcm") for text in ("Goats.", "sheep.")]
        assert [reply.status for reply in replies] == [200, 200]
        assert replies[0].read() == replies[1].read()
