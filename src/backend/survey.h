/* Facts about CUDA for the doctor, which streams have no use for. */
#pragma once

#include <glib.h>

/* 1000 times the major version, and 10 times the minor; 0 for what is not there. */
typedef struct {
  int driver, runtime;
} GgCudaVersions;

typedef struct {
  int major, minor;
  gsize memory_bytes;
  gboolean has_watchdog;
  char bus_id[32]; /* as the kernel names it */
} GgGpuFacts;

GgCudaVersions gg_cuda_get_versions (void);
GgGpuFacts gg_cuda_survey (int index);
