/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers the suites of all files into one array, in link order. */
SECTIONS {
	.data.stock_kunit 0 : ALIGN(8) {
		stock_kunit_suites = .;
		KEEP(*(.stock_kunit_suites))
		stock_kunit_suites_end = .;
	}
}
