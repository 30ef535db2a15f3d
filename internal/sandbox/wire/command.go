package wire

import (
	"io"
	"strconv"
	"strings"
)

// defaultPath is searched when a Command's environment has no PATH.
const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// A Command is a program to start.
type Command struct {
	Args []string
	Dir  string
	Env  []string
	// IDs are a user, its group and any further groups. If nil, they are the helper's.
	IDs []uint32
}

// Write sends the Command to a helper.
func (c Command) Write(w io.Writer) error {
	var ids []string
	for _, id := range c.IDs {
		ids = append(ids, strconv.FormatUint(uint64(id), 10))
	}
	return WriteLists(w, c.Args, []string{c.Dir}, c.Env, ids)
}

// ReadCommand receives what Write sent.
func ReadCommand(r io.Reader) (Command, error) {
	var c Command
	var dir, ids []string
	err := ReadLists(r, &c.Args, &dir, &c.Env, &ids)
	c.Dir = strings.Join(dir, "")
	for _, text := range ids {
		id, _ := strconv.ParseUint(text, 10, 32) // Write made it
		c.IDs = append(c.IDs, uint32(id))
	}
	return c, err
}

// Candidates lists the files that Args[0] may mean on Unix, in the order to
// try them. Relative ones start from Dir.
func (c Command) Candidates() []string {
	name := c.Args[0]
	if strings.Contains(name, "/") {
		return []string{name}
	}
	search := defaultPath
	for _, variable := range c.Env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	var files []string
	for dir := range strings.SplitSeq(search, ":") {
		if dir == "" {
			dir = "."
		}
		files = append(files, dir+"/"+name)
	}
	return files
}
