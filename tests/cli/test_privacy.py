import os
import shutil
import subprocess

import pytest
from conftest import COMMAND, made_up_rows, write_jsonl

from entails.encoder.cache import cache_root


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not on PATH")
@pytest.mark.parametrize("command", ["check", "predict"])
def test_a_warm_run_opens_no_connection_and_queues_no_telemetry(command, small, tmp_path):
    answer, source, home, trace = (tmp_path / name for name in ("a.md", "s.md", "home", "trace"))
    answer.write_text("The lid is red. The box is open.")
    source.write_text("The lid is red. The box is open.")
    small.check(answer.read_text(), source.read_text())
    small.judge("The lid is red.", "The lid has a colour.")
    home.mkdir()
    arguments = {
        "check": [answer, "--source", source],
        "predict": [write_jsonl(tmp_path / "rows.jsonl", made_up_rows(600)), "--threads", "2"],
    }[command]
    # A bare environment: ONNX Runtime also keeps quiet where a variable says that this is CI.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    subprocess.run(
        [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-o",
            trace,
            "-e",
            "trace=connect,sendto",
            *COMMAND,
            command,
            *arguments,
            "-m",
            "small",
        ],
        env=environment | {"HOME": str(home), "ENTAILS_CACHE": str(cache_root())},
        check=True,
        capture_output=True,
    )
    assert "AF_INET" not in trace.read_text()
    assert list(home.rglob("*")) == []
