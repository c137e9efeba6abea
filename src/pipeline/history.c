#include "pipeline/history.h"

void
gg_history_advance (GgHistory *history, const GgJob *job)
{
  const GgAverage *average = &job->average;

  history->last = job->input;
  history->last.data = NULL;
  history->n_averaged = MIN (average->n_earlier + 1, average->n_frames);
  history->turn = average->n_frames > 0 ? (average->turn + 1) % average->n_frames : 0;
}

static gboolean
have_same_columns (const GgInput *a, const GgInput *b)
{
  return a->width == b->width && a->offset_x == b->offset_x && a->red_x == b->red_x;
}

static gboolean
does_pattern_carry_on (const GgInput *above, const GgInput *below)
{
  int cell = above->is_polarized ? 2 : 1;

  return above->height % cell == 0 &&
         (!above->is_mosaic || (above->red_y + above->height / cell) % 2 == below->red_y);
}

void
gg_history_apply (const GgHistory *history, gboolean follows, GgJob *job)
{
  static const GgHistory none;
  const GgHistory *past = history != NULL ? history : &none;
  const GgInput *last = &past->last, *in = &job->input;
  gboolean is_same_view = have_same_columns (last, in) && last->height == in->height &&
                          last->offset_y == in->offset_y && last->red_y == in->red_y;

  job->average.n_earlier = is_same_view ? past->n_averaged : 0;
  job->average.turn = is_same_view ? past->turn : 0;
  job->overlap.is_joined = job->overlap.n_rows > 0 && follows && have_same_columns (last, in) &&
                           last->height >= job->overlap.n_rows && last->row_bits == in->row_bits &&
                           does_pattern_carry_on (last, in);
}
