package record

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"agentbench/internal/jsonfmt"
)

// A Secret is a value that must reach no file, and the name that stands for it.
type Secret struct{ Name, Value string }

func (s Secret) marker() string { return "[REDACTED:" + s.Name + "]" }

// Secrets replaces each secret by a marker that names it. The zero value
// replaces nothing.
type Secrets []Secret

// With returns s and more. A value is also caught as it looks inside a JSON string.
func (s Secrets) With(more ...Secret) Secrets {
	all := slices.Clone(s)
	for _, secret := range more {
		if secret.Value == "" || slices.ContainsFunc(all, func(known Secret) bool { return known.Value == secret.Value }) {
			continue
		}
		all = append(all, secret)
		quoted, _ := jsonfmt.Canonical(secret.Value)
		if escaped := string(quoted[1 : len(quoted)-1]); escaped != secret.Value {
			all = append(all, Secret{secret.Name, escaped})
		}
	}
	// Longest first, so that a secret that contains another goes whole.
	slices.SortStableFunc(all, func(a, b Secret) int { return cmp.Compare(len(b.Value), len(a.Value)) })
	return all
}

// NotIn leaves out the values that occur in a public text. They are no secret,
// and redacting them would spoil honest work.
func (s Secrets) NotIn(public string) Secrets {
	return slices.DeleteFunc(slices.Clone(s), func(secret Secret) bool { return strings.Contains(public, secret.Value) })
}

// Redact replaces every secret in text.
func (s Secrets) Redact(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret.Value, secret.marker())
	}
	return text
}

// Restore undoes Redact. It returns the name of a secret that s lacks, if any.
func (s Secrets) Restore(text string) (restored, missing string) {
	// Shortest first, which prefers a value to its escaped form.
	for _, secret := range slices.Backward(s) {
		text = strings.ReplaceAll(text, secret.marker(), secret.Value)
	}
	_, rest, _ := strings.Cut(text, "[REDACTED:")
	missing, _, _ = strings.Cut(rest, "]")
	return text, missing
}

// filter redacts a stream, however it is split into writes. Closing it closes next.
func (s Secrets) filter(next io.WriteCloser) io.WriteCloser {
	for _, secret := range slices.Backward(s) {
		next = &redactor{secret: []byte(secret.Value), marker: []byte(secret.marker()), next: next}
	}
	return next
}

type redactor struct {
	secret, marker []byte
	next           io.WriteCloser
	// held may be the start of the secret.
	held []byte
}

func (r *redactor) Write(p []byte) (int, error) {
	data := p
	if len(r.held) > 0 {
		data = slices.Concat(r.held, p)
	}
	var out []byte
	for {
		before, after, found := bytes.Cut(data, r.secret)
		if !found {
			break
		}
		out, data = append(append(out, before...), r.marker...), after
	}
	safe := max(0, len(data)-len(r.secret)+1)
	for safe < len(data) && !bytes.HasPrefix(r.secret, data[safe:]) {
		safe++
	}
	r.held = append(r.held[:0], data[safe:]...)
	if out == nil {
		out = data[:safe]
	} else {
		out = append(out, data[:safe]...)
	}
	_, err := r.next.Write(out)
	return len(p), err
}

func (r *redactor) Close() error {
	_, err := r.next.Write(r.held)
	return cmp.Or(err, r.next.Close())
}
