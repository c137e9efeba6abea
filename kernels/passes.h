/* The variations of a job that its passes run with. Host code, shared by the backends. */
#pragma once

#include "job.h"

static inline int
gg_method_count_channels (GgMethod method)
{
  return method == GG_METHOD_MONO ? 1 : 3;
}

/* Input rows below a band that may be read for it: by the demosaic, and for mending defects. */
#define GG_BAND_MARGIN 16

static inline int
gg_job_is_partial (const GgJob *job)
{
  return job->band.end != 0;
}

static inline int
gg_job_find_band_end (const GgJob *job)
{
  return gg_job_is_partial (job) ? job->band.end : job->develop.height;
}

/* Where a band may end once the input's first `n_bytes` are there. Some rows are always left. */
static inline int
gg_job_count_ready_rows (const GgJob *job, size_t n_bytes)
{
  if (job->is_copy || job->correction.auto_balance || job->write.tone.auto_window ||
      job->input.encoding.packing == GG_PACKING_PLANAR)
    return 0;
  int64_t n_rows = (int64_t) (8 * n_bytes / job->input.row_bits) - job->develop.y - GG_BAND_MARGIN;
  n_rows /= job->develop.method == GG_METHOD_BIN2 ? 2 : 1;
  n_rows = n_rows < 0 ? 0 : n_rows < job->develop.height ? n_rows : job->develop.height - 1;
  return (int) (n_rows - n_rows % GG_BAND_ROWS);
}

/* Statistics are taken before the white balance. */
static inline GgJob
gg_job_for_statistics (const GgJob *job)
{
  GgJob pass = *job;
  GgCorrection *correction = &pass.correction;

  for (int c = 0; c < 3; c++) {
    pass.metering.balance[c] = correction->balance[c];
    correction->balance[c] = 1;
  }
  pass.metering.has_auto_balance = correction->auto_balance != NULL;
  correction->auto_balance = NULL;
  correction->keeps_saturated = 0;
  correction->is_active = correction->black != 0 || correction->pedestal != 0 || correction->dark ||
                          correction->gain || correction->defects;
  return pass;
}

/* With geometry to follow, developing writes linear values for it rather than the output. */
static inline GgJob
gg_job_for_developing (const GgJob *job)
{
  GgJob pass = *job;
  GgWrite *write = &pass.write;

  if (!job->geometry.is_active)
    return pass;
  write->data = (uint8_t *) job->geometry.linear;
  write->width = job->develop.width;
  write->height = job->develop.height;
  write->pitch = sizeof (float) * (size_t) write->width;
  write->store = GG_STORE_F32;
  write->n_channels = gg_method_count_channels (job->develop.method);
  write->size = write->pitch * (size_t) write->height * (size_t) write->n_channels;
  write->swap_red_blue = 0;
  write->tone.is_active = 0;
  for (int c = 0; c < 3; c++) {
    write->gain[c] = 1;
    write->bias[c] = 0;
  }
  return pass;
}
