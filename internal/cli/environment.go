package cli

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentbench/internal/agent"
	"agentbench/internal/record"
)

// basicEnviron is the least that finds and starts a program.
func basicEnviron() agent.Environ {
	var env agent.Environ
	for _, name := range []string{"PATH", "HOME", "SYSTEMROOT"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// agentEnviron is what an agent inherits. Each of named is an --agent-env value.
func agentEnviron(clean bool, named []string) (agent.Environ, error) {
	env := basicEnviron()
	if !clean {
		env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return strings.HasSuffix(name, "SIGNING_KEY")
		})
	}
	for _, entry := range named {
		name, value, hasValue := strings.Cut(entry, "=")
		if name == "" || strings.ContainsAny(name, " \t\n") {
			return nil, fmt.Errorf("--agent-env takes NAME or NAME=VALUE, and %q is no name", name)
		}
		if !hasValue {
			if value, hasValue = os.LookupEnv(name); !hasValue {
				return nil, fmt.Errorf("--agent-env %s: that variable is not set: export it, or write %s=VALUE", name, name)
			}
		}
		env = env.With(name + "=" + value)
	}
	return env, nil
}

// withoutValues turns --agent-env values into what a run may store: NAME, or
// NAME= where a value was given.
func withoutValues(named []string) []string {
	names := make([]string, len(named))
	for i, entry := range named {
		if name, _, hasValue := strings.Cut(entry, "="); hasValue {
			entry = name + "="
		}
		names[i] = entry
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// findSecrets picks, from our environment and the agent's, the values of
// variables whose names say that they are secret, and passwords in URLs.
func findSecrets(agentEnv agent.Environ) record.Secrets {
	entries := slices.Concat(os.Environ(), agentEnv)
	slices.Sort(entries)
	var secrets []record.Secret
	for _, entry := range slices.Compact(entries) {
		name, value, _ := strings.Cut(entry, "=")
		if u, err := url.Parse(value); err == nil && u.User != nil && !namesASecret(name) {
			value, _ = u.User.Password()
		} else if !namesASecret(name) {
			continue
		}
		if value = strings.TrimSpace(value); couldBeSecret(value) {
			secrets = append(secrets, record.Secret{Name: record.FolderName(name), Value: value})
		}
	}
	return record.Secrets{}.With(secrets...)
}

func namesASecret(name string) bool {
	for word := range strings.SplitSeq(strings.ToUpper(name), "_") {
		for _, ending := range []string{"KEY", "KEYS", "TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS"} {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
		if slices.Contains([]string{"PASS", "PAT", "AUTH", "AUTHORIZATION", "COOKIE"}, word) {
			return true
		}
	}
	return false
}

// couldBeSecret leaves out short words, numbers and paths of files, which
// honest output is full of.
func couldBeSecret(value string) bool {
	if len(value) < 8 || strings.Trim(value, "0123456789.") == "" {
		return false
	}
	if filepath.IsAbs(value) {
		_, err := os.Stat(value)
		return err != nil
	}
	return true
}
