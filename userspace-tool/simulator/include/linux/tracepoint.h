/* SPDX-License-Identifier: GPL-2.0 */
/* No event is ever enabled. */
#ifndef SIMULATOR_LINUX_TRACEPOINT_H
#define SIMULATOR_LINUX_TRACEPOINT_H

#include <linux/compiler.h>

#define TP_PROTO(...) (__VA_ARGS__)
#define SIM_EVENT(name, proto)                          \
	static inline void trace_##name proto           \
	{                                               \
	}                                               \
	static inline bool trace_##name##_enabled(void) \
	{                                               \
		return false;                           \
	}                                               \
	struct sim_event_##name
#define TRACE_EVENT(name, proto, ...) SIM_EVENT(name, proto)
#define DECLARE_EVENT_CLASS(class, ...) struct sim_event_##class
#define DEFINE_EVENT(class, name, proto, ...) SIM_EVENT(name, proto)

#endif
