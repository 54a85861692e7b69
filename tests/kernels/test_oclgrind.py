import pytest

from support import BUILD, command

CHECK = BUILD / "tests/check-kernels"
pytestmark = [pytest.mark.long, pytest.mark.timeout(1500)]


@pytest.mark.parametrize("variant", ["cpu", "gpu", "gpu-tensor"])
def test_no_race_and_no_access_out_of_bounds(tmp_path, monkeypatch, variant):
    # It finds reads of unwritten memory by itself, and loses track of a buffer that is filled.
    monkeypatch.delenv("CLTTS_POISON")
    # Its tracking of uninitialised values does not know what LLVM's optimiser emits.
    unoptimised = "--build-options", "-cl-opt-disable -Dalways_inline=noinline"
    options = "--data-races", "--uninitialized", *unoptimised
    env = {"XDG_CACHE_HOME": tmp_path}
    result = command("oclgrind", *options, CHECK, "-p", f"/{variant}", env=env, patience=1400)
    assert b"Oclgrind" in result.stdout
    assert (result.returncode, result.stderr[:2000]) == (0, b"")


def test_small_work_groups_and_all_tiles():
    result = command(CHECK, "-m", "thorough", patience=1400)
    assert result.returncode == 0 and b"/gpu-small/tiles" in result.stdout, result.stdout
