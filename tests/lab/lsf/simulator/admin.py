"""lsadmin and badmin, with their prompts and their misleading exit statuses."""

import sys

from . import base_config, batch_config, state
from .console import Refusal, ask, chosen, options
from .installation import IS_IBM, MASTERS, authenticate, caller
from .parser import Log

DETAILS = "Do you want to see detailed messages?"


def _report(log: Log, verbose: bool) -> None:
    lines = ["", "Checking configuration files ...", *([*log.lines, "-" * 57] if verbose else [])]
    if log.is_fatal:
        lines.append("There are fatal errors.")
    elif log.has_warnings:
        lines.append("No fatal errors found.\n\nWarning: Some configuration parameters may be incorrect.")
        lines.append("         They are either ignored or replaced by default values.")
    else:
        lines.append("No errors found.")
    print(*lines, "", sep="\n", file=sys.stderr)


def _goes_on_despite_warnings(log: Log, question: str) -> bool:
    print("There are warning errors.\n")
    if ask(DETAILS):
        _report(log, verbose=True)
    return ask("\n" + question)


def _require_administrator() -> None:
    complaint = "Failed: User permission denied"
    authenticate(complaint)
    if caller() not in state.base()["admins"]:
        raise Refusal(complaint)


def lsadmin(words: list[str]) -> int:
    flags, _ = options(words[1:], "vf")
    log = Log()
    base = base_config.load(log)
    if words[:1] == ["ckconfig"]:
        _report(log, "v" in flags)
        return 255 if log.has_warnings else 0
    if words[:1] != ["reconfig"]:
        raise Refusal("Usage: lsadmin ckconfig [-v] | reconfig [-f]")
    # OpenLava checks nothing first, so a fatal error leaves its LIM dead.
    if IS_IBM:
        _require_administrator()
        if log.has_warnings and not log.is_fatal and "f" not in flags:
            if not _goes_on_despite_warnings(log, "Do you want to reconfigure?"):
                return 0
        else:
            _report(log, "v" in flags)
        if log.is_fatal:
            return 255
    running = [host for host in state.base()["hosts"] if state.is_running(host, "lim")]
    restarted = running if "f" in flags else _ask_which_to_restart(running)
    if state.master() in restarted:
        state.save("base", None if log.is_fatal else base)
    for host in restarted:
        print(f"Restart LIM on <{host}> ...... done", file=sys.stderr)
    return 0


def _ask_which_to_restart(running: list[str]) -> list[str]:
    if IS_IBM and ask("Restart only the master candidate hosts?"):
        return [host for host in running if host in MASTERS]
    if ask("Do you really want to restart LIMs on all hosts?"):
        return running
    return [host for host in running if ask(f"Restart LIM on <{host}> ?")]


def badmin(words: list[str]) -> int:
    command = "".join(words[:1])
    flags, names = options(words[1:], "vf", "C")
    if command in ("hclose", "hopen"):
        return _close_or_open(names, command == "hclose")
    if command not in ("ckconfig", "reconfig", "mbdrestart"):
        raise Refusal("Usage: badmin ckconfig [-v] | reconfig [-f] | mbdrestart [-f] | hclose HOST | hopen HOST")
    log = Log()
    try:
        batch = batch_config.load(state.base(), log)
    except Refusal as refusal:
        log.fail(f"Failed to contact LIM: {refusal}; quit master")
    if command == "ckconfig" or log.is_fatal:
        _report(log, "v" in flags)
        return 0 if command == "ckconfig" else 255
    verb, noun = ("reconfigure", "Reconfiguration") if command == "reconfig" else ("restart MBD", "MBD restart")
    question = f"Do you want to {verb}?"
    if log.has_warnings and "f" not in flags:
        goes_on = _goes_on_despite_warnings(log, question)
    else:
        _report(log, "v" in flags)
        goes_on = "f" in flags or not IS_IBM or command != "reconfig" or ask(question)
    if not goes_on:
        raise Refusal(f"{noun} aborted.")
    _require_administrator()
    state.save("batch", batch)
    print(f"{noun} initiated")
    return 0


def _close_or_open(names: list[str], close: bool) -> int:
    _require_administrator()
    chosen(names, state.batch()["hosts"], "{}: Bad host name, host group name or cluster name")
    others = [host for host in state.closed_hosts() if host not in names]
    state.save("closed", others + names if close else others)
    for name in names:
        print(f"{'Close' if close else 'Open'} <{name}> ...... done")
    return 0
