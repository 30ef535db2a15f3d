package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"agentbench/internal/sandbox/files"
	"agentbench/internal/sandbox/guest/link"
)

const (
	// logsDir is the harness's own, so it may be taken from the agent to shield what is in it.
	logsDir = "/logs"
	// removeAttempts allows for a process that is filling the folder meanwhile.
	removeAttempts = 20
)

func (s *server) renew(call *link.Stream) error {
	var user string
	var dirs []string
	if err := link.Receive(call, link.Fields{&user, &dirs}); err != nil {
		return err
	}
	owner, err := lookUp(user)
	if err != nil {
		return err
	}
	s.lifecycle.Lock() // so that nothing starts after the look at what is running
	defer s.lifecycle.Unlock()
	shielded, err := s.renewFor(owner, dirs)
	if err != nil {
		return err
	}
	return succeed(call, flag(shielded))
}

func (s *server) renewFor(owner account, dirs []string) (shielded bool, err error) {
	busy := s.family.isBusy()
	users := s.runningUsers()
	guarded := busy && len(users) > 0 && !users[0] && !users[owner.UID]
	mode := fs.FileMode(0o755)
	if guarded {
		mode = 0o700
	}
	shielded = guarded || !busy
	for _, dir := range dirs {
		if guarded && strings.HasPrefix(path.Clean(dir), logsDir+"/") {
			if err := s.tree.Write(files.File{Path: logsDir, Mode: fs.ModeDir}, nil, &files.Owner{}); err != nil {
				return false, err
			}
		}
		if err := s.makeAnew(dir, mode, owner); err != nil {
			return false, err
		}
		if guarded && canMove(users, dir) {
			shielded = false
		}
	}
	return shielded, nil
}

// makeAnew replaces dir by an empty folder. One that is a mount is only emptied.
func (s *server) makeAnew(dir string, mode fs.FileMode, owner account) (err error) {
	for range removeAttempts {
		if err = s.tree.Remove(context.Background(), []string{dir}); !errors.Is(err, syscall.ENOTEMPTY) {
			break
		}
	}
	if err != nil && !errors.Is(err, syscall.EBUSY) {
		return err
	}
	if err := s.tree.Write(files.File{Path: dir, Mode: fs.ModeDir | mode}, nil, &owner.Owner); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return &fs.PathError{Op: "empty", Path: dir, Err: syscall.ENOTEMPTY}
	}
	return nil
}

// runningUsers returns each uid that a running process has or can take on.
func (s *server) runningUsers() map[int]bool {
	users := map[int]bool{}
	// A process that forks and exits fast enough is missed by any listing.
	if s.family.mayRunAs(s.user.UID) {
		users[s.user.UID] = true
	}
	sudo := hasSudo()
	for _, p := range descendants() {
		status := p.status()
		for _, word := range status["Uid"] {
			uid, _ := parseID(word) // root, if in doubt
			users[uid] = true
		}
		hasCapability := strings.Trim(strings.Join(status["CapPrm"], ""), "0") != ""
		if hasCapability || sudo && !slices.Contains(status["NoNewPrivs"], "1") {
			users[0] = true
		}
	}
	return users
}

// hasSudo reports whether the image has a program whose purpose is to make a
// user root, perhaps with no password. Its rules are not read.
func hasSudo() bool {
	for _, dir := range []string{"/bin", "/usr/bin", "/usr/local/bin"} {
		for _, name := range []string{"sudo", "doas"} {
			if info, err := os.Stat(dir + "/" + name); err == nil && info.Mode()&fs.ModeSetuid != 0 {
				return true
			}
		}
	}
	return false
}

// canMove reports whether one of users may be able to rename dir or a parent of it.
func canMove(users map[int]bool, dir string) bool {
	for dir = path.Clean(dir); dir != "/"; {
		dir = path.Dir(dir)
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() || users[int(info.Sys().(*syscall.Stat_t).Uid)] {
			return true
		}
		if info.Mode()&0o022 != 0 && info.Mode()&fs.ModeSticky == 0 {
			return true
		}
	}
	return false
}
