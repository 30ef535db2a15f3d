package link

import "strings"

// An Op begins every call.
type Op int64

// Each comment gives what follows the Op, and then the guest's answer. That begins
// with a Status unless one is named, and has no more if it is a failure.
const (
	OpHello   Op = iota + 1 // Hello; Welcome. It comes first, once.
	OpStart                 // Command; the exit code, when there is one
	OpStop                  // nothing, but EOF cuts the grace short; nothing
	OpBusy                  // nothing; 1 or 0
	OpListen                // nothing; a port of the loopback
	OpAccept                // the port; a connection, both ways, when there is one
	OpCopyIn                // each Entry with content, and an empty Entry; nothing
	OpPut                   // likewise
	OpCopyOut               // a list of one folder, and Skips; each Entry, with content if regular, an empty Entry, the Status
	OpGet                   // likewise, with any number of paths
	OpRemove                // the paths; nothing
	OpSurvey                // the folder and the patterns; each path with its stamp, and an empty pair
	OpRenew                 // the user and the folders; 1 if they are shielded, or 0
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
