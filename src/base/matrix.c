#include "base/matrix.h"

#include <math.h>
#include <string.h>

void
gg_matrix_multiply (const double *a, const double *b, double *product)
{
  double result[9] = {0};

  for (int i = 0; i < 9; i++)
    for (int k = 0; k < 3; k++)
      result[i] += a[i / 3 * 3 + k] * b[3 * k + i % 3];
  memcpy (product, result, sizeof result);
}

gboolean
gg_matrix_invert (const double *matrix, double *inverse)
{
  double adjugate[9], determinant = 0, size = 0;

  for (int i = 0; i < 9; i++) {
    int row = (i + 1) % 3 * 3, next_row = (i + 2) % 3 * 3;
    int column = (i / 3 + 1) % 3, next_column = (i / 3 + 2) % 3;
    adjugate[i] = matrix[row + column] * matrix[next_row + next_column] -
                  matrix[row + next_column] * matrix[next_row + column];
  }
  for (gsize k = 0; k < 3; k++) {
    determinant += matrix[k] * adjugate[3 * k];
    size += fabs (matrix[k] * adjugate[3 * k]);
  }
  if (!(fabs (determinant) > 1e-12 * size))
    return FALSE;
  for (int i = 0; i < 9; i++)
    inverse[i] = adjugate[i] / determinant;
  return TRUE;
}
