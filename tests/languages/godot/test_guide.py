"""Follows docs/godot.md, with its own script, recipe and commands."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import yaml

from tests.languages.builds import ROOT, run
from tests.languages.godot.project import project
from tests.support.godot import ADDON, godot, headless, import_project

GUIDE = (ROOT / "docs/godot.md").read_text(encoding="utf-8")
# What the guide has its reader do in the editor.
PROJECT = 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n'
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/playcall/nodes/connection.gd" id="connection"]
[ext_resource type="Script" path="res://brain.gd" id="brain"]
{resource}
[node name="Main" type="Node2D"]
[node name="PlaycallConnection" type="Node" parent="."]
script = ExtResource("connection")
{mode}
[node name="Goal" type="Sprite2D" parent="."]
[node name="Npc" type="Sprite2D" parent="."]
[node name="Brain" type="Node" parent="Npc"]
script = ExtResource("brain")
max_steps = 50
{policy}
"""
SHIPPED = {
    "resource": '[ext_resource type="Script" path="res://npc.gd" id="policy"]',
    "mode": "mode = 2",
    "policy": 'local_policy = ExtResource("policy")',
}
COUNTER = """extends "brain.gd"
func _physics_process(delta: float) -> void:
	var target := goal.position
	super(delta)
	if goal.position != target:
		print("arrived")
"""


def test_an_empty_project_gets_an_npc_that_reaches_its_goals(tmp_path):
    game, programs = tmp_path / "game", tmp_path / "bin"
    programs.mkdir()
    (programs / "godot").symlink_to(godot())
    shutil.copytree(ADDON, game / "addons/playcall")
    (game / "project.godot").write_text(PROJECT)
    (game / "main.tscn").write_text(SCENE.format_map(dict.fromkeys(SHIPPED, "")))
    section = GUIDE[GUIDE.index("## Make your own") : GUIDE.index("## Show it")]
    for text, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", section, re.S):
        (tmp_path / name).write_text(text, encoding="utf-8")
    import_project(game)

    path = os.pathsep.join(map(str, [programs, Path(sys.executable).parent, os.environ["PATH"]]))
    for commands in re.findall(r"```sh\n(.*?)```", section, re.S):
        run("sh", "-ec", commands, cwd=tmp_path, env={"PATH": path})

    (game / "counter.gd").write_text(COUNTER)
    (game / "main.tscn").write_text(SCENE.format_map(SHIPPED).replace("brain.gd", "counter.gd"))
    # A straight flight takes at most 36 frames, and an episode that fails takes 200.
    arrivals = run(*headless(game, "--fixed-fps", 60, "--quit-after", 2000)).count("arrived")
    assert arrivals >= 30


def test_the_examples_policy_beats_its_script():
    score = json.loads(run(*headless(project(), "--fixed-fps", 30, "--", "--rounds=30"), env={"PLAYCALL_SEED": "0"}))
    assert score["won"] > score["lost"] and score["learner_ate"] > score["script_ate"]


def test_the_examples_recipe_has_the_observations_that_its_policy_plays_with():
    recipe = yaml.safe_load((project() / "example/koi.yaml").read_text(encoding="utf-8"))
    source = (project() / "example/koi_policy.gd").read_text(encoding="utf-8")
    spec = json.loads(json.loads(re.search(r"^const SPEC := (.*)$", source, re.M)[1]))
    assert {each["name"]: {"shape": each["shape"]} for each in spec["observations"]} == recipe["spaces"]["observations"]
