package install

import (
	"fmt"
	"time"

	"agentbench/internal/agent/manifest"
	"agentbench/internal/sandbox"
)

const (
	// nodeImage lends Node.js to the built-in agents, which are all npm packages.
	nodeImage = "node:22-bookworm-slim"
	nodeDir   = manifest.Prefix + "/node"
	node      = nodeDir + "/bin/node"
)

// withNode runs an install script on the lent Node.js, and then ties the
// agent's programs to it. It stays off the PATH, where the task may have its own.
const withNode = `set -e
` + node + ` --version || { echo "Node.js does not run in this image: it needs glibc 2.28 or later, which Alpine lacks" >&2; exit 1; }
export PATH=` + nodeDir + `/bin:$PATH npm_config_cache=/tmp/agentbench-npm
if [ -r /etc/ssl/certs/ca-certificates.crt ]; then export NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt; fi
(
%s
)
for program in ` + manifest.Prefix + `/bin/*; do
	if head -n 1 "$program" | grep -aq '^#!.*[ /]node\b'; then
		sed -i '1s|^#!.*[ /]node\b|#!/usr/bin/env -S ` + node + `|' "$(readlink -f "$program")"
	fi
done
rm -rf /tmp/agentbench-npm
`

func layerOf(m manifest.Manifest, opts Options) sandbox.Layer {
	layer := sandbox.Layer{
		Name: "agent " + m.Name, Script: "mkdir -p " + manifest.Prefix + "\n" + m.InstallCmd,
		Env:     append([]string{manifest.PrefixVariable + "=" + manifest.Prefix}, opts.Env...),
		Timeout: time.Duration(m.InstallTimeout) * time.Second,
	}
	if opts.Builtin {
		layer.Copies = []sandbox.Copy{{FromImage: nodeImage, From: "/usr/local", Inside: nodeDir}}
		layer.Script = fmt.Sprintf(withNode, layer.Script)
	}
	return layer
}

// Launch returns the script that starts m where opts install it.
func Launch(m manifest.Manifest, opts Options) string {
	if opts.Builtin && opts.InImage {
		return "node() { " + node + " \"$@\"; }\n" + m.LaunchCmd
	}
	return m.LaunchCmd
}
