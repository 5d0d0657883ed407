import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from conftest import cli
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import entails
from entails.encoder.cache import built
from entails.encoder.checkpoints import XSMALL
from entails.encoder.runner import Runtime

PAIR = ("A cat sat on the wall.", "An animal sat.")
COMMIT = "c" * 40


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTAILS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A corner of each of a real checkpoint's tensors: its scores mean nothing, but it is quick."""
    folder, source = tmp_path_factory.mktemp("tiny"), XSMALL.folder()
    sizes = {384: 64, 1536: 256}
    with safe_open(source / "model.safetensors", "np") as file:
        corners = {
            name: np.ascontiguousarray(
                (whole := file.get_slice(name))[
                    tuple(slice(sizes.get(n, n)) for n in whole.get_shape())
                ]
            )
            for name in file.keys()  # noqa: SIM118
        }
    save_file(corners, folder / "model.safetensors")
    config = json.loads((source / "config.json").read_text())
    config |= {"hidden_size": 64, "pooler_hidden_size": 64, "intermediate_size": 256}
    (folder / "config.json").write_text(json.dumps(config | {"num_attention_heads": 1}))
    shutil.copy(source / "tokenizer.json", folder)
    return folder


def sharded(tiny, folder):
    shutil.copytree(tiny, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    tensors = load_file(tiny / "model.safetensors")
    shards = {name: f"model-0000{n % 2 + 1}-of-00002.safetensors" for n, name in enumerate(tensors)}
    for shard in set(shards.values()):
        save_file({k: v for k, v in tensors.items() if shards[k] == shard}, folder / shard)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    return folder


def flip_a_bit(path, chance):
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(at := chance.randrange(before.st_size))
        changed = bytes([file.read(1)[0] ^ 1 << chance.randrange(8)])
        file.seek(at)
        file.write(changed)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_any_damage_to_a_built_folder_is_repaired_and_a_sound_one_is_kept():
    chance, builds = random.Random(0), []
    files = {"a.bin": chance.randbytes(100_000), "b.json": b"{}"}

    def build(folder):
        builds.append(folder)
        for name, content in files.items():
            (folder / name).write_bytes(content)

    harms = [lambda f: flip_a_bit(f, chance), lambda f: f.write_bytes(b""), lambda f: f.unlink()]
    for _ in range(30):
        chance.choice(harms)(built("x", build) / chance.choice([*files, "seal.json"]))
        assert {name: (built("x", build) / name).read_bytes() for name in files} == files
    builds.clear()
    (built("x", build) / "a.bin").touch()
    built("x", build)
    assert not builds


def test_a_damaged_graph_gives_no_score(tiny, cache):
    good = cli("judge", *PAIR, "-m", tiny, "--json").stdout
    flip_a_bit(next(cache.glob("*/lower.bin")), random.Random(0))
    again = cli("judge", *PAIR, "-m", tiny, "--json")
    assert (again.stdout, "rebuilding" in again.stderr) == (good, True)


def test_only_the_checkpoints_own_weights_are_read(tiny, tmp_path):
    expected = entails.load(tiny).judge(*PAIR).score
    for folder in (shutil.copytree(tiny, tmp_path / "one"), sharded(tiny, tmp_path / "two")):
        stray = {"classifier.bias": np.array([9, -9, 0], np.float32)}
        save_file(stray, folder / "model_old.safetensors")
        assert entails.load(folder).judge(*PAIR).score == expected
    (folder / "model-00002-of-00002.safetensors").unlink()
    with pytest.raises(entails.ModelError, match="lacks model-00002"):
        entails.load(folder).judge(*PAIR)


def test_runs_on_a_cluster_share_one_graph_of_a_folder(tiny, tmp_path, cache):
    from distributed import LocalCluster

    row = json.dumps(dict(zip(("text", "hypothesis"), PAIR, strict=True))).encode()
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        command = ("predict", "-", "-m", tiny, "--scheduler", cluster.scheduler_address)
        assert cli(*command, stdin=row).stdout == cli(*command, stdin=row).stdout
    assert len(list(cache.glob("*/lower.onnx"))) == 1


@pytest.fixture
def hub(tiny, tmp_path):
    """A stand-in for the hub on loopback: an environment that points at it, and its requests."""
    files = {f.name: f.read_bytes() for f in sharded(tiny, tmp_path / "served").iterdir()}
    files["model_fp16.safetensors"] = b"not wanted"
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def reply(self):
            path = self.path.partition("?")[0]
            asked.append(path)
            status, headers = 200, {"X-Repo-Commit": COMMIT}
            if "/resolve/" in path and "gated" in path:
                status, headers, body = 403, {"X-Error-Code": "GatedRepo"}, b"{}"
            elif "/resolve/" in path:
                body = files[path.rpartition("/")[2]]
                headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
            elif "/tree/" in path:
                listed = [
                    {"type": "file", "path": k, "size": len(v), "oid": hashlib.sha1(v).hexdigest()}
                    for k, v in files.items()
                ]
                body = json.dumps(listed).encode()
            else:
                siblings = [{"rfilename": name} for name in files]
                body = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": siblings}).encode()
            self.send_response(status)
            for header in (headers | {"Content-Length": len(body)}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_GET = do_HEAD = reply

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
        yield (
            own
            | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
            | {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_DISABLE_TELEMETRY": "1"},
            asked,
        )
        server.shutdown()


def test_a_sharded_model_is_fetched_once(hub):
    environment, asked = hub
    first = cli("judge", *PAIR, "-m", "owner/sharded", env=environment)
    assert first.stderr.count("Fetching owner/sharded") == 1
    assert not [path for path in asked if "fp16" in path]
    asked.clear()
    second = cli("judge", *PAIR, "-m", "owner/sharded", env=environment)
    assert (second.stdout, second.stderr, asked) == (first.stdout, "", [])


def test_a_gated_model_says_how_to_get_access(hub):
    message = cli("judge", *PAIR, "-m", "owner/gated", env=hub[0], code=2).stderr
    assert "is a gated model" in message and "hf auth login" in message


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has control groups")
def test_threads_keep_to_a_containers_quota():
    quota = """
import builtins, io, os
name, real_open, exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
builtins.open = lambda p, *a, **k: io.StringIO("50000 100000") if p == name else real_open(p, *a, **k)
os.path.exists = lambda p: p == name or exists(p)
from entails.encoder.runner import Runtime
print(Runtime().cores)
"""
    assert subprocess.check_output([sys.executable, "-c", quota], text=True) == "1\n"
    assert Runtime(threads=3).cores == 3
