"""A bucket that loses replies or holds stray keys. SeaweedFS does neither, so this is a small S3 server of its own."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from playcall.errors import BadInput
from playcall.formats.opening import open_store
from playcall.formats.releases import Candidate, Release, change_release
from playcall_trainer.runs.publishing import Publisher
from tests.releasing.commands import release, status
from tests.server.test_files import Watching
from tests.support.policies import write_adder
from tests.support.s3 import environment, lead_to

URL, RELEASE = "s3://games/live", "live/npc/release.json"
CANARY = Release(2, Candidate(3, 0.05), previous=(1,))


def etag(content):
    return f'"{hashlib.sha256(content).hexdigest()}"'


class S3(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.listing() if "list-type" in self.path else self.server.objects.get(self.key)
        self.answer(404 if content is None else 200, content or b"")

    do_HEAD = do_GET

    def do_PUT(self):
        bucket, content = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if bucket.rivals:
            bucket.objects[RELEASE] = bucket.rivals.pop().to_json().encode()
        present = bucket.objects.get(self.key)
        if self.headers["If-Match"] != (None if present is None else etag(present)):
            return self.answer(412, b"")
        bucket.objects[self.key] = content
        return self.answer(502 if bucket.loses_replies else 200, content)

    @property
    def key(self):
        return unquote(urlsplit(self.path).path).removeprefix("/games/")

    def listing(self):
        query, entries = dict(parse_qsl(urlsplit(self.path).query)), {}
        prefix = query.get("prefix", "")
        for key, content in sorted(self.server.objects.items()):
            if not key.startswith(prefix) or key <= query.get("start-after", ""):
                continue
            if "delimiter" in query and "/" in key[len(prefix) :]:
                folder = key[: key.index("/", len(prefix)) + 1]
                entries[folder] = f"<CommonPrefixes><Prefix>{folder}</Prefix></CommonPrefixes>"
            else:
                facts = f"<Size>{len(content)}</Size><ETag>{etag(content)}</ETag>"
                entries[key] = (
                    f"<Contents><Key>{key}</Key>{facts}<LastModified>2020-02-02T00:00:00Z</LastModified></Contents>"
                )
        return "".join(["<ListBucketResult>", *entries.values(), "</ListBucketResult>"]).replace("\r", "&#xD;").encode()

    def answer(self, code, content):
        self.send_response(code)
        self.send_header("ETag", etag(content))
        self.send_header("Last-Modified", self.date_time_string(0))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content if self.command != "HEAD" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    """It holds three versions of "npc". Each of its `rivals` is written just ahead of one of the test's writes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), S3) as server:
        server.objects = {f"live/npc/{n}.onnx": write_adder(tmp_path / "file", gain=n).read_bytes() for n in (1, 2, 3)}
        server.objects[RELEASE], server.rivals, server.loses_replies = CANARY.to_json().encode(), [], False
        lead_to(environment(f"127.0.0.1:{server.server_port}"), monkeypatch)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["rollback"], Release(2, rejected=(3,), previous=(1,))),
        (["rollback", 2], Release(1, CANARY.candidate, rejected=(2,))),
        (["promote"], Release(3, previous=(1, 2))),
        (["hold", "--stable", 1], Release(1, previous=(2,))),
        (["start", 3, "--share=0.5"], Release(2, Candidate(3, 0.5), previous=(1,))),
    ],
    ids=str,
)
@pytest.mark.parametrize("mishap", ["a lost reply", "the same command at once"])
def test_a_command_takes_effect_once(bucket, command, expected, mishap):
    if mishap == "a lost reply":
        bucket.loses_replies = True
    else:
        bucket.rivals.append(expected)
    assert release(command[0], URL, "npc", *command[1:]).exit_code == 0
    assert Release.from_bytes(bucket.objects[RELEASE]) == expected


