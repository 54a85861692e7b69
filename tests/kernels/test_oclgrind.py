import pytest

from support import BUILD, command


@pytest.mark.long
@pytest.mark.parametrize("variant", ["cpu", "gpu"])
def test_no_race_and_no_access_out_of_bounds(tmp_path, variant):
    check = BUILD / "tests/check-kernels"
    env = {"XDG_CACHE_HOME": tmp_path}
    result = command("oclgrind", "--data-races", check, "-p", f"/{variant}", env=env)
    assert b"Oclgrind" in result.stdout
    assert (result.returncode, result.stderr[:2000]) == (0, b"")
