#!/bin/bash
set -euo pipefail

cat >/app/duration.py <<'PYTHON'
import re
import sys

SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
FORMS = [
    r"(?=.)((?P<d>\d+)d)?((?P<h>\d+)h)?((?P<m>\d+)m)?((?P<s>\d+)s)?",
    r"(?P<h>\d+):(?P<m>[0-5]\d):(?P<s>[0-5]\d)",
    r"P(?=.)((?P<d>\d+)D)?(T(?=.)((?P<h>\d+)H)?((?P<m>\d+)M)?((?P<s>\d+)S)?)?",
]


def parse(text):
    for form in FORMS:
        if match := re.fullmatch(form, text, re.ASCII):
            return sum(int(count) * SECONDS[unit] for unit, count in match.groupdict("0").items())
    return "invalid"


for line in sys.stdin:
    print(parse(line.rstrip("\n")))
PYTHON
