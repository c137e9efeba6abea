#include "whole-numbers.h"

#include <math.h>

/* Linear values are up to 1.5e-6 off if a row of the matrix adds up to no more than this, signs
 * aside. Near black, sRGB makes well under a count of that. */
#define MAX_MATRIX_ROW (5 * GG_TOE_FULL_SCALE)

/* The kernels' full scale, in 1/64 count. */
#define PAIR_RANGE (255 * 64)

static float
measure_row (const GgDevelop *develop, size_t row)
{
  const float *values = develop->matrix + 3 * row;
  return fabsf (values[0]) + fabsf (values[1]) + fabsf (values[2]);
}

/* Rows are read again by the warps above and below, which is too dear across the link. */
static bool
is_suited (const GgJob *job)
{
  const GgInput *in = &job->input;
  uintptr_t places = (uintptr_t) in->data | (uintptr_t) job->write.data | in->row_bits / 8 |
                     (uintptr_t) (in->width | job->develop.x | job->develop.width);

  for (size_t row = 0; row < 3; row++)
    if (measure_row (&job->develop, row) > MAX_MATRIX_ROW)
      return false;
  return job->develop.method == GG_METHOD_MALVAR && in->encoding.bits == 8 && in->height >= 16 &&
         places % 8 == 0 && !in->is_across_link && !job->correction.is_active &&
         !job->geometry.is_active && job->write.n_images == 1;
}

static void
plan_matrix (GgArgument *argument, bool swaps)
{
  const GgDevelop *develop = &argument->job.develop;

  for (size_t row = 0; row < 3; row++) {
    float *to = argument->pair_matrix[row];
    /* On this grid every sum for a black pixel is exact, so that black stays 0. */
    float grid = ldexpf (
        1, ilogbf (fmaxf (measure_row (develop, row), GG_TOE_FULL_SCALE) / PAIR_RANGE) - 22);

    for (size_t c = 0; c < 3; c++) {
      to[c] = grid * rintf (develop->matrix[3 * row + (swaps ? 2 - c : c)] / PAIR_RANGE / grid);
      to[3] -= GG_PAIR_CARRIER * to[c];
    }
  }
}

void
gg_launch_use_whole_numbers (GgLaunch *launch)
{
  GgArgument *argument = &launch->argument;
  const GgJob *job = &argument->job;
  bool swaps = (job->input.red_x != 0) != (job->write.swap_red_blue != 0),
       has_srgb = job->write.tone.is_active;

  if (!is_suited (job))
    return;
  if (has_srgb)
    plan_matrix (argument, swaps);
  argument->top -= (argument->top ^ job->input.red_x ^ job->input.red_y) & 1;
  launch->kernel = has_srgb ? GG_KERNEL_bytes_to_srgb
                   : swaps  ? GG_KERNEL_swapped_bytes
                            : GG_KERNEL_bytes;
  launch->n_across = (unsigned) (argument->width + GG_STRIP_WIDTH - 1) / GG_STRIP_WIDTH;
  launch->n_down =
      (unsigned) (job->develop.y + argument->height - argument->top + GG_STRIP_ROWS - 1) /
      GG_STRIP_ROWS;
  launch->n_threads = GG_LANES;
}
