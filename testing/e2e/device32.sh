#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The char device, from a 32-bit program.

exec "$(dirname "$0")/bin/cases32" abi errors batch steps contents lifetime memory
