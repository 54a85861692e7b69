"""`cltts pull` and `voices`, against a hub of our own on loopback; `devices` and `tune`."""

import hashlib
import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from gi.repository import GLib

from mock_hub import FILES, LISTING, NAME
from support import BUILD, KOKORO, TINY, command, launch, speak, wait_until


def assert_installed(hub):
    result = launch(f"fdsrc ! cltts model={NAME} ! fdsink", "One.", hub.env)
    assert result.stdout == speak("One.").tobytes()


@pytest.mark.parametrize("name", [NAME, "pt-old"])
def test_pull(hub, name):
    assert hub.pull(name).returncode == 0
    assert_installed(hub)

    hub.starts.clear()
    assert hub.pull(name).returncode == 0
    assert len(hub.starts) == 1


def test_folder_of_one_voice_names_that_voice():
    assert speak("One.", model=TINY.parent).tobytes() == speak("One.").tobytes()


@pytest.mark.parametrize("resumes", [True, False])
def test_cut_download_leaves_no_model_and_goes_on(hub, tmp_path, resumes):
    hub.limit, hub.resumes = 10000, False
    result = hub.pull()
    assert result.returncode == 1 and b"resume" in result.stderr
    assert not (tmp_path / NAME).exists()

    hub.limit, hub.resumes, hub.starts = None, resumes, []
    assert hub.pull().returncode == 0
    assert max(hub.starts) == (10000 if resumes else 0)
    assert_installed(hub)


@pytest.mark.parametrize(
    ("path", "data", "reason"),
    [
        ("voices.json", b"<html>Sign in</html>", b"login page"),
        (f"pt/{NAME}.onnx", b"<html>" * 200000, b"checksum"),
    ],
    ids=["index", "model"],
)
def test_wrong_data_is_refused(hub, tmp_path, path, data, reason):
    hub.files[path] = data
    result = hub.pull()
    assert result.returncode == 1 and reason in result.stderr
    assert list(tmp_path.rglob("*.onnx")) == []


def test_killed_pull_resumes_even_after_a_login_page(hub, tmp_path):
    hub.limit = 10000
    hub.may_close.clear()
    env = {name: str(value) for name, value in {**os.environ, **hub.env}.items()}
    with subprocess.Popen(["cltts", "pull", NAME], env=env) as process:
        wait_until(lambda: any(file.stat().st_size == 10000 for file in tmp_path.rglob("*.onnx")))
        process.kill()
    hub.may_close.set()
    hub.limit, hub.resumes, hub.files[f"pt/{NAME}.onnx"] = None, False, b"<!doctype html>Sign in"
    assert b"login page" in hub.pull().stderr
    assert NAME.encode() not in command("cltts", "voices", "--installed", env=hub.env).stdout
    assert b"not installed" in launch(f"fdsrc ! cltts model={NAME} ! fakesink", env=hub.env).stderr

    hub.files, hub.resumes = {**hub.files, **FILES}, True
    assert hub.pull().returncode == 0 and max(hub.starts) == 10000
    assert_installed(hub)


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"phoneme_type": "pinyin"}, b'"pinyin"'), ({"espeak": {"voice": "zz"}}, b"newer espeak-ng")],
)
def test_voice_that_cannot_speak_is_refused_before_its_download(hub, tmp_path, change, reason):
    path = f"pt/{NAME}.onnx.json"
    hub.files[path] = config = json.dumps(json.loads(FILES[path]) | change).encode()
    entry = {"size_bytes": len(config), "md5_digest": hashlib.md5(config).hexdigest()}
    hub.files["voices.json"] = json.dumps({NAME: {"files": LISTING | {path: entry}}}).encode()
    result = hub.pull()
    assert result.returncode == 4 and b"not downloaded" in result.stderr and reason in result.stderr
    # These are the index and the configuration.
    assert len(hub.starts) == 2 and list(tmp_path.rglob(f"{NAME}*")) == []


def test_two_pulls_at_once(hub):
    with ThreadPoolExecutor() as pool:
        assert [result.returncode for result in pool.map(hub.pull, [NAME] * 2)] == [0, 0]
    assert_installed(hub)


def test_pull_mends_a_damaged_model(hub, tmp_path):
    hub.pull()
    (tmp_path / NAME / f"{NAME}.onnx").write_text("damaged")
    (tmp_path / NAME / "notes").write_text("mine")
    assert hub.pull().returncode == 0
    assert_installed(hub)
    assert (tmp_path / NAME / "notes").read_text() == "mine"


def test_pull_voxcpm(hub, tmp_path):
    source = TINY.parents[2] / "voxcpm/0.5B"
    hub.files = {path.name: path.read_bytes() for path in source.iterdir() if path.is_file()}
    hub.tags = {"audiovae.pth": hashlib.sha256(b"another file").hexdigest()}
    assert b"checksum" in hub.pull("VoxCPM-0.5B").stderr
    assert not (tmp_path / "openbmb").exists()

    config = hub.files["config.json"]
    hub.tags["audiovae.pth"] = hashlib.sha256(hub.files["audiovae.pth"]).hexdigest()
    hub.tags["config.json"] = hashlib.sha1(b"blob %d\0" % len(config) + config).hexdigest()
    assert hub.pull("openbmb/VoxCPM-0.5B").returncode == 0
    result = launch("fdsrc ! cltts model=openbmb/VoxCPM-0.5B ! fdsink", "One.", hub.env)
    assert result.stdout == speak("One.", model=source).tobytes()


