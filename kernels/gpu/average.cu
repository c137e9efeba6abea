#include "average.h"
#include "block.cuh"

/* A block has a part of a row of one plane. All loads come before the first store, so that they
 * overlap. */
GG_PIXEL void
average_samples (Pass arg)
{
  const GgInput &in = arg->job.input;
  int y = (int) blockIdx.x / arg->n_tiles_across, plane = (int) blockIdx.z;
  int left = ((int) blockIdx.x - y * arg->n_tiles_across) * 4 * GG_THREADS + THREAD;
  size_t first = ((size_t) plane * in.height + y) * in.width;
  auto find_column = [&] (int i) { return min (left + i * GG_THREADS, in.width - 1); };
  uint32_t recalled[4];
  float values[4];

  FOR (i, 4)
    recalled[i] = left + i * GG_THREADS < in.width
                      ? gg_px_recall_sum (&arg->job, first + find_column (i))
                      : 0;
  if (in.encoding.bits == 8)
    FOR (i, 4)
      values[i] = __ldg (in.data + y * in.row_bits / 8 + find_column (i));
  else
    FOR (i, 4)
      values[i] = gg_px_read (&in, find_column (i), y, plane);
  FOR (i, 4)
    if (left + i * GG_THREADS < in.width)
      gg_px_average (&arg->job, values[i], recalled[i], first + find_column (i));
}

MEMBER (average, 12, average_samples)
