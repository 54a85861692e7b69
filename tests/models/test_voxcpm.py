"""VoxCPM against what PyPI voxcpm gave for the tiny models of fixtures/make_voxcpm.py."""

import json
import random
import shutil
import struct
import wave
import zipfile

import numpy as np
import pytest
from safetensors.numpy import load_file

from editing import copy_model, edit_tensors, silence_head
from support import (
    BUILD,
    DATA,
    SENTENCES,
    TINY,
    Gst,
    command,
    error_of,
    feed_directly,
    flush,
    launch,
    relative_error,
    speak,
    speaker,
    wait_until,
)
from voxcpm_stages import STAGES, TOLERANCE, distance, run_stages, tokenize

MODELS = {version: DATA / "voxcpm" / version for version in ("0.5B", "1.5", "2")}
LISTS = {v: json.loads((folder / "expected.json").read_text()) for v, folder in MODELS.items()}
EXPECTED = {v: load_file(folder / "expected.safetensors") for v, folder in MODELS.items()}
CASES = [(version, name) for version in MODELS for name in LISTS[version]["cases"]]
V1, V2 = MODELS["0.5B"], MODELS["2"]
RATE = 2000


def case(version, name):
    """Its text, its properties, and the reference's samples."""
    entry = LISTS[version]["cases"][name]
    properties = " ".join(
        f'{key}="{MODELS[version] / value if key in ("reference", "lora") else value}"'
        for key, value in entry["properties"].items()
    )
    return entry["text"], properties, EXPECTED[version][f"case {name}"]


def write_clip(path, samples, rate=1000):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.ndim, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return path


def read_clip():
    with wave.open(str(V2 / "clip.wav")) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")


@pytest.fixture(scope="module")
def never_stops(tmp_path_factory):
    return edit_tensors(copy_model(tmp_path_factory.mktemp("never")), silence_head)


GPU = {"CLTTS_KERNELS": "gpu"}
ROUTES = {
    "cpu": {"CLTTS_KERNELS": "cpu"},
    "gpu": GPU,
    "gpu-tensor": {**GPU, "CLTTS_TENSOR_CORES": "twin"},
    "gpu-small": {**GPU, "POCL_MAX_WORK_GROUP_SIZE": "64"},
}
LONG = pytest.mark.long


@pytest.mark.parametrize(
    "route",
    ["cpu", "gpu", pytest.param("gpu-tensor", marks=LONG), pytest.param("gpu-small", marks=LONG)],
)
@pytest.mark.parametrize("version", MODELS)
def test_stages(version, route):
    folder = MODELS[version]
    ours = run_stages(folder, folder / "expected.safetensors", ROUTES[route])
    errors = {stage: distance(ours[stage], EXPECTED[version][stage]) for stage in STAGES}
    assert all(error < TOLERANCE for error in errors.values()), errors
    for stage in "encode", "hidden", "residual", "decode":
        assert np.array_equal(ours[f"{stage}.chunked"], ours[stage])


def test_q8_changes_only_the_language_models():
    exact, ours = (run_stages(V2, V2 / "expected.safetensors", weights=w) for w in ("auto", "q8"))
    for stage in "encode", "embed", "stop", "solve", "decode":
        assert np.array_equal(ours[stage], exact[stage])
    # Before the first quantised position, where one rounding would change all.
    for stage in "hidden", "residual":
        expected = EXPECTED["2"][stage][:3]
        assert 1e-4 < distance(ours[stage][: expected.size], expected) < 2e-2
    assert len(speak("One.", "weights=q8", V2)) > 0


@LONG
@pytest.mark.timeout(1500)
@pytest.mark.parametrize("route", ["gpu-tensor", "gpu-small"])
def test_waveforms_and_company_with_gpu_kernels(route):
    selection = "(test_waveform or in_company or q8) and not gpu_kernels"
    pytest_command = BUILD.parent / "venv/bin/pytest", "-xq", __file__, "-k", selection
    result = command(*pytest_command, env=ROUTES[route], patience=1400)
    assert result.returncode == 0, result.stdout


def test_clblast_route():
    ours = run_stages(V1, V1 / "expected.safetensors", {"CLTTS_GEMM": "clblast"})
    assert ours["clblast-calls"] > 50
    for stage in "encode", "encode.chunked":
        assert distance(ours[stage], EXPECTED["0.5B"]["encode"]) < TOLERANCE


