package main

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

const (
	passwd = "# users\r\nroot:x:0:0::/root:/bin/sh\r\nbroken\n+::::::\nada:x:1000:100::/home/ada:/bin/sh\nhomeless:x:7:7:::"
	group  = "users:x:100:\nstaff:x:50:bob,ada\r\nadam:x:51:adam\n"
)

func TestResolve(t *testing.T) {
	users, groups := parseTable(passwd, homeColumn), parseTable(group, membersColumn)
	for spec, want := range map[string]string{
		"":          "{{0 0} [] /root}",
		"ada":       "{{1000 100} [50] /home/ada}",
		"1000":      "{{1000 100} [50] /home/ada}",
		"ada:staff": "{{1000 50} [] /home/ada}",
		"ada:9":     "{{1000 9} [] /home/ada}",
		":staff":    "{{0 50} [] /root}",
		"homeless":  "{{7 7} [] /}",
		"4242":      "{{4242 0} [] /}",
	} {
		if got, err := resolve(spec, users, groups); err != nil || fmt.Sprint(got) != want {
			t.Errorf("resolve(%q) = %v, %v, want %s", spec, got, err, want)
		}
	}
	// None of these may pass for root.
	for _, spec := range []string{"bob", "broken", "+", "-1", "4294967296", "ada:nobody"} {
		if got, err := resolve(spec, users, groups); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("resolve(%q) = %v, %v", spec, got, err)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add("ada:staff", passwd, group)
	f.Fuzz(func(t *testing.T, spec, users, groups string) {
		got, err := resolve(spec, parseTable(users, homeColumn), parseTable(groups, membersColumn))
		if err == nil && (got.UID < 0 || got.GID < 0 || got.home == "") {
			t.Errorf("resolve = %v", got)
		}
	})
}
