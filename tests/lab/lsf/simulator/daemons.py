"""lim, res and sbatchd. The master's lim runs the ELIMs, and its sbatchd stands in for mbatchd."""

import glob
import os
import pwd
import signal
import subprocess
import threading
import time
from contextlib import suppress

from . import base_config, batch_config, scheduler, state
from .console import Refusal
from .installation import HOST, MASTERS, SETTINGS
from .parser import Log
from .state import Job

TICK = 0.15
Process = subprocess.Popen[bytes]


def _kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _start_elim(path: str, reported: dict[str, int]) -> Process:
    elim = subprocess.Popen([path], stdout=subprocess.PIPE, start_new_session=True)

    def listen() -> None:
        # Each line is a count, then that many names and values.
        for words in (line.decode().split() for line in elim.stdout or []):
            if words and words[0] == str(len(words) // 2) and all(word.isdigit() for word in words[2::2]):
                reported.update(zip(words[1::2], map(int, words[2::2])))
                state.save("reported", reported)

    threading.Thread(target=listen, daemon=True).start()
    return elim


def lim(_words: list[str]) -> int:
    if HOST in MASTERS and state.master() is None:
        base = base_config.load(Log())
        state.save("base", base)
        state.save("batch", batch_config.load(base, Log()))
    state.announce(HOST, "lim")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    elims: list[Process] = []
    loaded = None
    try:
        while HOST in MASTERS:
            if state.master() == HOST and loaded != (now := state.version("base")):
                loaded = now
                while elims:
                    _kill(elims.pop())
                reported: dict[str, int] = {}
                state.save("reported", reported)
                paths = glob.glob(f"{SETTINGS['LSF_SERVERDIR']}/elim*")
                elims = [_start_elim(path, reported) for path in paths if os.access(path, os.X_OK)]
            time.sleep(TICK)
        signal.pause()
    finally:
        for elim in elims:
            _kill(elim)
    return 0


def res(_words: list[str]) -> int:
    state.announce(HOST, "res")
    signal.pause()
    return 0


def _start_job(job: Job) -> Process:
    user = pwd.getpwnam(job["user"])
    output = job["output"].replace("%J", str(job["jobid"]))
    return subprocess.Popen(
        ["/bin/sh", "-c", 'exec /bin/sh -c "$1" >>"$2" 2>&1', "job", job["command"], output],
        user=user.pw_uid,
        group=user.pw_gid,
        extra_groups=[],
        start_new_session=True,
    )


def _tend(jobs: list[Job], processes: dict[int, Process]) -> None:
    for job in (job for job in jobs if job["exec_host"] == HOST):
        process = processes.get(job["jobid"])
        if process is None:
            if job["stat"] == "RUN":
                processes[job["jobid"]] = _start_job(job)
        elif job["stat"] != "RUN":
            _kill(processes.pop(job["jobid"]))
        elif process.poll() is not None:
            job["exit_code"] = processes.pop(job["jobid"]).returncode
            job["stat"] = "EXIT" if job["exit_code"] else "DONE"


def sbatchd(_words: list[str]) -> int:
    state.announce(HOST, "sbatchd")
    processes: dict[int, Process] = {}
    while True:
        if processes or any(job["stat"] in ("PEND", "RUN") for job in state.jobs()):
            with state.changing_jobs() as jobs, suppress(Refusal):
                _tend(jobs, processes)
                if state.master() == HOST:
                    scheduler.dispatch(jobs)
        time.sleep(TICK)
