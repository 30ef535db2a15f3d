package main

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

type process struct{ pid, parent, group int }

// descendants lists the processes below the guest, parents first.
func descendants() []process {
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if p, ok := readProcess(entry.Name()); ok {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
		delete(children, found[i].pid) // a reused pid could make a loop
	}
	return found
}

func readProcess(name string) (p process, ok bool) {
	pid, err := strconv.Atoi(name)
	if err != nil || pid == os.Getpid() {
		return p, false
	}
	// The line is "pid (name) state parent group ...", and the name may hold anything.
	stat, _ := os.ReadFile("/proc/" + name + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 3 {
		return p, false
	}
	p.pid = pid
	p.parent, _ = strconv.Atoi(fields[1])
	p.group, _ = strconv.Atoi(fields[2])
	return p, true
}

// status returns the words of each line of a process's status, by the line's
// name. It is empty for a process that has gone.
func (p process) status() map[string][]string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/status")
	status := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		name, words, _ := strings.Cut(line, ":")
		status[name] = strings.Fields(words)
	}
	return status
}