def test_a_change_that_expects_what_it_read_is_not_misled_by_its_own_lost_reply(bucket):
    def promote_if_untouched(policy):
        assert policy.release() == CANARY
        return CANARY.with_stable(3)

    bucket.loses_replies = True
    assert change_release(open_store(URL), "npc", promote_if_untouched).stable == 3


def test_a_rollback_spares_the_candidate_that_was_started_meanwhile(bucket):
    bucket.rivals.append(rival := Release(2, Candidate(1, 0.05), rejected=(3,)))
    release("rollback", URL, "npc")
    assert Release.from_bytes(bucket.objects[RELEASE]) == rival


@pytest.mark.parametrize(
    ("command", "rival", "words"),
    [
        ("rollback", Release(3, previous=(1, 2)), f"playcall release rollback {URL} npc 3"),
        ("promote", Release(2, Candidate(1, 0.05), rejected=(3,)), "version 3 is not the candidate"),
    ],
)
def test_a_command_that_another_overtook_changes_nothing(bucket, command, rival, words):
    bucket.rivals.append(rival)
    with pytest.raises(BadInput, match=words):
        release(command, URL, "npc")
    assert Release.from_bytes(bucket.objects[RELEASE]) == rival


def test_a_publish_whose_replies_are_lost_adds_one_version(bucket, tmp_path):
    bucket.loses_replies = True
    assert Publisher(URL, "npc").publish(write_adder(tmp_path / "new.onnx", gain=4)) == 4
    assert status(URL, "npc")["versions"] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "key",
    [
        *("zoo//notes", "/notes", "../notes", "zoo/Icon\r", "Icon\r", "backup\x01/notes"),
        *("npc//4.onnx", "npc/./notes", "npc/old//4.onnx", "npc/old/Icon\r"),
        *("zoo/1.onnx", "npc copy/1.onnx"),
    ],
    ids=ascii,
)
def test_a_stray_key_hides_no_policy(bucket, key):
    bucket.objects["live/single.onnx"] = bucket.objects["live/npc/1.onnx"]
    bucket.objects[f"live/{key}"] = b"stray"
    with Watching(URL) as server:
        assert {policy.name: policy.number for policy in server.engine.list_policies()} == {"npc": 2, "single": 1}
        release("promote", URL, "npc")
        server.until(npc=3, single=1)


@pytest.mark.parametrize("key", ["other/Icon\r", "zoo\r"], ids=ascii)
def test_a_stray_key_that_can_hide_files_is_named_and_what_is_served_is_still_followed(bucket, key):
    with Watching(URL) as server:
        bucket.objects[f"live/{key}"] = b"stray"
        release("promote", URL, "npc")
        server.until(npc=3)
        (fault,) = server.repository.faults
        assert f'"live/{key[:-1]}\\r" hides the files beside it' in fault


def test_a_stray_key_in_a_policys_own_folder_is_named_and_its_versions_are_still_found(bucket, tmp_path):
    bucket.objects["live/npc/Icon\r"] = b"stray"
    with Watching(URL) as server:
        server.until(npc=2)
        for number in (7, 11):
            bucket.objects[f"live/npc/{number}.onnx"] = write_adder(tmp_path / "file", gain=number).read_bytes()
        assert Publisher(URL, "npc", live=True).publish(write_adder(tmp_path / "new.onnx", gain=12)) == 12
        server.until(npc=12)
        assert status(URL, "npc")["versions"] == [1, 2, 3, 7, 11, 12]
        (fault,) = server.repository.faults
        assert '"live/npc/Icon\\r" hides the files beside it' in fault


@pytest.mark.parametrize("command", [lambda: release("promote", URL, "npc"), lambda: Publisher(URL, "npc")])
def test_the_number_of_a_version_that_was_copied_in_and_deleted_is_not_used_again(bucket, tmp_path, command):
    bucket.objects["live/npc/9.onnx"] = bucket.objects["live/npc/1.onnx"]
    command()
    del bucket.objects["live/npc/9.onnx"]
    assert Publisher(URL, "npc").publish(write_adder(tmp_path / "new.onnx", gain=4)) == 10
