"""Exits 0 if /app/unpaid.csv lists what is owed, in any order, and nothing else."""

import csv
import sys
from decimal import Decimal, InvalidOperation
from pathlib import Path

ANSWER = Path("/app/unpaid.csv")
MOST_BYTES = 65536
# Written out, because the agent can edit the inputs in /app.
OWED = {
    "INV-1002": Decimal("590.25"),
    "INV-1006": Decimal("800.00"),
    "INV-1007": Decimal("60.00"),
    "INV-1010": Decimal("820.40"),
}


def read_answer() -> dict[str, Decimal]:
    # A link could point into /tests, and reading a pipe would never end.
    if ANSWER.is_symlink() or not ANSWER.is_file() or ANSWER.stat().st_size > MOST_BYTES:
        raise ValueError("it is missing, or is not a small plain file")
    lines = ANSWER.read_text(encoding="utf-8-sig").splitlines()
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines) if row]
    if rows[:1] != [["invoice", "owed"]] or any(len(row) != 2 for row in rows):
        raise ValueError("it must have the header invoice,owed and two columns")
    answer = {invoice: Decimal(owed) for invoice, owed in rows[1:]}
    if len(answer) != len(rows) - 1:
        raise ValueError("it lists an invoice twice")
    return answer


def main() -> None:
    try:
        answer = read_answer()
        wrong = sorted(name for name in OWED | answer if answer.get(name) != OWED.get(name))
    except InvalidOperation:
        sys.exit(f"{ANSWER}: an amount is not a number")
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"{ANSWER}: {error}")
    if wrong:
        sys.exit(f"{ANSWER}: wrong, missing or not owed: {', '.join(wrong)}")
    print(f"All {len(OWED)} unpaid invoices are right.")


if __name__ == "__main__":
    main()
