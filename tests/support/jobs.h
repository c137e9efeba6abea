/* Runs one job straight on a device, with guard bytes around every buffer. */
#pragma once

#include "pipeline/plan.h"
#include "support/harness.h"

typedef struct {
  GgPlan *plan;
  GgJob job;
  GgPicture output; /* every sample, as one row */
  GgStatistics statistics;
} Result;

/* `stride` is 0 for rows that run on. */
Result run_job (GgDeviceOpener open_device, const char *text, const char *format, guint width,
                guint height, gsize stride, GBytes *payload);
void clear_result (Result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Result, clear_result)
