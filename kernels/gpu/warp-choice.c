#include "strip-choice.h"

#include "strip-plan.h"

#define MOST_WARPED_WINDOW_GAIN 4

/* GG_N_KERNELS if there is none. */
static GgKernel
choose_gathering (const GgArgument *argument)
{
  const GgJob *job = &argument->job;

  return job->develop.method == GG_METHOD_MONO && !job->input.is_mosaic &&
                 argument->height >= GG_POINT_ROWS
             ? gg_find_member (GG_KIND_GATHER, argument->traits & ~GG_UNALIGNED)
             : GG_N_KERNELS;
}

static void
use_gathering (GgLaunch *launch, GgKernel kernel)
{
  launch->kernel = kernel;
  launch->n_across = gg_count_blocks (launch->argument.width, GG_THREADS);
  launch->n_down = gg_count_blocks (launch->argument.height, GG_POINT_ROWS);
}

/* GG_N_KERNELS if there is none. Its patch has 16 bits, whose steps a steep tone would show. */
static GgKernel
choose_warp (const GgArgument *argument)
{
  const GgJob *job = &argument->job;
  const GgTone *tone = &job->write.tone;
  bool is_steep = (argument->traits & (GG_POWER | GG_LUT)) != 0 || tone->auto_window != NULL ||
                  (tone->is_active && tone->scale > MOST_WARPED_WINDOW_GAIN);

  return (job->develop.method == GG_METHOD_MALVAR || job->develop.method == GG_METHOD_BILINEAR) &&
                 (uintptr_t) job->write.data % (argument->traits & GG_ALPHA ? 4 : 1) == 0 &&
                 !(is_steep && (argument->traits & (GG_GAINS | GG_MATRIX)) != 0)
             ? gg_find_member (GG_KIND_WARP_STRIP, argument->traits)
             : GG_N_KERNELS;
}

static void
use_warp (GgLaunch *launch, GgKernel kernel)
{
  GgArgument *argument = &launch->argument;
  const GgJob *job = &argument->job;
  GgDevelop develop = job->develop;

  argument->strips.input_alignment = gg_find_alignment (&job->input, 0);
  argument->swaps_colours = gg_is_strip_swapped (job);
  gg_scale_matrix (&develop, 1);
  if (gg_is_strip_swapped (job))
    gg_swap_matrix_columns (&develop);
  for (int i = 0; i < 9; i++)
    argument->strip_matrix[i / 3][i % 3] = develop.matrix[i];
  launch->kernel = kernel;
  launch->n_across = gg_count_blocks ((int) launch->n_across, GG_WARPED_SQUARES);
}

void
gg_launch_use_warp_strips (GgLaunch *launch)
{
  const GgArgument *argument = &launch->argument;

  if (!gg_has_strips (argument))
    return;
  if (choose_gathering (argument) != GG_N_KERNELS)
    use_gathering (launch, choose_gathering (argument));
  else if (choose_warp (argument) != GG_N_KERNELS)
    use_warp (launch, choose_warp (argument));
}
