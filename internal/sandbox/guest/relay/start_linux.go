package main

import (
	"errors"
	"io"
	"os"
	"path"
	"syscall"

	"agentbench/internal/sandbox/guest/link"
	"agentbench/internal/sandbox/wire"
)

func (s *server) start(session *link.Session, call *link.Stream) error {
	var cmd link.Command
	if err := link.Receive(call, &cmd); err != nil {
		return err
	}
	exit, err := s.launch(session, cmd)
	if err != nil {
		return err
	}
	if err := succeed(call); err != nil {
		return err
	}
	code := <-exit
	return link.Send(call, link.Fields{&code})
}

func (s *server) launch(session *link.Session, cmd link.Command) (exit <-chan int64, err error) {
	user := s.user
	if cmd.User != "" {
		if user, err = lookUp(cmd.User); err != nil {
			return nil, link.Blaming(link.BadUser, err)
		}
	}
	if err := checkDir(cmd.Dir); err != nil {
		return nil, link.Blaming(link.BadDir, err)
	}
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	pipes, err := newPipes(cmd.Stdio, user)
	if err != nil {
		return nil, err
	}
	defer closeAll(pipes.inner)
	attributes := &syscall.ProcAttr{
		Dir: cmd.Dir, Env: cmd.Env,
		Files: []uintptr{pipes.inner[0].Fd(), pipes.inner[1].Fd(), pipes.inner[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true, Credential: user.credential()},
	}
	s.oom.raisedDuring(func() {
		exit, err = s.family.add(user.UID, func() (int, error) { return forkFirst(cmd, attributes) })
	})
	if err != nil {
		closeAll(pipes.outer)
		return nil, link.Blaming(link.BadProgram, err)
	}
	pipes.pump(session, cmd.Stdio, &s.outputs)
	return exit, nil
}

func checkDir(dir string) error {
	var stat syscall.Stat_t
	return syscall.Stat(dir+"/.", &stat)
}

// forkFirst starts the first program on the PATH that can be run, as execvp does.
func forkFirst(cmd link.Command, attributes *syscall.ProcAttr) (int, error) {
	var failure error = syscall.ENOENT
	candidates := wire.Command{Args: cmd.Args, Env: cmd.Env}.Candidates()
	for _, program := range candidates {
		if len(candidates) > 1 && isMissing(cmd.Dir, program) {
			continue // spares a fork
		}
		pid, err := syscall.ForkExec(program, cmd.Args, attributes)
		switch {
		case errors.Is(err, syscall.EACCES):
			failure = err
		case !errors.Is(err, syscall.ENOENT) && !errors.Is(err, syscall.ENOTDIR):
			return pid, err
		}
	}
	return 0, failure
}

func isMissing(dir, program string) bool {
	if !path.IsAbs(program) {
		program = dir + "/" + program
	}
	_, err := os.Stat(program)
	return err != nil
}

func (s *server) stop(call *link.Stream) error {
	hurry := make(chan struct{})
	go func() {
		defer close(hurry)
		_, _ = io.Copy(io.Discard, call) // only its end matters
	}()
	s.lifecycle.Lock()
	err := s.family.stop(hurry)
	s.outputs.finish()
	s.lifecycle.Unlock()
	if err != nil {
		return err
	}
	return succeed(call)
}
