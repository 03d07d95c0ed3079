import json
from pathlib import Path

import hydra
import pytest
from helpers import cli, error_line, python

from preblock.bench import latency
from preblock.training.study import load_recipe

RECIPES = Path(__file__).parents[1] / "experiments"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["describe", "sep29k", "."], "choose from"),
        (["describe", "sep28k", "nowhere"], "no such folder"),
        (["report"], "no runs"),
        (["export", "latest", "--out", "out"], "no runs"),
        (["study", "nope"], "controls"),
        (["bench", "nope"], "latency"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, message, tmp_path):
    assert message in error_line(cli(*arguments))
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy():
    code = (
        "import sys, preblock.cli; print({'numpy', 'pandas', 'torch', 'mlflow'} & set(sys.modules))"
    )
    assert python("-c", code).stdout.strip() == "set()"


def test_describe_marks_simulated_speech(simulated):
    assert "simulated speech" in cli("describe", "sep28k", simulated.root).stdout
    assert json.loads(cli("describe", "sep28k", simulated.root, "--json").stdout)["clips"] == 240


@pytest.mark.parametrize("name", [path.stem for path in RECIPES.glob("*.yaml")])
def test_the_recipes_are_valid_hydra(name):
    from hydra.core.override_parser.overrides_parser import OverridesParser

    recipe = load_recipe(name)
    for sweep in recipe["sweeps"]:
        given = recipe.get("overrides", []) + sweep["overrides"]
        parsed = OverridesParser.create().parse_overrides(given)
        # Hydra first composes without the overrides that it sweeps over.
        fixed = [each.input_line for each in parsed if not each.is_sweep_override()]
        with hydra.initialize_config_module("preblock.conf"):
            assert hydra.compose("train", fixed).task


def test_the_latency_bench_times_an_export(onnx_file):
    rows = latency.measure(str(onnx_file.parent))
    assert [row["runtime"] for row in rows] == ["onnxruntime, model.onnx", "stream().push, a hop"]
    assert all(row["median_ms"] <= row["p95_ms"] for row in rows)
