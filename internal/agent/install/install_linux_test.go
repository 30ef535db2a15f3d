package install_test

import (
	"testing"

	"agentbench/internal/sandbox/sandboxtest"
)

func TestAsOrdinaryUser(t *testing.T) { sandboxtest.RerunAsOrdinaryUser(t) }
