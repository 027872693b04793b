"""The commands that ask mbatchd about its configuration."""

from . import scheduler, state
from .base_config import INDICES
from .batch_config import limited
from .console import chosen, options, table
from .installation import SETTINGS
from .parser import Record


def _thresholds(record: Record) -> None:
    pairs = [record.get(index.upper(), "").partition("/") for index in INDICES.split()]
    sides = [("loadSched", 0), ("loadStop", 2)]
    table(f"- {INDICES}", ([name, *(pair[side] or "-" for pair in pairs)] for name, side in sides))


def bhosts(words: list[str]) -> int:
    flags, names = options(words, "wlsX")
    batch, jobs = state.batch(), state.jobs()
    if "s" in flags:
        pools = [pool for pool in state.base()["pools"] if not names or pool["resource"] in names]
        used = [(pool, scheduler.reserved(jobs, pool)) for pool in pools]
        totals = ([p["resource"], (state.amount(p) or 0) - n, float(n), " ".join(p["hosts"])] for p, n in used)
        table("RESOURCE TOTAL RESERVED LOCATION", totals)
        return 0
    names = [host for name in names for host in batch["host_groups"].get(name, [name])]
    rows = {}
    for name in sorted(chosen(names, batch["hosts"], "{}: Bad host name, host group name or cluster name")):
        status, most = scheduler.status(batch, jobs, name), scheduler.slots(batch, name)
        count = len(scheduler.running(jobs, [name]))
        shown = status if "w" in flags or "l" in flags else status.split("_")[0]
        rows[name] = [shown, "-", "-" if most is None else most, count, count, 0, 0, 0]
    header = "STATUS JL/U MAX NJOBS RUN SSUSP USUSP RSV"
    if "l" not in flags:
        table(f"HOST_NAME {header}", ([name, *row] for name, row in rows.items()))
        return 0
    for name, row in rows.items():
        print(f"HOST  {name}")
        table(header, [row])
        print("\n LOAD THRESHOLD USED FOR SCHEDULING:")
        _thresholds(batch["hosts"][name])
    return 0


def bqueues(words: list[str]) -> int:
    flags, names = options(words, "wl")
    queues, rows = state.batch()["queues"], []
    for name in chosen(names, queues, "{}: No such queue"):
        stats = [job["stat"] for job in state.jobs() if job["queue"] == name]
        pending, running = stats.count("PEND"), stats.count("RUN")
        priority = queues[name].get("PRIORITY", "1")
        rows.append([name, priority, "Open:Active", *"----", pending + running, pending, running, 0])
        if "l" in flags:
            _describe(queues[name])
    if "l" not in flags:
        table("QUEUE_NAME PRIO STATUS MAX JL/U JL/P JL/H NJOBS PEND RUN SUSP", rows)
    return 0


def _describe(queue: Record) -> None:
    print(f"\nQUEUE: {queue['QUEUE_NAME']}\n  -- {queue.get('DESCRIPTION', 'No description provided.')}")
    print("\nPARAMETERS/STATISTICS")
    table("PRIO NICE STATUS", [[queue.get("PRIORITY", "1"), queue.get("NICE", "0"), "Open:Active"]])
    if "RUNLIMIT" in queue:
        hours, _, minutes = queue["RUNLIMIT"].split()[-1].rpartition(":")
        print(f"\n RUNLIMIT\n {int(hours or 0) * 60 + int(minutes)}.0 min")
    if "MEMLIMIT" in queue:
        print(f"\n MEMLIMIT\n {queue['MEMLIMIT'].split()[-1]} {SETTINGS.get('LSF_UNIT_FOR_LIMITS', 'KB')[0]}")
    print("\nSCHEDULING PARAMETERS")
    _thresholds(queue)
    if "FAIRSHARE" in queue:
        shares = queue["FAIRSHARE"].replace(" ", "").removeprefix("USER_SHARES")[1:-1]
        print(f"\nSCHEDULING POLICIES:  FAIRSHARE\nUSER_SHARES:  {shares}")
    print(f"\nUSERS:  {queue.get('USERS', 'all')}\nHOSTS:  {queue.get('HOSTS', 'all')}")
    for key in ("RES_REQ", "RESRSV_LIMIT", "PREEMPTION"):
        if key in queue:
            print(f"{key}:  {queue[key]}")


def bugroup(words: list[str]) -> int:
    _, names = options(words, "w")
    groups = state.batch()["user_groups"]
    table("GROUP_NAME USERS", ([name, " ".join(groups[name])] for name in chosen(names, groups, "{}: No such group")))
    return 0


def blimits(words: list[str]) -> int:
    flags, _ = options(words, "ac", "n")
    for limit in state.batch()["limits"]:
        if flags.get("n", limit.get("NAME")) != limit.get("NAME"):
            continue
        if "c" in flags:
            print("Begin Limit", *(f"{key} = {value}" for key, value in limit.items()), "End Limit\n", sep="\n")
            continue
        running = [job for job in state.jobs() if job["stat"] == "RUN"]
        used = {name: sum(job["rusage"].get(name, 0) for job in running) for name in limited(limit)}
        if "a" in flags or any(used.values()):
            print("EXTERNAL RESOURCE LIMITS:\n")
            cells = [f"{used[name]}/{most}" for name, most in limited(limit).items()]
            table(f"NAME USERS QUEUES HOSTS PROJECTS {' '.join(used)}", [[limit.get("NAME"), *"----", *cells]])
    return 0
