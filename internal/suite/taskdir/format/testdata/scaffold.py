"""Makes a task with each mix of Harbor's scaffolding options, and records how Harbor reads it."""

import itertools
import json
import sys
import typing
from pathlib import Path

from harbor.cli.main import app
from harbor.models.task.config import TaskConfig
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition
from pydantic import BaseModel
from typer.main import get_command


def describe_step(task, step):
    separate = resolve_verifier_environment_definition(task.config, task.paths, step)
    return {
        "Prompt": task.step_instruction(step.name) if step else task.instruction,
        "VerifierSeconds": (step or task.config).verifier.timeout_sec,
        "VerifierContext": str(separate.directory) if separate else "",
        "HoldsTests": bool(separate and separate.bundled_tests),
    }


def tables_in(annotation, in_list=False):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation, in_list
    for argument in typing.get_args(annotation):
        yield from tables_in(argument, in_list or typing.get_origin(annotation) is list)


def settings(model):
    """Yields a line of TOML for each key that a model and its tables have."""
    for key, field in model.model_fields.items():
        yield f'{key} = ""'
        for table, in_list in tables_in(field.annotation):
            table.model_rebuild()
            for line in settings(table):
                yield f"{key} = [{{ {line} }}]" if in_list else f"{key}.{line}"


out = Path(sys.argv[1]).resolve()
template = out / "template.toml"
template.write_text('[metadata]\ndifficulty = "hard"\n[verifier]\ntimeout_sec = 5\n[environment]\ncpus = 2\n')
choices = [
    [[], ["--verifier-mode", "shared"], ["--verifier-mode", "separate"]],
    [[], ["--steps", "2"]],
    [[], ["--no-pytest"]],
    [[], ["--no-solution"]],
    [[], ["--include-canary-strings"]],
    [[], ["--metadata-template", str(template)]],
    [["--no-package"], ["--description", "Adds.", "--author", "A <a@example.com>"]],
]
command, tasks = get_command(app), {}
for number, options in enumerate(itertools.product(*choices)):
    name = f"task-{number}"
    command.main(
        ["task", "init", name, "--org", "org", "--tasks-dir", str(out), *itertools.chain(*options)],
        standalone_mode=False,
    )
    task = Task(out / name)
    tasks[name] = [describe_step(task, step) for step in task.config.steps or [None]]
(out / "harbor.json").write_text(json.dumps({"Tasks": tasks, "Settings": list(settings(TaskConfig))}))
