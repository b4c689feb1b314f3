"""Running steps on a Dask cluster. A step carries its data with it, so the workers need no shared disk."""

import gc
import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import cloudpickle
import dask
from distributed import Client, KilledWorker, get_worker, worker_client

from engine.batches.shelf import StopBatchError
from engine.errors import GicastError
from engine.progress import Progress
from engine.spreading import Step, in_turn, using

PATIENCE_S = 15
POLL_S = 0.02

# Dask advises scattering large arguments instead, but scattered data is lost with the worker that holds it.
dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
# It logs a traceback for a lost connection, which gets a plain message here.
logging.getLogger("distributed.client").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Cluster:
    client: Client
    spreads_fits: bool = False
    """Whether a model's step sends its grid candidates out as steps of their own."""

    def __call__(self, steps: Sequence[Step[Any]], progress: Progress) -> list[Any]:
        # As bytes, so that the scheduler does not unpickle them, and with that load TensorFlow. It keeps the bytes,
        # and sends them again if a worker dies.
        futures = [
            self.client.submit(do_step, cloudpickle.dumps(step), self.spreads_fits, pure=False) for step in steps
        ]
        try:
            while (done := sum(future.done() for future in futures)) < len(futures):
                progress(f"On the cluster, {done} of {len(futures)} tasks done", done / len(futures))
                time.sleep(POLL_S)
            return self.client.gather(futures)
        except KilledWorker:
            raise GicastError("Every worker that tried this record died. They may need more memory.") from None
        except (CancelledError, OSError):
            raise StopBatchError("The connection to the scheduler was lost. Run the same command to resume.") from None
        finally:
            for future in futures:
                future.release()


def do_step(pickled: bytes, spreads_fits: bool) -> Any:
    """On a worker. A step keeps to one core, unless the cluster has cores to spare for its fits."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def progress(stage: str, share: float) -> None:
        if task.state == "cancelled":  # Dask cannot stop a task that has begun
            raise CancelledError

    with using(_from_worker if spreads_fits else in_turn):
        return cloudpickle.loads(pickled)(progress)


def _from_worker(steps: Sequence[Step[Any]], progress: Progress) -> list[Any]:
    with worker_client() as client:  # gives up this step's core while it waits
        return Cluster(client)(steps, progress)


def _client_of(address: str) -> Client:
    with suppress(OSError, ValueError):
        return Client(address, timeout=PATIENCE_S, set_as_default=False)
    gc.collect()  # closes the half-made client now: at exit, that would hang for a while and print a traceback
    raise GicastError(f"No Dask scheduler answers at {address}. Give its address like tcp://host:8786.")


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler, once it has a worker and all its workers have this version of gicast."""
    with _client_of(address) as client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_S)
        except TimeoutError:
            raise GicastError(f"The scheduler has no workers. Start some with `dask worker {address}`.") from None
        version = metadata.version("gicast")
        for worker, found in client.run(metadata.version, "gicast", on_error="return").items():
            if found != version:
                raise GicastError(f"The worker {worker} does not have gicast {version}. Install that version there.")
        yield client
