#include "strip-choice.h"

#include "pixel.h"
#include "strip-plan.h"

#define METERING_BLOCKS 2 /* on a multiprocessor at once */

/* Of a block, whose counters have 16 bits. The most parts then have room for the largest frame. */
#define MOST_METERING_TURNS (UINT16_MAX / (GG_METERING_WARPS * 2 * GG_SPAN * GG_METERED_ROWS / 4))

void
gg_launch_meter_strips (GgLaunch *launch, int n_multiprocessors)
{
  GgArgument *argument = &launch->argument;
  const GgRect *region = &argument->job.metering.region;
  int n_skipped = region->x % GG_SPAN;

  if (!gg_has_strips (argument) || (argument->traits & (GG_WIDE | GG_REORDERED)) ||
      argument->job.input.n_planes != 1 || argument->n_tiles == 0 || argument->reading.level > 255)
    return;
  argument->strips = (GgStrips){.first_byte = region->x - n_skipped,
                                .last_span = (n_skipped + region->width - 1) / GG_SPAN,
                                .input_alignment = gg_find_alignment (&argument->job.input, 0)};
  argument->n_tiles_across = (int) gg_count_blocks (n_skipped + region->width, GG_STRIP_WIDTH);
  argument->n_tiles = argument->n_tiles_across *
                      (int) gg_count_blocks (region->height + region->y % 2, GG_METERED_ROWS);
  int n_turns = (int) gg_count_blocks (argument->n_tiles, GG_METERING_WARPS);
  argument->n_parts = gg_px_min (gg_px_max (METERING_BLOCKS * n_multiprocessors,
                                            (int) gg_count_blocks (n_turns, MOST_METERING_TURNS)),
                                 gg_px_min (n_turns, GG_MAX_PARTIAL_TOTALS));
  launch->kernel = GG_KERNEL_meter_bytes;
  launch->n_threads = GG_METERING_THREADS;
}
