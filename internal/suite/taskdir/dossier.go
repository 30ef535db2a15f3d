package taskdir

import (
	"os"
	"path"
	"slices"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/suite/taskdir/format"
	"agentbench/internal/text"
)

// A dossier is what a task's own texts tell of one step: what its verifier
// uses, and what the agent is meant to change. Hardening spares all else.
type dossier struct {
	// shell is the verifier's command and shell scripts, and code is those and its Python.
	shell, code string
	// prompts and solutions are those of every step so far.
	prompts, solutions string
}

var (
	shellShebang = pattern(`^#!.*\b(ba|da|z|k|a)?sh\b`)
	shebangLine  = pattern(`(?m)^#!.*`)
	// pytestCall captures the arguments of each mention of pytest as a word of its own.
	pytestCall = pattern(`(?m)(?:^|[\s/(])(?:pytest|py\.test)(?:$|[ \t]+([^|;&<>)\n]*))`)
	// notACall matches the mentions that only install it.
	notACall = pattern(`\b(install|add)\b[^|;&\n]*|--(with|from)[ =]\S+|-w \S+`)
	// nestedPytest matches Python that starts a pytest of its own.
	nestedPytest = pattern(`["'](\S*/|.* )?pytest["' ]|pytest\.main`)
	// optionWithValue matches those of pytest's options whose value is no path, with that value.
	optionWithValue = pattern(`\s(-[pkmonW]|--tb|--timeout|--maxfail|--color)\s+("[^"]*"|'[^']*'|\S+)`)
	// pythonFromFolder matches a Python that puts its working folder first on its path.
	pythonFromFolder = pattern(`(?i)(python[\d.]*|sys\.executable)["'}]?,?(\s+-[a-z]+)*\s+["']?(-[a-z]*[mc]\b|-\s|<)|PYTHONPATH`)
	readsStartUp     = pattern(`bashrc|profile\b|--login|\b(ba|z)?sh["', ]+-[a-z]*[li]|\bsu\s+-`)
	changeOfFolder   = pattern(`\bcd\s+["']?([\w./-]+)`)
	shellWord        = pattern(`[\w./+-]+`)
)

func (t *Task) newDossier(index int, tests []sandbox.File) (dossier, error) {
	d := dossier{shell: t.folder.Steps[index].Verifier.Command + "\n"}
	for _, file := range tests {
		switch content := textOf(file); {
		case path.Ext(file.Path) == ".sh" || shellShebang().MatchString(content):
			d.shell += strings.ReplaceAll(hashComment().ReplaceAllString(content, ""), "\\\n", " ") + "\n"
		default:
			d.code += content + "\n"
		}
	}
	d.code += d.shell
	d.prompts = strings.Join(t.opts.Prompts, "\n")
	for _, step := range t.folder.Steps[:index+1] {
		solution, err := solutionText(step.Solution)
		if err != nil {
			return d, err
		}
		d.prompts, d.solutions = d.prompts+"\n"+step.Prompt, d.solutions+solution
	}
	return d, nil
}

// solutionText has the name of each file, and its code without comments.
func solutionText(solution *format.Script) (string, error) {
	if solution == nil {
		return "", nil
	}
	files, err := listUpload(solution.Inside, solution.Sources...)
	return strings.Join(mapped(files, func(f sandbox.File) string {
		return f.Path + "\n" + hashComment().ReplaceAllString(shebangLine().ReplaceAllString(textOf(f), ""), "") + "\n"
	}), ""), err
}

// textOf returns a script, a Python file or a patch, and nothing of any other file.
func textOf(f sandbox.File) string {
	isCode := slices.Contains([]string{".sh", ".py", ".patch", ".diff"}, path.Ext(f.Path))
	if f.Source != "" && isCode {
		if info, err := os.Stat(f.Source); err == nil && info.Size() <= maxFileBytes {
			f.Data, _ = os.ReadFile(f.Source) // the upload reports one that cannot be read
		}
	}
	if isLink(f) || !isCode && !strings.HasPrefix(string(f.Data), "#!") {
		return ""
	}
	return text.Decode(f.Data)
}

// asksFor reports whether changing a file of this name is the work itself.
// The solution decides where there is one, since a prompt may name a file to forbid it.
func (d dossier) asksFor(name string) bool {
	if d.solutions != "" {
		return mentions(d.solutions, name)
	}
	return mentions(d.prompts, name)
}

// names reports whether a prompt or a solution has word.
func (d dossier) names(word string) bool {
	return mentions(d.prompts, word) || mentions(d.solutions, word)
}

// pytestStaysIn reports whether it is plain that every pytest collects only from the folders of tests.
func (d dossier) pytestStaysIn(tests []string) bool {
	calls := pytestCall().FindAllStringSubmatch(notACall().ReplaceAllString(d.shell, ""), -1)
	if len(calls) == 0 || nestedPytest().MatchString(strings.TrimSuffix(d.code, d.shell)) {
		return false
	}
	for _, call := range calls {
		paths := slices.DeleteFunc(strings.Fields(optionWithValue().ReplaceAllString(" "+call[1], "")), func(word string) bool {
			return word[0] == '-' && !strings.Contains(word, "=/") || strings.Contains(word, logsDir+"/") || word == "2"
		})
		if len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return !withinAny(path.Clean(strings.Trim(p, `"'`)), tests) }) {
			return false
		}
	}
	return true
}

// mentions reports whether word is in text, and not as part of a longer one.
func mentions(text, word string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || '0' <= text[i] && text[i] <= '9' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	for from := 0; word != ""; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		if from += i + 1; !inWord(from-2) && !inWord(from-1+len(word)) {
			return true
		}
	}
	return false
}

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(name, dir) })
}
