package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"agentbench/internal/sandbox/files"
)

// maxTable bounds /etc/passwd and /etc/group, which an agent may have written.
const maxTable = 16 << 20

// An account is whom a command runs as.
type account struct {
	files.Owner
	groups []uint32
	home   string
}

// A table has the fields of each line of /etc/passwd or /etc/group.
type table [][]string

// Columns that both tables have, and then those of each.
const (
	nameColumn, idColumn    = 0, 2
	groupColumn, homeColumn = 3, 5
	membersColumn           = 3
)

// lookUp reads the tables each time, since a command may have added a user.
func lookUp(user string) (account, error) {
	return resolve(user, parseTable(readTable("/etc/passwd"), homeColumn), parseTable(readTable("/etc/group"), membersColumn))
}

// resolve reads "user" or "user:group" as Docker does: a number needs no entry,
// and naming a group leaves out the user's others.
func resolve(spec string, users, groups table) (account, error) {
	user, group, _ := strings.Cut(spec, ":")
	uid, row, ok := users.find(cmp.Or(user, "0"))
	if !ok {
		return account{}, unknownError{"user", user, "/etc/passwd"}
	}
	a := account{Owner: files.Owner{UID: uid}, home: "/"}
	if uid == 0 {
		a.home = "/root"
	}
	if row != nil {
		a.GID, _ = parseID(row[groupColumn])
		a.home = cmp.Or(row[homeColumn], a.home)
	}
	if group != "" {
		if a.GID, _, ok = groups.find(group); !ok {
			return account{}, unknownError{"group", group, "/etc/group"}
		}
	} else if row != nil {
		a.groups = groups.withMember(row[nameColumn])
	}
	return a, nil
}

type unknownError struct{ kind, name, file string }

func (e unknownError) Error() string {
	return fmt.Sprintf("the image's %s has no %s %q: add it in the Dockerfile, or give a number", e.file, e.kind, e.name)
}

func (unknownError) Unwrap() error { return fs.ErrNotExist }

// find returns the number that a name or number stands for, and its row if it has one.
func (t table) find(name string) (id int, row []string, ok bool) {
	number, isNumber := parseID(name)
	for _, row := range t {
		if id, _ := parseID(row[idColumn]); isNumber && id == number || !isNumber && row[nameColumn] == name {
			return id, row, true
		}
	}
	return number, nil, isNumber || name == "root"
}

func (t table) withMember(user string) (ids []uint32) {
	for _, row := range t {
		if slices.Contains(strings.Split(row[membersColumn], ","), user) {
			id, _ := parseID(row[idColumn])
			ids = append(ids, uint32(id))
		}
	}
	return ids
}

func parseID(s string) (int, bool) {
	id, err := strconv.ParseUint(s, 10, 31)
	if err != nil {
		return 0, false
	}
	return int(id), true
}

// parseTable keeps the lines that have a number and reach lastColumn.
func parseTable(text string, lastColumn int) (t table) {
	for line := range strings.Lines(text) {
		row := strings.Split(strings.TrimSpace(line), ":")
		if len(row) <= lastColumn || strings.HasPrefix(line, "#") {
			continue
		}
		if _, ok := parseID(row[idColumn]); ok {
			t = append(t, row)
		}
	}
	return t
}

// readTable takes anything but a regular file as empty.
func readTable(name string) string {
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(f, min(info.Size(), maxTable)))
	return string(data)
}

// credential is what a command needs to become the account.
func (a account) credential() *syscall.Credential {
	// A user namespace may forbid setgroups, even to root.
	policy, _ := os.ReadFile("/proc/self/setgroups")
	return &syscall.Credential{Uid: uint32(a.UID), Gid: uint32(a.GID), Groups: a.groups, NoSetGroups: string(policy) == "deny\n"}
}
