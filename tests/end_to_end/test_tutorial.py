import os
import re
import shlex
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from tests.support.checkout import ROOT, blocks
from tests.support.servers import free_address
from tests.support.tools import tool

PAGE = (ROOT / "docs/tutorial.md").read_text()
INSTALL, *COMMANDS = blocks("docs/tutorial.md", "sh")


def test_the_install_command_takes_a_git_url(tmp_path):
    """The dependencies are left out, as they are those of the tests' own environment."""
    command = shlex.split(INSTALL.splitlines()[-1].replace("URL", f"file://localhost{ROOT}"))
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--no-compile"
    subprocess.run([sys.executable, "-m", *command, *offline, "--target", tmp_path], check=True)
    assert {path.name for path in (tmp_path / "bin").iterdir()} == {"playcall", "playcall-server", "trainer"}


def test_the_tutorial_trains_serves_releases_and_monitors_a_users_game_from_the_wheel(installed, tmp_path):
    address, metrics_address = free_address(), free_address()
    for name, source in re.findall(r"as `(\w+\.py)`:\n\n```python\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(source.replace("localhost:50051", address))
    on_free_ports = f"""
        export PLAYCALL_LISTEN={address} PLAYCALL_METRICS_LISTEN={metrics_address}
        playcall() {{ command playcall "$@" --server {address}; }}
    """
    script = on_free_ports + "".join(COMMANDS).replace("localhost:9464", metrics_address) + "wait $!"
    folders = str(installed / "bin"), sysconfig.get_path("scripts"), os.environ["PATH"], str(Path(tool("curl")).parent)
    environment = os.environ | {"PATH": os.pathsep.join(folders), "PYTHONPATH": str(installed), "no_proxy": "*"}

    with (tmp_path / "printed").open("w") as printed:
        command = ["bash", "-e", "-c", script]
        shell = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=printed, start_new_session=True)
    try:
        assert shell.wait() == 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)

    output = (tmp_path / "printed").read_text()
    caught = dict(re.findall(r"version (\d) caught (\d+) of 100", output))
    assert int(caught["1"]) < 50 < 80 <= int(caught["2"])
    assert 'playcall_episodes_total{policy="catch",version="2"} 100.0' in output
    assert f'playcall_episode_returns{{policy="catch",version="2"}} {caught["2"]}.0' in output
    assert all((tmp_path / "runs/catch" / name).exists() for name in ("config.yaml", "curves.png"))
