"""Helm against a real etcd and kube-apiserver. There is no kubelet, so no pod runs."""

import json
import secrets

import pytest
import yaml

from tests.deploy.chart import CHART, EVERY_OPTION, GPU, HERE
from tests.deploy.programs import answers, run
from tests.support.processes import serving
from tests.support.servers import free_address
from tests.support.tools import tool

KINDS = (
    "deployments,services,poddisruptionbudgets,horizontalpodautoscalers,networkpolicies,"
    "grpcroutes,servicemonitors,prometheusrules,configmaps,jobs,serviceaccounts"
)


class Cluster:
    def __init__(self, home):
        # With a home of their own, helm and kubectl cannot find the cluster of whoever runs the tests.
        self._env = {"HOME": str(home), "KUBECONFIG": str(home / "kubeconfig")}

    def run(self, *command, **options):
        return run(*command, env=self._env, **options)

    def is_ready(self):
        return self.run("kubectl", "get", "--raw=/readyz", check=False).returncode == 0


class Namespace:
    """One that warns on restricted Pod Security. `warnings` gathers all that commands write to standard error."""

    def __init__(self, cluster, name):
        self._cluster, self._name, self.warnings = cluster, name, ""
        cluster.run("kubectl", "create", "namespace", name)
        cluster.run("kubectl", "label", "namespace", name, "pod-security.kubernetes.io/warn=restricted")
        # A controller would make this one, and a pod needs it.
        self.run("kubectl", "create", "serviceaccount", "default")

    def run(self, *command, **options):
        result = self._cluster.run(*command, f"--namespace={self._name}", **options)
        self.warnings += result.stderr
        return result.stdout

    def specs(self):
        items = json.loads(self.run("kubectl", "get", KINDS, "--selector=helm.sh/chart", "--output=json"))["items"]
        return {(item["kind"], item["metadata"]["name"]): item.get("spec") for item in items}

    def admit_test_pod(self):
        """`helm test` itself would wait for ever for the pod to run."""
        pod = self.run("helm", "get", "hooks", "playcall")
        self.run("kubectl", "create", "--validate=strict", "--filename=-", input=pod)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    store, peers, api, token = (
        f"http://{free_address()}",
        f"http://{free_address()}",
        free_address(),
        secrets.token_hex(),
    )
    (home / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", home / "accounts.key", 2048)
    server = {"server": f"https://{api}", "certificate-authority": str(home / "apiserver.crt")}
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    (home / "kubeconfig").touch(mode=0o600)
    (home / "kubeconfig").write_text(yaml.safe_dump(kubeconfig))
    etcd = [
        tool("etcd"),
        f"--data-dir={home / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
    ]
    apiserver = [
        tool("kube-apiserver"),
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={api.partition(':')[2]}",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--authorization-mode=RBAC",
        f"--cert-dir={home}",
        f"--token-auth-file={home / 'tokens.csv'}",
        f"--service-account-issuer=https://{api}",
        f"--service-account-key-file={home / 'accounts.key'}",
        f"--service-account-signing-key-file={home / 'accounts.key'}",
    ]
    cluster = Cluster(home)
    with (
        serving(etcd, home / "etcd.log", lambda: answers(f"{store}/health")),
        serving(apiserver, home / "apiserver.log", cluster.is_ready),
    ):
        cluster.run("kubectl", "create", f"--filename={HERE / 'crds.yaml'}")
        cluster.run("kubectl", "wait", "--for=condition=Established", "--timeout=120s", "crds", "--all")
        yield cluster


@pytest.fixture
def namespace(cluster):
    return Namespace(cluster, f"games-{secrets.token_hex(4)}")


@pytest.mark.parametrize(
    ("first", "second"),
    [([], [EVERY_OPTION]), ([EVERY_OPTION], [EVERY_OPTION, GPU, "--set=training.recipe=pong-ppo"])],
    ids=["defaults", "every option"],
)
def test_the_chart_installs_upgrades_and_rolls_back_with_no_warning(namespace, first, second):
    notes = namespace.run("helm", "install", "playcall", CHART, *first)
    assert "test playcall --logs" in notes
    namespace.admit_test_pod()
    installed = namespace.specs()

    namespace.run("helm", "upgrade", "playcall", CHART, *second)
    upgraded = namespace.specs()
    assert len({kind for kind, _ in upgraded}) == len(KINDS.split(","))
    assert upgraded["Deployment", "playcall"] != installed["Deployment", "playcall"]

    namespace.run("helm", "rollback", "playcall")
    restored = namespace.specs()
    assert restored.keys() == installed.keys()
    assert restored["Deployment", "playcall"] == installed["Deployment", "playcall"]
    assert namespace.warnings == ""


def test_a_pod_that_breaks_the_standard_is_warned_of(namespace):
    namespace.run("helm", "install", "playcall", CHART, "--set=securityContext.allowPrivilegeEscalation=true")
    assert "would violate PodSecurity" in namespace.warnings
    assert "server" in namespace.warnings
    namespace.admit_test_pod()
    assert "step-a-policy" in namespace.warnings


def test_an_unknown_field_is_refused(namespace):
    with pytest.raises(AssertionError, match="sectoinName"):
        typo = '--set-json=grpcRoute={"enabled": true, "parentRefs": [{"name": "public", "sectoinName": "grpc"}]}'
        namespace.run("helm", "install", "playcall", CHART, "--set=allowAnonymous=true", typo)