def test_clblast_merges_a_lora(monkeypatch):
    monkeypatch.setenv("CLTTS_GEMM", "clblast")
    text, properties, expected = case("2", "lora")
    with speaker(properties, V2) as pipeline:
        assert (
            relative_error(pipeline.play().push(text, end=True).finish().samples(), expected) < 1e-3
        )
        assert pipeline.stats()["clblast-calls"] > 5


@pytest.mark.parametrize(("version", "name"), CASES)
def test_waveform(version, name):
    text, properties, expected = case(version, name)
    with speaker(f"weights=f32 {properties}", MODELS[version]) as pipeline:
        assert (
            relative_error(pipeline.play().push(text, end=True).finish().samples(), expected) < 1e-3
        )
        assert pipeline.posted("cltts-utterance")[0]["takes"] == (2 if name == "retake" else 1)
        assert pipeline.warnings() == []


def test_cases_stop_on_different_patches():
    for version in MODELS:
        assert len({len(case(version, name)[2]) for name in LISTS[version]["cases"]}) >= 4


def test_auto_weights_lose_nothing():
    text, properties, _ = case("2", "both")
    assert np.array_equal(speak(text, properties, V2), speak(text, f"{properties} weights=f32", V2))


def widen_and_blur(header, data):
    """Saves each matrix in f32, off by less than half of a bfloat16's last place."""
    random_bits = np.random.default_rng(0)
    for entry in header.values():
        if entry.get("dtype") == "BF16" and len(entry["shape"]) == 2:
            start, end = entry["data_offsets"]
            bits = np.frombuffer(bytes(data[start:end]), "<u2").astype(np.int64) << 16
            bits += random_bits.integers(-0x7FFF, 0x8000, len(bits)) * (bits << 33 != 0)
            entry.update(dtype="F32", data_offsets=[len(data), len(data) + 4 * len(bits)])
            data += bits.astype("<u4").tobytes()


def test_bf16_rounds_a_model_that_was_saved_in_f32(tmp_path):
    wide = edit_tensors(copy_model(tmp_path), widen_and_blur)
    rounded, kept = (
        run_stages(wide, V2 / "expected.safetensors", weights=w) for w in ("bf16", "auto")
    )
    for stage in "stop", "solve":
        assert distance(rounded[stage], EXPECTED["2"][stage]) < TOLERANCE
        assert distance(kept[stage], EXPECTED["2"][stage]) > TOLERANCE
    assert len(speak("One.", "weights=bf16", wide)) > 0


def test_token_ids():
    assert tokenize(V2, list(LISTS["2"]["tokens"])) == list(LISTS["2"]["tokens"].values())
    (ids,) = tokenize(V2, ["<s>"])
    assert len(ids) > 2 and 1 not in ids


def test_rows_in_company_equal_their_solo_runs():
    names = ["noise", "many-steps", "unguided", "reference", "both", "design", "story", "retake"]
    jobs = [(V2, *case("2", name)[:2]) for name in names] + [(TINY, SENTENCES[0], "")]
    solo = [speak(text, f"{properties} slots=1", model) for model, text, properties in jobs]
    chance, running = random.Random(4), []

    with speaker("slots=5", V2) as keeper:
        keeper.play().push("", end=True).finish()
        for _ in range(60):
            index = chance.randrange(len(jobs))
            model, text, properties = jobs[index]
            running.append((speaker(properties, model).play().push(text, end=True), solo[index]))
            if chance.random() < 0.3:
                running.pop(chance.randrange(len(running)))[0].pipeline.set_state(Gst.State.NULL)
        for pipeline, expected in running:
            with pipeline:
                assert np.array_equal(pipeline.finish().samples(), expected)
        assert keeper.stats()["rows"] > keeper.stats()["steps"]


def test_reference_is_encoded_once_and_its_prefix_kept():
    text, properties, _ = case("2", "reference")
    with speaker(f"{properties} sentence-pause=0", V2) as pipeline:
        pipeline.play()
        marks = []
        for count in range(1, 4):
            pipeline.push(f"{text}\n\n")
            wait_until(lambda count=count: len(pipeline.said()) == count)
            marks.append(pipeline.stats())
        first, again = np.split(
            pipeline.push("", end=True).finish().samples(), [-len(speak(text, properties, V2))]
        )
    assert np.array_equal(first[: len(again)], again)
    assert marks[2]["device-allocations"] == marks[0]["device-allocations"]
    assert marks[2]["plan-misses"] == marks[0]["plan-misses"]


