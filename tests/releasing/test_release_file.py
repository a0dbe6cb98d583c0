"""The release file, and the commands that write it."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playcall.errors import BadInput
from playcall.formats.opening import open_store
from playcall.formats.releases import MAX_BYTES, Candidate, Release, StoredPolicy, change_release
from tests.releasing.commands import release, status
from tests.support.policies import write_adder

SAMPLE = Release(4, Candidate(7, 0.05), rejected=(5,), previous=(1, 3))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(1, 9) | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["version", "share", "x"]), inner),
    max_leaves=5,
)


def opens_or_is_refused(content):
    with suppress(BadInput):
        opened = Release.from_bytes(content)
        assert Release.from_bytes(opened.to_json().encode()) == opened
        assert not set(opened.live) & set(opened.rejected)


@given(st.dictionaries(st.sampled_from([*json.loads(SAMPLE.to_json()), "other"]), JSON, max_size=2))
def test_any_values_give_a_release_or_a_refusal(changes):
    opens_or_is_refused(json.dumps(json.loads(SAMPLE.to_json()) | changes).encode())


@given(st.integers(0, 170), st.integers(0, 20), st.binary(max_size=4))
def test_any_damage_gives_a_release_or_a_refusal(start, length, patch):
    content = SAMPLE.to_json().encode()
    opens_or_is_refused(content[:start] + patch + content[start + length :])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not JSON"),
        (b"[" * 100_000, "nested more deeply"),
        (b" " * (MAX_BYTES + 1), "the limit for a release file"),
        (b'{"format_version": 2}', "format version is 2"),
        (b'{"format_version": 1, "stable": 1, "canddiate": null}', "unknown key 'canddiate'"),
        (b'{"format_version": 1, "stable": 1, "candidate": {"version": 2, "share": 5}}', "a share is"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(content, words):
    with pytest.raises(BadInput, match=words):
        Release.from_bytes(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_reads_the_same(encoding):
    assert Release.from_bytes(SAMPLE.to_json().replace("\n", "\r\n").encode(encoding)) == SAMPLE


def test_a_rollback_returns_to_what_was_stable_and_not_to_what_was_skipped(folder):
    assert release("status", folder, "npc").stdout == "stable     3, until a higher version appears\n"
    release("hold", folder, "npc")
    for number in (4, 5, 6):
        write_adder(folder / f"npc/{number}.onnx")
    release("start", folder, "npc", 4)
    release("rollback", folder, "npc")
    printed = release("start", folder, "npc", 6, "--share", "10%").stdout
    assert printed == "stable     3\ncandidate  6, on 10% of new episodes\nheld       5\nrejected   4\n"
    stable = []
    for command in (["promote"], ["hold"], ["rollback", 6], ["rollback", 3], ["rollback", 2]):
        release(command[0], folder, "npc", *command[1:])
        stable.append(status(folder, "npc")["stable"])
    assert stable == [6, 6, 3, 2, 1]
    with pytest.raises(BadInput, match="no version before 1"):
        release("rollback", folder, "npc", 1)


@pytest.mark.parametrize("command", [["rollback", 3], ["rollback", 2], ["promote", 3], ["start", 3], ["hold"]], ids=str)
def test_a_command_that_is_repeated_changes_nothing_more(folder, command):
    release("start", folder, "npc", 3)
    first, second = (release(command[0], folder, "npc", *command[1:]) for _ in range(2))
    assert (second.exit_code, second.stdout) == (0, first.stdout)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["start", "npc", 9], "has no version 9"),
        (["start", "npc", 3], "3 was rejected"),
        (["start", "npc", 2], "2 is the stable version"),
        (["start", "npc", 1, "--share", 5], "at most 1"),
        (["promote", "npc"], "no candidate"),
        (["promote", "npc", 1], "1 is not the candidate"),
        (["rollback", "npc"], r"to reject the stable version, 2, run: playcall release rollback \S+ npc 2$"),
        (["rollback", "npc", 9], "has no version 9"),
        (["hold", "other"], 'no version of "other"'),
        (["hold", "../npc"], "cannot name a policy"),
    ],
)
def test_a_mistake_changes_nothing(folder, arguments, words):
    release("rollback", folder, "npc", 3)
    before = (folder / "npc/release.json").read_bytes()
    with pytest.raises(BadInput, match=words):
        release(arguments[0], folder, *arguments[1:])
    assert (folder / "npc/release.json").read_bytes() == before


def test_a_damaged_file_is_overwritten_only_when_asked(folder):
    (folder / "npc/release.json").write_text("{")
    with pytest.raises(BadInput, match="hold --stable"):
        release("hold", folder, "npc")
    release("hold", folder, "npc", "--stable", 2)
    assert status(folder, "npc")["held"] == [3]


def reject_at_once(store, name, numbers):
    """The rejected versions, after a thread for each of the numbers has added its own."""

    def reject(number):
        def change(policy):
            now = policy.release() or Release(1)
            return replace(now, rejected=(*now.rejected, number))

        change_release(store, name, change)

    with ThreadPoolExecutor(len(numbers)) as threads:
        list(threads.map(reject, numbers))
    return sorted(StoredPolicy(store, name).release().rejected)


def test_writers_at_the_same_moment_lose_no_change(folder):
    assert reject_at_once(open_store(folder), "npc", range(10, 18)) == list(range(10, 18))
