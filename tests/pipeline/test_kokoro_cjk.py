"""Japanese and Mandarin with Kokoro. The symbols are misaki's, and the readings model-labelled."""

import json
import shutil

import pytest

from support import KOKORO, command, speaker

DICTIONARIES = {
    "ja": ("CLTTS_JAPANESE_DICTIONARY", b"mecab-ipadic-utf8", "こんにちは。"),
    "zh": ("CLTTS_MANDARIN_DICTIONARY", b"rime-data-terra-pinyin", "你好。"),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Gives the symbols of each sentence, with a tiny model that has all those of the real one."""
    model = shutil.copytree(KOKORO, tmp_path_factory.mktemp("cjk") / "kokoro")
    tokenizer = json.loads((model / "tokenizer.json").read_text())
    tokenizer["model"]["vocab"] |= dict.fromkeys("ʥʨᵝꭧɕɨɯɴɸɻɤ↓→↗↘", 1)
    (model / "tokenizer.json").write_text(json.dumps(tokenizer))

    def run(language, sentences, *options):
        text = "\n\n".join(sentences)
        result = command("cltts", "check", "--json", "-m", model, "-l", language, *options, text)
        report = json.loads(result.stdout)
        assert report["left_out"] == []
        return [sentence["phonemes"] for sentence in report["sentences"]]

    return run


def join(sentences):
    return [sentence.replace(" ", "") for sentence in sentences]


@pytest.mark.parametrize(
    ("language", "cases"),
    [
        (
            "ja",
            {
                "東京へ行って、先生に会おう。": "toːkʲoː e iʔte, seɴseː ɲi aoː.",
                "ファイルとティーカップを買った。": "ɸaiɾɯ to tʲiːkaʔpɯ o kaʔta.",
            },
        ),
        (
            "zh",
            {
                "他在银行工作。": "tʰa→ ʦai↘ i↗nxa↗ŋ kʊ→ŋʦwo↘.",
                "女儿去学校。": "ny↓ɚ↗ ʨʰy↘ ɕɥe↗ɕjau↘.",
            },
        ),
    ],
)
def test_symbols_are_misakis(read, language, cases):
    assert join(read(language, cases)) == join(cases.values())


def test_japanese_numbers_and_counters(read):
    cases = {
        "1本と3本と4本。": "iʔpoɴ to samboɴ to joɴhoɴ.",
        "六百匹と8000個。": "ɾoʔpʲaʔpʲikʲi to haʔseŋko.",
        "2人が10分と3分。": "ɸɯtaɾʲi ɡa ʥɨʔpɯɴ to sampɯɴ.",
        "4月1日の9:04。": "ɕiɡaʦɨ ʦɨitaʨi no kɯʥi jompɯɴ.",
        "２０日と1,400円。": "haʦɨka to seɴjoɴçakɯeɴ.",
        "-1.2℃と1/3。": "mainasɨ iʔteɴ ɲiː do to saɴ bɯɴ no iʨi.",
        "NHKとbird。": "enɯeiʨikeː to bˈɜɹd.",
    }
    assert join(read("ja", cases)) == join(cases.values())


def test_mandarin_numbers_are_their_words(read):
    cases = {
        "2027-04-01下午2:05。": "二零二七年四月一日下午两点零五分。",
        "第2天有2个和22个。": "第二天有两个和二十二个。",
        "是-3℃和40%。": "是零下三摄氏度和百分之四十。",
        "要¥2,300.5和3/4。": "要两千三百点五元和四分之三。",
        "走5-10km。": "走五到十公里。",
    }
    assert join(read("zh", cases)) == join(read("zh", cases.values()))


def test_mandarin_readings_follow_their_neighbours(read):
    cases = {
        "你好。": "ni↗xau↓.",
        "不是，不来。": "pu↗ʂɨ↘, pu↘lai↗.",
        "一样，一天，第一。": "i↗ja↘ŋ, i↘tʰjɛ→n, ti↘i→.",
        "這是音樂。": "ꭧɤ↘ʂɨ↘ i→nɥe↘.",
        "我得走。": "wo↓ tei↓ ʦou↓.",
        "看bird。": "kʰa↘n bˈɜɹd.",
    }
    assert join(read("zh", cases)) == join(cases.values())


def test_lexicon_wins(read, tmp_path):
    (tmp_path / "words").write_text("東京 = エド\n先生 = /bob/\n")
    assert read("ja", ["東京の先生です。"], "--lexicon", tmp_path / "words") == ["edo no bob desɨ."]


def test_each_word_is_timed():
    with speaker("voice-id=jm_kumo", KOKORO) as pipeline:
        pipeline.play().push("先生は東京で、本を3冊買った。", end=True).finish()
        [started] = pipeline.posted("cltts-started")
    words = [word["text"] for word in started["words"]]
    assert words == ["先生", "は", "東京", "で", "本", "を", "3冊", "買った"]


def test_long_sentence_loses_nothing():
    text = "、".join(["東京の先生に会いました"] * 14) + "。"
    with speaker("voice-id=jm_kumo", KOKORO) as pipeline:
        pieces = pipeline.play().push(text, end=True).finish().said()
        assert "".join(pieces) == text and len(pieces) > 1 and pipeline.warnings() == []


@pytest.mark.parametrize("language", DICTIONARIES)
@pytest.mark.parametrize(("name", "status"), [("missing", 3), ("empty", 4)])
def test_missing_dictionary_names_its_package(tmp_path, language, name, status):
    variable, package, text = DICTIONARIES[language]
    (tmp_path / "empty").touch()
    words = "cltts", "check", "-m", KOKORO, "-l", language, text
    result = command(*words, env={variable: tmp_path / name})
    assert result.returncode == status and package in result.stderr


@pytest.mark.parametrize(("language", "text"), [("ja", "これは鿔です。"), ("zh", "这是𰀀的。")])
def test_character_without_a_reading_is_listed(tmp_path, language, text):
    result = command("cltts", "say", "-m", KOKORO, "-l", language, "-o", tmp_path / "a.wav", text)
    assert result.returncode == 4 and (tmp_path / "a.wav").exists()
    assert text[-4 if language == "ja" else -3] in result.stderr.decode()
