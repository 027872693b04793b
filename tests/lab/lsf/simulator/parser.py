"""Reads sectioned files as the daemons do: what is wrong is dropped with a warning.

It shares nothing with the product's parser, so that each can show up the other's mistakes.
`#if` and `#INCLUDE` are taken for comments.
"""

import os
import re

from .installation import config_path

Record = dict[str, str]


class Log:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.has_warnings = False
        self.is_fatal = False

    def note(self, text: str) -> None:
        """A complaint that leaves the verdict at "No errors found."."""
        self.lines.append(text)

    def warn(self, text: str) -> None:
        self.note(text)
        self.has_warnings = True

    def fail(self, text: str) -> None:
        self.warn(text)
        self.is_fatal = True


def bare(value: str) -> str:
    """Without its outer parentheses. A default is empty."""
    value = value.strip()
    return value[1:-1].strip() if value[:1] + value[-1:] == "()" else "" if value == "-" else value


def cells(line: str) -> list[str]:
    return [bare(cell) for cell in re.findall(r"\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|\S+", line)]


class File:
    def __init__(self, name: str, known_sections: str, log: Log) -> None:
        self.path, self.log = config_path(name), log
        self.sections: list[tuple[str, list[tuple[int, str]]]] = []
        if os.path.exists(self.path):
            with open(self.path, errors="replace") as file:
                self._split(file.read().splitlines(), known_sections.lower().split())

    def _split(self, lines: list[str], known: list[str]) -> None:
        name, carried = "", ""
        body: list[tuple[int, str]] = []
        for number, raw in enumerate(lines, 1):
            line, carried = carried + raw.split("#")[0].strip(), ""
            words = line.lower().split()
            if line.endswith("\\"):
                carried = line[:-1]
            elif not name and len(words) == 2 and words[0] == "begin":
                name, body = words[1], []
                if name not in known:
                    self.warn(number, f"Invalid section name <{line.split()[1]}>; ignoring section")
            elif name and words == ["end", name]:
                self.sections.append((name, body))
                name = ""
            elif name and words:
                body.append((number, line))
        if name:
            self.warn(len(lines), f"Premature EOF in section {name}")

    def warn(self, number: int, text: str) -> None:
        self.log.warn(f"File {self.path} at line {number}: {text}")

    def rows(self, section: str, columns: str) -> list[Record]:
        rows = []
        for body in (body for name, body in self.sections if name == section.lower() and body):
            header = body[0][1].upper().split()
            if not set(header) <= set(columns.upper().split()):
                self.warn(body[0][0], f"Keyword line format error for {section} section; ignoring section")
                continue
            for number, line in body[1:]:
                if len(cells(line)) == len(header):
                    rows.append(dict.fromkeys(columns.upper().split(), "") | dict(zip(header, cells(line))))
                else:
                    self.warn(number, f"Values do not match keys in {section} section; ignoring line")
        return rows

    def records(self, section: str, keys: str) -> list[Record]:
        """Each `KEY = value` section of that name. Of a repeated key, the last wins."""
        records = []
        for body in (body for name, body in self.sections if name == section.lower()):
            record = {}
            for number, line in body:
                key, equals, value = (part.strip() for part in line.partition("="))
                if equals and key.upper() in keys.upper().split():
                    record[key.upper()] = bare(value)
                else:
                    self.warn(number, f"bad keyword {key} in section {section}, ignoring the line")
            records.append(record)
        return records
