/* Blocks of the developed image after the sharpen step, if there is one. */
#pragma once

#include "backend/cpu/rows/develop.h"

typedef struct {
  Developer developer;
  /* The latest developed rows, and each one's number. */
  Row rows[3];
  int numbers[3];
  GgRect block, developed;
} Sharpener;

static void
prepare_sharpened (Sharpener *sharpener, GgRect block)
{
  const GgDevelop *develop = &sharpener->developer.job->develop;
  GgRect *developed = &sharpener->developed;

  sharpener->block = *developed = block;
  if (develop->sharpen > 0) {
    developed->x = gg_px_max (block.x - 1, 0);
    developed->y = gg_px_max (block.y - 1, 0);
    developed->width = gg_px_min (block.x + block.width + 1, develop->width) - developed->x;
    developed->height = gg_px_min (block.y + block.height + 1, develop->height) - developed->y;
    sharpener->numbers[0] = sharpener->numbers[1] = sharpener->numbers[2] = -1;
  }
  prepare_developed (&sharpener->developer, *developed);
}

static const Row *
recall_row (Sharpener *sharpener, int y)
{
  int row = gg_px_mirror (y, sharpener->developer.job->develop.height) - sharpener->developed.y;

  if (sharpener->numbers[row % 3] != row)
    get_developed_row (&sharpener->developer, row, &sharpener->rows[row % 3]);
  sharpener->numbers[row % 3] = row;
  return &sharpener->rows[row % 3];
}

STEP void
get_sharpened_row (Sharpener *sharpener, int row, Row *restrict out)
{
  const GgJob *job = sharpener->developer.job;
  const float amount = job->develop.sharpen, lowest = job->input.lowest,
              highest = job->input.highest;

  if (amount <= 0) {
    get_developed_row (&sharpener->developer, row, out);
    return;
  }

  const int y = sharpener->block.y + row, n = sharpener->developed.width;
  const int skipped = sharpener->block.x - sharpener->developed.x, width = sharpener->block.width;
  const Row *above = recall_row (sharpener, y - 1), *middle = recall_row (sharpener, y),
            *below = recall_row (sharpener, y + 1);
  float padded[STRIDE], *blurred = padded + 1;

  for (int c = 0; c < gg_job_count_channels (job); c++) {
    for (int i = 0; i < n; i++)
      blurred[i] = gg_px_blur_line (above->c[c][i], middle->c[c][i], below->c[c][i]);
    /* These two are read only at the frame's border. */
    blurred[-1] = blurred[gg_px_mirror (-1, n)];
    blurred[n] = blurred[gg_px_mirror (n, n)];
    for (int i = skipped; i < skipped + width; i++)
      out->c[c][i - skipped] = gg_px_clip (
          gg_px_sharpen (middle->c[c][i],
                         gg_px_blur_line (blurred[i - 1], blurred[i], blurred[i + 1]), amount),
          lowest, highest);
  }
}
