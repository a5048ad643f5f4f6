/* perf_event_attr. The build machine's kernel headers may be older than a recording. */
#pragma once

#include "base/bytes.h"

/* The 128 bytes that perf 6.1 knows. What a later perf adds is carried as opaque bytes. */
struct attr {
	uint32_t type;
	uint32_t size;
	uint64_t config;
	uint64_t period; /* a frequency, with ATTR_FREQ */
	uint64_t sample_type;
	uint64_t read_format;
	uint64_t flags;
	uint32_t wakeup;
	uint32_t bp_type;
	uint64_t config1;
	uint64_t config2;
	uint64_t branch_sample_type;
	uint64_t sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack;
	uint16_t reserved;
	uint32_t aux_sample_size;
	uint32_t aux_action;
	uint64_t sig_data;
};

enum { ATTR_SIZE_FIRST = 64, ATTR_SIZE_BASE = 128 };
_Static_assert(sizeof(struct attr) == ATTR_SIZE_BASE, "struct attr is the wire layout");

enum { PMU_HARDWARE, PMU_SOFTWARE, PMU_TRACEPOINT, PMU_CACHE, PMU_RAW, PMU_BREAKPOINT };
enum { HARDWARE_CYCLES = 0, HARDWARE_INSTRUCTIONS = 1 };
enum {
	SOFTWARE_CPU_CLOCK = 0,
	SOFTWARE_TASK_CLOCK = 1,
	SOFTWARE_PAGE_FAULTS = 2,
	SOFTWARE_CONTEXT_SWITCHES = 3,
	SOFTWARE_DUMMY = 9,
	SOFTWARE_BPF_OUTPUT = 10
};

#define BIT(n) (UINT64_C(1) << (n))

#define ATTR_DISABLED BIT(0)
#define ATTR_INHERIT BIT(1)
#define ATTR_EXCLUDE_USER BIT(4)
#define ATTR_EXCLUDE_KERNEL BIT(5)
#define ATTR_EXCLUDE_HV BIT(6)
#define ATTR_EXCLUDE_IDLE BIT(7)
#define ATTR_FREQ BIT(10)
#define ATTR_INHERIT_STAT BIT(11)
#define ATTR_ENABLE_ON_EXEC BIT(12)
#define ATTR_PRECISE (BIT(15) | BIT(16))
#define ATTR_SAMPLE_ID_ALL BIT(18)
#define ATTR_EXCLUDE_HOST BIT(19)
#define ATTR_EXCLUDE_GUEST BIT(20)
#define ATTR_EXCLUDE_CALLCHAIN_USER BIT(22)
#define ATTR_USE_CLOCKID BIT(25)
#define ATTR_CONTEXT_SWITCH BIT(26)
#define ATTR_WRITE_BACKWARD BIT(27)
#define ATTR_DEFER_CALLCHAIN BIT(38)
#define ATTR_DEFER_OUTPUT BIT(39)

#define SAMPLE_IP BIT(0)
#define SAMPLE_TID BIT(1)
#define SAMPLE_TIME BIT(2)
#define SAMPLE_ADDR BIT(3)
#define SAMPLE_READ BIT(4)
#define SAMPLE_CALLCHAIN BIT(5)
#define SAMPLE_ID BIT(6)
#define SAMPLE_CPU BIT(7)
#define SAMPLE_PERIOD BIT(8)
#define SAMPLE_STREAM_ID BIT(9)
#define SAMPLE_RAW BIT(10)
#define SAMPLE_BRANCH_STACK BIT(11)
#define SAMPLE_REGS_USER BIT(12)
#define SAMPLE_STACK_USER BIT(13)
#define SAMPLE_WEIGHT BIT(14)
#define SAMPLE_DATA_SRC BIT(15)
#define SAMPLE_IDENTIFIER BIT(16)
#define SAMPLE_TRANSACTION BIT(17)
#define SAMPLE_REGS_INTR BIT(18)
#define SAMPLE_PHYS_ADDR BIT(19)
#define SAMPLE_AUX BIT(20)
#define SAMPLE_CGROUP BIT(21)
#define SAMPLE_DATA_PAGE_SIZE BIT(22)
#define SAMPLE_CODE_PAGE_SIZE BIT(23)
#define SAMPLE_WEIGHT_STRUCT BIT(24)
#define SAMPLE_KNOWN (BIT(25) - 1)

#define READ_ENABLED BIT(0)
#define READ_RUNNING BIT(1)
#define READ_ID BIT(2)
#define READ_GROUP BIT(3)
#define READ_LOST BIT(4)

#define BRANCH_CALL_STACK BIT(11)
#define BRANCH_HW_INDEX BIT(17)
#define BRANCH_COUNTERS BIT(19)

/* An event that only carries maps, names and the like. */
static inline bool attr_is_dummy(const struct attr *attr)
{
	return attr->type == PMU_SOFTWARE && attr->config == SOFTWARE_DUMMY;
}

/* With --call-graph lbr the branch stack holds the call chain, and is no list of branches. */
static inline bool attr_samples_branches(const struct attr *attr)
{
	return attr->sample_type & SAMPLE_BRANCH_STACK &&
	       !(attr->branch_sample_type & BRANCH_CALL_STACK &&
	         attr->sample_type & SAMPLE_CALLCHAIN);
}

/* On a hybrid CPU the upper half of the config names the kind of core. */
static inline bool attr_is_hardware(const struct attr *attr, uint32_t counter)
{
	return attr->type == PMU_HARDWARE && (uint32_t)attr->config == counter;
}
