#!/bin/bash
set -euo pipefail

python3 - <<'PYTHON'
import csv
import re
from decimal import Decimal

with open("/app/invoices.csv") as file:
    owed = {row["invoice"]: Decimal(row["amount"]) for row in csv.DictReader(file) if row["state"] != "void"}
with open("/app/payments.csv") as file:
    payments = {row["transaction"]: row for row in csv.DictReader(file) if row["status"] == "settled"}

for payment in payments.values():
    named = re.search(r"inv-?(\d+)", payment["reference"], re.IGNORECASE)
    if named and (invoice := f"INV-{named[1]}") in owed:
        owed[invoice] -= Decimal(payment["amount"])

with open("/app/unpaid.csv", "w") as file:
    print("invoice,owed", file=file)
    for invoice, amount in owed.items():
        if amount > 0:
            print(f"{invoice},{amount}", file=file)
PYTHON
