"""The commands that ask LIM. Load figures are constants."""

from . import state
from .console import chosen, options, table
from .installation import CLUSTER, IS_IBM


def lsid(_words: list[str]) -> int:
    print(f"Simulator of {'IBM Spectrum LSF 10.1' if IS_IBM else 'the OpenLava family'}\n")
    state.base()
    print(f"My cluster name is {CLUSTER}\nMy master name is {state.master()}")
    return 0


def _shared_resources(names: list[str], dynamic: bool) -> int:
    pools = [pool for pool in state.base()["pools"] if (pool["amount"] is None) == dynamic]
    rows = [
        [pool["resource"], "-" if state.amount(pool) is None else state.amount(pool), " ".join(pool["hosts"])]
        for pool in pools
        if not names or pool["resource"] in names
    ]
    if rows:
        table("RESOURCE VALUE LOCATION", rows)
    else:
        print(f"No {'dynamic' if dynamic else 'static'} shared resources defined")
    return 0


def lshosts(words: list[str]) -> int:
    flags, names = options(words, "ws")
    if "s" in flags:
        return _shared_resources(names, dynamic=False)
    hosts, rows = state.base()["hosts"], []
    for name in chosen(names, hosts, "{}: unknown host name."):
        is_up = state.is_running(name, "lim")
        found = "X86_64 Lab 1.0 2 16G -" if is_up else "UNKNOWN_AUTO_DETECT UNKNOWN_AUTO_DETECT 1.0 - - -"
        server = "No" if hosts[name]["SERVER"] == "0" else "Yes"
        rows.append([name, *found.split(), server, f"({hosts[name]['RESOURCES']})"])
    table("HOST_NAME type model cpuf ncpus maxmem maxswp server RESOURCES", rows)
    return 0


def lsload(words: list[str]) -> int:
    flags, names = options(words, "wls")
    if "s" in flags:
        return _shared_resources(names, dynamic=True)
    rows = [
        [name, *("ok 0.0 0.1 0.1 2% 0.0 0 3e+05 12G 0M 15G" if state.is_running(name, "lim") else "unavail").split()]
        for name in chosen(names, state.base()["hosts"], "main: invalid hostname {}")
    ]
    table("HOST_NAME status r15s r1m r15m ut pg ls it tmp swp mem", rows)
    return 0


def lsinfo(words: list[str]) -> int:
    _, names = options(words, "l")
    resources = state.base()["resources"]
    for name in chosen(names, resources, "{}: Resource name is not defined"):
        resource = resources[name]
        order, interval = "Inc" if resource["INCREASING"] == "Y" else "Dec", resource["INTERVAL"]
        print(f"RESOURCE_NAME:  {name}\nDESCRIPTION: {resource['DESCRIPTION']}")
        row = [resource["TYPE"] or "Boolean", order, interval or 0, "No", "Yes" if interval else "No", "Yes"]
        table("TYPE ORDER INTERVAL BUILTIN DYNAMIC RELEASE", [row])
    return 0
