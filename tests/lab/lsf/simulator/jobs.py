"""bsub, bjobs and bkill."""

import re
import sys
import time

from . import state
from .console import Refusal, options, table
from .installation import HOST, authenticate, caller
from .parser import Record
from .state import Batch, Job

UNFINISHED = ("PEND", "RUN")
FIELDS = "jobid user stat queue from_host exec_host job_name submit_time"


def _rusage(requirement: str) -> dict[str, int]:
    inside = ",".join(re.findall(r"rusage\[([^\]]*)\]", requirement))
    return {name: int(amount) for name, amount in re.findall(r"(\w+)=(\d+)", inside)}


def _has_share(batch: Batch, queue: Record, user: str) -> bool:
    holders = re.findall(r"\[([\w.-]+)@?,", queue.get("FAIRSHARE", "[default,1]"))
    return any({user, "all", "default", "others"} & set(batch["user_groups"].get(name, [name])) for name in holders)


def _objection(batch: Batch, job: Job) -> str | None:
    queue = batch["queues"][job["queue"]]
    if HOST not in state.base()["hosts"]:
        return "Request from non-LSF host rejected"
    if job["user"] == "root":
        return "User permission denied"
    if not _has_share(batch, queue, job["user"]):
        return "User cannot use the queue"
    if not set(job["asked_hosts"]) <= set(batch["hosts"]):
        return "Bad host name, host group name or cluster name"
    if not set(job["rusage"]) <= {"mem", *state.base()["resources"]}:
        return "Bad resource requirement syntax"
    for name, least, most in re.findall(r"\[(\w+)=(?:(\d+),)?(\d+)\]", queue.get("RESRSV_LIMIT", "")):
        if name in job["rusage"] and not int(least or 0) <= job["rusage"][name] <= int(most):
            return "The rusage value is outside the range of the queue's RESRSV_LIMIT"
    return None


def bsub(words: list[str]) -> int:
    flags, command = options(words, "K", "qomRJW")
    authenticate("User permission denied. Job not submitted.")
    batch = state.batch()
    queue = flags.get("q", batch["default_queue"])
    if queue not in batch["queues"]:
        raise Refusal(f"{queue}: No such queue. Job not submitted.")
    with state.changing_jobs() as jobs:
        job = Job(
            jobid=len(jobs) + 1,
            user=caller(),
            stat="PEND",
            queue=queue,
            from_host=HOST,
            exec_host="",
            job_name=flags.get("J", " ".join(command)),
            submit_time=time.strftime("%b %e %H:%M"),
            command=" ".join(command),
            output=flags.get("o", "/dev/null"),
            asked_hosts=flags.get("m", "").split(),
            rusage=_rusage(batch["queues"][queue].get("RES_REQ", "")) | _rusage(flags.get("R", "")),
            exit_code=0,
        )
        if objection := _objection(batch, job):
            raise Refusal(f"{objection}. Job not submitted.")
        jobs.append(job)
    print(f"Job <{job['jobid']}> is submitted to {'' if 'q' in flags else 'default '}queue <{queue}>.", flush=True)
    if "K" in flags:
        print("<<Waiting for dispatch ...>>", file=sys.stderr)
        while (job := state.jobs()[job["jobid"] - 1])["stat"] in UNFINISHED:
            time.sleep(0.05)
        print("<<Job is finished>>", file=sys.stderr)
    return job["exit_code"]


def _numbered(jobs: list[Job], number: str) -> Job:
    if not number.isdigit() or not 0 < int(number) <= len(jobs):
        raise Refusal(f"Job <{number}> is not found")
    return jobs[int(number) - 1]


def bjobs(words: list[str]) -> int:
    flags, numbers = options(words, "awr", "umqo")
    state.batch()
    stats = ("RUN",) if "r" in flags else (*UNFINISHED, "DONE", "EXIT") if "a" in flags else UNFINISHED
    jobs = [_numbered(state.jobs(), number) for number in numbers] or [
        job
        for job in state.jobs()
        if job["stat"] in stats
        and flags.get("u", caller()) in ("all", job["user"])
        and flags.get("m", job["exec_host"]) == job["exec_host"]
        and flags.get("q", job["queue"]) == job["queue"]
    ]
    if not jobs:
        raise Refusal(f"No {'running ' if 'r' in flags else '' if 'a' in flags else 'unfinished '}job found", 254)
    fields = flags.get("o", FIELDS)
    rows = [[job.get(field, "") for field in fields.split()] for job in jobs]
    if "o" in flags:
        print(fields.upper(), *(" ".join(str(cell or "-") for cell in row) for row in rows), sep="\n")
    else:
        table(fields.upper(), rows)
    return 0


def bkill(words: list[str]) -> int:
    authenticate("User permission denied")
    with state.changing_jobs() as jobs:
        own = [job for job in jobs if job["user"] == caller() and job["stat"] in UNFINISHED]
        for job in own if words == ["0"] else [_numbered(jobs, number) for number in words]:
            if caller() not in [job["user"], *state.base()["admins"]]:
                raise Refusal(f"Job <{job['jobid']}>: User permission denied")
            if job["stat"] not in UNFINISHED:
                raise Refusal(f"Job <{job['jobid']}>: Job has already finished")
            job["stat"], job["exit_code"] = "EXIT", 130
            print(f"Job <{job['jobid']}> is being terminated")
    return 0
