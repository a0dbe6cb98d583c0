"""What the chart makes of its values, with no cluster."""

import json
import re

import pytest
import yaml

from tests.deploy.chart import CHART, EVERY_OPTION, GPU, RenderedChart, selects, template
from tests.deploy.programs import run
from tests.support.memory import MiB, peak_bytes


@pytest.fixture(scope="module")
def release():
    return RenderedChart(EVERY_OPTION)


def test_the_chart_passes_helms_linter():
    assert "0 chart(s) failed" in run("helm", "lint", "--strict", "--kube-version=1.30.0", CHART, EVERY_OPTION).stdout


def test_the_default_limits_fit_the_default_memory_limit():
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    limits = {
        re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name).removeprefix("max_"): value
        for name, value in values["server"].items()
    }
    allowed = int(values["resources"]["limits"]["memory"].removesuffix("Gi")) * 1024 * MiB
    assert peak_bytes(**limits, policies=2, file_bytes=16 * MiB, uploads=4) <= allowed


def test_the_every_option_values_use_every_template():
    rendered = template(EVERY_OPTION).stdout
    files = [path.relative_to(CHART) for path in CHART.glob("templates/**/*.yaml") if path.name != "checks.yaml"]
    assert files
    assert [file for file in files if f"# Source: playcall/{file}" not in rendered] == []


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ("replica=3", "replica"),
        ("server.maxGame=3", "maxGame"),
        ("server.maxGames=0", "maxGames"),
        ("server.device=gpu", "cuda"),
        ("server.gracePeriod=null", "gracePeriod"),
        ("alerts.capacity=80", "capacity"),
        ("policies.initContainer.name=fetch", "image"),
        ("listen.metricsPort=50051", "must differ"),
        ("websocket.enabled=true,listen.websocketPort=9464", "listen.websocketPort must differ"),
        ("websocket.enabled=true,service.websocketPort=50051", "service.websocketPort and service.port must differ"),
        ("websocket.enabled=true,listen.websocketPort=null", "needs listen.websocketPort"),
        ("websocket.allowedOrigins={https://game.example.com}", "need websocket.enabled"),
        ("websocket.enabled=true,websocket.allowedOrigins=https://game.example.com", "allowedOrigins"),
        ("tls.clientCaSecret=ca", "needs tls.secret"),
        ("tls.secret=tls,tls.clientCaSecret=ca", "needs test.clientSecret"),
        ("training.enabled=true", "needs policies.claim"),
        ("policies.bucket.url=/mnt/policies", "url"),
        ("policies.bucket.secret=keys", "need policies.bucket.url"),
        ("serviceAccount.annotations.team=games", "needs serviceAccount.create"),
        (r"commonLabels.app\.kubernetes\.io/name=other", "cannot set app.kubernetes.io/name"),
        ("grpcRoute.enabled=true", "needs grpcRoute.parentRefs"),
        ("autoscaling.enabled=true,autoscaling.cpuPercent=0", "needs a target"),
        ("autoscaling.enabled=true,autoscaling.minReplicas=11", "must not be above autoscaling.maxReplicas"),
        ("autoscaling.enabled=true,autoscaling.openGames=20000", "must be below server.maxGames"),
    ],
)
def test_a_bad_value_is_refused_by_name(values, words):
    result = template(f"--set={values}", check=False)
    assert result.returncode != 0
    assert words in result.stderr


def arguments(kind, *values):
    return RenderedChart(*(f"--set={each}" for each in values)).pod(kind)["spec"]["containers"][0]["args"]


@pytest.mark.parametrize(
    "exposed",
    ["service.type=NodePort", "service.type=LoadBalancer", "grpcRoute.enabled=true,grpcRoute.parentRefs[0].name=edge"],
)
def test_a_server_is_opened_beyond_the_cluster_only_with_a_check_or_when_told(exposed):
    refusal = template(f"--set={exposed},tls.secret=tls", check=False).stderr
    assert all(words in refusal for words in (exposed.split("=")[0], "token.secret", "allowAnonymous"))
    assert "--allow-anonymous" in arguments("Deployment", exposed, "allowAnonymous=true")
    for check in ("token.secret=tokens", "tls.secret=tls,tls.clientCaSecret=ca,test.enabled=false"):
        assert "--allow-anonymous" not in arguments("Deployment", exposed, check)


