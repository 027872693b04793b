"""What the daemons have loaded, kept on the shared folder so that every host sees it."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict, cast

from .console import Refusal
from .installation import MASTERS, WORK
from .parser import Record


class Pool(TypedDict):
    resource: str
    amount: int | None  # None where an ELIM reports it
    hosts: list[str]


class Base(TypedDict):
    admins: list[str]
    hosts: dict[str, Record]
    resources: dict[str, Record]
    pools: list[Pool]


class Batch(TypedDict):
    hosts: dict[str, Record]
    host_groups: dict[str, list[str]]
    user_groups: dict[str, list[str]]
    queues: dict[str, Record]
    default_queue: str
    limits: list[Record]


class Job(TypedDict):
    jobid: int
    user: str
    stat: str
    queue: str
    from_host: str
    exec_host: str
    job_name: str
    submit_time: str
    command: str
    output: str
    asked_hosts: list[str]
    rusage: dict[str, int]
    exit_code: int


def save(name: str, value: object) -> None:
    temporary = f"{WORK}/{name}.{os.urandom(4).hex()}"
    with open(temporary, "w") as file:
        json.dump(value, file)
    os.chmod(temporary, 0o644)
    os.replace(temporary, f"{WORK}/{name}.json")


def _load(name: str, default: object = None) -> object:
    try:
        with open(f"{WORK}/{name}.json") as file:
            return json.load(file)
    except FileNotFoundError:
        return default


def version(name: str) -> tuple[int, int] | None:
    """Differs after each save."""
    try:
        found = os.stat(f"{WORK}/{name}.json")
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns


def lock_path(host: str, daemon: str) -> str:
    return f"{WORK}/{host}.{daemon}.pid"


def announce(host: str, daemon: str) -> None:
    """Takes a lock that lasts as long as this process, however it ends."""
    lock = os.open(lock_path(host, daemon), os.O_CREAT | os.O_WRONLY | os.O_TRUNC)
    os.fchmod(lock, 0o644)
    os.write(lock, str(os.getpid()).encode())
    fcntl.flock(lock, fcntl.LOCK_EX)


def is_running(host: str, daemon: str) -> bool:
    try:
        with open(lock_path(host, daemon)) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def master() -> str | None:
    return next((host for host in MASTERS if is_running(host, "lim")), None)


def _loaded(name: str) -> object:
    loaded = _load(name)
    if loaded is None or master() is None:
        raise Refusal("LIM is down; try later")
    return loaded


def base() -> Base:
    return cast(Base, _loaded("base"))


def batch() -> Batch:
    return cast(Batch, _loaded("batch"))


def jobs() -> list[Job]:
    return cast(list[Job], _load("jobs", []))


def closed_hosts() -> list[str]:
    return cast(list[str], _load("closed", []))


def amount(pool: Pool) -> int | None:
    reported = cast(dict[str, int], _load("reported", {}))
    return reported.get(pool["resource"]) if pool["amount"] is None else pool["amount"]


@contextmanager
def changing_jobs() -> Iterator[list[Job]]:
    with open(f"{WORK}/jobs.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        changed = jobs()
        yield changed
        if changed != jobs():
            save("jobs", changed)
