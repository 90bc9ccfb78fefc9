import numba
import pytest

from egm_studio import compiled


def double(value):
    return 2 * value


def compiles():
    fresh = compiled.kernel(double)
    assert fresh(2) == 4
    return bool(fresh.stats.cache_misses)


@pytest.fixture(autouse=True)
def _filled_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiles()
    assert not compiles()


@pytest.mark.parametrize(("pattern", "kept"), [("*.nbi", 0), ("*.nbc", 0), ("*.nbc", 99)])
def test_a_damaged_cache_file_is_compiled_again(tmp_path, pattern, kept):
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:kept])
    assert compiles()
    assert not compiles()


def test_a_change_to_the_lanes_compiles_again(tmp_path, monkeypatch):
    edited = tmp_path / "lanes.py"
    edited.write_bytes(compiled._LANES.read_bytes() + b"LANES = 8")
    monkeypatch.setattr(compiled, "_LANES", edited)
    assert compiles()
