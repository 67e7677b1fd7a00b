/* Data, expressions, symbols and macros,
   as people write them. */
	.equ SIZE, 4 * (1 + 2)
	COUNT = 0

	.macro push register, offset=-8
	sd \register, \offset(sp)	# a comment; with a semicolon
	.endm

	.macro countdown from
	.if \from > 0
	li a0, \from
	countdown \from-1
	.elseif \from == 0
.Ldone\@: j .Ldone\@
	.else
	this is never read
	.endif
	.endm

	.macro labelled name value
\name\()_word: .word \value
	.endm

	.section .rodata
message: .ascii "tab\t, quote\" # not a comment; \\ \101\x42\0", "日本語"
	.set LENGTH, . - message
	.asciz "one", "two"
	.string "adjacent" " strings"
	.byte 'a', '\n', ',', '#', -128, 255, 0b101, 017, 0XFF
	.balign 4, 0xee
	.half -1, 0x1234; .short SIZE; .2byte 1
	.p2align 3
	.p2align 4,,4
	.float 1.5, -0.1, 1e10
	.double 3.141592653589793, -2e-310
	.word 1 + 2 * 3, 1 | 2 + 4, 6 & 3 << 1, -7 / 2, -7 % 3, ~0, !5, !0, 1 < 2, 1 && 2, 1 + 1 == 2
	.dword -1 >> 60, 0xffffffffffffffff, 5 ^ 1 - 1
	labelled first 11
	labelled second, 1 + 2

	.text
	.globl _start
_start:	push ra
	push s0, -16
	push offset=-24, register=s1
	countdown 3
	li a2, LENGTH
	addi a0, a0, SIZE
	.word LATER
	.rept 3
	.set COUNT, COUNT + 1
	.rept COUNT
	li t0, COUNT << 12
	.endr
	.endr
	.ifdef SIZE
	.ifndef MISSING
	la a0, first_word
	.endif
	.endif
	.pushsection .data
table:	.dword _start, alias + 2, nothing, 1f
	.word end - _start, 1f - .
	.popsection
	.balign 16
1:	beqz a0, end
	.word 0x00000013
	.balign 16
end:	nop; nop; nop; ret
	.equ LATER, 100
	.set alias, second_word
	.weak nothing

	.data
	.zero 3
	.space 2, 7
	.fill 2, 2, 0x1234
	.text
	.previous
"quoted name": .dword "quoted name"
