package taskdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"agentbench/internal/sandbox"
	"agentbench/internal/task"
	"agentbench/internal/text"
)

// The most that a separate verifier is handed.
const (
	maxHandoverBytes = 8 << 30
	maxHandoverFiles = 500_000
)

// verifySeparately runs the verifier on a machine of its own, which gets only the artifacts.
func (c *check) verifySeparately(ctx context.Context) (outputs, error) {
	c.facts.Mode = "separate"
	spool, err := os.MkdirTemp("", "agentbench-artifacts-")
	if err != nil {
		return nil, elsewhere(err)
	}
	defer os.RemoveAll(spool)
	p := &parcel{spool: spool}
	if err := c.storeArtifacts(ctx, p); err != nil {
		return nil, err
	}
	c.facts.ArtifactsCut, c.facts.ArtifactDropped = p.cut, text.Line(p.dropped, maxPathShown)

	box, err := c.openSeparate(ctx)
	if err != nil {
		return nil, elsewhere(err)
	}
	defer discard(ctx, box)
	e, err := c.furnishSeparate(ctx, box)
	if err != nil {
		return nil, elsewhere(err)
	}
	changed, err := p.deliver(ctx, e, c.ledger.agents)
	if err != nil {
		return nil, err
	}
	c.Activity("verifying…")
	x := &exam{check: c, hardener: &hardener{examiner: e, ledger: c.ledger, changed: changed, facts: &c.facts}, fresh: true}
	return x.sit(ctx)
}

func elsewhere(err error) error {
	return fmt.Errorf("readying the verifier's machine, %w: %w", task.ErrElsewhere, err)
}

func (c *check) openSeparate(ctx context.Context) (sandbox.Sandbox, error) {
	env := *c.step.Verifier.Separate
	recipe := c.task.recipeOf(env)
	recipe.Hidden = c.Spec.Hidden
	c.Activity("starting the verifier's machine")
	image, err := c.Backend.Build(ctx, recipe, io.Discard)
	if err != nil {
		return nil, err
	}
	spec := sandbox.Spec{Owner: c.Spec.Owner, Image: image, Hidden: c.Spec.Hidden}
	if !c.task.folder.Environment.NoNetwork {
		spec.Network = c.Spec.Network // It is the user's choice, not the task's.
	}
	shape(&spec, env)
	return c.Backend.Open(ctx, spec)
}

func (c *check) furnishSeparate(ctx context.Context, box sandbox.Sandbox) (*examiner, error) {
	env := *c.step.Verifier.Separate
	m, err := c.task.newMachine(ctx, box, env, "")
	if err != nil {
		return nil, err
	}
	if err := c.logged(ctx, m, "verifier-setup.txt", func(log *excerpt) error { return c.furnish(ctx, m, env, log) }); err != nil {
		return nil, err
	}
	return c.task.newExaminer(ctx, m, c.index)
}

// A parcel holds artifacts on the host's disk, on their way to another machine.
type parcel struct {
	spool string
	files []sandbox.File
	// folders are the artifacts that are folders.
	folders []string
	size    int64
	cut     bool
	// dropped is the first entry that was left out.
	dropped string
}

// add takes an entry of the artifact at source, and lets store read it too. It
// leaves out special files, and links that could lead to the verifier's own files.
func (p *parcel) add(source string, e sandbox.Entry, store func(sandbox.Entry) error) error {
	if p.size += min(e.Size, maxHandoverBytes+1); p.size > maxHandoverBytes || len(p.files) >= maxHandoverFiles {
		p.cut = true
		return task.ErrStoreFull
	}
	switch {
	case e.Mode.IsDir():
		if p.files = append(p.files, folder(e.Path, e.Mode.Perm())); e.Path == source {
			p.folders = append(p.folders, source)
		}
	case e.Mode.IsRegular():
		copied, err := p.spoolFile(e)
		if err != nil {
			return err
		}
		defer copied.Close()
		e.Content = copied
	case e.Mode&fs.ModeSymlink != 0 && mayHandOver(e, source):
		p.files = append(p.files, link(e.Path, e.Target))
	default:
		p.dropped = cmp.Or(p.dropped, e.Path)
	}
	if err := unlessFull(store(e)); !errors.Is(err, fs.SkipDir) {
		return err
	}
	return nil
}

// mayHandOver passes a link within its artifact, or to a system's program, as a virtual environment has.
func mayHandOver(e sandbox.Entry, source string) bool {
	target := resolveFrom(path.Dir(e.Path), e.Target)
	return within(target, source) || e.Path != source && slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin"}, path.Dir(target))
}

// spoolFile returns the copy, open at its start.
func (p *parcel) spoolFile(e sandbox.Entry) (*os.File, error) {
	name := filepath.Join(p.spool, strconv.Itoa(len(p.files)))
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	if _, err = io.Copy(file, io.LimitReader(e.Content, e.Size)); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	p.files = append(p.files, sandbox.File{Path: e.Path, Mode: e.Mode.Perm(), Source: name})
	return file, nil
}

// deliver puts the artifacts where they were, in place of the machine's own
// but never over its tests. It returns those of the agent's changes that came along.
func (p *parcel) deliver(ctx context.Context, e *examiner, agents changes) (changes, error) {
	replaced := slices.DeleteFunc(p.folders, func(dir string) bool { return within(e.Inside, dir) || e.isRenewed(dir) })
	files := slices.DeleteFunc(p.files, func(f sandbox.File) bool { return f.Path == "/" || e.isRenewed(f.Path) })
	changed := changes{}
	for _, f := range files {
		if stamp, ok := agents[f.Path]; ok {
			changed[f.Path] = stamp
		}
	}
	for name, stamp := range agents {
		if stamp == "" && withinAny(name, replaced) {
			changed[name] = ""
		}
	}
	if err := e.machine.Remove(ctx, replaced); err != nil {
		return nil, err
	}
	return changed, e.machine.Put(ctx, openTo(e.user, files))
}
