//go:build !noasm

#include "textflag.h"

// Go's assembler lacks these instructions. Their operands are register numbers: d = n OP m.
#define THREE(code, d, n, m) WORD $(code | (m)<<16 | (n)<<5 | (d))
#define SDOT(d, n, m)  THREE(0x4e809400, d, n, m)
#define FMUL4(d, n, m) THREE(0x6e20dc00, d, n, m)
#define FSUB4(d, n, m) THREE(0x4ea0d400, d, n, m)
#define FMAX4(d, n, m) THREE(0x4e20f400, d, n, m)
#define FMIN4(d, n, m) THREE(0x4ea0f400, d, n, m)
#define FMLA4(d, n, m) THREE(0x4e20cc00, d, n, m)
#define FABS4(d, n)    THREE(0x4ea0f800, d, n, 0)
#define SCVTF4(d, n)   THREE(0x4e21d800, d, n, 0)
#define FCVTNS4(d, n)  THREE(0x4e21a800, d, n, 0)
#define FMAXV4(d, n)   THREE(0x6e30f800, d, n, 0)
#define FMINV4(d, n)   THREE(0x6eb0f800, d, n, 0)

#define CLEAR(a, b, c, d) \
	VEOR a.B16, a.B16, a.B16 \
	VEOR b.B16, b.B16, b.B16 \
	VEOR c.B16, c.B16, c.B16 \
	VEOR d.B16, d.B16, d.B16

// BEGIN takes the arguments of an int8Tile: the rows of a are at R8-R11, and the sums in V0-V15.
#define BEGIN \
	MOVD c+0(FP), R0       \
	MOVD base+8(FP), R1    \
	MOVD columns+16(FP), R2 \
	MOVD scales+24(FP), R3 \
	MOVD a+32(FP), R8      \
	MOVD w+40(FP), R4      \
	MOVD steps+56(FP), R5  \
	MOVD lda+64(FP), R12   \
	MOVD ldc+72(FP), R6    \
	MOVD ldBase+80(FP), R7 \
	ADD  R12, R8, R9       \
	ADD  R12, R9, R10      \
	ADD  R12, R10, R11     \
	CLEAR(V0, V1, V2, V3)  \
	CLEAR(V4, V5, V6, V7)  \
	CLEAR(V8, V9, V10, V11) \
	CLEAR(V12, V13, V14, V15)

// WEIGHTS loads a step of sixteen columns into V16-V19.
#define WEIGHTS \
	VLD1 (R4), [V16.B16, V17.B16, V18.B16, V19.B16] \
	ADD  $256, R4 \
	SUB  $1, R5

// ROW adds the products of a row's next four bytes to the four sums from s on.
#define ROW(row, x, xNumber, s) \
	VLD1R.P 4(row), [x.S4] \
	SDOT(s, 16, xNumber)   \
	SDOT(s+1, 17, xNumber) \
	SDOT(s+2, 18, xNumber) \
	SDOT(s+3, 19, xNumber)

// COLUMNS loads the columns' scales into V16-V19, and their sums into V20-V23.
#define COLUMNS \
	VLD1 (R2), [V16.S4, V17.S4, V18.S4, V19.S4] \
	ADD  $256, R2 \
	VLD1 (R2), [V20.S4, V21.S4, V22.S4, V23.S4]

#define SCALE(s, j) \
	SCVTF4(s+j, s+j)     \
	FMUL4(s+j, s+j, 16+j) \
	FMLA4(24+j, 20+j, 29) \
	FMLA4(24+j, s+j, 28)

// STORE finishes the row whose sums start at s.
#define STORE(s) \
	VLD1R.P 4(R3), [V28.S4] \
	VLD1R.P 4(R3), [V29.S4] \
	VLD1 (R1), [V24.S4, V25.S4, V26.S4, V27.S4] \
	SCALE(s, 0) \
	SCALE(s, 1) \
	SCALE(s, 2) \
	SCALE(s, 3) \
	VST1 [V24.S4, V25.S4, V26.S4, V27.S4], (R0) \
	ADD  R6<<2, R0 \
	ADD  R7<<2, R1

TEXT ·int8Tile1NEON(SB), NOSPLIT, $0-88
	BEGIN

loop:
	WEIGHTS
	ROW(R8, V20, 20, 0)
	CBNZ R5, loop
	COLUMNS
	STORE(0)
	RET

TEXT ·int8Tile2NEON(SB), NOSPLIT, $0-88
	BEGIN