def test_reference_is_mixed_down_and_resampled(tmp_path):
    text, _, expected = case("2", "reference")
    clip = read_clip().astype(int)
    other = np.random.default_rng(0).integers(-5000, 5000, len(clip))
    stereo = write_clip(tmp_path / "stereo.wav", np.stack([clip + other, clip - other], 1))
    launch(f"filesrc location={stereo} ! wavparse ! flacenc ! filesink location={tmp_path}/a.flac")
    actual = speak(text, f"temperature=0 reference={tmp_path}/a.flac", V2)
    assert relative_error(actual, expected) < 1e-3

    def with_tone(rate):
        time = np.arange(rate) / rate
        tone = 9000 * np.sin(2 * np.pi * 7 * time) * np.sin(np.pi * time) ** 2
        clip = write_clip(tmp_path / f"{rate}.wav", tone.round(), rate)
        return speak(text, f"temperature=0 reference={clip}", V2)[:400]

    assert relative_error(with_tone(8000), with_tone(1000)) < 1e-2


@pytest.mark.parametrize("muxer", ["aiffmux", "matroskamux", "vorbisenc ! oggmux"])
def test_reference_in_other_formats(tmp_path, muxer):
    """Many times over, since a race in the decoding would not show each time."""
    clip = write_clip(tmp_path / "a.wav", 9000 * np.sin(np.arange(8000) / 300), 8000)
    launch(
        f"filesrc location={clip} ! wavparse ! audioconvert ! {muxer} ! "
        f"filesink location={tmp_path}/clip"
    )
    expected = speak("One.", f"temperature=0 reference={clip}", V2)[:400]
    for _ in range(10):
        actual = speak("One.", f"temperature=0 reference={tmp_path}/clip", V2)[:400]
        assert relative_error(actual, expected) < (0.1 if "vorbis" in muxer else 1e-6)


def test_reference_that_only_libsndfile_reads(tmp_path):
    tone = (9000 * np.sin(np.arange(8192) / 300)).astype("<i2")
    header = (
        "NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\n"
        "sample_byte_format -s2 01\nsample_coding -s3 pcm\nsample_count -i 8192\nend_head\n"
    )
    (tmp_path / "a.nist").write_bytes(header.encode().ljust(1024) + tone.tobytes())
    actual, expected = (
        speak("One.", f"temperature=0 reference={clip}", V2)[:400]
        for clip in (tmp_path / "a.nist", write_clip(tmp_path / "a.wav", tone, 8000))
    )
    assert relative_error(actual, expected) < 1e-6


def test_anchor_outlasts_a_flush():
    text, properties, expected = case("2", "story")
    *start, last = text.replace(". ", ".\n\n").split("\n\n")
    with speaker(f"{properties} paragraph-pause=0", V2) as pipeline:
        feed_directly(pipeline.play(), "\n\n".join([*start, ""]))
        wait_until(lambda: len(pipeline.said()) == len(start))
        heard = len(pipeline.samples())
        flush(pipeline)
        feed_directly(pipeline, last)
        pipeline["tts"].get_static_pad("sink").send_event(Gst.Event.new_eos())
        assert relative_error(pipeline.finish().samples()[heard:], expected[heard:]) < 1e-3


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("No stop", "No stop."),
        ("A comma,", "A comma."),
        ('"Quoted!"', '"Quoted!"'),
        ("你好", "你好。"),
        ("(laughs) Well then.", "laughs, Well then."),
        ("(All of it.)", "All of it."),
    ],
)
def test_text_is_mended_unless_normalize_is_off(text, spoken):
    for properties, expected in ("", spoken), ("normalize=false", text):
        with speaker(f"steps=2 {properties}", V2) as pipeline:
            assert pipeline.play().push(text, end=True).finish().said() == [expected]


def test_long_text_is_cut_to_fit_a_slot():
    text = " ".join(line[:-1].replace(",", "").lower() for line in SENTENCES[:7])
    with speaker(f"steps=2 normalize=false reference={V2}/clip.wav", V2) as pipeline:
        pieces = pipeline.play().push(text, end=True).finish().said()
    assert len(pieces) > 2 and " ".join(pieces) == text


