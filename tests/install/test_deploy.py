"""The files of gst/deploy and .github, without building an image."""

import json
import re
import sys

import pytest
import yaml

from support import ROOT, command, conda

DEPLOY = ROOT / "gst/deploy"
ADDON = DEPLOY / "home-assistant"
KEY = {"CLTTS_API_KEY": "secret"}
OPEN_HTTP = {"CLTTS_HTTP_WITHOUT_KEY": "yes"}
OPEN_WYOMING = {"CLTTS_WYOMING_WITHOUT_KEY": "yes"}


def check(*words, **rest):
    result = command(*words, **rest)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    return result.stdout


@pytest.fixture
def enter(tmp_path):
    """Runs the image's entry script with a `cltts` that only prints its arguments."""
    (tmp_path / "cltts").write_text('#!/bin/sh\necho "$*"\n')
    (tmp_path / "cltts").chmod(0o755)
    settings = {"PATH": f"{tmp_path}:/usr/bin:/bin", "TMPDIR": tmp_path, "CLTTS_MODELS": tmp_path}
    settings |= {"CLTTS_HTTP_PORT": 0, "CLTTS_PULL": ""}
    return lambda env, *words: command(DEPLOY / "entry", *words, env=settings | env)


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({}, ""),
        ({}, "serve --host 0.0.0.0"),
        ({"CLTTS_API_KEY": ""}, ""),
        ({"CLTTS_HTTP_WITHOUT_KEY": "no", "CLTTS_WYOMING_WITHOUT_KEY": "0"}, ""),
        (OPEN_WYOMING, "--host=::"),
        (KEY, "-w 10200"),
        (KEY, "--wyoming-port=10200"),
        (OPEN_HTTP, "--wyoming-host 0.0.0.0"),
    ],
)
def test_the_network_is_not_served_without_a_key_or_plain_words(enter, env, words):
    result = enter(env, *words.split())
    assert (result.returncode, result.stdout) == (2, b"") and b"_WITHOUT_KEY=yes" in result.stderr


@pytest.mark.parametrize(
    ("env", "words", "hosts"),
    [
        (KEY, "", ["--host"]),
        ({}, "--api-key=secret", ["--host"]),
        (OPEN_HTTP, "serve", ["--host"]),
        (OPEN_WYOMING, "", ["--wyoming-host"]),
        (KEY | OPEN_WYOMING, "", ["--host", "--wyoming-host"]),
    ],
)
def test_only_the_ports_that_are_allowed_face_the_network(enter, env, words, hosts):
    assert re.findall(r"(\S+) 0\.0\.0\.0", enter(env, *words.split()).stdout.decode()) == hosts


def test_only_missing_models_are_downloaded_and_the_first_is_the_default(enter, tmp_path):
    (tmp_path / "VoxCPM2").mkdir()
    env = KEY | {"CLTTS_PULL": "openbmb/VoxCPM2, kokoro"}
    result = enter(env)
    assert re.findall(rb"pull .*", result.stderr) == [b"pull --download-only kokoro"]
    assert result.stdout.endswith(b" --voice VoxCPM2\n")
    assert b"--voice" not in enter(env, "--model", "kokoro").stdout


def test_other_commands_need_no_key(enter):
    assert enter({}, "devices", "--check").stdout == b"devices --check\n"
    assert enter({}, "--help").stdout == b"serve --help\n"


def test_the_packages_and_the_addon_have_the_programs_version():
    version = check("cltts", "--version").decode().split()[-1]
    assert (DEPLOY / "debian/changelog").read_text().startswith(f"gst-cltts ({version}-")
    assert yaml.safe_load((ADDON / "config.yaml").read_text())["version"] == version


def test_the_addon_follows_the_supervisors_documented_schema():
    config = yaml.safe_load((ADDON / "config.yaml").read_text())
    required = {"name": str, "version": str, "slug": str, "description": str, "arch": list}
    optional = {"init": bool, "video": bool, "discovery": list, "backup_exclude": list}
    optional |= {"ports": dict, "environment": dict, "options": dict, "schema": dict}
    assert {key: type(value) for key, value in config.items()} == required | optional
    assert set(config["arch"]) <= {"aarch64", "amd64"}
    assert all(isinstance(value, str) for value in config["environment"].values())
    for name, kind in config["schema"].items():
        [element] = kind if isinstance(kind, list) else [kind]
        assert re.fullmatch(r"(str|password|int\(\d+,\d+\)|match\(.+\))\??", element)
        assert (name in config["options"]) != element.endswith("?")
        assert f".{name}" in (ADDON / "run").read_text()
    words = yaml.safe_load((ADDON / "translations/en.yaml").read_text())
    assert words["configuration"].keys() == config["schema"].keys()
    assert words["network"].keys() == config["ports"].keys()


@pytest.mark.long
def test_compose_takes_its_file_only_with_a_key():
    compose = conda("compose", "docker-compose") / "bin/docker-compose"
    words = compose, "-f", DEPLOY / "compose.yaml", "config", "--format", "json"
    build = json.loads(check(*words, env=KEY))["services"]["cltts"]["build"]
    assert build["context"] == str(ROOT) and (ROOT / build["dockerfile"]).exists()
    assert b"Set CLTTS_API_KEY" in command(*words, env={"CLTTS_API_KEY": ""}).stderr


@pytest.mark.long
def test_kubernetes_schemas_take_the_manifest():
    import kubernetes_validate

    documents = yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
    for document in documents:
        kubernetes_validate.validate(document, "1.35", strict=True)


@pytest.mark.long
def test_actionlint_takes_the_workflow():
    check(conda("actionlint", "actionlint") / "bin/actionlint", ROOT / ".github/workflows/ci.yml")


@pytest.mark.long
def test_githubs_schema_takes_the_issue_template():
    schema = "--builtin-schema", "vendor.github-issue-forms"
    check(
        sys.executable, "-m", "check_jsonschema", *schema, ROOT / ".github/ISSUE_TEMPLATE/bug.yml"
    )
