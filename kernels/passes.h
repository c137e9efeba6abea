/* The passes that a job falls into. Host code, shared by the backends. Most jobs are one pass. */
#pragma once

#include "job.h"

#include <string.h>

static inline int
gg_job_count_channels (const GgJob *job)
{
  GgMethod method = job->develop.method;
  return method == GG_METHOD_MONO || method == GG_METHOD_DENOISE ||
                 (method == GG_METHOD_POLAR && !job->input.is_mosaic)
             ? 1
             : 3;
}

static inline int
gg_job_count_components (const GgJob *job)
{
  if (job->develop.method != GG_METHOD_POLAR)
    return 1;
  return job->develop.polar == GG_POLAR_STOKES ? 3 : job->develop.polar == GG_POLAR_ANGLES ? 4 : 1;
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
      job->input.encoding.packing == GG_PACKING_PLANAR || job->overlap.n_rows > 0 ||
      job->average.n_frames > 0 || job->develop.denoise > 0 || job->write.n_images > 1)
    return 0;
  int64_t n_rows = (int64_t) (8 * n_bytes / job->input.row_bits) - job->develop.y - GG_BAND_MARGIN;
  n_rows /= job->geometry.binning == 2 ? 2 : 1;
  n_rows = n_rows < 0 ? 0 : n_rows < job->develop.height ? n_rows : job->develop.height - 1;
  return (int) (n_rows - n_rows % GG_BAND_ROWS);
}

/* Statistics are taken before the white balance, and of a polarization sensor as mono. */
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
  correction->is_active = correction->black != 0 || correction->pedestal != 0 || correction->maps;
  return pass;
}

/* Lets the job read planes of floats, in counts, in place of the frame. */
static inline void
gg_job_read_floats (GgJob *job, const float *samples)
{
  GgInput *in = &job->input;

  in->data = (const uint8_t *) samples;
  in->row_bits = 32 * (uint64_t) in->width;
  in->size = sizeof (float) * (size_t) in->width * (size_t) in->height * (size_t) in->n_planes;
  in->encoding.packing = GG_PACKING_FLOAT;
  in->encoding.bits = 32;
  in->byteswap = in->is_across_link = 0;
}

/* Makes a pass that writes the developed region as it is, and nothing else. */
static inline GgJob
gg_job_for_intermediate (const GgJob *job, GgStore store, void *data)
{
  int width = job->develop.width, height = job->develop.height, n = gg_job_count_channels (job);
  size_t pitch = (size_t) width * (store == GG_STORE_F32 ? sizeof (float) : n * sizeof (uint16_t));
  size_t size = pitch * (size_t) height * (store == GG_STORE_F32 ? n : 1);
  float gain = store == GG_STORE_F32 ? 1 : 65535 / job->input.full_scale;
  GgJob pass = *job;

  pass.develop.sharpen = 0;
  memset (&pass.geometry, 0, sizeof pass.geometry);
  pass.geometry.binning = job->geometry.binning;
  pass.geometry.width = pass.geometry.content.width = width;
  pass.geometry.height = pass.geometry.content.height = height;
  memset (&pass.write, 0, sizeof pass.write);
  pass.write.data = (uint8_t *) data;
  pass.write.pitch = pitch;
  pass.write.size = pass.write.image_bytes = size;
  pass.write.n_images = 1;
  pass.write.width = width;
  pass.write.height = height;
  pass.write.store = store;
  pass.write.n_channels = n;
  pass.write.gain[0] = pass.write.gain[1] = pass.write.gain[2] = gain;
  return pass;
}

/* Leaves in `job` what remains after it. */
static inline GgJob
gg_job_split_off_denoising (GgJob *job)
{
  GgJob whole = *job;

  memset (&whole.develop, 0, sizeof whole.develop);
  whole.develop.method = GG_METHOD_DENOISE;
  whole.develop.denoise = job->develop.denoise;
  whole.develop.width = job->input.width;
  whole.develop.height = job->input.height;
  whole.geometry.binning = 1;

  gg_job_read_floats (job, job->denoised);
  memset (&job->correction, 0, sizeof job->correction);
  job->correction.balance[0] = job->correction.balance[1] = job->correction.balance[2] = 1;
  return gg_job_for_intermediate (&whole, GG_STORE_F32, job->denoised);
}

/* What a backend does. Each returns 0, or a status that ends the job. */
typedef struct {
  int (*copy) (void *to, const void *from, size_t size, void *context);
  int (*average) (const GgJob *job, void *context);
  int (*take_statistics) (const GgJob *job, void *context);
  /* From the input to the output's images. */
  int (*develop) (const GgJob *job, void *context);
} GgPasses;

static inline int
gg_job_run_on_input (GgJob job, const GgPasses *passes, void *context)
{
  int status = 0;

  if (job.average.n_frames > 0) {
    status = passes->average (&job, context);
    gg_job_read_floats (&job, job.average.means);
  }
  if (status == 0 && job.statistics && !gg_job_is_partial (&job)) {
    GgJob pass = gg_job_for_statistics (&job);
    status = passes->take_statistics (&pass, context);
  }
  if (status == 0 && job.develop.denoise > 0) {
    GgJob pass = gg_job_split_off_denoising (&job);
    status = passes->develop (&pass, context);
  }
  if (status != 0)
    return status;
  return job.is_copy ? passes->copy (job.write.data, job.input.data, job.write.size, context)
                     : passes->develop (&job, context);
}

/* With overlap=, the frame goes below the rows that were kept, and then leaves its own last ones.
 */
static inline int
gg_job_run (const GgJob *job, const GgPasses *passes, void *context)
{
  const GgOverlap *overlap = &job->overlap;

  if (overlap->n_rows == 0)
    return gg_job_run_on_input (*job, passes, context);

  size_t row_bytes = job->input.row_bits / 8, kept_bytes = row_bytes * (size_t) overlap->n_rows;
  size_t whole_bytes = row_bytes * (size_t) job->input.height;
  /* The last row may lack its padding. */
  size_t own_bytes = job->input.size < whole_bytes ? job->input.size : whole_bytes;
  GgJob joined = *job;
  int status = 0;

  if (overlap->is_joined) {
    status = passes->copy (overlap->joined + kept_bytes, job->input.data, own_bytes, context);
    joined.input.data = overlap->joined;
    joined.input.size = kept_bytes + own_bytes;
    joined.input.height += overlap->n_rows;
    joined.input.is_across_link = 0;
  }
  if (status == 0)
    status = gg_job_run_on_input (joined, passes, context);
  if (status != 0 || whole_bytes < kept_bytes)
    return status;
  return passes->copy (overlap->joined, job->input.data + whole_bytes - kept_bytes,
                       own_bytes - (whole_bytes - kept_bytes), context);
}
