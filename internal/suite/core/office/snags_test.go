package office

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func TestOnlySnagsChangeTheTools(t *testing.T) {
	s := New()
	plain := len(Toolbox(s).Tools)
	s.Snags.PageSize = 2
	if snagged := len(Toolbox(s).Tools); plain != 80 || snagged != 90 {
		t.Errorf("%d tools without snags and %d with, want 80 and 90", plain, snagged)
	}
}

func snagged(t *testing.T, s *State, name string, args task.Args) string {
	t.Helper()
	return outcome(t, *find(snaggedTools(), func(tool task.Tool) bool { return tool.Name == name }), s, args)
}

func TestPages(t *testing.T) {
	s := New()
	s.Snags.PageSize = 3
	for _, tc := range []struct {
		tool string
		args task.Args
		want string
	}{
		{"fs_tree", nil, `{"next_page":2,"paths":["README.md","configs/service.yaml","handbook/on_call.md"],"total":4}`},
		{"fs_tree", task.Args{"page": 2.0}, `{"next_page":null,"paths":["reports/last_quarter.md"],"total":4}`},
		{"fs_tree", task.Args{"page": 1e300}, "error: the last page is 2"},
		{"fs_search_files", task.Args{"pattern": "nothing"}, `{"next_page":null,"paths":[],"total":0}`},
	} {
		if got := strings.TrimSpace(snagged(t, &s, tc.tool, tc.args)); got != tc.want {
			t.Errorf("%s(%v) = %s, want %s", tc.tool, tc.args, got, tc.want)
		}
	}
}

func TestEveryPagedToolTakesAPage(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 0)), New()
	s.Snags.PageSize = 2
	for _, tool := range slices.Repeat(snaggedTools(), 40) {
		got := outcome(t, tool, &s, junkArgs(random, tool))
		if strings.Contains(got, `"next_page"`) && !strings.Contains(signature(tool), "page#?") {
			t.Fatalf("%s returns pages, but has no argument to turn them", tool.Name)
		}
	}
}

func TestTimeoutsLookAlikeWhetherOrNotTheyLand(t *testing.T) {
	start, s := New(), New()
	s.Snags.Timeouts = []Timeout{{Tool: "gh_add_comment", Call: 2, Lands: true}, {Tool: "gh_add_comment", Call: 3}}
	snagged(t, &s, "gh_add_comment", task.Args{"issue_id": 999.0, "body": "Refused, so not counted"})
	for i, timesOut := range []bool{false, true, true, false} {
		got := snagged(t, &s, "gh_add_comment", task.Args{"issue_id": 21.0, "body": fmt.Sprint(i + 1)})
		if (got == "error: "+errTimeout.Error()) != timesOut {
			t.Errorf("call %d gave %s", i+1, got)
		}
	}
	if got := fmt.Sprint(s.Issue(21).Comments, Changes(&start, &s)); got != "[{agent 1} {agent 2} {agent 4}] [commented on issue 21]" {
		t.Errorf("comments and changes = %s", got)
	}
}

func TestLookAlikeAnswersAndSavesNothing(t *testing.T) {
	s, args := New(), task.Args{"repo": "repo-1", "title": "Down"}
	rehearsed := snagged(t, &s, "gh_open_issue", args)
	if !reflect.DeepEqual(s, New()) {
		t.Error("the look-alike changed the state")
	}
	if got := snagged(t, &s, "gh_create_issue", args); got != rehearsed {
		t.Errorf("the look-alike gave %s, and the real tool %s", rehearsed, got)
	}
}
