#!/usr/bin/env python3
"""Runs the rule library on real records, whose answers nobody here worked out.

    outside.py BINARY FOLDER

The records stay in FOLDER under their own licences; they are reshaped in a temporary one.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = dict[str, Any]

RULES = Path(__file__).resolve().parent.parent / "rules"
NO_FIFTH_SET_TIEBREAK = ("Men'sAustralianOpen", "Men'sFrenchOpen", "Gentlemen'sWimbledonSingles")
ELO_TOLERANCE = 0.01
LEAGUE_COLUMNS = ("HomeTeam=home", "AwayTeam=away", "FTHG=home_goals", "FTAG=away_goals")


def json_rows(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def csv_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def score_sheet(rolls: list[int]) -> str:
    """The marks for some rolls. Those that knock down too many pins stay as digits, or an X."""
    sheet = ""
    first: int | None = None
    for pins in rolls:
        if first is not None and first + pins == 10:
            sheet += "/"
        else:
            sheet += {0: "-", 10: "X"}.get(pins, str(pins))
        first = pins if first is None and pins < 10 else None
        if first is None:
            sheet += " "
    return sheet.strip()


def bowling(folder: Path) -> Iterator[Case]:
    for case in json_rows(folder / "bowling.jsonl"):
        given = case["input"]
        rolls = given["previousRolls"] + ([given["roll"]] if "roll" in given else [])
        # A score sheet has no mark for -1 or 11 pins.
        if all(0 <= pins <= 10 for pins in rolls):
            yield case | {"input": {"sheet": score_sheet(rolls)}}


def tennis(folder: Path) -> Iterator[Case]:
    for match in csv_rows(folder / "tennis_atp_2017.csv"):
        tiebreak = match["tny_name"] not in NO_FIFTH_SET_TIEBREAK
        yield {
            "name": match["pbp_id"],
            "input": {"match_points": match["pbp"], "fifth_set_tiebreak": tiebreak},
            "expect": {"winner": int(match["winner"]), "score": match["score"]},
        }


class Checker:
    def __init__(self, binary: str, scratch: Path) -> None:
        self.binary = binary
        self.scratch = scratch
        self.passed = 0
        self.failed = 0

    def answers(self, script: str, inputs: list[Any]) -> list[Case]:
        rows = self.scratch / f"{script}.jsonl"
        rows.write_text("".join(json.dumps(given) + "\n" for given in inputs), encoding="utf-8")
        command = [self.binary, "batch", str(RULES / f"{script}.rules"), str(rows)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        answers = [json.loads(line) for line in done.stdout.splitlines()]
        if len(answers) != len(inputs):
            sys.exit(f"{script}: {len(answers)} answers to {len(inputs)} rows\n{done.stderr}")
        return answers

    def report(self, script: str, wanted: int, count: int, faults: list[str]) -> None:
        if count != wanted:
            sys.exit(f"{script}: found {count} cases, not {wanted}")
        print(f"{script}: {count - len(faults)} of {count} agree", *faults[:10], sep="\n  ")
        self.passed += count - len(faults)
        self.failed += len(faults)

    def cases(self, script: str, wanted: int, cases: list[Case]) -> None:
        answers = self.answers(script, [case["input"] for case in cases])
        faults = [
            f"{case['name']}: {answer}"
            for case, answer in zip(cases, answers, strict=True)
            if ("error" in answer) != ("error" in case)
            or answer.get("result") != case.get("expect")
        ]
        self.report(script, wanted, len(cases), faults)

    def elo(self, wanted: int, rows: list[dict[str, str]]) -> None:
        start = {row[f"team{n}"]: row[f"elo{n}"] for row in reversed(rows) for n in (1, 2)}
        games = [
            [
                *(row[name] for name in ("season", "team1", "team2", "score1", "score2")),
                row["neutral"] == "1",
            ]
            for row in rows
        ]
        (answer,) = self.answers("elo", [{"games": games, "start": start}])
        if "error" in answer:
            sys.exit(f"elo: {answer}")
        faults = [
            f"{row['date']} {row['team1']}-{row['team2']}: {home}, {away}"
            for row, (home, away) in zip(rows, answer["result"]["before"], strict=True)
            if max(abs(home - float(row["elo1"])), abs(away - float(row["elo2"]))) > ELO_TOLERANCE
        ]
        self.report("elo", wanted, len(rows), faults)

    def league(self, wanted: int, folder: Path, season: str) -> None:
        """A season's results, read as they were published, must give its final table."""
        command = [self.binary, "run", str(RULES / "league.rules"), f"@{folder}/epl_{season}.csv"]
        command += ["--json", *(f"--column={column}" for column in LEAGUE_COLUMNS)]
        full_names = {row["short"]: row["full"] for row in csv_rows(folder / "epl_team_names.csv")}
        ours = [
            (full_names.get(row["team"], row["team"]), row["points"], row["difference"])
            for row in json.loads(subprocess.check_output(command))
        ]
        published = {
            int(row["position"]): (
                row["team_name"],
                int(row["points"]),
                int(row["goal_difference"]),
            )
            for row in csv_rows(folder / "epl_tables.csv")
            if row["season"] == season
        }
        faults = [
            f"place {place}: {standing}, not {published.get(place)}"
            for place, standing in enumerate(ours, start=1)
            if standing != published.get(place)
        ]
        self.report("league", wanted, len(ours), faults)


def main(binary: str, folder: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        check = Checker(binary, Path(scratch))
        check.cases("bowling", 27, list(bowling(folder)))
        check.cases("yacht", 29, json_rows(folder / "yacht.jsonl"))
        check.cases("poker", 37, json_rows(folder / "poker.jsonl"))
        check.cases("book_store", 18, json_rows(folder / "book-store.jsonl"))
        check.cases("tennis", 2148, list(tennis(folder)))
        check.elo(2672, csv_rows(folder / "nfl_elo_2011-2020.csv"))
        check.league(20, folder, "2022")
    print(f"{check.passed} passed, {check.failed} failed")
    return int(check.failed > 0)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
