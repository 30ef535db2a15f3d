package cli

import (
	"fmt"
	"net/url"
	"os"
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
func agentEnviron(clean bool, named []string, salt string) (agent.Environ, error) {
	env := basicEnviron()
	if !clean {
		env = withoutHarnessSecrets(os.Environ(), salt)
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
		if salt != "" && strings.Contains(value, salt) {
			return nil, fmt.Errorf("--agent-env %s would give the agent the salt: drop it", name)
		}
		env = env.With(name + "=" + value)
	}
	return env, nil
}

// withoutHarnessSecrets drops signing keys, and the salt under any name.
func withoutHarnessSecrets(env agent.Environ, salt string) agent.Environ {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "SIGNING_KEY") || (salt != "" && strings.Contains(value, salt))
	})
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

// findSecrets picks the values whose names say that they are secret, and
// passwords in URLs, from our environment, the agent's, and its command.
func findSecrets(agentEnv agent.Environ, command string) record.Secrets {
	entries := slices.Concat(os.Environ(), agentEnv, namedValues(command))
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

// namedValues turns a command's NAME=value, --name=value and --name value into variables.
func namedValues(command string) (entries []string) {
	words := strings.Fields(command)
	for i, word := range words {
		name, value, found := strings.Cut(word, "=")
		if !found && strings.HasPrefix(word, "--") && i+1 < len(words) {
			value = words[i+1]
		}
		if value = strings.Trim(value, `'";`); value != "" && !strings.ContainsAny(value, "${[") && !strings.HasPrefix(value, "--") {
			entries = append(entries, strings.ToUpper(record.FolderName(strings.TrimLeft(name, `-'"`)))+"="+value)
		}
	}
	return entries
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
	_, err := os.Stat(value)
	return err != nil
}
