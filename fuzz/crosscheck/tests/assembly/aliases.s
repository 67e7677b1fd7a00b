# Every pseudo-instruction and short form, and each way to name an address.
	.globl _start
_start:	nop; mv a0, a1; move x5, fp; not a0, a1; neg a0, a1; negw a0, a1
	sext.w a0, a1; zext.b a0, a1; zext.w a0, a1
	seqz a0, a1; snez a0, a1; sltz a0, a1; sgtz a0, a1; sgt a0, a1, a2; sgtu a0, a1, a2
	.irp op, add, addw, and, or, xor, slt, sltu, sll, srl, sra, sllw, srlw, sraw
	\op a0, a1, 7
	.endr
	.irp op, ror, rorw, bclr, bext, binv, bset
	\op a0, a1, 9
	.endr
1:	.irp op, beqz, bnez, bltz, bgez, bgtz, blez
	\op a0, 1b
	.endr
	.irp op, bgt, ble, bgtu, bleu
	\op a0, a1, 1f
	.endr
1:	j 1b; jal 1b; jal t0, _start; ret
	jr a0; jr 8(a0); jr a0, 8; jalr a0; jalr 8(a0); jalr a0, a1; jalr a0, 8; jalr a0, a1, 8
	call _start; call _start@plt; call t0, _start; tail _start; jump _start, t2
	.irp size, s, d
	fmv.\size fa0, f1; fneg.\size fa0, fa1; fabs.\size fa0, fa1
	fgt.\size a0, fa0, fa1; fge.\size a0, fa0, fa1
	.endr
	fmv.x.s a0, fa0; fmv.s.x fa0, a0
	csrr a0, fcsr; csrw frm, a0; csrs fflags, a0; csrc 1, a0; csrw frm, 3; csrs frm, 3; csrc frm, 3
	csrwi frm, 1; csrsi frm, 1; csrci frm, 1; csrrw a0, frm, 2; csrrs a0, frm, 2; csrrc a0, frm, 2
	frcsr a0; frrm a0; frflags a0; fscsr a0; fscsr a0, a1; fsrm a0; fsrm a0, a1
	fsflags a0; fsflags a0, a1; fsrmi 1; fsrmi a0, 1; fsflagsi 1; fsflagsi a0, 1
	rdcycle a0; rdtime a0; rdinstret a0; unimp; fence; fence.tso; pause; scall; sbreak
	lw a0, (a1); lw a0, ( 2 + 2 ) ( a1 ); amoadd.w.aq a0, a1, 0(a2); ADDI a0, a0, 'a'

	la a0, t1; lla a0, t1 + 0x7ff; lla a0, t1 + 0x800; la a0, 0x12345
	lbu a0, t1; ld a0, t1+8; sw a0, t1-4, t6; flw fa0, t1, t6; fsd fa0, t1, t6
	lui a0, %hi(t1+0x800); addi a0, a0, %lo(t1+0x800); sd a1, %lo(t1)(a0); lui a0, %hi(0x12345fff)
	j 3f
2:	lw a1, %pcrel_lo(3f)(a0)
3:	auipc a0, %pcrel_hi(t1 + 4)
	sw a1, %pcrel_lo(3b)(a0)
	beq a0, a1, elsewhere

	.section .text.other, "ax", @progbits
	.balign 4
elsewhere:
	ret

	.data
t1:	.dword 0, 0
