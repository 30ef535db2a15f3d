#!/usr/bin/env bash
# Lifts Ubuntu's restriction on user namespaces, which the native sandbox needs.
set -euo pipefail

setting=kernel.apparmor_restrict_unprivileged_userns
if [ "$INPUT_SANDBOX" = native ] && [ "$(sysctl -n "$setting" 2>/dev/null)" = 1 ]; then
	# An AppArmor profile may allow them all the same, so the run decides.
	sudo -n sysctl -w "$setting=0" ||
		echo "::warning::Could not set $setting to 0, so the native sandbox may be refused."
fi
