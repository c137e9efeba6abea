/* 3x3 matrices, row by row. A result may take the place of an argument. */
#pragma once

#include <glib.h>

void gg_matrix_multiply (const double *a, const double *b, double *product);

/* FALSE if it is singular. */
gboolean gg_matrix_invert (const double *matrix, double *inverse);

static inline void
gg_matrix_apply (const double *matrix, const double *vector, double *result)
{
  const double v[] = {vector[0], vector[1], vector[2]};

  for (gsize row = 0; row < 3; row++)
    result[row] = matrix[3 * row] * v[0] + matrix[3 * row + 1] * v[1] + matrix[3 * row + 2] * v[2];
}
