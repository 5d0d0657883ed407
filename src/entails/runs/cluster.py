"""Workers on a Dask cluster. They need the same entails, and no shared disk."""

import hashlib
import logging
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from entails.core.errors import EntailsError, MissingExtraError
from entails.core.pairs import Pair
from entails.encoder.checkpoints import Checkpoint
from entails.pipeline.judge import Judge
from entails.runs.version import exact_version
from entails.runs.workers import Judged, Pending, judge_chunk

_UNPACKING = threading.Lock()


class _Folder:
    """A checkpoint's files. Their digest names them on a worker, which builds their graph once."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.name = Path(checkpoint.name).name
        self.files = {file.name: file.read_bytes() for file in checkpoint.files()}
        digests = {name: hashlib.sha256(held).hexdigest() for name, held in self.files.items()}
        self.digest = hashlib.sha256(ascii(digests).encode()).hexdigest()[:32]

    def unpack(self, scratch: Path) -> Checkpoint:
        folder = scratch / f"entails-{self.digest}" / self.name
        with _UNPACKING:
            if not folder.exists():
                draft = folder.with_name(f"{self.name}.partial")
                draft.mkdir(parents=True, exist_ok=True)
                for name, content in self.files.items():
                    (draft / name).write_bytes(content)
                draft.rename(folder)
        return Checkpoint(str(folder.resolve()), self.digest)


class _Parcel:
    """A judge, with the files of any checkpoint that only this machine has."""

    def __init__(self, judge: Judge) -> None:
        self.version = exact_version()
        # Fresh copies of the members leave behind the encoders that they have found here.
        self.judge = judge.with_neural(replace)
        checkpoints = {part.checkpoint for part in judge.neural}
        self.folders = {c: _Folder(c) for c in checkpoints if Path(c.name).is_dir()}

    def unpack(self, scratch: Path, threads: int) -> Judge:
        if self.version != exact_version():
            raise EntailsError(
                f"A worker has entails {exact_version()}, and this run has {self.version}. "
                "Install the same code on both, and start the worker again."
            )

        def settled(member: Any) -> Any:
            folder = self.folders.get(member.checkpoint)
            runtime = replace(member.runtime, threads=member.runtime.threads or threads)
            checkpoint = folder.unpack(scratch) if folder else member.checkpoint
            return replace(member, checkpoint=checkpoint, runtime=runtime)

        return self.judge.with_neural(settled)


def _deliver(parcel: _Parcel) -> _Parcel:
    return parcel


def _judge_on_worker(parcel: _Parcel, pairs: list[Pair], explain: bool) -> Judged:
    from distributed import get_worker

    worker = get_worker()
    return judge_chunk(
        parcel.unpack(Path(worker.local_directory), worker.state.nthreads), pairs, explain
    )


class _Task:
    def __init__(self, future: Any) -> None:
        self._future = future

    def done(self) -> bool:
        return bool(self._future.done())

    def result(self) -> Judged:
        try:
            judged: Judged = self._future.result()
        except EntailsError:
            raise
        except Exception as error:  # Whatever broke there arrives here as itself.
            raise EntailsError(f"The cluster failed ({type(error).__name__}: {error}).") from error
        return judged


class ClusterWorkers(ExitStack):
    def __init__(self, judge: Judge, address: str, explain: bool = False) -> None:
        super().__init__()
        try:
            from distributed import Client
        except ImportError as error:
            raise MissingExtraError("--scheduler", "dask") from error
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EntailsError(f"No Dask scheduler answers at {address}: {error}") from error
        self.callback(self._client.close)
        if not self._client.nthreads():
            logging.getLogger("entails").warning("The cluster has no workers yet; waiting for one.")
        self._explain = explain
        # As a task, not scattered data: the scheduler can remake it when a worker dies.
        self._parcel = self._client.submit(_deliver, _Parcel(judge), pure=False)

    def capacity(self) -> int:
        return 3 * max(len(self._client.nthreads()), 1)

    def submit(self, pairs: list[Pair]) -> Pending:
        return _Task(
            self._client.submit(_judge_on_worker, self._parcel, pairs, self._explain, pure=False)
        )
