"""Options, prompts and tables."""

import sys
from collections.abc import Iterable


class Refusal(Exception):
    """Ends a command with a line on standard error."""

    def __init__(self, text: str, status: int = 255) -> None:
        super().__init__(text)
        self.status = status


def options(words: list[str], flags: str, valued: str = "") -> tuple[dict[str, str], list[str]]:
    """One-letter options up to the first other word, and the words from there on."""
    found, rest = {}, list(words)
    while rest and rest[0].startswith("-"):
        letter = rest.pop(0)[1:]
        if letter in list(flags):
            found[letter] = ""
        elif letter in list(valued) and rest:
            found[letter] = rest.pop(0)
        else:
            raise Refusal(f"invalid option -- '{letter}'")
    return found, rest


def ask(question: str) -> bool:
    """Only `y` and `n` are answers, and the end of the input counts as `n`."""
    while True:
        print(f"{question} [y/n] ", end="", flush=True)
        line = sys.stdin.readline()
        if not line or line.strip() in ("y", "n"):
            return line.strip() == "y"


def table(header: str, rows: Iterable[Iterable[object]]) -> None:
    lines = [header.split(), *([str(cell) for cell in row] for row in rows)]
    widths = [max(len(line[index]) for line in lines if index < len(line)) for index in range(len(lines[0]))]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths)).rstrip())


def chosen(wanted: list[str], known: Iterable[str], complaint: str) -> list[str]:
    """The names asked for, or all of them."""
    names = list(known)
    for name in wanted:
        if name not in names:
            raise Refusal(complaint.format(name))
    return wanted or names
