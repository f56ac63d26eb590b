/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Libraries include it even when they are configured without gettimeofday(),
 * which a module lacks.
 */
