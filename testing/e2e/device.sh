#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The char device, from a 64-bit program.

exec "$(dirname "$0")/bin/cases" abi errors batch steps contents lifetime memory injection
