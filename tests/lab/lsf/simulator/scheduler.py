"""Where a job may run. It counts slots and resources; it neither preempts nor weighs shares."""

from . import state
from .base_config import expand
from .batch_config import limited
from .state import Batch, Job, Pool

CPUS = 2


def running(jobs: list[Job], hosts: list[str]) -> list[Job]:
    return [job for job in jobs if job["stat"] == "RUN" and job["exec_host"] in hosts]


def slots(batch: Batch, host: str) -> int | None:
    """None is no limit, which is what `()` means."""
    most = batch["hosts"][host].get("MXJ", "")
    return CPUS if most == "!" else int(most) if most.isdigit() else None


def status(batch: Batch, jobs: list[Job], host: str) -> str:
    if not state.is_running(host, "sbatchd"):
        return "unreach" if state.is_running(host, "lim") else "unavail"
    if host in state.closed_hosts():
        return "closed_Adm"
    most = slots(batch, host)
    return "closed_Full" if most is not None and len(running(jobs, [host])) >= most else "ok"


def reserved(jobs: list[Job], pool: Pool) -> int:
    return sum(job["rusage"].get(pool["resource"], 0) for job in running(jobs, pool["hosts"]))


def _has_resources(jobs: list[Job], job: Job, host: str) -> bool:
    pools = [pool for pool in state.base()["pools"] if host in pool["hosts"]]
    free = {pool["resource"]: (state.amount(pool) or 0) - reserved(jobs, pool) for pool in pools}
    return all(name == "mem" or free.get(name, 0) >= wanted for name, wanted in job["rusage"].items())


def _is_within_limits(batch: Batch, jobs: list[Job], job: Job) -> bool:
    for limit in batch["limits"]:
        counted = [other for other in running(jobs, list(batch["hosts"])) + [job]
                   if "PER_USER" not in limit or other["user"] == job["user"]]
        for name, most in limited(limit).items():
            if name in job["rusage"] and sum(other["rusage"].get(name, 0) for other in counted) > most:
                return False
    return True


def dispatch(jobs: list[Job]) -> None:
    batch = state.batch()
    pending = [job for job in jobs if job["stat"] == "PEND" and job["queue"] in batch["queues"]]
    for job in sorted(pending, key=lambda job: -int(batch["queues"][job["queue"]].get("PRIORITY", "1"))):
        words = batch["queues"][job["queue"]].get("HOSTS", "all").split()
        hosts = [
            host
            for host in expand(words, job["asked_hosts"] or list(batch["hosts"]), batch["host_groups"])
            if host in batch["hosts"] and status(batch, jobs, host) == "ok" and _has_resources(jobs, job, host)
        ]
        # The last listed comes first, so a new host that was left open by mistake gets the job.
        if hosts and _is_within_limits(batch, jobs, job):
            job["stat"], job["exec_host"] = "RUN", hosts[-1]
