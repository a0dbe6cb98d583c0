"""Whatever a recording or a saved game holds, it gives a result or a named refusal, and never a large allocation."""

import io
import json
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import playcall
import playcall_server
from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec
from tests.formats.test_recordings import ACTIONS, CLEAN, OBSERVATIONS
from tests.support.policies import write_adder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def header(descr="<f8", shape=(5, 2)):
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), {"descr": descr, "fortran_order": False, "shape": shape})
    return file.getvalue()


def npz(changes, compression=zipfile.ZIP_DEFLATED):
    entries = {name: npy(array) for name, array in CLEAN.items()} | changes
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content, compression)
    return file.getvalue()


def load(folder, content):
    (folder / "episodes.npz").write_bytes(content)
    return Recording.load(folder / "episodes.npz")


@st.composite
def damaged(draw, content):
    """With a few short runs of bytes replaced, and perhaps cut short."""
    changed = bytearray(content)
    for _ in range(draw(st.integers(1, 3))):
        at, new = draw(st.integers(0, len(changed) - 1)), draw(st.binary(min_size=1, max_size=4))
        changed[at : at + len(new)] = new
    return bytes(changed[: draw(st.just(len(changed)) | st.integers(0, len(changed)))])


NAMES = st.sampled_from(
    [*CLEAN, "observations.x", "action_masks", "truncated", "episode_starts", "next_obs", "final_observations"]
) | st.sampled_from(["format_version", "spec", "versions"])
SHAPES = st.lists(st.sampled_from([5, 2, 1, 0]), max_size=3).map(tuple)
CONTENTS = st.one_of(
    arrays.arrays(st.sampled_from(["?", "u1", ">i8", "f2", "f8", "c8", "U2", "S1", "M8[s]", "i1,f4"]), SHAPES).map(npy),
    st.builds(
        header,
        st.sampled_from(["<f8", "|u1", "|V0", "<U0", "|O", "(9,9)f4", "what", 7]),
        st.lists(st.sampled_from([5, 1, 0, -1, 2**40, 2**70]), max_size=3).map(tuple),
    ),
    damaged(npy(CLEAN["observations"])),
    damaged(npy(PolicySpec(OBSERVATIONS, ACTIONS).to_json())),
)


@settings(max_examples=400)
@given(content=st.dictionaries(NAMES, CONTENTS, max_size=2).map(npz) | damaged(npz({})))
def test_any_recording_is_read_whole_or_refused_with_its_name(folder, content):
    try:
        recording = load(folder, content)
    except BadInput as error:
        assert str(error).startswith(f"{folder / 'episodes.npz'}: ")
        return
    assert sum(len(episode.terminated) for episode in recording.episodes()) == len(recording.terminated)
    with suppress(BadInput):
        assert recording.fitted(OBSERVATIONS, ACTIONS).observations[""].shape == (len(recording.terminated), 2)


def claiming_gigabytes():
    """Its directory says that each of two entries unpacks to almost 4 GiB."""
    content, at = bytearray(npz({})), 0
    for _ in range(2):
        at = content.index(b"PK\x01\x02", at) + 24
        struct.pack_into("<I", content, at, 2**32 - 2)
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (npz({"observations": header(shape=(10**6, 1000))}), r"claims the shape \[1000000, 1000\], but has only 128"),
        (npz({"observations": header(shape=(1,) * 40) + bytes(8)}), "40 axes, but the limit is 32"),
        (claiming_gigabytes(), "the limit is 4 GiB more than the file"),
        (npz({}, zipfile.ZIP_BZIP2), "not compressed as numpy.savez_compressed would"),
    ],
    ids=["shape", "axes", "unpacked", "bzip2"],
)
def test_a_recording_past_a_limit_is_refused_before_it_is_unpacked(folder, content, reason):
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match=reason):
            load(folder, content)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


def test_other_files_in_a_recordings_archive_are_skipped(folder):
    assert len(load(folder, npz({"__MACOSX/._actions": b"\0\5\26\7"})).terminated) == 5


@pytest.fixture(scope="module")
def client(folder):
    with playcall_server.load(write_adder(folder / "adder.onnx")) as loaded:
        yield loaded


@pytest.fixture(scope="module")
def saved(client):
    with client.agent("adder", sample=True, seed=7) as agent:
        agent.step([1, 2])
        return agent.snapshot().to_bytes()


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.just(10**400),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["seed", "state", ""]), inner),
    max_leaves=3,
)


def changes(*keys):
    return st.dictionaries(st.sampled_from(keys), JSON, max_size=1)


@settings(max_examples=300)
@given(data=st.data())
def test_any_saved_game_goes_on_or_is_refused_and_a_bystander_stays_exact(client, saved, data):
    fields = json.loads(saved)
    game = changes("version", "seed", "step_number", "episode_return", "state", "other")
    edited = st.builds(
        lambda inner, outer: json.dumps(fields | {"games": [fields["games"][0] | inner]} | outer).encode(),
        game,
        changes(*fields),
    )
    content = data.draw(edited | damaged(saved) | st.binary())
    with client.agent("adder", snapshot=playcall.Snapshot.from_bytes(saved)) as bystander:
        with suppress(playcall.PlaycallError):
            snapshot = playcall.Snapshot.from_bytes(content)
            assert playcall.Snapshot.from_bytes(snapshot.to_bytes()).to_bytes() == snapshot.to_bytes()
            with client.agents("adder", snapshot=snapshot) as agents:
                assert np.isfinite(agents.step(np.ones((len(agents), 2))).action).all()
        assert bystander.snapshot().to_bytes() == saved


@given(depth=st.integers(33, 2000))
@example(depth=10**6)
@settings(max_examples=10)
def test_deep_nesting_is_refused_by_its_limit(saved, depth):
    deep = "[" * depth + "]" * depth
    with pytest.raises(BadInput, match="the limit of 32 levels"):
        playcall.Snapshot.from_bytes(saved.replace(b'"7"', deep.encode()))


def test_a_saved_game_past_the_limit_is_not_read(folder):
    with (folder / "save").open("wb") as file:
        file.truncate(2**32 + 1)
    with pytest.raises(BadInput, match=r"save: the snapshot has 4,294,967,297 bytes, but the limit is 4 GiB"):
        playcall.Snapshot.load(folder / "save")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_saved_game_may_have_been_through_an_editor(saved, encoding):
    edited = json.dumps(json.loads(saved), indent=2).replace("\n", "\r\n").encode(encoding)
    assert playcall.Snapshot.from_bytes(edited).to_bytes() == saved
