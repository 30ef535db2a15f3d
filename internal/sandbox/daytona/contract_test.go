package daytona_test

import (
	"testing"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/daytona/daytonatest"
	"agentbench/internal/sandbox/sandboxtest"
	"agentbench/internal/testenv"
)

// contract leaves out what Daytona cannot do.
func contract() sandboxtest.Options {
	return sandboxtest.Options{Base: baseImage, Inapplicable: map[string]string{
		"Mounts":        "they are refused",
		"Hidden":        "it needs mounts, and HostIsUnseen shows that nothing is left to hide",
		"HarnessKilled": "a machine lives on until its lease ends, or Reap",
		"RenewShields":  "Daytona's toolbox runs as root beside the agent",
	}}
}

func TestContract(t *testing.T) {
	testenv.Slow(t)
	options := contract()
	for _, name := range []string{"HostIsUnseen", "Survey"} {
		options.Inapplicable[name] = "a native sandbox has all of the host's files: see TestDockerContract"
	}
	sandboxtest.RunWith(t, options, func(t *testing.T) sandbox.Backend { return connect(t, optionsFor(t, daytonatest.StartOnNative(t))) })
}

func TestDockerContract(t *testing.T) {
	sandboxtest.RunWith(t, contract(), overDocker)
}
