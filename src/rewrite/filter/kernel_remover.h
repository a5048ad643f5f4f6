/*
 * Takes the kernel, a guest's too, out of each sample: its frames, branches, registers and
 * addresses. A sample that was taken in the kernel moves to the user code that entered it, or to
 * address 0 if it does not say which. The kernel's maps and symbols go as well, also from the
 * features.
 */
#pragma once

#include "stream/stage.h"

/* `has_kernel_samples` is false if a stage before this one drops those. */
struct stage *kernel_remover_new(bool has_kernel_samples, struct stage *next);
