"""A trading game that is a member of a composite keeps the periods that its run began with."""

import yaml

from playcall_trainer import train
from playcall_trainer.runs.storage.folder import RunFolder


def test_a_composite_run_that_stored_no_validation_split_resumes_on_every_bar_before_the_test_period(tmp_path):
    def composite(**options):
        market = {"id": "playcall/Trading-v0", "options": {"prices": "stocks", "assets": "AAPL", "window": 2} | options}
        game = {"id": "playcall/Composite-v0", "options": {"games": {"market": market}}, "copies": 2}
        return {"game": game, "agent": {"rollout": 4, "epochs": 1}, "evaluation": {"episodes": 0}}

    run = RunFolder(train(composite(validation_split=False), out=tmp_path, steps=8).folder)
    stored = yaml.safe_load(run.config.read_text())
    options = stored["game"]["options"]["games"]["market"]["options"]
    assert options.pop("split") == "2010-07-27"
    del options["validation_split"]
    run.config.write_text(yaml.safe_dump(stored))

    assert train(composite(), out=tmp_path, steps=16, resume=True).steps == 16
    assert run.load_last().spec.about["learnt_on"] == "2000-03-06..2010-07-26"
