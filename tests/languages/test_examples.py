import re
import subprocess

from tests.languages.builds import programs, run
from tests.support.servers import free_address


def mean_return(output):
    returns = [int(found) for found in re.findall(r"^episode \d+: return (\d+)$", output, re.MULTILINE)]
    return sum(returns) / len(returns)


def test_the_game_loop_balances_the_pole(language, bundled):
    assert mean_return(run(*programs(language).cartpole(), bundled.address)) >= 450


def test_the_game_loop_says_in_one_line_that_no_server_answers(language):
    done = subprocess.run([*programs(language).cartpole(), free_address()], capture_output=True, text=True)
    assert done.returncode == 1
    assert re.fullmatch(r"no Playcall server took the games: .*\n", done.stderr)
