from pathlib import Path

import platformdirs
import pytest

from grokview.store.disk.config import CheckpointSettings, Config, config_path, read_config

GOOD = "# limits\n[checkpoints]\nmax_age_days = 7\nmax_file_mb = 0.5\n"


def configured(data):
    path = Path(config_path())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return read_config()


def test_it_is_where_platformdirs_says_and_in_the_tests_own_home(home, monkeypatch):
    assert Path(config_path()).is_relative_to(home)
    assert Path(config_path()).parent == platformdirs.user_config_path("grokview")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "elsewhere"))
    assert Path(config_path()).parent == platformdirs.user_config_path("grokview")


def test_no_file_means_the_defaults():
    assert read_config() == Config()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_it_reads_however_an_editor_saved_it(encoding, ending):
    config = configured(GOOD.replace("\n", ending).encode(encoding))
    assert config == Config(checkpoints=CheckpointSettings(max_age_days=7, max_file_mb=0.5))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("max_age = 3", "`checkpoints.max_age` is unknown (known: max_age_days,"),
        ('max_total_mb = "2 GB"', "`checkpoints.max_total_mb` must be a number"),
        ("max_total_mb = 0", "above 0"),
        ("max_total_mb = nan", "above 0"),
        ("max_total_mb = inf", "above 0"),
        ("max_total_mb = true", "must be a number"),
        ("max_workspace_files = 1.5", "a whole number"),
        ("[checkpoint]", "`checkpoint` is unknown"),
    ],
)
def test_a_wrong_setting_is_named_and_costs_only_itself(line, said):
    config = configured(GOOD + line)
    assert config.checkpoints == CheckpointSettings(max_age_days=7, max_file_mb=0.5)
    assert said in config.warning
    assert config_path() in config.warning


@pytest.mark.parametrize(
    ("text", "said"), [(GOOD + "oops\n", "line 5"), ("checkpoints = true", "must be a table")]
)
def test_a_file_that_makes_no_sense_gives_the_defaults(text, said):
    config = configured(text)
    assert config.checkpoints == CheckpointSettings()
    assert said in config.warning
