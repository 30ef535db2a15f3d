package taskdir

import (
	"strings"
	"testing"
)

func TestVariablesMustBeNamed(t *testing.T) {
	_, err := New(readFolder(t, texts{
		"task.toml":                       "[verifier.env]\nA = \"${KEY}\"\nB = \"${OPTIONAL:-x}\"\n",
		"environment/docker-compose.yaml": "services:\n  main: # ${COMMENT}\n    environment: [\"A=$TOKEN $$SHELL ${CPUS} ${PORT-1}\"]\n",
	}), Options{})
	if err == nil || !strings.HasSuffix(err.Error(), "add --task-env KEY --task-env TOKEN") {
		t.Errorf("err = %v", err)
	}
}

func TestWithoutSkills(t *testing.T) {
	got := withoutSkills("COPY ./skills/ \\\n  /a\nCOPY --chown=1 skills/x b /c/\nCOPY skillset /d\n")
	if want := "\n\nCOPY --chown=1 [\"b\",\"/c/\"]\nCOPY skillset /d\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWherePytestCollects(t *testing.T) {
	for shell, want := range map[string]bool{
		"uvx --with pytest==8.4.1 pytest --ctrf /logs/verifier/ctrf.json /tests/test_a.py -rA; true": true,
		"pip install pytest\npytest -k 'a or b' /tests 2>&1":                                         true,
		"pytest /tests/a.py tests/b.py":                                                              false,
		"python -m pytest -q":                                                                        false,
		"make test":                                                                                  false,
	} {
		if got := (dossier{shell: shell, code: shell}).pytestStaysIn([]string{"/tests"}); got != want {
			t.Errorf("%q: %v", shell, got)
		}
	}
}
