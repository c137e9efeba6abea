/* How each pass falls into parts, which are bands of rows. */
#pragma once

/* These move the arms of a choice apart, which leaves a loop scalar or full of masks. */
#ifndef __clang__
#pragma GCC optimize("no-thread-jumps", "no-tree-pre", "no-tree-sink")
#endif

#include "average.h"
#include "backend/cpu/rows/bytes.h"
#include "backend/cpu/rows/meter.h"
#include "backend/cpu/rows/place.h"
#include "backend/cpu/variant.h"

_Static_assert(GG_MAX_READ_PIXELS <= BLOCK_WIDTH, "A row is read as a block's is");

typedef union {
  Placer placer;
  Bytes bytes;
  Meter meter;
  Row row;
} Room;

static int
count_average_parts (const GgJob *job)
{
  return divide_up (job->input.height, BLOCK_HEIGHT);
}

static void
average_part (const GgJob *job, int part, void *room)
{
  const GgInput *in = &job->input;
  const GgJob own = {.input = *in, .average = job->average};
  Row *row = room;

  for (int y = part * BLOCK_HEIGHT; y < gg_px_min ((part + 1) * BLOCK_HEIGHT, in->height); y++)
    for (int x = 0; x < in->width; x += BLOCK_WIDTH) {
      const int n = gg_px_min (in->width - x, BLOCK_WIDTH);

      read_row (in, x, y, n, (float *) row->c, STRIDE);
      for (int plane = 0; plane < in->n_planes; plane++) {
        const size_t first = ((size_t) plane * in->height + y) * in->width + x;
        GG_INDEPENDENT
        for (int i = 0; i < n; i++)
          gg_px_average (&own, row->c[plane][i], gg_px_recall_sum (&own, first + i), first + i);
      }
    }
}

static int
count_metered_rows (const GgJob *job)
{
  return gg_px_max (divide_up (job->metering.region.height, GG_MAX_PARTIAL_TOTALS),
                    2 * BLOCK_HEIGHT);
}

static int
count_meter_parts (const GgJob *job)
{
  return divide_up (job->metering.region.height, count_metered_rows (job));
}

static void
meter_part (const GgJob *job, int part, void *room)
{
  const GgRect *region = &job->metering.region;
  const int n_rows = count_metered_rows (job), top = region->y + part * n_rows;

  meter_rows (job, top, gg_px_min (top + n_rows, region->y + region->height), room,
              job->partial_totals + 3 * part);
}

/* The rows that this run makes of each image, and the patches that they are made in. */
typedef struct {
  int first, end, n_bands;
  Size patch;
} Cut;

static Cut
cut_output (const GgJob *job)
{
  Cut cut = {job->band.first, gg_job_is_partial (job) ? job->band.end : job->write.height, 0,
             (Size){BLOCK_WIDTH, BLOCK_HEIGHT}};

  /* Rows that are moved, or are not the developed ones, wait for the whole frame. */
  if (job->geometry.is_active || crops_late (job)) {
    cut.first = 0;
    cut.end = gg_job_is_partial (job) ? 0 : job->write.height;
  }
  if (takes_bytes_to_bytes (job))
    cut.patch.width = job->develop.method == GG_METHOD_MONO ? job->write.width : BYTES_WIDTH;
  else if (job->geometry.is_active)
    cut.patch = choose_patch (&job->geometry);
  cut.n_bands = divide_up (cut.end - cut.first, cut.patch.height);
  return cut;
}

static int
count_develop_parts (const GgJob *job)
{
  return cut_output (job).n_bands * gg_px_max (job->write.n_images, 1);
}

static void
develop_part (const GgJob *job, int part, void *memory)
{
  Room *room = memory;
  const Cut cut = cut_output (job);
  const int image = part / cut.n_bands, y = cut.first + part % cut.n_bands * cut.patch.height;
  const int is_bytes = takes_bytes_to_bytes (job);

  if (!is_bytes) {
    aim_resizer (&room->placer.resizer, job, image);
    aim_writer (&room->placer.writer, job, image);
  }
  for (int x = 0; x < job->write.width; x += cut.patch.width) {
    GgRect patch = {x, y, gg_px_min (job->write.width - x, cut.patch.width),
                    gg_px_min (cut.end - y, cut.patch.height)};

    if (is_bytes)
      convert_bytes (job, image, patch, &room->bytes);
    else if (job->geometry.is_active)
      place_patch (&room->placer, job, patch);
    else
      place_block (&room->placer, patch);
  }
}

#define GG_VARIANT                                                                                 \
  {                                                                                                \
    .room_bytes = sizeof (Room), .average = {count_average_parts, average_part},                   \
    .develop = {count_develop_parts, develop_part}, .meter = {count_meter_parts, meter_part},      \
    .read_row = read_row,                                                                          \
  }
