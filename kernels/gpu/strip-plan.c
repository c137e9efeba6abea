#include "strip-plan.h"

#include <math.h>

/* From pairs, linear values are up to 1.5e-6 off if a row of the matrix adds up to no more than
 * this, signs aside. Near black, a steeper curve would make more than a count of that. */
#define MAX_MATRIX_ROW 5
#define LEAST_EXPONENT 0.45f

/* Their full scale, in 1/64 count. */
#define PAIR_RANGE (255 * 64)

static float
measure_row (const GgDevelop *develop, size_t row)
{
  const float *values = develop->matrix + 3 * row;
  return fabsf (values[0]) + fabsf (values[1]) + fabsf (values[2]);
}

bool
gg_has_strips (const GgArgument *argument)
{
  const GgInput *in = &argument->job.input;

  return in->width >= 16 && in->height >= 16 && in->row_bits % 8 == 0 && !in->is_across_link &&
         argument->job.geometry.tiles.n_across == 0 && !gg_choose_general_kernels &&
         (argument->traits & (GG_FLOATS | GG_MAPS)) == 0 &&
         argument->reading.level == floorf (argument->reading.level);
}

bool
gg_has_aligned_spans (const GgInput *in)
{
  unsigned word_bytes = in->encoding.bits == 12 ? 4 : 8;
  return ((uintptr_t) in->data | in->row_bits / 8) % word_bytes == 0 && in->width % 8 == 0;
}

int
gg_find_alignment (const GgInput *in, int first_byte)
{
  uintptr_t places = (uintptr_t) in->data | in->row_bits / 8 | (unsigned) (in->width | first_byte);
  return places % 8 == 0 ? 8 : places % 4 == 0 ? 4 : 1;
}

bool
gg_has_pairs (const GgJob *job)
{
  const GgTone *tone = &job->write.tone;

  for (size_t row = 0; row < 3 && job->develop.has_matrix; row++)
    if (measure_row (&job->develop, row) > MAX_MATRIX_ROW)
      return false;
  return job->develop.method == GG_METHOD_MALVAR && job->input.encoding.bits == 8 &&
         !job->correction.is_active &&
         (tone->gamma != GG_GAMMA_POWER || tone->exponent >= LEAST_EXPONENT);
}

void
gg_swap_matrix_columns (GgDevelop *develop)
{
  for (float *row = develop->matrix; row < develop->matrix + 9; row += 3) {
    float first = row[0];
    row[0] = row[2];
    row[2] = first;
  }
}

void
gg_plan_pair_matrix (GgArgument *argument, float full_scale)
{
  const GgDevelop *develop = &argument->job.develop;

  for (size_t row = 0; row < 3; row++) {
    float *to = argument->strip_matrix[row];
    /* On this grid every sum for a black pixel is exact, so that black stays 0. */
    float grid =
        ldexpf (1, ilogbf (fmaxf (measure_row (develop, row), full_scale) / PAIR_RANGE) - 22);

    for (size_t c = 0; c < 3; c++) {
      to[c] = grid * rintf (develop->matrix[3 * row + c] / PAIR_RANGE / grid);
      to[3] -= GG_PAIR_CARRIER * to[c];
    }
    to[3] += argument->strips.code_offset;
  }
}

bool
gg_is_strip_swapped (const GgJob *job)
{
  const GgInput *in = &job->input;
  bool is_blue_first = in->is_mosaic
                           ? in->red_x != 0
                           : in->encoding.packing == GG_PACKING_RGB && in->encoding.places[0] != 0;

  return is_blue_first != (job->write.swap_red_blue != 0);
}