loop:
	WEIGHTS
	ROW(R8, V20, 20, 0)
	ROW(R9, V21, 21, 4)
	CBNZ R5, loop
	COLUMNS
	STORE(0)
	STORE(4)
	RET

TEXT ·int8Tile3NEON(SB), NOSPLIT, $0-88
	BEGIN

loop:
	WEIGHTS
	ROW(R8, V20, 20, 0)
	ROW(R9, V21, 21, 4)
	ROW(R10, V22, 22, 8)
	CBNZ R5, loop
	COLUMNS
	STORE(0)
	STORE(4)
	STORE(8)
	RET

TEXT ·int8Tile4NEON(SB), NOSPLIT, $0-88
	BEGIN

loop:
	WEIGHTS
	ROW(R8, V20, 20, 0)
	ROW(R9, V21, 21, 4)
	ROW(R10, V22, 22, 8)
	ROW(R11, V23, 23, 12)
	CBNZ R5, loop
	COLUMNS
	STORE(0)
	STORE(4)
	STORE(8)
	STORE(12)
	RET

// func round8NEON(dst []byte, x []float32, a, b float32)
TEXT ·round8NEON(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R2
	MOVD  x_base+24(FP), R1
	FMOVS a+48(FP), F4
	FMOVS b+52(FP), F5
	VDUP  V4.S[0], V4.S4
	VDUP  V5.S[0], V5.S4

loop:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	VMOV   V5.B16, V2.B16
	VMOV   V5.B16, V3.B16
	FMLA4(2, 0, 4)
	FMLA4(3, 1, 4)
	FCVTNS4(2, 2)
	FCVTNS4(3, 3)
	VUZP1  V3.H8, V2.H8, V2.H8
	VUZP1  V2.B16, V2.B16, V2.B16
	VST1.P [V2.B8], 8(R0)
	SUB    $8, R2
	CBNZ   R2, loop
	RET

// func extremesNEON(x []float32) (low, high float32)
TEXT ·extremesNEON(SB), NOSPLIT, $0-32
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R1
	VLD1 (R0), [V2.S4]
	VMOV V2.B16, V3.B16

loop:
	VLD1.P 32(R0), [V0.S4, V1.S4]
	FMIN4(4, 0, 1)
	FMAX4(5, 0, 1)
	FMIN4(2, 2, 4)
	FMAX4(3, 3, 5)
	SUB    $8, R1
	CBNZ   R1, loop
	FMINV4(2, 2)
	FMAXV4(3, 3)
	FMOVS  F2, low+24(FP)
	FMOVS  F3, high+28(FP)
	RET

// TERM loads the next term of the polynomial.
#define TERM(v) \
	VLD1 (R3), [v.S4] \
	ADD  $64, R3

// HORNER takes the sum in one of V2 and V3 to the other: term + sum*z, with z in V1.
#define HORNER(term, to, toNumber, fromNumber) \
	VMOV term.B16, to.B16 \
	FMLA4(toNumber, fromNumber, 1)

#define TWO(higher, lower) \
	HORNER(higher, V3, 3, 2) \
	HORNER(lower, V2, 2, 3)

// func geluNEON(dst, x []float32, terms *float32)
TEXT ·geluNEON(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R2
	MOVD  x_base+24(FP), R1
	MOVD  terms+48(FP), R3
	TERM(V16)
	TERM(V17)
	TERM(V18)
	TERM(V19)
	TERM(V20)
	TERM(V21)
	TERM(V22)
	TERM(V23)
	TERM(V24)
	TERM(V25)
	TERM(V26)
	TERM(V27)
	TERM(V28)
	TERM(V29)
	FMOVS $5.0, F4 // geluRange
	FMOVS $0.4, F5 // 2 / geluRange
	FMOVS $-1.0, F6
	VDUP  V4.S[0], V4.S4
	VDUP  V5.S[0], V5.S4
	VDUP  V6.S[0], V6.S4
	VEOR  V7.B16, V7.B16, V7.B16

loop:
	VLD1.P 16(R1), [V0.S4]
	FABS4(2, 0)
	FMIN4(2, 2, 4)
	VMOV   V6.B16, V1.B16
	FMLA4(1, 2, 5)
	HORNER(V28, V2, 2, 29)
	TWO(V27, V26)
	TWO(V25, V24)
	TWO(V23, V22)
	TWO(V21, V20)
	TWO(V19, V18)
	TWO(V17, V16)
	FMAX4(0, 0, 7)
	FSUB4(0, 0, 2)
	VST1.P [V0.S4], 16(R0)
	SUB    $4, R2
	CBNZ   R2, loop
	RET
