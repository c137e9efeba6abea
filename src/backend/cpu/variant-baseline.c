/* For every CPU that the compiler builds for. */
#include "backend/cpu/rows/parts.h"

const GgCpuVariant gg_cpu_baseline = GG_VARIANT;
