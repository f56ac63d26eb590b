# SPDX-License-Identifier: GPL-2.0
# Linux's files refer to hundreds of symbols on paths that no load takes. This writes a stub for
# each, unless the module or the clock mentions it too: such a symbol belongs in missing.c.
# Usage: awk -f stubs.awk OUR-SYMBOLS OBJDUMP-TR-OF-LINUX
NR == FNR { ours[$1]; next }
$2 == "*UND*" && !($NF in ours) { missing[$NF] }
$2 == "R_X86_64_PLT32" { sub(/[-+]0x.*/, "", $3); called[$3] }

END {
	for (name in missing) {
		print ".globl " name
		if (name in called)
			print ".text; " name ": mov $1f, %edi; jmp clock_stop_at_call; 1: .asciz \"" name "\""
		else
			print ".bss; .balign 64; " name ": .zero 1024"
	}
	print ".section .note.GNU-stack, \"\", @progbits"
}
