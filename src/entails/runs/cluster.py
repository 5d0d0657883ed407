"""Workers on a Dask cluster. They need the same entails, and no shared disk."""

import logging
import threading
import uuid
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import entails
from entails.core.errors import EntailsError, MissingExtraError
from entails.core.pairs import Pair
from entails.encoder.checkpoints import Checkpoint
from entails.members.neural import OnEncoder
from entails.pipeline.judge import Judge
from entails.runs.workers import Judged, Pending, judge_chunk

_UNPACKING = threading.Lock()


class _Parcel:
    """A judge, with the files of any checkpoint that only this machine has."""

    def __init__(self, judge: Judge) -> None:
        self.version, self.key = entails.__version__, uuid.uuid4().hex
        # Fresh copies of the members leave behind the encoders that they have found here.
        members = (replace(m) if isinstance(m, OnEncoder) else m for m in judge.members)
        self.judge = replace(judge, members=tuple(members))
        folders = {Path(m.checkpoint.name) for m in judge.members if isinstance(m, OnEncoder)}
        wanted = (".json", ".safetensors", ".model", ".txt")
        self.files = {
            str(folder): {f.name: f.read_bytes() for f in folder.iterdir() if f.suffix in wanted}
            for folder in sorted(folders)
            if folder.is_dir()
        }

    def unpack(self, scratch: Path, threads: int) -> Judge:
        if self.version != entails.__version__:
            raise EntailsError(
                f"A worker has entails {entails.__version__}. Install {self.version} on it."
            )
        places = {}
        for number, (name, files) in enumerate(self.files.items()):
            places[name] = folder = scratch / f"entails-{self.key}-{number}"
            with _UNPACKING:
                if not folder.exists():
                    folder.mkdir(parents=True)
                    for file, content in files.items():
                        (folder / file).write_bytes(content)

        def settled(member: OnEncoder) -> Any:
            place = places.get(member.checkpoint.name)
            runtime = replace(member.runtime, threads=member.runtime.threads or threads)
            checkpoint = Checkpoint(str(place)) if place else member.checkpoint
            return replace(member, checkpoint=checkpoint, runtime=runtime)

        members = (settled(m) if isinstance(m, OnEncoder) else m for m in self.judge.members)
        return replace(self.judge, members=tuple(members))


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
