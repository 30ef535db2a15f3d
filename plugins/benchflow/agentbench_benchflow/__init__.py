"""An agentbench plugin that describes the ACP agents of the BenchFlow installed beside it."""

from __future__ import annotations

import contextlib
import importlib
import json
import shlex
import sys
from typing import Any

PROTOCOL = 1

# Fields of BenchFlow's AgentConfig that a manifest holds under the same name.
MANIFEST_FIELDS = (
    "name",
    "description",
    "install_cmd",
    "install_timeout",
    "env_mapping",
    "api_protocol",
    "acp_model_format",
    "supports_acp_set_model",
    "default_model",
    "requires_env",
    "skill_paths",
    "home_dirs",
)


def main() -> None:
    if sys.argv[1:] != ["describe"]:
        sys.exit("agentbench starts this plugin itself: run agentbench agent list")
    taken = set(json.load(sys.stdin)["taken"])
    try:
        # Stdout is for the reply, and BenchFlow's own plugins may print as they load.
        with contextlib.redirect_stdout(sys.stderr):
            registry = importlib.import_module("benchflow.agents.registry")
    except ImportError as error:
        sys.exit(f"{error}: install benchflow for {sys.executable}")
    agents = [{"manifest": manifest} for manifest in manifests(registry, taken)]
    json.dump({"protocol": PROTOCOL, "agents": agents}, sys.stdout)


def manifests(registry: Any, taken: set[str]) -> list[dict[str, Any]]:
    """Leaves alone every name and alias that agentbench already has."""
    aliases: dict[str, list[str]] = {}
    for alias, name in registry.AGENT_ALIASES.items():
        if alias not in taken:
            aliases.setdefault(name, []).append(alias)
    return [
        manifest_of(config, aliases.get(name, []))
        for name, config in sorted(registry.AGENTS.items())
        if config.protocol == "acp" and name not in taken
    ]


def manifest_of(config: Any, aliases: list[str]) -> dict[str, Any]:
    return {
        "contract_version": "1.0",
        **{field: getattr(config, field) for field in MANIFEST_FIELDS},
        "aliases": aliases,
        "launch_cmd": "".join(map(key_file_script, config.credential_files)) + config.launch_cmd,
        "agentbench": {"credential_files": login_files(config), "effort_option": config.acp_effort_config_id},
    }


def key_file_script(file: Any) -> str:
    """Writes a key file at launch, from the sandbox's variable, so that no host key is let in."""
    variable = f'"${file.env_source}"'
    path = shell_word(file.path, "home", '"$HOME"')
    content = shell_word(file.template or "{value}", "value", variable)
    write = f'mkdir -p "$(dirname {path})" && printf %s {content} > {path}'
    return f'if [ -n "${{{file.env_source}:-}}" ]; then (umask 077 && {write}) || exit; fi\n'


def shell_word(template: str, placeholder: str, expansion: str) -> str:
    """Quotes a format string for a shell, which is to expand only the placeholder."""
    return expansion.join(map(shlex.quote, template.format(**{placeholder: "\0"}).split("\0")))


def login_files(config: Any) -> list[str]:
    """Lists the subscription files that have one place on the host and in the sandbox."""
    files = config.subscription_auth.files if config.subscription_auth else []
    return [f.host_path[2:] for f in files if f.container_path == "{home}/" + f.host_path.removeprefix("~/")]
