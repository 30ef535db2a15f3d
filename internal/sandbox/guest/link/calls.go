package link

import "strings"

// An Op begins every call. Each one's comment gives what follows from the
// harness, then from the guest. Unless it says otherwise, the guest's part
// begins with a Status, and has no more if that is a failure.
type Op int64

const (
	// OpHello comes first, once. Hello; Welcome.
	OpHello Op = iota + 1
	// OpStart: Command; the exit code, when there is one.
	OpStart
	// OpStop: nothing, but an EOF cuts the grace short; nothing.
	OpStop
	// OpBusy: nothing; 1 or 0.
	OpBusy
	// OpListen: nothing; a port of the loopback.
	OpListen
	// OpAccept waits for a connection, which the stream then carries. The port; nothing.
	OpAccept
	// OpCopyIn: each Entry with its content, and an empty Entry; nothing.
	OpCopyIn
	// OpPut is as OpCopyIn.
	OpPut
	// OpCopyOut: a list of one folder, and any Skips; each Entry, with content
	// if it is a regular file, an empty Entry, and only then the Status.
	OpCopyOut
	// OpGet is as OpCopyOut, with any number of paths.
	OpGet
	// OpRemove: the paths; nothing.
	OpRemove
	// OpSurvey: the folder and the patterns; each path and its stamp, and an empty pair.
	OpSurvey
	// OpRenew: the user and the folders; 1 if they are shielded, or 0.
	OpRenew
)

// Fields implements Message.
func (o *Op) Fields() Fields { return Fields{(*int64)(o)} }

// Hello says how to set the container up.
type Hello struct {
	User, RunDir string
	// Kept are mounts of the host.
	Kept []string
}

// Fields implements Message.
func (h *Hello) Fields() Fields { return Fields{&h.User, &h.RunDir, &h.Kept} }

// Welcome tells of the image.
type Welcome struct {
	WorkDir string
	Env     []string
}

// Fields implements Message.
func (w *Welcome) Fields() Fields { return Fields{&w.WorkDir, &w.Env} }

// A Command is a program to start.
type Command struct {
	Args, Env []string
	Dir, User string
	// Stdio gives the side streams by descriptor; 0 is the null device.
	Stdio [3]int64
}

// Fields implements Message.
func (c *Command) Fields() Fields {
	return Fields{&c.Args, &c.Env, &c.Dir, &c.User, &c.Stdio[0], &c.Stdio[1], &c.Stdio[2]}
}

// An Entry is a file on its way in or out. One whose Origin is 0 ends a list.
type Entry struct {
	// Origin counts from 1, and says which of the paths asked for it was found under.
	Origin       int64
	Path, Target string
	Mode, Size   int64
}

// Fields implements Message.
func (e *Entry) Fields() Fields { return Fields{&e.Origin, &e.Path, &e.Target, &e.Mode, &e.Size} }

// A Skip says that the rest of a file or folder is not wanted. The guest sends
// ahead, to spare a round trip for each file, so some of it may still arrive.
type Skip struct {
	Origin int64
	Path   string
}

// Fields implements Message.
func (s *Skip) Fields() Fields { return Fields{&s.Origin, &s.Path} }

// Covers reports whether e is what is skipped, or is below it.
func (s Skip) Covers(e Entry) bool {
	rest, found := strings.CutPrefix(e.Path, s.Path)
	return s.Origin == e.Origin && found && (rest == "" || rest[0] == '/')
}
