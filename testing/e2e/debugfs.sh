#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The debugfs files and the tracepoints.

exec "$(dirname "$0")/bin/cases" debugfs dumps trace
