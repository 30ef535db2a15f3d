package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"agentbench/internal/record"
)

// shortestSalt keeps a salt from being guessed from its commitment.
const shortestSalt = 16

// readSalt returns "" if no variable is named. It never echoes a name that
// could be the salt itself, given by mistake.
func readSalt(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	salt := strings.TrimSpace(os.Getenv(name))
	if len(salt) < shortestSalt {
		return "", fmt.Errorf("--salt-env must name a variable that holds at least %d characters, as after: export SALT=$(openssl rand -hex 32)", shortestSalt)
	}
	return salt, nil
}

// saltOf returns the salt that a run was made with, from the variable name.
func saltOf(s record.Settings, name string) (string, error) {
	switch {
	case s.SaltCommitment == "" && name == "":
		return "", nil
	case s.SaltCommitment == "":
		return "", errors.New("the run has no salt: drop --salt-env")
	case os.Getenv(name) == "":
		return "", fmt.Errorf("the run is held out, so its instances need its salt: set %s, and pass --salt-env %[1]s", cmp.Or(s.SaltEnv, "SALT"))
	}
	salt, err := readSalt(name)
	if err == nil && record.CommitTo(salt) != s.SaltCommitment {
		return "", fmt.Errorf("%s is not the salt that the run committed to", name)
	}
	return salt, err
}
