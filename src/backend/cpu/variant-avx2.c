/* The build gives this file alone the newer instructions. */
#include "backend/cpu/rows/parts.h"

const GgCpuVariant gg_cpu_avx2 = GG_VARIANT;