def test_pull_kokoro(hub, tmp_path):
    files = {str(path.relative_to(KOKORO)): path.read_bytes() for path in KOKORO.rglob("*.*")}
    hub.files = {name: data for name, data in files.items() if not name.startswith("voices/")}
    result = hub.pull("kokoro")
    assert result.returncode == 0 and (tmp_path / "kokoro/onnx/model.onnx").exists()
    assert b"voices/af_alloy.bin" in result.stderr and b"at least one" in result.stderr

    hub.files = files
    assert hub.pull("onnx-community/Kokoro-82M-v1.0-ONNX").returncode == 0
    result = launch("clttssrc model=kokoro voice-id=bf_emma text=Hello. ! fdsink", env=hub.env)
    assert result.stdout == speak("Hello.", "voice-id=bf_emma", KOKORO).tobytes()
    assert b"bf_emma" in command("cltts", "voices", "--installed", env=hub.env).stdout


def test_unknown_voice_suggests_others(hub):
    result = hub.pull("pt_PT-nobody-low")
    assert result.returncode == 3 and NAME.encode() in result.stderr


def test_voices(hub):
    def listed(*words):
        result = command("cltts", "voices", *words, env=hub.env)
        assert result.returncode == 0
        return result.stdout.decode().partition("Installed")[::2]

    offered, installed = listed()
    assert NAME in offered and "openbmb/VoxCPM2" in offered and "none" in installed
    assert NAME in listed("PT-pt")[0] and "VoxCPM" not in listed("PT-pt")[0]
    hub.pull()
    assert [NAME in part for part in listed()] == [False, True]

    hub.files, hub.env["CLTTS_MODELS"] = {}, TINY.parents[1]
    assert re.search(r"tiny-medium.*tiny-speakers.* speakers.*version-1", listed()[1], re.DOTALL)
    assert "   2 " in listed("--installed", "--speakers")[1]


def test_devices():
    result = command("cltts", "devices")
    assert result.returncode == 0
    assert result.stdout.startswith(b"0: ") and result.stdout.count(b"(auto)") == 1


@pytest.mark.parametrize("words", [[], ["sing"], ["devices", "--loud"], ["devices", "all"]])
def test_wrong_usage(words):
    result = command("cltts", *words)
    assert result.returncode == 2 and b"--help" in result.stderr


def test_devices_can_measure():
    result = command("cltts", "devices", "--measure")
    assert re.search(rb" [1-9]\d* GFLOP/s, [1-9]\d* MB/s", result.stdout)


def check_devices(*words, **env):
    result = command("cltts", "devices", "--check", *words, env=env, patience=600)
    rows = re.findall(r"^\| (\w.*?) +\| (ok|WRONG|FAILED) ", result.stdout.decode(), re.MULTILINE)
    return result, dict(rows)


@pytest.mark.long
@pytest.mark.timeout(900)
def test_check_reports_each_op():
    result, rows = check_devices("--device", "cpu")
    assert result.returncode == 0 and b"All ops are right" in result.stdout
    assert len(rows) > 25 and set(rows.values()) == {"ok"}
    assert re.search(rb"\| convolution .* \d+ us \| +[\d.]+ \|", result.stdout)


@pytest.mark.long
@pytest.mark.timeout(900)
def test_check_names_the_op_that_is_wrong():
    mock = {"LD_PRELOAD": BUILD / "tests/libmock-gpu.so", "MOCK_GPU_DROPS": "rational-quadratic"}
    # CLBlast would ask the queue for its device, and get the real one.
    result, rows = check_devices("--device", "gpu", CLTTS_GEMM="own", **mock)
    assert result.returncode == 1 and b"Mock GPU" in result.stdout
    assert {name: row for name, row in rows.items() if row != "ok"} == {"spline": "WRONG"}


def test_tune_keeps_choices_and_changes_no_sample(tmp_path):
    pipeline = f"fdsrc ! cltts model={TINY} ! fdsink"
    pocl = os.environ.get("POCL_CACHE_DIR", GLib.get_user_cache_dir() + "/pocl/kcache")
    env = {"XDG_CACHE_HOME": tmp_path, "POCL_CACHE_DIR": pocl}
    before = launch(pipeline, "One.", env).stdout
    result = command("cltts", "tune", TINY, env=env)
    assert result.returncode == 0 and b"Trial 9 of" in result.stderr, result.stderr
    assert any(b"[Choices]\nconv-" in file.read_bytes() for file in tmp_path.glob("cltts/*"))
    assert launch(pipeline, "One.", env).stdout == before != b""


def test_no_device_is_one_line(tmp_path):
    result = command("cltts", "devices", env={"OCL_ICD_VENDORS": tmp_path})
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode > 0 and "No OpenCL device was found" in line
