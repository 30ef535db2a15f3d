package taskdir

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentbench/internal/suite/taskdir/format"
	"agentbench/internal/task"
)

// pattern compiles a regular expression on first use, which keeps start-up fast.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	wholeReference    = pattern(`(?s)^\$\{([A-Za-z_]\w*)(:-.*)?\}$`)
	embeddedReference = pattern(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)
	// A doubled dollar is matched so that what follows it is not.
	composeReference = pattern(`\$\$|\$\{([A-Za-z_]\w*)(:?[-+])?|\$([A-Za-z_]\w*)`)
	// backendVariable matches what a back end itself defines for a Compose file.
	backendVariable = pattern(`^(CONTEXT_DIR|(MAIN|PREBUILT)_IMAGE_NAME|CPUS|MEMORY|(HOST|ENV)_(VERIFIER_LOGS|AGENT_LOGS|ARTIFACTS)_PATH)$`)
	hashComment     = pattern(`(?m)(^|\s)#([^!\n].*)?$`)
)

// A resolver fills in ${VAR} from the variables that the user named. It copies
// what it changes, since a Folder may serve several Tasks.
type resolver struct {
	named   map[string]string
	missing []string
}

func (r *resolver) err() error {
	missing := sortedSet(r.missing)
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("the task asks for ${%s} from your environment: to allow that, add --task-env %s",
		strings.Join(missing, "}, ${"), strings.Join(missing, " --task-env "))
}

func (r *resolver) folder(f format.Folder) format.Folder {
	f.Environment = r.environment(f.Environment)
	f.Steps = mapped(f.Steps, func(step format.Step) format.Step {
		if step.Solution != nil {
			step.Solution = new(*step.Solution)
			step.Solution.Env = r.table(step.Solution.Env, wholeReference())
		}
		v := &step.Verifier
		v.Env, v.Collect = r.table(v.Env, wholeReference()), mapped(v.Collect, r.command)
		if v.Separate != nil {
			v.Separate = new(r.environment(*v.Separate))
		}
		return step
	})
	return f
}

func (r *resolver) environment(env format.Environment) format.Environment {
	env.Env, env.Setup = r.table(env.Env, wholeReference()), mapped(env.Setup, r.command)
	env.Servers = mapped(env.Servers, func(s task.Server) task.Server {
		s.Env, s.Headers = r.table(s.Env, wholeReference()), r.table(s.Headers, embeddedReference())
		return s
	})
	env.Recipe.ComposeEnv = r.compose(env.Recipe.Compose, env.Env)
	return env
}

func (r *resolver) command(c format.Command) format.Command {
	c.Env = r.table(c.Env, wholeReference())
	return c
}

func (r *resolver) table(table map[string]string, reference *regexp.Regexp) map[string]string {
	filled := maps.Clone(table)
	for key, value := range table {
		filled[key] = reference.ReplaceAllStringFunc(value, func(found string) string {
			parts := reference.FindStringSubmatch(found)
			fallback, optional := strings.CutPrefix(parts[2], ":-")
			if value, ok := r.lookup(parts[1], optional); ok {
				return value
			}
			return fallback
		})
	}
	return filled
}

// compose returns what a Compose file may interpolate: the task's own variables, then the user's.
func (r *resolver) compose(file string, own map[string]string) []string {
	values := map[string]string{}
	for _, parts := range composeReference().FindAllStringSubmatch(hashComment().ReplaceAllString(file, ""), -1) {
		name := parts[1] + parts[3]
		if name == "" || backendVariable().MatchString(name) {
			continue
		}
		value, ok := own[name]
		if !ok {
			value, ok = r.lookup(name, parts[2] != "")
		}
		if ok {
			values[name] = value
		}
	}
	return assignments(values)
}

func (r *resolver) lookup(name string, optional bool) (string, bool) {
	value, ok := r.named[name]
	if !ok && !optional {
		r.missing = append(r.missing, name)
	}
	return value, ok
}

// assignments returns a table as sorted NAME=value.
func assignments(table map[string]string) []string {
	return mapped(slices.Sorted(maps.Keys(table)), func(name string) string { return name + "=" + table[name] })
}

func mapped[A, B any](list []A, f func(A) B) []B {
	var result []B
	for _, item := range list {
		result = append(result, f(item))
	}
	return result
}
