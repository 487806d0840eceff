"""Answers a question about a CSV file. The model has one tool, which reads the data with SQL."""

import csv
import re
import sqlite3
import sys
import time
from dataclasses import dataclass
from typing import Annotated, Any

from rein_agent import Agent, Budget, ReinError

MAX_ROWS = 100
QUERY_SECONDS = 20
READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)

database = sqlite3.connect(":memory:")


def cell(text: str) -> str | int | float | None:
    """A number with a leading zero, such as a post code, stays text, and so does one too long to hold exactly."""
    number = re.fullmatch(r"-?(?:0|[1-9]\d{0,17})(\.\d+)?", text.strip())
    if number:
        return float(text) if number[1] else int(text)
    return text or None


def load(path: str) -> None:
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = filter(None, csv.reader(file))
        names: list[str] = []
        for name in next(rows, []):
            taken = name.lower() in map(str.lower, names)
            names.append(f"{name}_{len(names) + 1}" if taken else name)
        if not names:
            raise ValueError(f"{path} is empty.")
        columns = ", ".join('"' + name.replace('"', '""') + '"' for name in names)
        database.execute(f"create table data ({columns})")
        padded = ([*map(cell, row), *[None] * (len(names) - len(row))] for row in rows)
        database.executemany(f"insert into data values ({', '.join('?' * len(names))})", padded)
    database.commit()
    database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)


def query(sql: Annotated[str, "One SQLite SELECT on the table `data`"]) -> dict[str, Any]:
    """Read the data. `more` says that rows were left out."""
    deadline = time.monotonic() + QUERY_SECONDS
    database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    cursor = database.execute(sql)
    rows = cursor.fetchmany(MAX_ROWS + 1)
    return {
        "columns": [column[0] for column in cursor.description],
        "rows": rows[:MAX_ROWS],
        "more": len(rows) > MAX_ROWS,
    }


@dataclass
class Finding:
    answer: Annotated[str, "One or two sentences"]
    sql: Annotated[str, "The query that shows it"]

    def __post_init__(self) -> None:
        # If this raises, the model is told why and tries again.
        self.evidence = query(self.sql)


def main(path: str, question: str) -> None:
    load(path)
    instructions = (
        f"Answer questions about the table `data` by querying it. It begins: {query('select * from data limit 3')}"
    )
    with Agent(tools=[query], system_prompt=instructions, session=False, args=["--no-context-files"]) as agent:
        finding = agent.prompt(question, output=Finding, budget=Budget(max_turns=12))
    print(finding.answer, finding.sql, sep="\n\n", end="\n\n")
    csv.writer(sys.stdout, lineterminator="\n").writerows([finding.evidence["columns"], *finding.evidence["rows"]])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit('Usage: python data_agent.py FILE.csv "question"')
    try:
        main(*sys.argv[1:])
    except (OSError, ValueError, csv.Error, sqlite3.Error, ReinError) as error:
        sys.exit(f"No answer about {sys.argv[1]}: {error}")
