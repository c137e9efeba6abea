#include "average.h"
#include "block.cuh"

/* A block has a part of a row of one plane. */
GG_PIXEL void
average_samples (Pass arg)
{
  const GgInput &in = arg->job.input;
  int left = blockIdx.y * 4 * GG_THREADS + THREAD, y = blockIdx.x, plane = blockIdx.z;
  float values[4];

  FOR (i, 4)
    values[i] = gg_px_read (&in, min (left + i * GG_THREADS, in.width - 1), y, plane);
  FOR (i, 4)
    if (left + i * GG_THREADS < in.width)
      gg_px_average (&arg->job, values[i],
                     ((size_t) plane * in.height + y) * in.width + left + i * GG_THREADS);
}

MEMBER (average, 12, average_samples)
