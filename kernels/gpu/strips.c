#include "strips.h"

#include "polar.h"

/* From pairs, linear values are up to 1.5e-6 off if a row of the matrix adds up to no more than
 * this, signs aside. Near black, a steeper curve would make more than a count of that. */
#define MAX_MATRIX_ROW 5
#define LEAST_EXPONENT 0.45f

/* Their full scale, in 1/64 count. */
#define PAIR_RANGE (255 * 64)

#define SWEEPING_WARPS 4000
#define MAX_SHRINK 64

static unsigned
divide_up (int size, int piece)
{
  return (unsigned) ((size + piece - 1) / piece);
}

static float
measure_row (const GgDevelop *develop, size_t row)
{
  const float *values = develop->matrix + 3 * row;
  return fabsf (values[0]) + fabsf (values[1]) + fabsf (values[2]);
}

/* Rows are read again by the warps above and below, which is too dear across the link. */
static bool
has_strips (const GgArgument *argument)
{
  const GgInput *in = &argument->job.input;
  unsigned word_bytes = in->encoding.bits == 12 ? 4 : 8;

  return ((uintptr_t) in->data | in->row_bits / 8) % word_bytes == 0 && in->width % 8 == 0 &&
         in->height >= 16 && !in->is_across_link && argument->job.geometry.tiles.n_across == 0 &&
         !gg_choose_general_kernels &&
         (argument->traits & (GG_REORDERED | GG_FLOATS | GG_MAPS)) == 0;
}

/* The matrix gives `full_scale` for white. */
static bool
has_pairs (const GgJob *job, float full_scale)
{
  const GgTone *tone = &job->write.tone;

  for (size_t row = 0; row < 3; row++)
    if (measure_row (&job->develop, row) > MAX_MATRIX_ROW * full_scale)
      return false;
  return job->develop.method == GG_METHOD_MALVAR && job->input.encoding.bits == 8 &&
         !job->correction.is_active &&
         (tone->gamma != GG_GAMMA_POWER || tone->exponent >= LEAST_EXPONENT);
}

/* For a source that gives the output's third colour first. */
static void
swap_columns (GgDevelop *develop)
{
  for (float *row = develop->matrix; row < develop->matrix + 9; row += 3) {
    float first = row[0];
    row[0] = row[2];
    row[2] = first;
  }
}

static void
plan_pair_matrix (GgArgument *argument, float full_scale)
{
  const GgDevelop *develop = &argument->job.develop;

  for (size_t row = 0; row < 3; row++) {
    float *to = argument->pair_matrix[row];
    /* On this grid every sum for a black pixel is exact, so that black stays 0. */
    float grid =
        ldexpf (1, ilogbf (fmaxf (measure_row (develop, row), full_scale) / PAIR_RANGE) - 22);

    for (size_t c = 0; c < 3; c++) {
      to[c] = grid * rintf (develop->matrix[3 * row + c] / PAIR_RANGE / grid);
      to[3] -= GG_PAIR_CARRIER * to[c];
    }
  }
}

/* Whether a strip's first colour is not the output's. */
static bool
is_swapped (const GgJob *job)
{
  const GgInput *in = &job->input;
  bool is_blue_first = in->is_mosaic
                           ? in->red_x != 0
                           : in->encoding.packing == GG_PACKING_RGB && in->encoding.places[0] != 0;

  return is_blue_first != (job->write.swap_red_blue != 0);
}

/* GG_N_KERNELS if there is none. */
static GgKernel
choose_for_bytes (const GgLaunch *launch)
{
  const GgArgument *argument = &launch->argument;
  const GgJob *job = &argument->job;
  bool is_whole = has_pairs (job, GG_TOE_FULL_SCALE);

  if ((argument->traits & GG_WIDE) ||
      ((uintptr_t) job->write.data | (uintptr_t) job->develop.width) % 8 != 0 ||
      argument->reading.level != floorf (argument->reading.level))
    return GG_N_KERNELS;
  if (launch->kernel == GG_KERNEL_malvar_to_srgb)
    return is_whole                      ? GG_KERNEL_bytes_to_srgb
           : argument->traits & GG_LEVEL ? GG_KERNEL_levelled_to_srgb
                                         : GG_KERNEL_balanced_to_srgb;
  if (launch->kernel != GG_KERNEL_malvar_to_bytes || job->develop.has_matrix || !is_whole)
    return GG_N_KERNELS;
  return is_swapped (job) ? GG_KERNEL_swapped_bytes : GG_KERNEL_bytes;
}

static void
use_bytes (GgLaunch *launch, GgKernel kernel)
{
  GgArgument *argument = &launch->argument;
  GgJob *job = &argument->job;

  if (is_swapped (job))
    swap_columns (&job->develop);
  plan_pair_matrix (argument, GG_TOE_FULL_SCALE);
  argument->top -= (argument->top ^ job->input.red_x ^ job->input.red_y) & 1;
  launch->kernel = kernel;
  launch->n_across = divide_up (argument->width, GG_STRIP_WIDTH);
  launch->n_down = divide_up (job->develop.y + argument->height - argument->top, GG_STRIP_ROWS);
  launch->n_threads = GG_LANES;
}

