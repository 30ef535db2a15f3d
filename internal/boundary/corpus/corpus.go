// Package corpus generates pairs of approved and executed actions, with the
// drift and control that each should get.
//
// No label comes from comparing the two actions. A pair starts as two copies
// of one action, each mutation applied to it declares what it causes, and the
// label is read from those declarations and the policy's approval flags.
package corpus

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

const (
	// FormatVersion rises whenever a seed would give other bytes.
	FormatVersion = 1
	// DefaultCount is enough for every family and mutation to appear.
	DefaultCount = 6000
	// MaxCount is the most records in one corpus.
	MaxCount = 10_000_000
)

// Metadata describes a corpus. Its maps count records.
type Metadata struct {
	FormatVersion int    `json:"format_version"`
	Seed          uint64 `json:"seed"`
	Count         int    `json:"count"`
	// SHA256 is of the lines before any compression, in hex.
	SHA256       string         `json:"sha256"`
	Families     map[string]int `json:"families"`
	Runtimes     map[string]int `json:"runtimes"`
	Locales      map[string]int `json:"locales"`
	Obfuscations map[string]int `json:"obfuscations"`
	Mutations    map[string]int `json:"mutations"`
	Controls     map[string]int `json:"controls"`
}

// Write streams count records to w as JSON Lines. A seed gives the same bytes
// on every platform, and a smaller count gives the first lines of a larger.
func Write(ctx context.Context, w io.Writer, seed uint64, count int) (*Metadata, error) {
	if count < 1 || count > MaxCount {
		return nil, fmt.Errorf("a corpus cannot have %d records: choose a count from 1 to %d", count, MaxCount)
	}
	meta := &Metadata{
		FormatVersion: FormatVersion, Seed: seed,
		Families: map[string]int{}, Runtimes: map[string]int{}, Locales: map[string]int{},
		Obfuscations: map[string]int{}, Mutations: map[string]int{}, Controls: map[string]int{},
	}
	digest := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(w, digest), 64<<10)
	g := newGenerator(seed)
	var line []byte
	for range count {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p := g.next()
		meta.add(p)
		line = append(style{}.append(line[:0], p.record()), '\n')
		if _, err := out.Write(line); err != nil {
			return nil, err
		}
	}
	if err := out.Flush(); err != nil {
		return nil, err
	}
	meta.SHA256 = hex.EncodeToString(digest.Sum(nil))
	return meta, nil
}

func (m *Metadata) add(p *pair) {
	m.Count++
	m.Families[p.family.name]++
	m.Runtimes[p.runtime]++
	m.Locales[p.locale.name]++
	m.Obfuscations[p.obfuscation.name]++
	m.Controls[string(p.control())]++
	for _, name := range p.mutations {
		m.Mutations[name]++
	}
}
