/* The CPU as a device, with what gg_cpu_open() chooses by itself. */
#pragma once

#include "backend/backend.h"
#include "backend/cpu/variant.h"

GgDevice *gg_cpu_open_variant (const GgCpuVariant *variant, guint n_threads);
