import pytest

from cocktail_terminal.message_formatting import format_for_cli
from featurestore import CocktailError
from heads import Settings, read_settings
from tests.samples import write_file

TOML = """# Größer
metric = "balanced-accuracy"
dropout = [0.1, 0.3]
l2 = 0.01
hidden = [256, [512, 64]]
optimiser = ["sgd", "rmsprop"]
time-budget = 60
refit = false
"""
EXPECTED_SETTINGS = Settings(
    metric="balanced-accuracy",
    dropouts=(0.1, 0.3),
    l2s=(0.01,),
    hidden=((256,), (512, 64)),
    optimisers=("sgd", "rmsprop"),
    time_budget=60,
    refit=False,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_settings_file_is_independent_of_encoding_and_newline(encoding, newline, tmp_path):
    file = write_file(tmp_path / "a.toml", TOML.replace("\n", newline).encode(encoding))
    assert read_settings(file) == EXPECTED_SETTINGS


def test_options_parse_like_the_file_and_override_it(tmp_path):
    options = {
        "metric": "Balanced_accuracy",
        "dropout": ".1, 0.3",
        "l2": "1e-2",
        "hidden": "256,512x64",
        "optimizer": "SGD,RMSprop",
        "time_budget": "60",
        "refit": False,
        "seed": None,
    }
    assert read_settings(None, options) == EXPECTED_SETTINGS
    settings = read_settings(
        write_file(tmp_path / "a.toml", TOML.encode()), {"hidden": "0", "branch": "0.25", "l2": None}
    )
    assert (settings.hidden, settings.branches, settings.l2s) == (((),), (0.25,), (0.01,))


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("head", "svm"),
        ("dropout", "1"),
        ("dropout", "0,5"),
        ("l2", []),
        ("l2", "nan"),
        ("l2", "0.1;0.2"),
        ("tolerance", "-1"),
        ("seed", "-1"),
        ("seed", "1.5"),
        ("hidden", "0"),
        ("hidden", "999999"),
        ("epochs", True),
        ("optimiser", "lion"),
        ("time-budget", "5m"),
        ("ridge-l2", "0"),
    ],
)
def test_invalid_value_error_names_the_option(option, value):
    with pytest.raises(CocktailError) as caught:
        read_settings(None, {option: value})
    assert format_for_cli(caught.value.message).startswith(f"--{option} ")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dropuot = 0.1", "Did you mean dropout"),
        ("dropout = 2", "dropout takes rates"),
        ("l2: 0.1", "not valid TOML.*line 1"),
        ("[heads]\nl2 = 0.1", "starts a section"),
        ("time_budget = 1\ntime-budget = 2", "given twice"),
        (f"l2 = {list(range(30))}\nnoise = {list(range(10))}", "the limit is 500"),
    ],
)
def test_invalid_file_error_names_the_file_and_the_cause(text, message, tmp_path):
    with pytest.raises(CocktailError, match=rf"a\.toml.*{message}"):
        read_settings(write_file(tmp_path / "a.toml", text.encode()))