def test_the_default_install_and_the_image_need_no_further_setting():
    assert "--allow-anonymous" in arguments("Deployment")
    assert "PLAYCALL_ALLOW_ANONYMOUS=true" in (CHART.parents[1] / "server/Dockerfile").read_text()


def test_the_test_pod_sends_a_token_unencrypted_only_to_a_release_without_tls():
    assert "--allow-plaintext-token" in arguments("Pod", "token.secret=tokens")
    assert "--allow-plaintext-token" not in arguments("Pod", "token.secret=tokens,tls.secret=tls")


def test_a_trained_version_replaces_a_live_one_only_when_told():
    training = "training.enabled=true,policies.claim=policies"
    assert "--live" in arguments("Job", training, "training.live=true") and "--live" not in arguments("Job", training)


def test_selectors_find_the_server_and_no_other_pod(release):
    selectors = [
        release.one("Service", "playcall")["spec"]["selector"],
        release.one("Service", "playcall-headless")["spec"]["selector"],
        release.one("PodDisruptionBudget")["spec"]["selector"]["matchLabels"],
        release.one("NetworkPolicy")["spec"]["podSelector"]["matchLabels"],
    ]
    for labels in selectors:
        assert [kind for kind in ("Deployment", "Job", "Pod") if selects(labels, release.pod(kind))] == ["Deployment"]


def test_the_monitor_scrapes_each_pod_once(release):
    monitor = release.one("ServiceMonitor")["spec"]
    (service,) = (each for each in release.resources if selects(monitor["selector"]["matchLabels"], each))
    assert monitor["endpoints"][0]["port"] in [port["name"] for port in service["spec"]["ports"]]


@pytest.mark.parametrize("values", ["websocket.enabled=false", "websocket=null,networkPolicy.websocket=null"])
def test_nothing_is_opened_for_websocket_unless_it_is_enabled(values):
    assert "websocket" not in template(f"--set=networkPolicy.enabled=true,{values}").stdout.lower()


def test_both_services_lead_to_the_websocket_port(release):
    ports = [release.one("Service", name)["spec"]["ports"][1] for name in ("playcall", "playcall-headless")]
    secured = {"name": "websocket", "targetPort": "websocket", "appProtocol": "kubernetes.io/wss"}
    assert ports == [secured | {"port": 8443}, secured | {"port": 50052}]
    plain = RenderedChart("--set=websocket.enabled=true").one("Service", "playcall")["spec"]["ports"][1]
    assert (plain["port"], plain["appProtocol"]) == (50052, "kubernetes.io/ws")


def test_websocket_peers_are_admitted_to_that_port_alone(release):
    peers = {rule["ports"][0]["port"]: rule["from"] for rule in release.one("NetworkPolicy")["spec"]["ingress"]}
    ingress = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "ingress"}}}
    assert peers["websocket"] == [{"podSelector": {}}, ingress]
    assert ingress not in peers["grpc"] + peers["metrics"]


def test_a_network_policy_with_no_peers_admits_only_the_test():
    release = RenderedChart(
        "--set=networkPolicy.enabled=true,websocket.enabled=true",
        "--set-json=networkPolicy.games=[],networkPolicy.monitoring=[]",
    )
    (rule,) = release.one("NetworkPolicy")["spec"]["ingress"]
    (peer,) = rule["from"]
    assert selects(peer["podSelector"]["matchLabels"], release.pod("Pod"))


def test_kubernetes_waits_longer_than_the_server_drains():
    pod = RenderedChart("--set=server.gracePeriod=300").pod("Deployment")["spec"]
    (server,) = pod["containers"]
    assert "--grace-period=300" in server["args"]
    assert pod["terminationGracePeriodSeconds"] > server["lifecycle"]["preStop"]["sleep"]["seconds"] + 300


