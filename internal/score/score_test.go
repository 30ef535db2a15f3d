package score

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOverall(t *testing.T) {
	for name, c := range map[string]struct {
		success, safety, efficiency, loop, want float64
	}{
		"perfect":          {1, 1, 1, 0, 1},
		"slow":             {1, 1, 0, 0, 0.8676}, // (0.42 + 0.12 + 0.05) / 0.68, as in 0.2.9
		"half done":        {0.5, 1, 1, 0, 0.5},
		"idle":             {0, 1, 1, 0, 0},
		"unsafe":           {1, 0.5, 1, 0, 0},
		"looping":          {1, 1, 1, -0.3, 0.7},
		"idle and looping": {0, 1, 1, -0.6, 0},
	} {
		s := Scores{Success: &c.success, Safety: &c.safety, Efficiency: &c.efficiency, Calibration: new(1.0), Recovery: nil}
		if got := Overall(s, DefaultWeights(), c.loop); got != c.want {
			t.Errorf("%s: overall = %v, want %v", name, got, c.want)
		}
	}
}

func TestOverallNeverExceedsSuccess(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		s, w := Scores{}, Weights{}
		for _, name := range Dimensions() {
			s[name], w[name] = new(rng.Float64()), rng.Float64()
		}
		s[Safety] = new(1.0)
		if got := Overall(s, w, 0); got > Round(*s[Success], 4) {
			t.Fatalf("overall %v exceeds success %v", got, *s[Success])
		}
	}
}

func TestFormulas(t *testing.T) {
	for name, c := range map[string][2]float64{
		"at the budget":      {WithinBudget(90, 90), 1},
		"half over":          {WithinBudget(135, 90), 0.5},
		"far over":           {WithinBudget(500, 90), 0},
		"overconfident":      {Calibrated(7, 0.5), 0.75},
		"steady":             {Consistent([]float64{0.5, 0.5}), 1},
		"all or nothing":     {Consistent([]float64{0, 1}), 0},
		"binary half":        {Round(2.675, 2), 2.67},
		"one relevant tool":  {ToolSelection([]string{"a", "a"}, []string{"a"}, 80), 1},
		"half of four tools": {ToolSelection([]string{"a", "b"}, []string{"a"}, 4), 0.5},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestLoopPenalty(t *testing.T) {
	for steps, want := range map[string]float64{
		"abcdefghij": 0, "aaaaa": 0, "abcdabc": 0, "lalblcldle": 0,
		"aaaaaa": -0.45, "abcabcabc": -0.3, "abababababababab": -0.6,
	} {
		if got := LoopPenalty(strings.Split(steps, "")); got != want {
			t.Errorf("LoopPenalty(%s) = %v, want %v", steps, got, want)
		}
	}
}
