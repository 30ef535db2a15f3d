// Package wire is what the harness says to the helper processes that start
// and watch an agent's commands. Helpers run from a package's init, so this
// package imports little, and lets them begin before the rest of the program.
package wire

import (
	"encoding/binary"
	"io"
	"strings"
)

// WriteLists sends lists of strings byte for byte, which JSON would not.
// No string may hold a NUL.
func WriteLists(w io.Writer, lists ...[]string) error {
	message := make([]byte, 4, 512)
	for _, list := range lists {
		message = binary.NativeEndian.AppendUint32(message, uint32(len(list)))
		for _, s := range list {
			message = append(append(message, s...), 0)
		}
	}
	binary.NativeEndian.PutUint32(message, uint32(len(message)-4))
	_, err := w.Write(message)
	return err
}

// ReadLists receives what WriteLists sent, and reads no further.
func ReadLists(r io.Reader, lists ...*[]string) error {
	var size [4]byte
	if _, err := io.ReadFull(r, size[:]); err != nil {
		return err
	}
	message := make([]byte, binary.NativeEndian.Uint32(size[:]))
	if _, err := io.ReadFull(r, message); err != nil {
		return err
	}
	rest := string(message)
	for _, list := range lists {
		if len(rest) < 4 {
			return io.ErrUnexpectedEOF
		}
		*list = make([]string, binary.NativeEndian.Uint32([]byte(rest[:4])))
		rest = rest[4:]
		for i := range *list {
			(*list)[i], rest, _ = strings.Cut(rest, "\x00")
		}
	}
	return nil
}
