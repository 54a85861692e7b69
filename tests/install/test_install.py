"""Other ways to build, and what is left once the source is gone."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import books
from dispatching import Dispatcher
from serving import Server
from support import DATA, ROOT, TINY, VOXCPM2, command, conda, launch, speak, speak_s16

pytestmark = pytest.mark.timeout(900)
APPLICATION = ROOT / "tests/install/application"


def run(*words, **rest):
    result = command(*words, patience=850, **rest)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    return result.stdout


def copy_source(folder):
    return shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns("build", ".git"))


def only_this_plugin(prefix):
    plugin = next(prefix.rglob("libgstcltts.so"))
    return {"GST_PLUGIN_PATH": plugin.parent, "GST_REGISTRY": prefix / "registry"}


def find_dead_links(folder):
    links = [
        page.parent / path
        for page in folder.rglob("*.md")
        for path in re.findall(r"\]\((?!http)([^#)]+)", page.read_text())
    ]
    assert links
    return [link for link in links if not link.exists()]


def test_the_readmes_command_builds_no_tests(tmp_path):
    options = re.search(r"meson setup \S+ ([^&\n]*)", (ROOT / "README.md").read_text())[1].split()
    run("meson", "setup", tmp_path, ROOT, *(word.replace("~", str(tmp_path)) for word in options))
    targets = json.loads(run("meson", "introspect", "--targets", tmp_path))
    assert targets and not [each for each in targets if f"{ROOT}/tests/" in each["defined_in"]]


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    """The list of the packages that a clone builds. The clone is gone."""
    folder = tmp_path_factory.mktemp("packages")
    origin, clone = copy_source(folder / "origin"), folder / "a clone"
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for words in ["init"], ["add", "."], [*author, "commit", "-m", "All"]:
        run("git", "-C", origin, *words)
    run("git", "clone", origin.as_uri(), clone)
    built = Path(run(clone / "dev", "deb").decode().strip())
    run("apt-get", "install", "--simulate", built)
    for path in built.parent.glob("*_*"):
        shutil.move(path, folder)
    shutil.rmtree(origin), shutil.rmtree(clone)
    return folder / built.name


def extract_packages(changes, root):
    for package in changes.parent.glob("*.deb"):
        run("dpkg-deb", "--extract", package, root)
    return root


@pytest.mark.long
def test_packages_from_a_clone_speak_without_their_source(changes, tmp_path):
    root = extract_packages(changes, tmp_path / "root")
    env = only_this_plugin(root) | {
        "LD_LIBRARY_PATH": next(root.rglob("libgstcltts-1.0.so")).parent
    }
    assert (
        launch(f"fdsrc ! cltts model={TINY} ! fdsink", "One.", env).stdout
        == speak("One.").tobytes()
    )
    words = "say", "-m", TINY, "-o", "-", "--format", "raw", "One."
    assert run(root / "usr/bin/cltts", *words, env=env) == speak_s16("One.")
    assert (root / "usr/share/man/man1/cltts.1.gz").exists()
    assert find_dead_links(root / "usr/share/doc/gst-cltts") == []
    assert next(root.rglob("GstCltts-1.0.typelib")).parent.name == "girepository-1.0"
    assert "pull_audio" in (root / "usr/share/doc/gst-cltts/api/class.Session.html").read_text()
    with Dispatcher(modules=root / "usr/lib/speech-dispatcher-modules", env=env) as desktop:
        expected = np.frombuffer(speak_s16("One.", "low-latency=on"), np.int16)
        assert np.array_equal(desktop.hear("speak", "One."), np.trim_zeros(expected))

    # It checks that the programs exist, and of an unknown setting it only warns.
    unit = root / "usr/lib/systemd/system/cltts.service"
    unit.write_text(unit.read_text().replace("/usr/bin/", f"{root}/usr/bin/"))
    verdict = command("systemd-analyze", "verify", "--man=no", unit)
    assert verdict.returncode == 0 and b"cltts" not in verdict.stdout + verdict.stderr


@pytest.mark.long
def test_packages_depend_on_a_cpu_driver_and_on_what_pkg_config_asks_for(changes, tmp_path):
    def list_needs(name):
        field = run("dpkg-deb", "--field", next(changes.parent.glob(f"{name}_*.deb")), "Depends")
        return field.decode().strip().split(", ")

    assert "pocl-opencl-icd" in list_needs("libgstcltts-1.0-0")
    paths = {"PKG_CONFIG_PATH": next(extract_packages(changes, tmp_path).rglob("pkgconfig"))}
    lines = run("pkg-config", "--print-requires-private", "gstreamer-cltts-1.0", env=paths)
    names = [line.split()[0] for line in lines.decode().splitlines()]
    files = run("pkg-config", "--path", *names).decode().split()
    owners = {line.split(":")[0] for line in run("dpkg-query", "-S", *files).decode().splitlines()}
    # GStreamer's base plugins bring these two.
    needs = {"libglib2.0-dev", "libgstreamer1.0-dev", *list_needs("libgstcltts-1.0-dev")}
    assert owners and owners <= needs


@pytest.mark.long
def test_packages_take_over_the_files_of_the_single_package(changes, tmp_path):
    old = extract_packages(changes, tmp_path / "old")
    (old / "DEBIAN").mkdir(mode=0o755)
    fields = "Package: gst-cltts", "Version: 0.3.0", "Architecture: all", "Description: old", ""
    (old / "DEBIAN/control").write_text("\n".join(fields))
    run("dpkg-deb", "--build", "-Znone", old)
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = "dpkg", f"--root={root}", "--log=/dev/null", "--force-not-root,bad-path,unsafe-io"
    run(*dpkg, "--install", tmp_path / "old.deb")
    # The worst order: gst-cltts still has all its files when the others come.
    for package in sorted(changes.parent.glob("*.deb"), key=lambda path: "_all" in path.name):
        run(*dpkg, "--auto-deconfigure", "--unpack", package)
    assert run(*dpkg, "--search", "/usr/bin/cltts") == b"gst-cltts-tools: /usr/bin/cltts\n"
    run("diff", "-r", old / "usr", root / "usr")


@pytest.mark.long
def test_lintian_finds_no_fault(changes, tmp_path):
    source = copy_source(tmp_path / "source")
    version = run("cltts", "--version").decode().split()[-1]
    run("tar", "-czf", tmp_path / f"gst-cltts_{version}.orig.tar.gz", "-C", tmp_path, "source")
    shutil.copytree(source / "gst/deploy/debian", source / "debian")
    run("env", "-C", tmp_path, "dpkg-source", "--build", source)
    assert run("lintian", "--fail-on", "error,warning", changes, *tmp_path.glob("*.dsc")) == b""


def test_any_prefix_without_any_feature(tmp_path):
    source, prefix = copy_source(tmp_path / "source"), tmp_path / "prefix"
    options = "-Dauto_features=disabled", "-Dwerror=true", "--buildtype=plain"
    run("meson", "setup", source / "build", source, "--prefix", prefix, *options)
    run("meson", "install", "-C", source / "build")
    shutil.rmtree(source)

    details = run("gst-inspect-1.0", "cltts", env=only_this_plugin(prefix)).decode()
    assert "LGPL" in details and re.search(r"Origin URL +The gst-cltts project\n", details)
    version = run(prefix / "bin/cltts", "--version").decode().split()[-1]
    assert re.fullmatch(r"\d+\.\d+\.\d+", version) and re.search(f"Version +{version}\n", details)
    assert find_dead_links(prefix / "share/doc/gst-cltts") == []
    for element in "clttssrc", "clttslevel", "clttssubparse", "clttsduck":
        run("gst-inspect-1.0", element, env=only_this_plugin(prefix))
    assert (prefix / "libexec/speech-dispatcher-modules/sd_cltts").exists()
    # An application builds against the installed library, and needs no plugin.
    paths = {"PKG_CONFIG_PATH": next(prefix.rglob("gstreamer-cltts-1.0.pc")).parent}
    run("meson", "setup", tmp_path / "application", APPLICATION, env=paths)
    run("ninja", "-C", tmp_path / "application")
    env = {"GST_PLUGIN_PATH": "", "GST_REGISTRY": tmp_path / "registry"}
    spoken = run(tmp_path / "application/application", VOXCPM2, "One.", env=env)
    assert spoken == speak("One.", model=VOXCPM2).tobytes()
    say = prefix / "bin/cltts", "say", "-o", "-", "--format", "raw", "One.", "-m"
    assert run(*say, VOXCPM2, env=env) == speak_s16("One.", "loudness=0", VOXCPM2)
    assert b"-Despeak=enabled" in command(*say, TINY, env=env).stderr

    book, page = books.make_epub(tmp_path / "a.epub"), tmp_path / "a.html"
    page.write_text("<p>One.")
    subtitles = DATA / "subtitles/nested.srt"
    for words, option in (
        (["say", "-f", book], b"-Dlibarchive=enabled"),
        (["say", "-f", page], b"-Dlibxml2=enabled"),
        (["say", "--loudness", -18, "One."], b"-Debur128=enabled"),
        (["dub", page, subtitles], b"-Dlibav=enabled"),
    ):
        result = command(say[0], *words, "-m", VOXCPM2, "-o", tmp_path / "a.mp4", env=env)
        assert result.returncode != 0 and option in result.stderr
    assert not (tmp_path / "a.mp4").exists()


@pytest.mark.long
def test_static_subproject(tmp_path):
    source = shutil.copytree(APPLICATION, tmp_path / "source")
    copy_source(source / "subprojects/gst-cltts")
    options = "-Ddefault_library=static", "--wrap-mode=forcefallback"
    run("meson", "setup", tmp_path / "build", source, *options)
    run("ninja", "-C", tmp_path / "build", "application")
    program = tmp_path / "build/application"
    assert b"libgstcltts" not in run("ldd", program)
    env = {"GST_PLUGIN_PATH": "", "GST_REGISTRY": tmp_path / "registry"}
    assert run(program, TINY, "One.", env=env) == speak("One.").tobytes()


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_gstreamer_1_28(tmp_path):
    names = "gstreamer=1.28", "gst-plugins-base=1.28", "gst-plugins-good=1.28", "glib", "json-glib"
    home = conda("gstreamer", *names, "libsoup", "zlib", "expat", "pygobject", "numpy", "pytest")
    paths = {"PKG_CONFIG_PATH": home / "lib/pkgconfig", "LDFLAGS": f"-Wl,-rpath,{home}/lib"}
    run("meson", "setup", tmp_path, ROOT, "-Dwerror=true", "-Dintrospection=disabled", env=paths)
    run("ninja", "-C", tmp_path)

    env = only_this_plugin(tmp_path) | {
        "G_DEBUG": "fatal-criticals",
        "LD_LIBRARY_PATH": home / "lib",
    }
    # That ICU needs its own environment's libstdc++.
    wrapper = "--wrapper", f"env LD_LIBRARY_PATH={home}/lib"
    run(
        "meson", "test", "-C", tmp_path, *wrapper, "--print-errorlogs", "harness", "reading", "text"
    )
    # The players' tests run in that environment's Python, which binds its GStreamer.
    players = home / "bin/pytest", "-q", ROOT / "tests/pipeline/test_player.py"
    own = {"CLTTS_BUILD": tmp_path, "GST_REGISTRY": tmp_path / "players"}
    result = command(*players, env=own | {"GST_PLUGIN_PATH": tmp_path / "gst/plugin"}, patience=800)
    assert result.returncode == 0, result.stdout.decode()
    program, launcher = tmp_path / "gst/cltts", home / "bin/gst-launch-1.0"
    assert b"1.28" in run(launcher, "--version")
    pipeline = f"-q fdsrc ! cltts model={TINY} ! fdsink".split()
    assert run(launcher, *pipeline, stdin=b"One.", env=env) == speak("One.").tobytes()
    assert run(program, "say", "-m", TINY, "-o", "-", "One.", env=env)[44:] == speak_s16("One.")
    with Server("--model", TINY, env=env, program=program) as server:
        assert server.speech("One.").read() == speak_s16("One.", rate=24000)
        assert server.speech("a" * 2_000_000).status == 413
