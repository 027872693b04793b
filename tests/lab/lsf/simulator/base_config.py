"""What LIM makes of lsf.shared and lsf.cluster.NAME."""

import re

from .installation import CLUSTER, IS_IBM, MASTERS
from .parser import File, Log, Record
from .state import Base, Pool

INDICES = "r15s r1m r15m ut pg io ls it tmp swp mem"


def load(log: Log) -> Base:
    shared = File("lsf.shared", "Cluster HostType HostModel Resource", log)
    columns = "RESOURCENAME TYPE INTERVAL INCREASING RELEASE DESCRIPTION" + " CONSUMABLE" * IS_IBM
    resources = {row["RESOURCENAME"]: row for row in shared.rows("Resource", columns)}
    cluster = File(f"lsf.cluster.{CLUSTER}", "ClusterAdmins Parameters Host ResourceMap", log)
    hosts: dict[str, Record] = {}
    for row in cluster.rows("Host", f"HOSTNAME model type server nd RESOURCES RUNWINDOW {INDICES}"):
        hosts.setdefault(row["HOSTNAME"], row)
        for name in set(row["RESOURCES"].split()) - set(resources):
            log.warn(f"Invalid resource name {name} for host {row['HOSTNAME']} in section Host; ignored")
    if MASTERS[0] not in hosts:
        log.fail(f"unable to find the cluster file containing local host {MASTERS[0]}")
    pools = []
    for row in cluster.rows("ResourceMap", "RESOURCENAME LOCATION"):
        if row["RESOURCENAME"] in resources:
            pools += _pools(resources[row["RESOURCENAME"]], row["LOCATION"], list(hosts), log)
        else:
            log.warn(f"Resource name <{row['RESOURCENAME']}> is  not defined; ignoring line")
    records = cluster.records("ClusterAdmins", "Administrators")
    admins = [name for record in records for name in record.get("ADMINISTRATORS", "").split()]
    return Base(admins=admins, hosts=hosts, resources=resources, pools=pools)


def expand(words: list[str], hosts: list[str], groups: dict[str, list[str]]) -> list[str]:
    named = [host for word in words for host in (hosts if word == "all" else groups.get(word, [word]))]
    return [host for host in hosts if host in named and f"~{host}" not in words]


def _pools(resource: Record, location: str, hosts: list[str], log: Log) -> list[Pool]:
    name, is_dynamic = resource["RESOURCENAME"], bool(resource["INTERVAL"])
    pools: list[Pool] = []
    for amount, listed in re.findall(r"(?:(\d+)@)?\[([^\]]*)\]", location):
        free = [host for host in hosts if not any(host in pool["hosts"] for pool in pools)]
        words = ["all" if word in ("others", "default") else word for word in listed.split()]
        for word in words:
            if word.lstrip("~") not in [*hosts, "all"]:
                log.note(f"Invalid hostname <{word}>;ignoring the host")
            elif word in hosts and word not in free:
                log.note(f"Host {word} is defined in more than one instance for resource {name}; ignored")
        if amount and is_dynamic:
            log.warn(f"Value <{amount}> ignored for dynamic resource <{name}>")
        if not amount and not is_dynamic:
            log.warn(f"Value must be defined for static resource; ignoring resource <{name}>")
            continue
        members = expand(words, free, {})
        for sharing in [[host] for host in members] if listed == "default" else [members]:
            pools.append(Pool(resource=name, amount=None if is_dynamic else int(amount), hosts=sharing))
    return pools
