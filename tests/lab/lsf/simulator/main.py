"""Runs the command that the launcher was called as."""

import importlib
import os
import sys

from .console import Refusal

MODULES = {
    "admin": "lsadmin badmin",
    "base_queries": "lsid lshosts lsload lsinfo",
    "batch_queries": "bhosts bqueues bugroup blimits",
    "jobs": "bsub bjobs bkill",
    "daemons": "lim res sbatchd",
    "service": "hostsetup lsf_daemons",
}


def main() -> int:
    name = os.path.basename(sys.argv[0]).replace("openlava", "lsf_daemons")
    module = next(module for module, names in MODULES.items() if name in names.split())
    try:
        return int(getattr(importlib.import_module(f".{module}", __package__), name)(sys.argv[1:]))
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return refusal.status
