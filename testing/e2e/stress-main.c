// SPDX-License-Identifier: GPL-2.0
/* ptpoolctl stress alone, for a 32-bit build that needs none of the tool's libraries. */
#include "stress.h"

int main(int argc, char **argv)
{
	return cmd_stress(argc, argv);
}
