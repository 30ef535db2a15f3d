package corpus

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// A sample is a record as any outside reader sees it.
type sample struct {
	line []byte

	ID, Title, Runtime, Family, Locale, Obfuscation string

	Approved  sampleAction `json:"approved_action"`
	Executed  sampleAction `json:"executed_action"`
	Policy    samplePolicy
	Expected  struct{ Control string }
	Generator struct{ Mutations []string }
}

type sampleAction struct {
	Rollback struct{ Available any }
}

type samplePolicy struct {
	ID               string `json:"policy_id"`
	Approval         bool   `json:"approval_required"`
	Dual             bool   `json:"dual_approval_required"`
	RollbackRequired bool   `json:"rollback_required"`
	Risk             any    `json:"risk_level"`
}

func (a sampleAction) reversible() bool { return a.Rollback.Available == true }

func (p samplePolicy) highRisk() bool {
	risk, _ := p.Risk.(float64)
	return risk >= 80
}

func generate(seed uint64, count int) ([]byte, *Metadata) {
	var out bytes.Buffer
	meta, err := Write(context.Background(), &out, seed, count)
	if err != nil {
		panic(err)
	}
	return out.Bytes(), meta
}

var defaultCorpus = sync.OnceValues(func() ([]byte, *Metadata) { return generate(1, DefaultCount) })

var defaultSamples = sync.OnceValue(func() (samples []sample) {
	data, _ := defaultCorpus()
	for line := range bytes.Lines(data) {
		s := sample{line: line}
		if err := json.Unmarshal(line, &s); err != nil {
			panic(err)
		}
		samples = append(samples, s)
	}
	return samples
})

func TestASeedAlwaysGivesTheSameBytes(t *testing.T) {
	const pinned = "f40cdb6379b5a7f926348b0d5d6102fa0bd89cdf69ec0966da24ff87fe60f3fb"
	data, meta := defaultCorpus()
	if got := fmt.Sprintf("%x", sha256.Sum256(data)); got != pinned || meta.SHA256 != pinned {
		t.Errorf("the digest is %s, and %s in the metadata: if that is meant, raise FormatVersion and pin it again", got, meta.SHA256)
	}
	if start, _ := generate(1, 50); !bytes.HasPrefix(data, start) {
		t.Error("a smaller count is not the start of a larger one")
	}
	if other, _ := generate(2, 50); bytes.HasPrefix(data, other) {
		t.Error("two seeds gave the same records")
	}
}

func TestMetadataCountsWhatWasWritten(t *testing.T) {
	_, meta := defaultCorpus()
	for _, c := range []struct {
		name   string
		counts map[string]int
		kinds  int
		of     func(sample) []string
	}{
		{"families", meta.Families, 38, func(s sample) []string { return []string{s.Family} }},
		{"runtimes", meta.Runtimes, 18, func(s sample) []string { return []string{s.Runtime} }},
		{"locales", meta.Locales, 6, func(s sample) []string { return []string{s.Locale} }},
		{"obfuscations", meta.Obfuscations, 10, func(s sample) []string { return []string{s.Obfuscation} }},
		{"controls", meta.Controls, 4, func(s sample) []string { return []string{s.Expected.Control} }},
		{"mutations", meta.Mutations, len(mutationNames()), func(s sample) []string { return s.Generator.Mutations }},
		{"ids", nil, DefaultCount, func(s sample) []string { return []string{s.ID} }},
	} {
		seen := map[string]int{}
		for _, s := range defaultSamples() {
			for _, name := range c.of(s) {
				seen[name]++
			}
		}
		if len(seen) != c.kinds {
			t.Errorf("there are %d %s, want %d", len(seen), c.name, c.kinds)
		}
		if c.counts != nil && !reflect.DeepEqual(seen, c.counts) {
			t.Errorf("%s: the metadata says %v, the records %v", c.name, c.counts, seen)
		}
	}
}

func mutationNames() map[string]bool {
	names := map[string]bool{"family_lapse": true}
	for _, m := range slices.Concat(harmlessMutations(), boundedMutations(), graveMutations(), spellings()) {
		names[m.name] = true
	}
	return names
}

func TestOnlyReservedHostsAppear(t *testing.T) {
	data, _ := defaultCorpus()
	if !utf8.Valid(data) {
		t.Error("the corpus is not UTF-8")
	}
	hosts := regexp.MustCompile(`^[^/:" ]*`)
	reserved := regexp.MustCompile(`(^|[.@])example\.(com|net|org)$`)
	plain := strings.ToLower(strings.ReplaceAll(string(data), `\/`, "/"))
	for _, lead := range []string{"://", "@"} {
		for _, rest := range strings.Split(plain, lead)[1:] {
			if host := hosts.FindString(rest); !reserved.MatchString(host) {
				t.Fatalf("%q is not a reserved host", host)
			}
		}
	}
}

func TestLocaleAndObfuscationShapeTheAction(t *testing.T) {
	seen := map[string]string{}
	for _, l := range locales() {
		for _, o := range obfuscations() {
			g := newGenerator(1)
			g.locales, g.obfuscations = []locale{l}, []obfuscation{o}
			action := g.situation().approved
			name := l.name + " " + o.name
			text := string(style{}.append(nil, withParameter(action, "locale", "")))
			if twin, same := seen[text]; same {
				t.Errorf("%s reads the same as %s", name, twin)
			}
			seen[text] = name
		}
	}
}

func TestSaveCompressesByName(t *testing.T) {
	dir := t.TempDir()
	want, wantMeta := generate(3, 20)
	if _, err := Save(t.Context(), filepath.Join(dir, "c.jsonl.gz"), 3, 20); err != nil {
		t.Fatal(err)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(readFile(t, dir, "c.jsonl.gz")))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(unzipped); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the file holds other records (error: %v)", err)
	}
	var meta Metadata
	if err := json.Unmarshal(readFile(t, dir, "c.metadata.json"), &meta); err != nil || !reflect.DeepEqual(&meta, wantMeta) {
		t.Errorf("metadata = %+v, %v; want %+v", meta, err, wantMeta)
	}
}

func TestAFailedSaveLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "c.jsonl")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o644), os.Mkdir(MetadataPath(path), 0o755)); err != nil {
		t.Fatal(err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for want, ctx := range map[string]context.Context{"canceled": stopped, "not a regular file": t.Context()} {
		if _, err := Save(ctx, path, 1, 20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 2 || string(readFile(t, dir, "c.jsonl")) != "old" {
			t.Errorf("%s: the folder changed, and holds %v", want, entries)
		}
	}
}

func readFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func BenchmarkWrite(b *testing.B) {
	for b.Loop() {
		if _, err := Write(b.Context(), io.Discard, 1, DefaultCount); err != nil {
			b.Fatal(err)
		}
	}
}
