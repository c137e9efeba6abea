/* The pixel code, as compiled for one instruction set. It cuts each pass into parts that may run in
 * any order and on any thread. How it cuts depends on the job alone, and so do the results. */
#pragma once

#include "job.h"

typedef struct {
  int (*count_parts) (const GgJob *job);
  /* `room` is the calling thread's own, and aligned to GG_ROOM_ALIGNMENT. */
  void (*run_part) (const GgJob *job, int part, void *room);
} GgCpuPass;

#define GG_ROOM_ALIGNMENT 64

#define GG_MAX_READ_PIXELS 512

typedef struct {
  size_t room_bytes;
  GgCpuPass average, develop;
  /* Adds to the histograms, and leaves part i of plane p in partial_totals[3 * i + p]. */
  GgCpuPass meter;
  /* The read step alone, for up to GG_MAX_READ_PIXELS. Planes are `plane_step` floats apart. */
  void (*read_row) (const GgInput *in, int x, int y, int n, float *samples, int plane_step);
} GgCpuVariant;

extern const GgCpuVariant gg_cpu_baseline;

/* Only in builds for x86-64. It needs FMA and F16C too. */
extern const GgCpuVariant gg_cpu_avx2;
