#include "strip-choice.h"

#include "pixel.h"
#include "strip-plan.h"

/* For each multiprocessor, so that the last round of them is nearly full. */
#define SWEEPING_WARPS 30
#define COLOUR_SWEEPING_WARPS 16

#define MAX_SHRINK 64

/* GG_N_KERNELS if there is none. */
static GgKernel
choose_mono_sweep (int bits, bool is_quickest)
{
  switch (bits) {
  case 8:
    return is_quickest ? GG_KERNEL_sweep_mono8 : GG_KERNEL_sweep_shifted_mono8;
  case 10:
    return GG_KERNEL_sweep_shifted_mono10;
  case 12:
    return is_quickest ? GG_KERNEL_sweep_mono12 : GG_KERNEL_sweep_shifted_mono12;
  case 16:
    return GG_KERNEL_sweep_shifted_mono16;
  default:
    return GG_N_KERNELS;
  }
}

/* GG_N_KERNELS if there is none. The quickest are for aligned rows, and make no nv12. */
static GgKernel
choose_sweep (const GgArgument *argument)
{
  const GgJob *job = &argument->job;
  const GgEncoding *encoding = &job->input.encoding;
  int bits = encoding->bits;
  bool is_aligned = gg_has_aligned_spans (&job->input);
  bool is_quickest = is_aligned && (argument->traits & GG_NV12) == 0;

  if (job->develop.method == GG_METHOD_COLOUR && !job->correction.is_active) {
    if (encoding->packing == GG_PACKING_RGB && bits == 24)
      return is_quickest ? GG_KERNEL_sweep_rgb : GG_KERNEL_sweep_shifted_rgb;
    if (encoding->packing == GG_PACKING_YUV && bits == 16 && job->input.width % 2 == 0)
      return is_quickest ? GG_KERNEL_sweep_yuv : GG_KERNEL_sweep_shifted_yuv;
  }
  if (encoding->packing != GG_PACKING_STREAM)
    return GG_N_KERNELS;
  if (job->develop.method == GG_METHOD_MONO && !(job->input.is_mosaic && job->correction.is_active))
    return choose_mono_sweep (bits, is_quickest);
  if (job->develop.method != GG_METHOD_MALVAR || !is_aligned || bits % 4 != 0)
    return GG_N_KERNELS;
  if (bits > 8)
    return bits == 12 ? GG_KERNEL_sweep_mosaic12 : GG_KERNEL_sweep_mosaic16;
  if (!is_quickest || (argument->traits & GG_LEVEL))
    return GG_KERNEL_sweep_levelled8;
  if (gg_has_pairs (job) && (argument->traits & GG_LUT) == 0 && job->write.tone.low == 0 &&
      !job->write.tone.auto_window)
    return GG_KERNEL_sweep_pairs;
  return job->develop.has_matrix ? GG_KERNEL_sweep_mosaic8 : GG_KERNEL_sweep_levelled8;
}

static bool
is_swept (const GgAxisSums *axis)
{
  return axis->n_in >= 2 * axis->n_out && axis->n_in <= MAX_SHRINK * axis->n_out;
}

/* Of the parts that warps make. Those of nv12 are whole cells. 0 if the output's are not. */
static int
find_grain (const GgArgument *argument)
{
  const GgWrite *write = &argument->job.write;
  const GgRect *content = &argument->job.geometry.content;

  if ((argument->traits & GG_NV12) == 0)
    return 1;
  return (write->width | write->height | content->x | content->y | content->width |
          content->height) %
                     2 ==
                 0
             ? 2
             : 0;
}

bool
gg_launch_use_sweep (GgLaunch *launch, int n_multiprocessors)
{
  GgArgument *argument = &launch->argument;
  GgDevelop *develop = &argument->job.develop;
  const GgAxisSums *across = &argument->resizing.across, *down = &argument->resizing.down;
  int grain = find_grain (argument);
  int n_warps = n_multiprocessors *
                (develop->method == GG_METHOD_COLOUR ? COLOUR_SWEEPING_WARPS : SWEEPING_WARPS);

  if (!gg_has_strips (argument) || grain == 0 ||
      (argument->traits & (GG_ANY_WARP | GG_SHARPENED)) != 0 || !is_swept (across) ||
      !is_swept (down) || choose_sweep (argument) == GG_N_KERNELS)
    return false;
  launch->kernel = choose_sweep (argument);
  gg_scale_matrix (develop, 1);
  if (launch->kernel != GG_KERNEL_sweep_pairs && !develop->has_matrix)
    argument->swaps_colours = gg_is_strip_swapped (&argument->job);
  else if (gg_is_strip_swapped (&argument->job))
    gg_swap_matrix_columns (develop);
  gg_plan_pair_matrix (argument, 1);

  /* A strip begins up to 8 columns before its first output does. Steps are in output pixels. */
  argument->block_step_x = (GG_STRIP_WIDTH - 8) * across->n_out / across->n_in / grain * grain;
  launch->n_across = gg_count_blocks (across->n_out, argument->block_step_x);
  argument->block_step_y =
      grain *
      gg_px_min ((int) gg_count_blocks (down->n_out * (int) launch->n_across, grain * n_warps),
                 GG_MOST_SWEPT_PIXELS / argument->block_step_x / grain);
  launch->n_down = gg_count_blocks (down->n_out, argument->block_step_y);
  launch->n_threads = GG_LANES;
  return true;
}
