/* The commonest jobs, Malvar on 8-bit mosaics, in half the instructions that tiles need. A GPU does
 * the rest, and a CPU everything, in tiles. */
#pragma once

#include "entries.h"
#include "strip-argument.h"

typedef struct {
  GgKernel kernel;
  GgStrips argument;
  int n_strips, n_rows;
  size_t shared_bytes;
} GgStripLaunch;

/* Straight to rgb8 or bgr8. */
bool gg_strips_can_develop (const GgJob *job);
GgStripLaunch gg_strips_plan_developing (const GgJob *job);

/* To the final size, with no full-size image between. It leaves in `job` what remains for the
 * geometry pass: nothing, for an upright tensor. */
bool gg_strips_can_shrink (const GgJob *job);
GgStripLaunch gg_strips_plan_shrinking (GgJob *job);
