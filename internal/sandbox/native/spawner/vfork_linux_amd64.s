#include "textflag.h"

#define SYS_VFORK 58

// func vfork() (result uintptr)
TEXT ·vfork(SB), NOSPLIT|NOFRAME, $0-8
	POPQ  R12 // the child's calls would overwrite the return address
	MOVL  $SYS_VFORK, AX
	SYSCALL
	PUSHQ R12
	MOVQ  AX, result+0(FP)
	RET
