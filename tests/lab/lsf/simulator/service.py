"""hostsetup and lsf_daemons."""

import os
import signal
import subprocess
import time

from . import state
from .console import Refusal
from .installation import HOST, SETTINGS, TOP

DAEMONS = ("lim", "res", "sbatchd")
UNIT = """[Unit]
Description=LSF simulator
RequiresMountsFor={top}

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart={servers}/lsf_daemons start
ExecStop={servers}/lsf_daemons stop

[Install]
WantedBy=multi-user.target
"""


def hostsetup(words: list[str]) -> int:
    if f"--top={TOP}" not in words or os.getuid() != 0:
        raise Refusal("Usage, as root: hostsetup --top=LSF_TOP [--boot=y]", 1)
    if "--boot=y" in words:
        with open("/etc/systemd/system/lsfd.service", "w") as unit:
            unit.write(UNIT.format(top=TOP, servers=SETTINGS["LSF_SERVERDIR"]))
        subprocess.run(["systemctl", "enable", "--quiet", "lsfd"], check=True)
    print("LSF host setup is done.")
    return 0


def lsf_daemons(words: list[str]) -> int:
    if words not in (["start"], ["stop"]) or os.getuid() != 0:
        raise Refusal("Usage, as root: lsf_daemons start | stop", 1)
    start = words == ["start"]
    print(f"{'Starting' if start else 'Stopping'} the LSF subsystem")
    for daemon in (daemon for daemon in DAEMONS if state.is_running(HOST, daemon) != start):
        if start:
            with open(f"/var/log/{daemon}.log", "a") as log:
                path = f"{SETTINGS['LSF_SERVERDIR']}/{daemon}"
                subprocess.Popen([path], stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        else:
            with open(state.lock_path(HOST, daemon)) as lock:
                os.kill(int(lock.read()), signal.SIGTERM)
    deadline = time.monotonic() + 60
    while any(state.is_running(HOST, daemon) != start for daemon in DAEMONS):
        if time.monotonic() > deadline:
            raise Refusal(f"The daemons did not {words[0]}", 1)
        time.sleep(0.02)
    return 0
