/* What the choices of the kernels without a tile share. */
#pragma once

#include "choice.h"

static inline unsigned
gg_count_blocks (int size, int piece)
{
  return (unsigned) ((size + piece - 1) / piece);
}

/* Rows are read again by the warps above and below, which is too dear across the link. */
bool gg_has_strips (const GgArgument *argument);

bool gg_has_aligned_spans (const GgInput *in);

/* For GgStrips. */
int gg_find_alignment (const GgInput *in, int first_byte);

/* Whether the samples can stay two to a register until the matrix. */
bool gg_has_pairs (const GgJob *job);

/* For a source that gives the output's third colour first. */
void gg_swap_matrix_columns (GgDevelop *develop);

void gg_plan_pair_matrix (GgArgument *argument, float full_scale);

/* Whether a strip's first colour is not the output's. */
bool gg_is_strip_swapped (const GgJob *job);