@pytest.mark.parametrize("takes", [1, 3])
def test_runaway_is_capped_with_a_warning(never_stops, takes):
    (ids,) = tokenize(V2, ["Go."])
    with speaker(f"steps=2 max-takes={takes} sentence-pause=0", never_stops) as pipeline:
        samples = pipeline.play().push("Go. Go.", end=True).finish().samples()
        assert [m["takes"] for m in pipeline.posted("cltts-utterance")] == [takes, takes]
        assert len(pipeline.warnings()) == 2 and "max-takes" in pipeline.warnings()[0]
    assert len(samples) == 2 * (6 * len(ids) + 10) * 3 * 140


@pytest.mark.parametrize("speed", [0.5, 2])
def test_speed_keeps_the_pitch(never_stops, tmp_path, speed):
    """Silent latents buzz at the rate of their frames: at 16 kHz, a voice's pitch."""

    def period(samples):
        spectrum = np.fft.rfft(samples - samples.mean(), 2 * len(samples))
        return 50 + np.argmax(np.fft.irfft(np.abs(spectrum) ** 2)[50:400])

    vae = json.loads((V2 / "config.json").read_text())["audio_vae_config"]
    copy_model(tmp_path, never_stops, audio_vae_config={**vae, "out_sample_rate": 16000})
    normal, changed = (
        speak("Go on.", f"steps=1 temperature=0 speed={s}", tmp_path) for s in (1, speed)
    )
    assert len(changed) == pytest.approx(len(normal) / speed, rel=0.03)
    assert period(changed) == period(normal) == 140


def test_weights_that_are_not_numbers_warn(tmp_path):
    def spoil(header, data):
        start, _ = header["feat_decoder.estimator.out_proj.bias"]["data_offsets"]
        data[start : start + 2] = b"\xc0\x7f"

    with speaker(model=edit_tensors(copy_model(tmp_path), spoil)) as pipeline:
        assert len(pipeline.play().push("One.", end=True).finish().samples()) == 0
        assert "not numbers" in pipeline.warnings()[0]


def test_saved_voice(tmp_path, monkeypatch):
    monkeypatch.setenv("CLTTS_MODELS", str(tmp_path))
    text, properties, _ = case("2", "both")
    clone = ["cltts", "clone", V2 / "clip.wav", "wind", "--text", "A cold wind. "]
    assert command(*clone).returncode == 0
    expected = speak(text, properties, V2)
    for voice in "wind", tmp_path / "voices/wind.voice", DATA / "store/voices/version-1.voice":
        assert np.array_equal(speak(text, f"temperature=0 voice-id={voice}", V2), expected)
    assert len(speak(text, "voice-id=wind", V1)) > 0
    assert b"--force" in command(*clone).stderr

    newer = tmp_path / "voices/wind.voice"
    newer.write_bytes(newer.read_bytes().replace(b'"version":"1"', b'"version":"2"'))
    assert "newer" in error_of(text, "voice-id=wind", V2)

    result = command("cltts", "clone", write_clip(tmp_path / "a.wav", np.zeros(900)), "quiet")
    assert result.returncode == 4 and b"silent" in result.stderr


@pytest.mark.parametrize(
    ("model", "properties", "words"),
    [
        (V1, "style=calm", ["style", "VoxCPM2"]),
        (V1, f"reference={V1}/clip.wav", ["reference-text"]),
        (V1, f"reference={V1}/clip.wav reference-text=a clone-mode=both", ["clone-mode"]),
        (V2, f"reference={V2}/clip.wav clone-mode=continuation", ["reference-text"]),
        (V2, "reference-text=a", ['"reference"']),
        (V2, "reference=/no/such.wav", ["/no/such.wav"]),
        (V2, f"reference={V2}/config.json", ["config.json", "audio"]),
        (V2, "voice-id=nobody", ["cltts clone"]),
        (V2, f"voice-id={V2}/clip.wav", ["not a saved voice"]),
        (V2, "lora=/no/such", ["lora_config.json"]),
        (V2, f"lora={V1}/lora", ["lora_weights.safetensors", "q_proj.lora_A"]),
        (TINY, f"reference={V2}/clip.wav", ["Piper"]),
        (TINY, f"lora={V2}/lora", ["Piper"]),
        ("openbmb/VoxCPM9", "", ["cltts pull openbmb/VoxCPM9"]),
    ],
)
def test_wrong_property(model, properties, words):
    error = error_of("One.", properties, model)
    assert all(word in error for word in words), error


