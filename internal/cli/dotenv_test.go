package cli

import (
	"maps"
	"strings"
	"testing"
)

func TestParseEnvFile(t *testing.T) {
	got, badLine := parseEnvFile("# comment\n\nexport A=1\nB = \"two\nlines\" # more\nC='$A'\nD=\nE=k$A${A}\n")
	if want := map[string]string{"A": "1", "B": "two\nlines", "C": "$A", "D": "", "E": "k$A1"}; badLine != 0 || !maps.Equal(got, want) {
		t.Errorf("got %q, with bad line %d", got, badLine)
	}
	for content, want := range map[string]int{"A=1\nsk-just-a-key\n": 2, "My keys\nA=1": 1, "A=1\n\nB='open\nC=2": 3} {
		if _, badLine := parseEnvFile(content); badLine != want {
			t.Errorf("%q: bad line %d, want %d", content, badLine, want)
		}
	}
}

func FuzzParseEnvFile(f *testing.F) {
	f.Add("A=\"b\\n\"\nexport C='d' # e")
	f.Fuzz(func(t *testing.T, content string) {
		if variables, badLine := parseEnvFile(content); (variables == nil) != (badLine > 0) || badLine > 1+strings.Count(content, "\n") {
			t.Errorf("%q gave %q and line %d", content, variables, badLine)
		}
	})
}
