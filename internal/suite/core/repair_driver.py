"""Call a function of an agent's module on given inputs, and print what it returns.

Standard input is a JSON object with "file", "function" and "calls". Standard
output is the line "ready", then one JSON line a call. The right values are not
here, so the module can gain nothing by meddling with this process.
"""

from __future__ import annotations

import json
import os
import sys
import traceback
import types
from collections.abc import Callable
from typing import TextIO


def take_stdout() -> TextIO:
    """Keep standard output for the results, and send all other output to stderr."""
    results = os.fdopen(os.dup(1), "w", buffering=1, encoding="ascii")
    os.dup2(2, 1)
    return results


def load(file: str, function: str) -> Callable[..., object]:
    """Import by the relative name, so that tracebacks hold no temporary path."""
    module = types.ModuleType(file[: -len(".py")])
    module.__file__ = file
    sys.modules[module.__name__] = module
    with open(file, "rb") as source:
        exec(compile(source.read(), file, "exec"), module.__dict__)  # noqa: S102
    found: Callable[..., object] = getattr(module, function)
    return found


def describe(value: object) -> str:
    try:
        return json.dumps({"value": value}, allow_nan=False)
    except (TypeError, ValueError):
        return json.dumps({"failure": f"returned a value of type {type(value).__name__}"})


def failure(verb: str, error: BaseException) -> str:
    traceback.print_exc()
    return json.dumps({"failure": f"{verb} {type(error).__name__}: {error}"[:200]})


def main() -> None:
    request = json.load(sys.stdin)
    results = take_stdout()
    print("ready", file=results)
    # BaseException, because sys.exit in the module is a failure like any other.
    try:
        function = load(request["file"], request["function"])
    except BaseException as error:  # noqa: BLE001
        line = failure("could not be called, as the import raised", error)
        results.write(f"{line}\n" * len(request["calls"]))
        return
    for arguments in request["calls"]:
        try:
            line = describe(function(*arguments))
        except BaseException as error:  # noqa: BLE001
            line = failure("raised", error)
        print(line, file=results)


if __name__ == "__main__":
    main()