def test_loaded_model_still_refuses_a_lora():
    with speaker() as first:
        wait_until(first.play().push("One. Two").said)
        assert "Piper" in error_of("One.", f"lora={V2}/lora", TINY)


@pytest.mark.parametrize(
    ("repeats", "gain", "reason"),
    [(1, 0, "silent"), (0, 1, "empty"), (80, 1, "slot holds 320"), (65, 1, "slot holds 320")],
)
def test_unusable_reference(tmp_path, repeats, gain, reason):
    clip = write_clip(tmp_path / "a.wav", np.tile(read_clip() * gain, repeats))
    assert reason in error_of("One.", f"reference={clip}", V2)


def test_missing_or_misshapen_tensor_is_named(tmp_path):
    name = "residual_lm.layers.1.mlp.up_proj.weight"
    edit_tensors(copy_model(tmp_path), lambda header, _: header[name]["shape"].reverse())
    assert f"{name} has 22 on axis 0, not 35" in error_of("", model=tmp_path)
    edit_tensors(tmp_path, lambda header, _: header.pop(name))
    error = error_of("", model=tmp_path)
    assert f"{name} is missing" in error and "model.safetensors" in error


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (V2, "model.safetensors"),
        (V1, "pytorch_model.bin"),
        (V2, "audiovae.pth"),
        (V2, "tokenizer.json"),
    ],
)
def test_truncated_file_is_named(tmp_path, source, name):
    (copy_model(tmp_path, source) / name).write_bytes((source / name).read_bytes()[:-99])
    assert str(tmp_path / name) in error_of("", model=tmp_path)


def test_pickle_runs_nothing(tmp_path):
    with zipfile.ZipFile(copy_model(tmp_path) / "audiovae.pth", "w") as file:
        path = str(tmp_path / "made").encode()
        call = b"cos\nmkdir\nX" + struct.pack("<I", len(path)) + path + b"\x85R"
        file.writestr("archive/data.pkl", b"\x80\x02" + call + b".")
    assert "os mkdir" in error_of("", model=tmp_path)
    assert not (tmp_path / "made").exists()


def test_model_too_large_for_the_device(tmp_path):
    with open(copy_model(tmp_path) / "model.safetensors", "ab") as file:
        file.truncate(3 << 30)
    pipeline = f"fdsrc ! cltts model={tmp_path} ! fakesink"
    one_gib = {"POCL_MEMORY_LIMIT": 1, "CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE": "1GB"}
    error = launch(pipeline, env={**one_gib, "LC_ALL": "C"}).stderr.decode()
    assert "needs 3.2" in error and "has 1.1" in error


@pytest.mark.long
@pytest.mark.parametrize(
    ("file", "correct", "faulty", "test"),
    [
        ("opencl/kernels/linear.h", "a * cosines - b", "a * cosines + b", "test_stages"),
        ("src/models/voxcpm/clips.c", "(is_prompt ?", "(!is_prompt ?", "continuation"),
        ("src/models/voxcpm/vae-load.c", "? 0 : rate % 2", "? 0 : 0", "test_stages"),
        ("src/formats/tokenizer.c", "-1) >= 2", "-1) >= 99", "token_ids"),
    ],
)
@pytest.mark.timeout(900)
def test_planted_fault_is_caught(mutant, file, correct, faulty, test):
    root, build = mutant
    source = (root / file).read_text()
    assert source.count(correct) == 1
    (root / file).write_text(source.replace(correct, faulty))
    built = command("ninja", "-C", build, patience=600)
    (root / file).write_text(source)
    assert built.returncode == 0, built.stdout

    env = {"CLTTS_BUILD": build, "GST_PLUGIN_PATH": build / "gst/plugin"}
    selection = f"{test} and not gpu and not planted"
    result = command(BUILD.parent / "venv/bin/pytest", "-xq", __file__, "-k", selection, env=env)
    assert result.returncode == 1 and b"assert" in result.stdout


@pytest.fixture(scope="module")
def mutant(tmp_path_factory):
    root = tmp_path_factory.mktemp("mutant")
    shutil.copytree(
        DATA.parents[1], root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build", ".git")
    )
    assert command("meson", "setup", "-Dbuildtype=debug", root / "build", root).returncode == 0
    return root, root / "build"
