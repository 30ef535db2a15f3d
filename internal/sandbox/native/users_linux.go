package native

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/files"
	"agentbench/internal/sandbox/local"
)

// maxTableBytes bounds what is read of /etc/passwd and /etc/group, which an agent can write.
const maxTableBytes = 16 << 20

// An account is a user of a sandbox. The zero value is the harness's own, who stands for root.
type account struct {
	ids  []uint32 // as in wire.Command
	home string
}

func (m siteMachine) Identify(ctx context.Context, user string) ([]uint32, error) {
	if user == "" {
		return m.site.ids, nil
	}
	account, err := m.site.lookUp(ctx, user)
	return account.ids, err
}

// belongTo makes user the one who owns the staging folder and runs commands.
func (s *site) belongTo(ctx context.Context, user string) (account, error) {
	account, err := s.lookUp(ctx, user)
	owner := local.Owner(account.ids)
	if err != nil || owner == nil {
		return account, err
	}
	s.ids = account.ids
	scratch, staging := s.Staging()
	return account, scratch.Lchown(staging, owner.UID, owner.GID)
}

// lookUp finds a name or uid, with perhaps ":group", in the sandbox's own tables.
func (s *site) lookUp(ctx context.Context, user string) (account, error) {
	if err := CheckUser(user); err != nil || isRoot(user) {
		return account{}, err
	}
	tables := map[string]table{}
	err := s.withTree(ctx, func(tree files.Tree) error {
		return tree.Get(ctx, []string{"/etc/passwd", "/etc/group"}, func(e sandbox.Entry) (err error) {
			if e.Content != nil {
				tables[e.Path], err = readTable(e.Content)
			}
			return err
		})
	})
	if err != nil {
		return account{}, err
	}
	return findAccount(user, tables["/etc/passwd"], tables["/etc/group"])
}

// A table is the rows of /etc/passwd or /etc/group that have a name and an id.
type table []row

type row struct {
	name string
	id   uint32
	rest []string
}

func readTable(r io.Reader) (rows table, err error) {
	data, err := io.ReadAll(io.LimitReader(r, maxTableBytes))
	for line := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) < 4 {
			continue
		}
		if id, ok := parseID(fields[2]); ok {
			rows = append(rows, row{fields[0], id, fields[3:]})
		}
	}
	return rows, err
}

// parseID refuses -1, which the kernel takes for "leave it as it is".
func parseID(s string) (uint32, bool) {
	id, err := strconv.ParseUint(s, 10, 32)
	return uint32(id), err == nil && id != math.MaxUint32
}

// find accepts a number that has no row.
func (t table) find(nameOrID string) (row, bool) {
	id, isNumber := parseID(nameOrID)
	for _, r := range t {
		if isNumber && r.id == id || !isNumber && r.name == nameOrID {
			return r, true
		}
	}
	return row{id: id}, isNumber
}

func findAccount(user string, passwd, groups table) (account, error) {
	name, groupName, _ := strings.Cut(user, ":")
	entry, known := passwd.find(cmp.Or(name, "0"))
	if !known {
		return account{}, unknownAccount("user", name)
	}
	found := account{ids: []uint32{entry.id, 0}, home: "/"}
	if len(entry.rest) >= 3 { // the group, a comment and the home
		found.ids[1], _ = parseID(entry.rest[0])
		found.home = cmp.Or(entry.rest[2], "/")
	}
	if groupName != "" {
		group, known := groups.find(groupName)
		if !known {
			return account{}, unknownAccount("group", groupName)
		}
		found.ids[1] = group.id
		return found, nil
	}
	for _, group := range groups {
		if entry.name != "" && slices.Contains(strings.Split(group.rest[0], ","), entry.name) {
			found.ids = append(found.ids, group.id)
		}
	}
	return found, nil
}

func unknownAccount(kind, name string) error {
	return fmt.Errorf("%w as %s %q, which the sandbox does not have; add it in the Dockerfile or, if it comes with the base image, %s",
		sandbox.ErrCannotStart, kind, name, useDocker)
}
