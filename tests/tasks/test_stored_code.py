"""Opening someone else's run calls no code of their choice."""

from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from helpers import train

from preblock import PreblockError
from preblock.inference import bundled
from preblock.tasks.checkpoint import Checkpoint
from preblock.training import artifacts, exporting

COMMAND = {"_target_": "os.system", "_args_": ["touch marker"]}


def stored(**model):
    checkpoint = Checkpoint.load(bundled.checkpoint_path("stream"))
    replace(checkpoint, model=checkpoint.model | model).save(Path("theirs.ckpt"))
    return Checkpoint.load(Path("theirs.ckpt"))


@pytest.mark.parametrize(
    "spec",
    [
        COMMAND,
        {"_target_": "torch.nn.Sequential", "_args_": [COMMAND]},
        {"_target_": "subprocess.Popen", "args": ["touch", "marker"]},
        {"_target_": "preblock.__main__.main"},
        {"_target_": "torch.nn.Identity", "secret": "${oc.env:HOME}"},
    ],
)
@pytest.mark.parametrize("part", ["network", "front_end"])
def test_a_checkpoint_that_names_anything_but_a_network_is_refused(part, spec):
    with pytest.raises(PreblockError, match="is refused"):
        stored(**{part: spec})
    assert not Path("marker").exists()


def test_a_checkpoint_may_name_a_users_own_network():
    spec = {"_target_": "tiny.MelFrames"}
    assert stored(front_end=spec).model["front_end"] == spec


def test_a_runs_config_is_held_to_the_same_rule(capsys):
    run = train()
    (folder := Path("edited")).mkdir()
    (folder / artifacts.CONFIG).write_text(yaml.dump(artifacts.config(run) | {"corpus": COMMAND}))
    run.log_folder(folder)
    exporting.export_model(run.id, Path("out"), ["onnx"], "samples", False)
    assert "it names os.system" in capsys.readouterr().err
    run.set_status("KILLED")
    with pytest.raises(PreblockError, match=r"it names os\.system"):
        train(f"resume={run.id}")
    assert not Path("marker").exists()
