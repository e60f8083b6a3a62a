#include "textflag.h"

TEXT ·start(SB), NOSPLIT, $0-24
	MOVQ addresses_base+0(FP), SI
	MOVQ addresses_len+8(FP), CX

next:
	DECQ       CX
	JL         done
	MOVQ       (SI)(CX*8), AX
	PREFETCHT0 (AX)
	JMP        next

done:
	RET
