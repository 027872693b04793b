"""Where this installation keeps its files, and who is calling."""

import os
import pwd

from .console import Refusal

TOP = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
IS_IBM = os.path.isdir(f"{TOP}/conf")
CONF = f"{TOP}/conf" if IS_IBM else f"{TOP}/etc"
WORK = f"{TOP}/work"
HOST = os.uname().nodename


def _settings() -> dict[str, str]:
    with open(f"{CONF}/lsf.conf") as file:
        pairs = [line.split("#")[0].strip().split("=", 1) for line in file]
    return {pair[0]: pair[1].strip('"') for pair in pairs if len(pair) == 2}


SETTINGS = _settings()
MASTERS = SETTINGS["LSF_MASTER_LIST"].split()
CLUSTER = min((name for name in os.listdir(CONF) if name.startswith("lsf.cluster.")), key=len).split(".")[2]


def config_path(name: str) -> str:
    """A copy under LSF_LIVE_CONFDIR is read in place of the normal file."""
    relative = f"lsbatch/{CLUSTER}/configdir/{name}" if IS_IBM and name.startswith("lsb.") else name
    live = SETTINGS.get("LSF_LIVE_CONFDIR")
    return f"{live}/{relative}" if live and os.path.exists(f"{live}/{relative}") else f"{CONF}/{relative}"


def caller() -> str:
    return pwd.getpwuid(os.getuid()).pw_name


def authenticate(complaint: str) -> None:
    """eauth ignores a key file that is not root's alone. The key itself is not compared."""
    if not IS_IBM:
        return
    try:
        found = os.stat("/etc/lsf.sudoers")
    except FileNotFoundError:
        raise Refusal(complaint) from None
    if found.st_uid != 0 or found.st_mode & 0o777 != 0o600:
        raise Refusal(complaint)
