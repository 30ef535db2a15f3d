// Package testenv tells tests what this machine has.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Lacks skips a test that cannot run here. In CI, which installs everything,
// it fails the test instead.
func Lacks(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Program returns the path of an outside program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacks(t, name+" is not installed")
	}
	return path
}