static void
use_polar_bytes (GgLaunch *launch)
{
  GgArgument *argument = &launch->argument;
  GgJob *job = &argument->job;
  uint32_t quotient = argument->traits & (GG_DOLP | GG_AOLP);
  uint32_t rest = argument->traits & ~(quotient | GG_UNALIGNED);

  if (job->input.is_mosaic ? rest != 0 : (rest & GG_GREY) == 0 || (rest & ~GG_ANY_OUTPUT) != 0)
    return;
  launch->kernel = !job->input.is_mosaic ? GG_KERNEL_grey_of_bytes
                   : quotient == GG_DOLP ? GG_KERNEL_dolp_of_bytes
                   : quotient == GG_AOLP ? GG_KERNEL_aolp_of_bytes
                                         : GG_KERNEL_rgb_of_bytes;
  for (int c = 0; c < 3 && quotient != 0; c++)
    job->write.gain[c] *= argument->highest;
  for (int component = 0; component < argument->n_components; component++) {
    GgAngles w = gg_px_weigh_angles (job->develop.polar, component);
    float weights[] = {w.at_90, w.at_45, w.at_135, w.at_0},
          scale = fmaxf (fmaxf (w.at_90, w.at_45), fmaxf (w.at_135, w.at_0));

    argument->cell_scales[component] = scale * argument->unit;
    for (int site = 0; site < 4; site++)
      argument->cell_weights[component] |= (uint32_t) (uint8_t) (int) (weights[site] / scale)
                                           << 8 * site;
  }
}

void
gg_launch_use_strips (GgLaunch *launch)
{
  const GgArgument *argument = &launch->argument;
  const GgJob *job = &argument->job;

  if (!has_strips (argument) || job->geometry.is_active || job->develop.x % 8 != 0)
    return;
  if (job->input.is_polarized)
    use_polar_bytes (launch);
  else if (choose_for_bytes (launch) != GG_N_KERNELS)
    use_bytes (launch, choose_for_bytes (launch));
}

/* GG_N_KERNELS if there is none. */
static GgKernel
choose_sweep (const GgArgument *argument)
{
  const GgJob *job = &argument->job;
  const GgEncoding *encoding = &job->input.encoding;
  int bits = encoding->bits;

  if (job->develop.method == GG_METHOD_COLOUR && !job->correction.is_active)
    return encoding->packing == GG_PACKING_RGB && bits == 24   ? GG_KERNEL_sweep_rgb
           : encoding->packing == GG_PACKING_YUV && bits == 16 ? GG_KERNEL_sweep_yuv
                                                               : GG_N_KERNELS;
  if (encoding->packing != GG_PACKING_STREAM || bits % 4 != 0 ||
      argument->reading.level != floorf (argument->reading.level))
    return GG_N_KERNELS;
  if (job->develop.method == GG_METHOD_MONO && !(job->input.is_mosaic && job->correction.is_active))
    return bits == 8    ? GG_KERNEL_sweep_mono8
           : bits == 12 ? GG_KERNEL_sweep_mono12
                        : GG_KERNEL_sweep_mono16;
  if (job->develop.method != GG_METHOD_MALVAR)
    return GG_N_KERNELS;
  if (bits > 8)
    return bits == 12 ? GG_KERNEL_sweep_mosaic12 : GG_KERNEL_sweep_mosaic16;
  return has_pairs (job, 1) && (argument->traits & GG_LUT) == 0 && job->write.tone.low == 0 &&
                 !job->write.tone.auto_window
             ? GG_KERNEL_sweep_pairs
         : argument->traits & GG_LEVEL ? GG_KERNEL_sweep_levelled8
                                       : GG_KERNEL_sweep_mosaic8;
}

static bool
is_swept (const GgAxisSums *axis)
{
  return axis->n_in >= 2 * axis->n_out && axis->n_in <= MAX_SHRINK * axis->n_out;
}

bool
gg_launch_use_sweep (GgLaunch *launch)
{
  GgArgument *argument = &launch->argument;
  GgDevelop *develop = &argument->job.develop;
  const GgAxisSums *across = &argument->resizing.across, *down = &argument->resizing.down;

  if (!has_strips (argument) || (argument->traits & (GG_ANY_WARP | GG_SHARPENED | GG_NV12)) != 0 ||
      !is_swept (across) || !is_swept (down) || choose_sweep (argument) == GG_N_KERNELS)
    return false;
  launch->kernel = choose_sweep (argument);
  if (launch->kernel == GG_KERNEL_sweep_pairs && !develop->has_matrix)
    develop->matrix[0] = develop->matrix[4] = develop->matrix[8] = 1;
  if (launch->kernel != GG_KERNEL_sweep_pairs && !develop->has_matrix)
    argument->swaps_sums = is_swapped (&argument->job);
  else if (is_swapped (&argument->job))
    swap_columns (develop);
  plan_pair_matrix (argument, 1);

  /* A strip begins up to 8 columns before its first output does. Steps are in output pixels. */
  argument->block_step_x = (GG_STRIP_WIDTH - 8) * across->n_out / across->n_in;
  launch->n_across = divide_up (across->n_out, argument->block_step_x);
  argument->block_step_y =
      gg_px_min ((int) divide_up (down->n_out * (int) launch->n_across, SWEEPING_WARPS),
                 GG_MOST_SWEPT_PIXELS / argument->block_step_x);
  launch->n_down = divide_up (down->n_out, argument->block_step_y);
  launch->n_threads = GG_LANES;
  return true;
}