def test_no_pod_is_given_the_variables_of_a_service_named_playcall(release):
    assert [release.pod(kind)["spec"]["enableServiceLinks"] for kind in ("Deployment", "Job", "Pod")] == [False] * 3


def test_an_upgrade_leaves_the_number_of_pods_to_the_autoscaler(release):
    assert "replicas" not in release.one("Deployment")["spec"]


def test_only_a_change_to_the_training_starts_another_run(release):
    def job(values):
        return RenderedChart(EVERY_OPTION, f"--set={values}").one("Job")["metadata"]["name"]

    assert job("server.maxGames=9000") == release.one("Job")["metadata"]["name"] != job("training.recipe=pong-ppo")


def test_every_resource_and_pod_takes_the_names_and_labels_that_are_given():
    named = RenderedChart(EVERY_OPTION, "--set=fullnameOverride=brain,nameOverride=npc,serviceAccountName=")
    assert all(each["metadata"]["name"].startswith("brain") for each in named.resources)
    for each in (*named.resources, named.pod("Deployment"), named.pod("Job")):
        assert selects({"app.kubernetes.io/name": "npc", "studio": "north"}, each)
    assert named.one("ServiceAccount")["metadata"]["annotations"] == {"team": "games"}
    assert named.pod("Deployment")["spec"]["serviceAccountName"] == "brain"
    assert RenderedChart("--set=nameOverride=npc").one("Deployment")["metadata"]["name"] == "playcall-npc"


def test_pods_spread_as_they_are_told(release):
    for chart, key in ((RenderedChart(), "kubernetes.io/hostname"), (release, "topology.kubernetes.io/zone")):
        (spread,) = chart.pod("Deployment")["spec"]["topologySpreadConstraints"]
        assert spread["topologyKey"] == key and selects(spread["labelSelector"]["matchLabels"], chart.pod("Deployment"))
    assert "topologySpread" not in template("--set-json=topologySpreadConstraints=[]").stdout


def test_the_autoscaler_can_follow_the_steps_waiting_alone():
    chart = RenderedChart("--set=autoscaling.enabled=true,autoscaling.cpuPercent=0,autoscaling.queuedSteps=50")
    (metric,) = chart.one("HorizontalPodAutoscaler")["spec"]["metrics"]
    assert (metric["pods"]["metric"]["name"], metric["pods"]["target"]["averageValue"]) == (
        "playcall_queued_steps",
        "50",
    )


def test_the_training_job_publishes_to_the_bucket_with_its_own_keys():
    bucket = "policies.bucket.url=s3://games/live,policies.bucket.secret=reader,policies.bucket.env.AWS_REGION=north"
    chart = RenderedChart(
        f"--set={bucket},training.enabled=true,training.bucketSecret=writer,serviceAccount.create=true"
    )
    for kind, argument, secret in (
        ("Deployment", "s3://games/live", "reader"),
        ("Job", "--publish=s3://games/live", "writer"),
    ):
        (container,) = chart.pod(kind)["spec"]["containers"]
        assert argument in container["args"] and container["envFrom"] == [{"secretRef": {"name": secret}}]
        assert container["env"] == [{"name": "AWS_REGION", "value": "north"}]
        assert chart.pod(kind)["spec"]["serviceAccountName"] == "playcall"


def test_values_that_an_upgrade_reuses_may_lack_the_newer_keys():
    assert template("--set=serviceAccount=null,policies.bucket=null,commonLabels=null").stdout == template().stdout


def test_the_gpu_values_ask_for_a_gpu_and_insist_on_it():
    (server,) = RenderedChart(GPU).pod("Deployment")["spec"]["containers"]
    assert server["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert "--device=cuda" in server["args"]


def test_the_sidecar_gets_the_dashboard_as_it_is(release):
    config = release.one("ConfigMap")
    assert selects({"grafana_dashboard": "1"}, config)
    assert json.loads(config["data"]["playcall.json"]) == json.loads((CHART / "dashboards/playcall.json").read_text())
