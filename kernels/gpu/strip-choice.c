#include "strip-choice.h"

#include "colour.h"
#include "polar.h"
#include "strip-plan.h"

#define MOST_PAIR_WINDOW_GAIN 16

/* Whether the samples are still whole numbers after their correction. */
static bool
stays_whole (const GgArgument *argument)
{
  const GgCorrection *correction = &argument->job.correction;

  for (int c = 0; c < 3; c++)
    if (correction->balance[c] != 1)
      return false;
  return correction->auto_balance == NULL && !correction->keeps_saturated &&
         argument->reading.level >= 0 && argument->reading.level <= 255;
}

/* A fixed window within black and white clips all that the matrix would, and can be part of it.
 * A power would magnify the rounding at its dark end. */
static bool
has_window_in_matrix (const GgArgument *argument)
{
  const GgTone *tone = &argument->job.write.tone;

  return (argument->traits & (GG_WINDOW | GG_GREY | GG_POWER)) == GG_WINDOW &&
         argument->job.develop.method != GG_METHOD_MONO && tone->auto_window == NULL &&
         tone->low >= 0 && (argument->highest - tone->low) * tone->scale >= 1 - 2e-7f;
}

/* Pairs are precise enough for a window's gain only without a curve. */
static bool
has_pairs (const GgArgument *argument)
{
  return gg_has_pairs (&argument->job) &&
         ((argument->traits & GG_WINDOW) == 0 ||
          ((argument->traits & GG_SRGB) == 0 &&
           argument->job.write.tone.scale <= MOST_PAIR_WINDOW_GAIN));
}

/* GG_N_KERNELS if there is none. */
static GgKernel
choose_strip (const GgArgument *argument)
{
  const GgJob *job = &argument->job;
  const GgInput *in = &job->input;
  uint32_t traits = argument->traits & ~GG_UNALIGNED;
  GgKernel kernel = GG_N_KERNELS;

  if (has_window_in_matrix (argument))
    traits = (traits & ~GG_WINDOW) | GG_MATRIX;
  /* No cell of nv12 may be cut, and no pixel of rgba8. */
  if ((traits & GG_NV12 && (job->develop.x | job->write.width | job->write.height) % 2 != 0) ||
      (uintptr_t) job->write.data % (traits & GG_NV12    ? 2
                                     : traits & GG_ALPHA ? 4
                                                         : 1) !=
          0)
    return GG_N_KERNELS;
  switch (job->develop.method) {
  case GG_METHOD_POLAR:
    return in->is_mosaic || argument->n_components > 1
               ? GG_N_KERNELS
               : gg_find_member (GG_KIND_POLAR_STRIP, traits);
  case GG_METHOD_MONO:
    return in->is_mosaic || job->write.tone.auto_window
               ? GG_N_KERNELS
               : gg_find_member (GG_KIND_MONO_STRIP, traits);
  case GG_METHOD_BIN2:
    return stays_whole (argument) ? gg_find_member (GG_KIND_BIN2_STRIP, traits) : GG_N_KERNELS;
  case GG_METHOD_COLOUR:
    return in->encoding.bits == 16 && in->width % 2 == 0
               ? gg_find_member (GG_KIND_YUV_STRIP, traits)
               : GG_N_KERNELS;
  case GG_METHOD_BILINEAR:
  case GG_METHOD_MALVAR:
    if (stays_whole (argument))
      kernel = gg_find_member (GG_KIND_WHOLE_STRIP, traits);
    if (kernel == GG_N_KERNELS && has_pairs (argument))
      kernel = gg_find_member (GG_KIND_PAIR_STRIP, traits);
    return kernel != GG_N_KERNELS ? kernel : gg_find_member (GG_KIND_MOSAIC_STRIP, traits);
  default:
    return GG_N_KERNELS;
  }
}

static void
swap_rows (GgDevelop *develop)
{
  for (float *column = develop->matrix; column < develop->matrix + 3; column++) {
    float first = column[0];
    column[0] = column[6];
    column[6] = first;
  }
}

static int
count_strip_rows (GgKernel kernel)
{
  GgKind kind = gg_members[kernel].kind;

  return kind == GG_KIND_MONO_STRIP ||
                 (kind == GG_KIND_WHOLE_STRIP && (gg_members[kernel].has & GG_ALPHA) == 0)
             ? GG_LONG_STRIP_ROWS
             : GG_STRIP_ROWS;
}

static void
use_strip (GgLaunch *launch, GgKernel kernel)
{
  GgArgument *argument = &launch->argument;
  GgJob *job = &argument->job;
  const GgInput *in = &job->input;
  int binning = job->geometry.binning, n_skipped = job->develop.x / binning % GG_SPAN;
  int left = job->develop.x - binning * n_skipped, first_byte = left * in->encoding.bits / 8;
  float full_scale = argument->traits & (GG_NV12 | GG_POWER) ? 1
                     : argument->traits & GG_SRGB            ? GG_TOE_FULL_SCALE
                                                             : 255;
  uintptr_t output_places =
      n_skipped != 0 || argument->mirror_x ? 1 : (uintptr_t) job->write.data | job->write.pitch;

  argument->strips = (GgStrips){.first_byte = first_byte,
                                .n_skipped = n_skipped,
                                .last_span = (n_skipped + argument->width - 1) / GG_SPAN,
                                .goes_upwards = in->is_mosaic &&
                                                (left ^ job->develop.y ^ in->red_x ^ in->red_y) & 1,
                                .input_alignment = gg_find_alignment (in, first_byte),
                                .output_alignment = output_places % 16 == 0  ? 16
                                                    : output_places % 4 == 0 ? 4
                                                                             : 1};
  /* A mirrored row of rgb8 is copied byte by byte from its end. */
  argument->swaps_colours =
      gg_is_strip_swapped (job) ^ (left & 1) ^ (argument->mirror_x && argument->pixel_bytes == 3);
  if (has_window_in_matrix (argument)) {
    full_scale *= job->write.tone.scale;
    argument->strips.code_offset = -job->write.tone.low * full_scale;
    argument->traits &= ~GG_WINDOW;
  }
  gg_scale_matrix (&job->develop, full_scale);
  for (int c = 0; c < 3 && kernel == GG_KERNEL_pairs_to_grey; c++)
    job->develop.matrix[c] =
        full_scale * gg_px_luma ((float) (c == 0), (float) (c == 1), (float) (c == 2));
  if (gg_is_strip_swapped (job))
    gg_swap_matrix_columns (&job->develop);
  if (argument->mirror_x && argument->pixel_bytes == 3)
    swap_rows (&job->develop);
  gg_plan_pair_matrix (argument, full_scale);
  launch->kernel = kernel;
  launch->n_across = gg_count_blocks (n_skipped + argument->width, GG_STRIP_WIDTH);
  launch->n_down = gg_count_blocks (argument->height - argument->first_row,
                                    GG_STRIP_WARPS * count_strip_rows (kernel));
  launch->n_threads = GG_STRIP_WARPS * GG_LANES;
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

  if (!gg_has_strips (argument))
    return;
  GgKernel kernel = choose_strip (argument);
  if (kernel != GG_N_KERNELS)
    use_strip (launch, kernel);
  else if (job->input.is_polarized && gg_has_aligned_spans (&job->input) &&
           !job->geometry.is_active && job->develop.x % 8 == 0)
    use_polar_bytes (launch);
}
