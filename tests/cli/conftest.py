import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
