package taskdir

import (
	"fmt"
	"strings"
	"testing"

	"agentbench/internal/suite/taskdir/format"
)

func TestRewardFiles(t *testing.T) {
	const absent = "absent"
	for _, c := range []struct{ plain, object, want string }{
		{"\uFEFF1\r\n", absent, "= 1"},
		{"", absent, "is empty"},
		{"NaN", absent, "not one finite number"},
		{"inf", absent, "not one finite number"},
		{"true", absent, "not one finite number"},
		{"2", absent, "outside the range"},
		{absent, absent, "wrote neither"},
		{absent, `{"reward": 1`, "not a JSON object"},
		{absent, `{"reward": true}`, "not a finite number"},
		{absent, `{"reward": 1e999}`, "not a finite number"},
		{"0", `{"reward": 1}`, "disagree"},
		{".5", `{"seconds": 30}`, "= 0.5"},
		{absent, `{"accuracy": 0.25}`, "= 0.25"},
		{absent, `{"a": 1, "b": 0.5}`, "= 0.75"},
		{absent, `{"a": 2, "b": 0}`, "outside the range"},
		{absent, `{"metrics": {"a": 1, "b": 0}, "aggregate": {"method": "weighted_mean", "weights": {"a": 4}}}`, "= 0.8"},
		{absent, `{"a": 1, "b": 0.4, "aggregate": {"method": "all_pass"}}`, "= 0"},
	} {
		files := map[string][]byte{}
		for name, content := range (texts{rewardText: c.plain, rewardJSON: c.object}) {
			if content != absent {
				files[name] = []byte(content)
			}
		}
		got, err := rewardReader{kind: format.Harbor, high: 1}.read(files)
		if err == nil && fmt.Sprint("= ", got.main()) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q and %q give %v, %v; want %s", c.plain, c.object, got, err, c.want)
		}
	}
}

func FuzzRewardFiles(f *testing.F) {
	f.Add([]byte("1\n"), []byte(`{"reward": 1}`))
	f.Add([]byte{}, []byte(`{"a": 1, "aggregate": {"method": "weighted_mean", "weights": {"a": 1e308}}}`))
	f.Fuzz(func(t *testing.T, plain, object []byte) {
		for _, files := range []outputs{{rewardText: plain}, {rewardJSON: object}, {rewardText: plain, rewardJSON: object}} {
			got, err := rewardReader{kind: format.Harbor, high: 1}.read(files)
			if inRange := got.main() >= -tolerance && got.main() <= 1+tolerance; err == nil && !inRange {
				t.Errorf("accepted %v", got)
			}
		}
	})
}
