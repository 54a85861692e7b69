import sys

import pytest

from support import BUILD, DATA, command


@pytest.mark.long
@pytest.mark.timeout(1500)
def test_packed_check_runs_without_the_build(tmp_path):
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    env = {"PATH": f"{BUILD.parent}/venv/bin:/usr/bin:/bin", "PYTHON": sys.executable}
    packed = command(DATA.parent / "gpu/pack", tmp_path / "a", version, env=env)
    assert packed.returncode == 0, packed.stderr
    assert sum(file.stat().st_size for file in (tmp_path / "a").rglob("*")) < 50e6

    (tmp_path / "a").rename(tmp_path / "b")
    arguments = "--model", DATA / "voxcpm/2", "--streams", 1, 8, "--seconds", 0.5
    result = command(
        tmp_path / "b/run", *arguments, env={**env, "CLTTS_KERNELS": "gpu"}, patience=1400
    )
    assert result.returncode == 0, result.stderr
    for words in b"Kernels pass, parity passes", b"| cltts | 8 |", b"| voxcpm on ":
        assert words in result.stdout
