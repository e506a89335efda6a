//go:build !noasm

#include "textflag.h"

// ROW adds the value at row times the row of b in V16-V19 to four sums, and steps along a.
#define ROW(row, x, s0, s1, s2, s3) \
	VLD1R (row), [x.S4]       \
	ADD   R6, row             \
	VFMLA V16.S4, x.S4, s0.S4 \
	VFMLA V17.S4, x.S4, s1.S4 \
	VFMLA V18.S4, x.S4, s2.S4 \
	VFMLA V19.S4, x.S4, s3.S4

// func tile4x16NEON(c, a, b *float32, k, ldc, aRow, aStep, ldb int)
TEXT ·tile4x16NEON(SB), NOSPLIT, $0-64
	MOVD c+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD k+24(FP), R3
	MOVD ldc+32(FP), R4
	MOVD aRow+40(FP), R5
	MOVD aStep+48(FP), R6
	MOVD ldb+56(FP), R7
	LSL  $2, R6
	LSL  $2, R7
	ADD  R4<<2, R0, R8
	ADD  R4<<2, R8, R9
	ADD  R4<<2, R9, R10
	ADD  R5<<2, R1, R11
	ADD  R5<<2, R11, R12
	ADD  R5<<2, R12, R13
	VLD1 (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1 (R8), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1 (R9), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1 (R10), [V12.S4, V13.S4, V14.S4, V15.S4]

loop:
	VLD1 (R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	ADD  R7, R2
	ROW(R1, V20, V0, V1, V2, V3)
	ROW(R11, V21, V4, V5, V6, V7)
	ROW(R12, V22, V8, V9, V10, V11)
	ROW(R13, V23, V12, V13, V14, V15)
	SUB  $1, R3
	CBNZ R3, loop
	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R0)
	VST1 [V4.S4, V5.S4, V6.S4, V7.S4], (R8)
	VST1 [V8.S4, V9.S4, V10.S4, V11.S4], (R9)
	VST1 [V12.S4, V13.S4, V14.S4, V15.S4], (R10)
	RET

// func tile1x16NEON(c, a, b *float32, k, aStep, ldb int)
TEXT ·tile1x16NEON(SB), NOSPLIT, $0-48
	MOVD c+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD k+24(FP), R3
	MOVD aStep+32(FP), R6
	MOVD ldb+40(FP), R7
	LSL  $2, R6
	VLD1 (R0), [V0.S4, V1.S4, V2.S4, V3.S4]

loop:
	VLD1 (R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	ADD  R7<<2, R2
	ROW(R1, V20, V0, V1, V2, V3)
	SUB  $1, R3
	CBNZ R3, loop
	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R0)
	RET

// func tile1x4NEON(c, a, b *float32, k, aStep, ldb int)
TEXT ·tile1x4NEON(SB), NOSPLIT, $0-48
	MOVD c+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD k+24(FP), R3
	MOVD aStep+32(FP), R6
	MOVD ldb+40(FP), R7
	VLD1 (R0), [V0.S4]

loop:
	VLD1  (R2), [V16.S4]
	VLD1R (R1), [V20.S4]
	ADD   R7<<2, R2
	ADD   R6<<2, R1
	VFMLA V16.S4, V20.S4, V0.S4
	SUB   $1, R3
	CBNZ  R3, loop
	VST1  [V0.S4], (R0)
	RET
