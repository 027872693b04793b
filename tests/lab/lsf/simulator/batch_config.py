"""What mbatchd makes of the lsb.* files. It learns of hosts from the running LIM, not from LIM's files."""

import re

from .base_config import INDICES, expand
from .installation import IS_IBM
from .parser import File, Log, Record
from .state import Base, Batch

QUEUE_KEYS = (
    "QUEUE_NAME DESCRIPTION PRIORITY NICE USERS HOSTS FAIRSHARE RUNLIMIT CPULIMIT MEMLIMIT RES_REQ "
    f"QJOB_LIMIT UJOB_LIMIT INTERACTIVE {INDICES}" + " PREEMPTION RESRSV_LIMIT" * IS_IBM
)
FORMS = {
    "PRIORITY": r"\d+",
    "NICE": r"-?\d+",
    "RUNLIMIT": r"((\d+:)?\d+ +)?(\d+:)?\d+",
    "MEMLIMIT": r"(\d+ +)?\d+",
    "PREEMPTION": r"(PREEMPT(IVE|ABLE)(\[[^\]]+\])? *){1,2}",
    "FAIRSHARE": r"USER_SHARES *\[( *\[[\w.@-]+, *[1-9]\d*\])+ *\]",
    "RESRSV_LIMIT": r"(\[\w+=(\d+,)?\d+\] *)+",
}


def load(base: Base, log: Log) -> Batch:
    hosts_file = File("lsb.hosts", "Host HostGroup", log)
    hosts = _hosts(hosts_file, base, log)
    host_groups: dict[str, list[str]] = {}
    for row in hosts_file.rows("HostGroup", "GROUP_NAME GROUP_MEMBER"):
        _check_hosts(row["GROUP_MEMBER"], [*hosts, *host_groups], log)
        host_groups[row["GROUP_NAME"]] = expand(row["GROUP_MEMBER"].split(), list(hosts), host_groups)
    users = File("lsb.users", "UserGroup User", log).rows("UserGroup", "GROUP_NAME GROUP_MEMBER USER_SHARES")
    queues = _queues(log)
    for queue in queues.values():
        _check_hosts(queue.get("HOSTS", ""), [*hosts, *host_groups], log)
    params = File("lsb.params", "Parameters", log).records("Parameters", "DEFAULT_QUEUE MBD_SLEEP_TIME")
    default = next((record["DEFAULT_QUEUE"] for record in params if "DEFAULT_QUEUE" in record), "")
    if default not in queues:
        log.warn("lsb.queues: No valid default queue defined")
    return Batch(
        hosts=hosts,
        host_groups=host_groups,
        user_groups={row["GROUP_NAME"]: row["GROUP_MEMBER"].split() for row in users},
        queues=queues,
        default_queue=default,
        limits=_limits(base, log) if IS_IBM else [],
    )


def _check_hosts(words: str, known: list[str], log: Log) -> None:
    for word in words.split():
        if word.lstrip("~") not in [*known, "all"]:
            log.warn(f"Bad host/group name <{word}>; ignored")


def _hosts(file: File, base: Base, log: Log) -> dict[str, Record]:
    rows: dict[str, Record] = {}
    for row in file.rows("Host", f"HOST_NAME MXJ JL/U DISPATCH_WINDOW {INDICES}" + " AFFINITY" * IS_IBM):
        name = row["HOST_NAME"]
        if name in rows:
            log.warn(f"Host name <{name}> is multiply defined; ignored")
        elif name != "default" and name not in base["hosts"]:
            log.warn(f"File {file.path}: Can't find the information of host <{name}>")
        else:
            rows[name] = row
    servers = [name for name, host in base["hosts"].items() if host["SERVER"] != "0"]
    listed = [name for name in servers if name in rows or "default" in rows or not rows]
    return {name: rows.get(name, rows.get("default", {})) for name in listed}


def _queues(log: Log) -> dict[str, Record]:
    queues: dict[str, Record] = {}
    for queue in File("lsb.queues", "Queue", log).records("Queue", QUEUE_KEYS):
        for key, form in FORMS.items():
            if key in queue and not re.fullmatch(form, queue[key]):
                log.warn(f"Bad {key} value <{queue.pop(key)}> in section Queue; ignored")
        if "QUEUE_NAME" not in queue or queue["QUEUE_NAME"] in queues:
            log.warn("Queue name is missing or multiply defined; ignoring the queue")
        else:
            queues[queue["QUEUE_NAME"]] = queue
    return queues


def _limits(base: Base, log: Log) -> list[Record]:
    limits = []
    for limit in File("lsb.resources", "Limit", log).records("Limit", "NAME USERS PER_USER SLOTS RESOURCE"):
        if "RESOURCE" in limit and not set(limited(limit) or [""]) <= set(base["resources"]):
            log.warn(f"Bad RESOURCE value <{limit['RESOURCE']}> in section Limit; ignoring section")
        else:
            limits.append(limit)
    return limits


def limited(limit: Record) -> dict[str, int]:
    return {name: int(most) for name, most in re.findall(r"\[(\w+), *(\d+)\]", limit.get("RESOURCE", ""))}
