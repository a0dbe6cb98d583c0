"""The metrics, the alerts and the dashboard, against a real Prometheus."""

import json
import math
import re
import shutil
from string import Template
from urllib.request import urlopen

import numpy as np
import pytest
import yaml

import playcall
from playcall.formats.releases import Candidate, Release
from tests.deploy.chart import CHART, EVERY_OPTION, HERE, RenderedChart
from tests.deploy.programs import run
from tests.deploy.prometheus import Prometheus
from tests.support.distributions import trained_on
from tests.support.policies import write_adder
from tests.support.wire import wait_until

DASHBOARD = json.loads((CHART / "dashboards/playcall.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]
GAMES, EPISODES, EPISODE_STEPS, REWARD = 16, 10, 8, -0.5


@pytest.fixture(scope="module")
def release():
    return RenderedChart(EVERY_OPTION)


@pytest.fixture(scope="module")
def rules(release):
    (group,) = release.one("PrometheusRule")["spec"]["groups"]
    return group["rules"]


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    for number in (1, 2):
        trained_on(write_adder(folder / f"adder/{number}.onnx"), {"": np.zeros((10, 2))})
    # A candidate that no episode here plays.
    (folder / "adder/release.json").write_text(Release(1, Candidate(2, 1e-12)).to_json())
    return serve(folder)


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory, release, server):
    """One that has watched the server from before any game, labelled as the chart's ServiceMonitor would."""
    folder, prometheus = tmp_path_factory.mktemp("prometheus"), Prometheus()
    (job,) = release.one("ServiceMonitor")["spec"]["endpoints"][0]["relabelings"]
    target = {"targets": [server.metrics_address], "labels": {"namespace": "games"}}
    with (
        prometheus.scraping(folder, {"job_name": job["replacement"], "static_configs": [target]}),
        playcall.connect(server.address) as client,
        client.agents("adder", GAMES) as agents,
    ):
        wait_until(lambda: prometheus.values("sum(playcall_episodes_total)") == [0])
        for step in range(EPISODES * EPISODE_STEPS + 1):
            starts = np.full(GAMES, step % EPISODE_STEPS == 0)
            agents.step(np.ones((GAMES, 2)), rewards=np.full(GAMES, REWARD), episode_starts=starts)
        # A scrape can catch a step half counted, so wait for the one after.
        wait_until(lambda: prometheus.values("sum(playcall_episodes_total offset 2s)") == [GAMES * EPISODES])
        yield prometheus


def as_grafana_sends(query, **choices):
    variables = {each["name"]: each for each in DASHBOARD["templating"]["list"] if each["type"] != "datasource"}
    defaults = {name: each.get("allValue") or each["current"]["value"] for name, each in variables.items()}
    return Template(query).substitute(defaults | choices, __rate_interval="5m")


@pytest.mark.parametrize(
    "choices", [{}, {"namespace": "games", "job": "playcall", "policy": "adder"}], ids=["all", "one"]
)
def test_every_dashboard_query_returns_data_with_the_labels_of_its_legend(prometheus, choices):
    for panel in PANELS:
        for target in panel["targets"]:
            series = prometheus.series(as_grafana_sends(target["expr"], **choices))
            assert series, panel["title"]
            for each in series:
                assert math.isfinite(float(each["value"][1])), panel["title"]
                assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= each["metric"].keys()


def test_every_dashboard_variable_has_a_choice(prometheus):
    choices = {}
    for variable in DASHBOARD["templating"]["list"]:
        if variable["type"] == "query":
            selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
            choices[variable["name"]] = prometheus.ask(f"label/{label}/values", {"match[]": as_grafana_sends(selector)})
    assert choices == {"namespace": ["games"], "job": ["playcall"], "policy": ["adder"]}


def test_every_panel_has_a_unit_and_uses_the_chosen_data_source():
    for panel in PANELS:
        assert panel["fieldConfig"]["defaults"]["unit"]
        assert panel["datasource"]["uid"] == "${datasource}"


def test_the_dashboard_and_the_alerts_see_the_return_that_the_games_earned(prometheus, rules):
    queries = [as_grafana_sends(panel["targets"][0]["expr"]) for panel in PANELS if "return" in panel["title"]]
    queries += [rule["expr"] for rule in rules if "record" in rule]
    assert len(queries) == 4
    for query in queries:
        assert prometheus.values(query) == [pytest.approx(EPISODE_STEPS * REWARD)]


def test_the_alerts_read_only_series_that_the_server_has(prometheus, rules):
    selectors = {selector for rule in rules for selector in re.findall(r"[\w:]+{.*?}", rule["expr"])}
    missing = [selector.partition("{")[0] for selector in selectors if not prometheus.series(selector)]
    assert sorted(missing) == sorted(rule["record"] for rule in rules if "record" in rule)


@pytest.mark.usefixtures("prometheus")
def test_promtool_passes_the_metrics(server):
    with urlopen(f"http://{server.metrics_address}/metrics") as reply:
        result = run("promtool", "check", "metrics", input=reply.read().decode(), check=False)
    assert result.returncode == 0, result.stderr


def test_every_alert_passes_its_unit_tests(release, rules, tmp_path):
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(release.one("PrometheusRule")["spec"]))
    unit_tests = shutil.copy(HERE / "alert-tests.yaml", tmp_path)
    assert "SUCCESS" in run("promtool", "test", "rules", unit_tests).stdout

    tests = yaml.safe_load((HERE / "alert-tests.yaml").read_text())["tests"]
    fired = {case["alertname"] for test in tests for case in test["alert_rule_test"] if case.get("exp_alerts")}
    assert fired == {rule["alert"] for rule in rules if "alert" in rule}
