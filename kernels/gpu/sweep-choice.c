#include "strip-choice.h"

#include "pixel.h"
#include "strip-plan.h"

/* For each multiprocessor, so that the last round of them is nearly full. */
#define SWEEPING_WARPS 30
#define COLOUR_SWEEPING_WARPS 16

#define MAX_SHRINK 64

/* A long sweep stores single pixels, which is slow for a large output that is transposed. */
#define LEAST_TRANSPOSED_SHRINK 6

/* From here on, a short sweep has a warp for each row, or there would be too few. */
#define LEAST_SHARED_SHRINK 8

/* Of one source: the long ones for aligned rows and for others, and the short one if it has one. */
typedef struct {
  GgKernel aligned, shifted, short_one;
} Sweeps;

static const Sweeps no_sweeps = {GG_N_KERNELS, GG_N_KERNELS, GG_N_KERNELS};

#define SWEEPS(aligned, shifted, short_one)                                                        \
  ((Sweeps){GG_KERNEL_sweep_##aligned, GG_KERNEL_sweep_##shifted,                                  \
            GG_KERNEL_short_sweep_##short_one})

static Sweeps
find_mono_sweeps (int bits)
{
  switch (bits) {
  case 8:
    return SWEEPS (mono8, shifted_mono8, mono);
  case 10:
    return SWEEPS (shifted_mono10, shifted_mono10, mono);
  case 12:
    return SWEEPS (mono12, shifted_mono12, mono);
  case 16:
    return SWEEPS (shifted_mono16, shifted_mono16, mono);
  default:
    return no_sweeps;
  }
}

static Sweeps
find_mosaic_sweeps (const GgArgument *argument)
{
  const GgJob *job = &argument->job;
  int bits = job->input.encoding.bits;

  if (bits > 8)
    return !gg_has_aligned_spans (&job->input) ? no_sweeps
           : bits == 12                        ? SWEEPS (mosaic12, mosaic12, mosaic)
           : bits == 16                        ? SWEEPS (mosaic16, mosaic16, mosaic)
                                               : no_sweeps;
  if (gg_has_pairs (job) && (argument->traits & GG_LUT) == 0 && job->write.tone.low == 0 &&
      !job->write.tone.auto_window)
    return SWEEPS (pairs, shifted_pairs, pairs);
  return (argument->traits & (GG_LEVEL | GG_MATRIX)) == GG_MATRIX
             ? SWEEPS (mosaic8, shifted_mosaic8, mosaic)
             : SWEEPS (levelled8, shifted_mosaic8, mosaic);
}

/* Of the formats whose samples are out of order, only GigE's packing of 12 bits is common. */
static Sweeps
find_reordered_sweeps (const GgJob *job, bool is_mono)
{
  const GgInput *in = &job->input;

  if (in->encoding.packing != GG_PACKING_LEGACY || in->encoding.depth != 12)
    return no_sweeps;
  if (is_mono)
    return (Sweeps){GG_KERNEL_sweep_legacy_mono12, GG_KERNEL_sweep_legacy_mono12, GG_N_KERNELS};
  return job->develop.method == GG_METHOD_MALVAR && gg_has_aligned_spans (in)
             ? (Sweeps){GG_KERNEL_sweep_legacy_mosaic12, GG_N_KERNELS, GG_N_KERNELS}
             : no_sweeps;
}

static Sweeps
find_colour_sweeps (const GgJob *job)
{
  const GgEncoding *encoding = &job->input.encoding;
  bool is_corrected = job->correction.is_active;

  if (encoding->packing == GG_PACKING_RGB && encoding->bits == 24)
    return is_corrected ? SWEEPS (shifted_rgb, shifted_rgb, colour)
                        : SWEEPS (rgb, shifted_rgb, colour);
  if (encoding->packing == GG_PACKING_YUV && encoding->bits == 16 && job->input.width % 2 == 0)
    return is_corrected ? SWEEPS (shifted_yuv, shifted_yuv, colour)
                        : SWEEPS (yuv, shifted_yuv, colour);
  return no_sweeps;
}

static Sweeps
find_sweeps (const GgArgument *argument)
{
  const GgJob *job = &argument->job;
  bool is_mono =
      job->develop.method == GG_METHOD_MONO && !(job->input.is_mosaic && job->correction.is_active);

  if (argument->traits & GG_REORDERED)
    return find_reordered_sweeps (job, is_mono);
  if (job->develop.method == GG_METHOD_COLOUR)
    return find_colour_sweeps (job);
  if (is_mono)
    return find_mono_sweeps (job->input.encoding.bits);
  return job->develop.method == GG_METHOD_MALVAR ? find_mosaic_sweeps (argument) : no_sweeps;
}

static bool
shrinks_by (const GgResizing *resizing, int least)
{
  const GgAxisSums *across = &resizing->across, *down = &resizing->down;

  return across->n_in >= least * across->n_out && across->n_in <= MAX_SHRINK * across->n_out &&
         down->n_in >= least * down->n_out && down->n_in <= MAX_SHRINK * down->n_out;
}

/* Of the output, in one strip. That begins up to 8 columns before the first of them does. */
static int
count_columns (const GgResizing *resizing)
{
  return (GG_STRIP_WIDTH - 8) * resizing->across.n_out / resizing->across.n_in;
}

/* Steps are in output pixels. */
static void
place_long_sweeps (GgLaunch *launch, int n_multiprocessors)
{
  GgArgument *argument = &launch->argument;
  const GgResizing *resizing = &argument->resizing;
  int n_warps =
      n_multiprocessors *
      (argument->job.develop.method == GG_METHOD_COLOUR ? COLOUR_SWEEPING_WARPS : SWEEPING_WARPS);

  argument->block_step_x = count_columns (resizing);
  launch->n_across = gg_count_blocks (resizing->across.n_out, argument->block_step_x);
  argument->block_step_y =
      gg_px_min ((int) gg_count_blocks (resizing->down.n_out * (int) launch->n_across, n_warps),
                 GG_MOST_SWEPT_PIXELS / argument->block_step_x);
  launch->n_down = gg_count_blocks (resizing->down.n_out, argument->block_step_y);
  launch->n_threads = GG_LANES;
}

static void
place_short_sweeps (GgLaunch *launch)
{
  GgArgument *argument = &launch->argument;
  const GgWrite *write = &argument->job.write;
  const GgAxisSums *down = &argument->resizing.down;
  bool transposes = argument->job.geometry.transpose;

  argument->block_step_x = count_columns (&argument->resizing) / 4 * 4;
  argument->rows_per_warp =
      down->n_in < LEAST_SHARED_SHRINK * down->n_out ? GG_SHORT_SWEEP_ROWS : 1;
  launch->n_across =
      gg_count_blocks (transposes ? write->height : write->width, argument->block_step_x);
  launch->n_down = gg_count_blocks (transposes ? write->width : write->height, GG_SHORT_SWEEP_ROWS);
  launch->n_threads = (unsigned) (GG_LANES * GG_SHORT_SWEEP_ROWS / argument->rows_per_warp);
}

static bool
is_long (const GgArgument *argument)
{
  return (argument->traits & GG_NV12) == 0 &&
         shrinks_by (&argument->resizing, argument->job.geometry.transpose ? LEAST_TRANSPOSED_SHRINK
                                                                           : GG_LEAST_SWEPT_SHRINK);
}

bool
gg_has_sweep (const GgArgument *argument)
{
  const GgResizing *resizing = &argument->resizing;
  Sweeps sweeps = find_sweeps (argument);

  if (!gg_has_strips (argument) || (argument->traits & (GG_ANY_WARP | GG_SHARPENED)) != 0)
    return false;
  return is_long (argument) ? sweeps.aligned != GG_N_KERNELS
                            : sweeps.short_one != GG_N_KERNELS && shrinks_by (resizing, 1) &&
                                  count_columns (resizing) >= 4;
}

void
gg_launch_use_sweep (GgLaunch *launch, int n_multiprocessors)
{
  GgArgument *argument = &launch->argument;
  GgJob *job = &argument->job;
  Sweeps sweeps = find_sweeps (argument);

  gg_scale_matrix (&job->develop, 1);
  if (sweeps.aligned != GG_KERNEL_sweep_pairs && !job->develop.has_matrix)
    argument->swaps_colours = gg_is_strip_swapped (job);
  else if (gg_is_strip_swapped (job))
    gg_swap_matrix_columns (&job->develop);
  gg_plan_pair_matrix (argument, 1);

  if (is_long (argument)) {
    launch->kernel = gg_has_aligned_spans (&job->input) ? sweeps.aligned : sweeps.shifted;
    place_long_sweeps (launch, n_multiprocessors);
  } else {
    launch->kernel = sweeps.short_one;
    place_short_sweeps (launch);
  }
}
