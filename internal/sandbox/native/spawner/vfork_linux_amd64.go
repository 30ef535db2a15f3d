package spawner

// vfork returns the child's id, 0 in the child, or a negated errno. It copies
// no memory: the child borrows the caller's until it execs or exits.
func vfork() (result uintptr)
