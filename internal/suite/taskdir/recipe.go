package taskdir

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/suite/taskdir/format"
)

// skillsFolder is where a build context keeps its skills.
const skillsFolder = "skills"

// userScript edits the files itself, since images differ in which of useradd and adduser they have.
const userScript = `set -e
name=${AGENT_USER%%:*}
case $name in
*[!0-9]*)
	if ! grep -q "^$name:" /etc/passwd; then
		id=1000
		while grep -q "^[^:]*:[^:]*:$id:" /etc/passwd /etc/group; do id=$((id + 1)); done
		echo "$name:x:$id:$id::/home/$name:/bin/sh" >>/etc/passwd
		grep -q "^$name:" /etc/group || echo "$name:x:$id:" >>/etc/group
		mkdir -p "/home/$name"
		chown "$id:$id" "/home/$name"
	fi
esac
workspace=${AGENT_WORKSPACE:-$PWD}
if [ "$workspace" = / ]; then workspace=$AGENT_FALLBACK; fi
if [ "$workspace" != / ]; then
	mkdir -p "$workspace"
	chown -hR "$AGENT_USER" "$workspace/"
fi
`

// Recipe implements task.Environment.
func (t *Task) Recipe() sandbox.Recipe {
	env := t.folder.Environment
	recipe := t.recipeOf(env)
	if t.opts.SkillMode == NoSkill && env.Skills != "" {
		recipe.Omit = append(slices.Clip(recipe.Omit), skillsFolder)
		recipe.Dockerfile = withoutSkills(recipe.Dockerfile)
	}
	if !isRoot(t.opts.User) {
		recipe.Layers = []sandbox.Layer{{
			Name: "--sandbox-user", Script: userScript, Timeout: t.scaled(setupTimeout),
			Env: []string{"AGENT_USER=" + t.opts.User, "AGENT_WORKSPACE=" + env.WorkDir, "AGENT_FALLBACK=" + t.fallbackWorkspace()},
		}}
	}
	return recipe
}

// Recipes lists all that the Task builds: the agent's machine, then each separate verifier's.
func (t *Task) Recipes() []sandbox.Recipe {
	recipes := []sandbox.Recipe{t.Recipe()}
	for _, step := range t.folder.Steps {
		if step.Verifier.Separate == nil {
			continue
		}
		recipe := t.recipeOf(*step.Verifier.Separate)
		if !slices.ContainsFunc(recipes, func(r sandbox.Recipe) bool { return reflect.DeepEqual(r, recipe) }) {
			recipes = append(recipes, recipe)
		}
	}
	return recipes
}

func (t *Task) recipeOf(env format.Environment) sandbox.Recipe {
	env.Recipe.Timeout = t.scaled(env.Recipe.Timeout)
	return env.Recipe
}

// fallbackWorkspace stands in for a WORKDIR of "/".
func (t *Task) fallbackWorkspace() string {
	if t.folder.Kind == format.TaskMD {
		return "/root"
	}
	return "/"
}

var copyInstruction = pattern(`(?im)^[ \t]*((?:COPY|ADD)(?:[ \t]+--\S+)*)[ \t]((?:.*\\[ \t]*\n)*.*)`)

// withoutSkills drops the skills from each COPY and ADD, and a line that has no
// other source. Every line keeps its number, for the messages of the build.
func withoutSkills(dockerfile string) string {
	return copyInstruction().ReplaceAllStringFunc(dockerfile, func(instruction string) string {
		parts := copyInstruction().FindStringSubmatch(instruction)
		head, paths := parts[1], copyArguments(parts[2])
		if len(paths) < 2 || strings.Contains(instruction, "--from=") {
			return instruction
		}
		sources, target := paths[:len(paths)-1], paths[len(paths)-1]
		kept := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return within(path.Join("/", source), "/"+skillsFolder) })
		lines := strings.Repeat("\n", strings.Count(instruction, "\n"))
		switch {
		case len(kept) == len(sources):
			return instruction
		case !slices.ContainsFunc(kept, func(word string) bool { return !strings.HasPrefix(word, "--") }):
			return lines
		}
		list, _ := json.Marshal(append(kept, target)) // strings always encode
		return head + " " + string(list) + lines
	})
}

func copyArguments(arguments string) []string {
	words := slices.DeleteFunc(strings.Fields(arguments), func(word string) bool { return word == `\` })
	var list []string
	if json.Unmarshal([]byte(strings.Join(words, " ")), &list) == nil {
		return list
	}
	return words
}

// within reports whether the clean path name is dir or lies below it.
func within(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
