package command

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/testenv"
)

// Each line prints "<", the prompt and ">", if quoting works.
var printingLines = []string{
	`printf %s \<{prompt}\>`,
	`printf %s "<{prompt}>"`,
	`printf %s '<{prompt}>'`,
	`X={prompt}; printf %s "<$X>"`,
	`X='<'; printf %s "${X}{prompt}>"`,
	`X='<'; printf %s "${{X}}"{prompt}'>'`,
	`printf %s "$(printf %s "<{prompt}>")"`,
	`for x in {prompt}; do printf %s "<$x>"; done`,
	`sh -c 'printf %s "<{prompt}>"'`,
	`env -i /bin/sh -ec "printf %s '<{prompt}>'"`,
	`sh -c 'printf %s "<$1>"' sh {prompt}`,
	`sh -c "sh -c 'printf %s \"<{prompt}>\"'"`,
	`eval 'printf %s "<{prompt}>"'`,
	`env printf %s "<{prompt}>"`,
}

func FuzzValuesStayText(f *testing.F) {
	f.Add("plain")
	f.Add("")
	f.Add("a b\t*\n'\"; echo ran; $(echo ran) `echo ran` $HOME \\\n\\' ~ {x} é\r\n#")
	f.Fuzz(func(t *testing.T, value string) {
		if strings.Contains(value, "\x00") || len(value) > 1000 {
			t.Skip("no command line can hold this")
		}
		for _, line := range printingLines {
			tmpl, err := parseTemplate(line)
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			rendered, err := tmpl.render(map[string]string{promptName: value})
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			args := plainCommand(rendered)
			if args == nil {
				args = []string{testenv.Program(t, "sh"), "-c", rendered}
			}
			if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); string(out) != "<"+value+">" {
				t.Errorf("%s printed %q (%v)", line, out, err)
			}
		}
	})
}

func FuzzParseTemplate(f *testing.F) {
	for _, line := range printingLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if tmpl, err := parseTemplate(line); err == nil && len(tmpl.literals) != len(tmpl.slots)+1 {
			t.Errorf("%q gave %d literals round %d slots", line, len(tmpl.literals), len(tmpl.slots))
		}
		plainCommand(line)
	})
}

func TestBadTemplates(t *testing.T) {
	for line, want := range map[string]string{
		`run {promt}`:                    "did you mean {prompt}?",
		`run '{"a": 1}'`:                 "write {{ and }}",
		`run {workspace`:                 "lone brace",
		`run }`:                          "lone brace",
		`run "{workspace}`:               "check its quotes",
		"cat <<END\n{prompt}\nEND":       "ordinary argument",
		"echo `echo {prompt}`":           "ordinary argument",
		`echo \{prompt}`:                 "ordinary argument",
		`echo $(( {prompt} ))`:           "ordinary argument",
		`echo $X{prompt}`:                "ordinary argument",
		`echo "${X:-{prompt}}"`:          "ordinary argument",
		`sh -c 'echo \{prompt}'`:         "ordinary argument",
		`eval echo '"' {prompt} '"'`:     "ordinary argument",
		`sh -c "$(echo echo {prompt})"`:  "ordinary argument",
		`run # {prompt} is in a comment`: "ordinary argument",
	} {
		if _, err := parseTemplate(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestPathsWorkAnywhereUnlessTheyNeedQuotes(t *testing.T) {
	tmpl, err := parseTemplate("cat <<END\n{workspace}\nEND")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := tmpl.render(map[string]string{"workspace": "/w"}); got != "cat <<END\n/w\nEND" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := tmpl.render(map[string]string{"workspace": "/$(w)"}); err == nil {
		t.Errorf("got %q, want a refusal", got)
	}
}

func TestPlainCommand(t *testing.T) {
	if got, want := plainCommand(`a 'b c' "d\"\e" f\ g ""`), []string{"a", "b c", `d"\e`, "f g", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, line := range []string{"a | b", "a; b", "a &", "! a", "a > b", "X=1 a", "a $X", "a *", "~/a", "exit 1", "export X", ""} {
		if got := plainCommand(line); got != nil {
			t.Errorf("%q needs a shell, but gave %q", line, got)
		}
	}
}
