"""Call functions of an agent's code on given inputs, and print what they return.

Standard input is a JSON list of calls, each [module, function, arguments].
Standard output is the line "ready", then one JSON line a call. The right values
are not here, so the code can gain nothing by meddling with this process.
"""

from __future__ import annotations

import json
import os
import sys
import traceback
import types
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any, TextIO


def take_stdout() -> TextIO:
    """Keep standard output for the results, and send all other output to stderr."""
    results = os.fdopen(os.dup(1), "w", buffering=1, encoding="ascii")
    os.dup2(2, 1)
    return results


class RelativeImporter:
    """Import by relative file names, so that no message holds a temporary path."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file, is_package in (f"{stem}/__init__.py", True), (f"{stem}.py", False):
            if os.path.isfile(file):
                loader: Any = self
                return ModuleSpec(name, loader, origin=file, is_package=is_package)
        return None

    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        module = types.ModuleType(spec.name)
        module.__file__ = spec.origin
        return module

    def exec_module(self, module: types.ModuleType) -> None:
        file = str(module.__file__)
        with open(file, "rb") as source:
            exec(compile(source.read(), file, "exec"), module.__dict__)  # noqa: S102


def load(module: str, function: str) -> Callable[..., object]:
    __import__(module)
    found: Callable[..., object] = getattr(sys.modules[module], function)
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
    calls = json.load(sys.stdin)
    results = take_stdout()
    print("ready", file=results)
    importer: Any = RelativeImporter()
    sys.meta_path.insert(0, importer)
    # BaseException, because sys.exit in the code is a failure like any other.
    try:
        loaded = [(load(module, name), arguments) for module, name, arguments in calls]
    except BaseException as error:  # noqa: BLE001
        line = failure("could not be called, as the import raised", error)
        results.write(f"{line}\n" * len(calls))
        return
    for function, arguments in loaded:
        try:
            line = describe(function(*arguments))
        except BaseException as error:  # noqa: BLE001
            line = failure("raised", error)
        print(line, file=results)


if __name__ == "__main__":
    main()
