#include "reading.h"

#include "traits.h"

#include <math.h>
#include <stdbool.h>

/* The most that a tile reads beyond a row's end, and the longest rows whose bits it can count. */
#define MOST_OVERHANG_BITS (32 * (2 * GG_TILE_WIDTH + 16))
#define MOST_INNER_ROW_BITS (1 << 21)

static GgReader
choose_reader (const GgInput *in)
{
  const GgEncoding *encoding = &in->encoding;

  switch (encoding->packing) {
  case GG_PACKING_FLOAT:
    return GG_READER_FLOATS;
  case GG_PACKING_RGB:
  case GG_PACKING_YUV:
    return encoding->depth == 8 ? GG_READER_PAIRS : GG_READER_PIXELS;
  default:
    return encoding->bits == 8 ? GG_READER_BYTES : GG_READER_STREAM;
  }
}

static bool
only_brightens (const GgCorrection *correction)
{
  const float *balance = correction->balance;
  return !correction->auto_balance && fminf (fminf (balance[0], balance[1]), balance[2]) >= 1;
}

/* A gain of 1 or more keeps a saturated sample so by itself. */
static bool
needs_level (const GgCorrection *correction)
{
  return correction->black != correction->pedestal ||
         (correction->keeps_saturated && !only_brightens (correction));
}

/* They take a level away while it is still a whole number on the carrier. */
static bool
has_quick_reader (const GgInput *in, const GgReading *reading)
{

  if (in->row_bits >= MOST_INNER_ROW_BITS || in->encoding.packing == GG_PACKING_PLANAR)
    return false;
  if (in->n_planes == 3)
    return reading->reader == GG_READER_PAIRS && reading->group_shift < 2 &&
           !reading->has_short_group;
  return reading->reader != GG_READER_FLOATS && reading->level == floorf (reading->level);
}

/* Gains alone do unless something is clipped between the level and the balance, or needs more than
 * the place in a 2x2 cell. */
static uint32_t
choose_corrector (const GgJob *job, const GgReading *reading)
{
  const GgCorrection *correction = &job->correction;

  if (reading->has_short_group)
    return GG_MAPS;
  if (!correction->is_active)
    return 0;
  /* Mirroring a single row does not keep its colours in step. */
  if (job->input.height == 1)
    return GG_MAPS;
  return correction->maps || job->input.lowest < 0 ||
                 (job->input.is_polarized && job->input.is_mosaic) ||
                 (correction->pedestal > correction->black && !only_brightens (correction))
             ? GG_MAPS
             : GG_GAINS | (needs_level (correction) ? GG_LEVEL : 0);
}

/* Where a channel lies from the start of a group, for a pixel of that group or a later one. */
static uint32_t
find_bit (const GgEncoding *encoding, int pixel, int channel)
{
  if (encoding->packing == GG_PACKING_RGB)
    return (uint32_t) (pixel * encoding->bits + encoding->places[channel]);
  int place = encoding->places[channel == 0 ? 2 + pixel % encoding->group : channel - 1];
  return (uint32_t) (pixel / encoding->group * encoding->group * encoding->bits + 8 * place);
}

static void
plan_colours (const GgInput *in, GgReading *reading)
{
  const GgEncoding *encoding = &in->encoding;
  bool is_yuv = encoding->packing == GG_PACKING_YUV;
  int group = is_yuv ? encoding->group : 1;
  bool runs_on = group > 1 && in->row_bits == (uint64_t) in->width * (uint64_t) encoding->bits;

  reading->bits = (uint32_t) (group * encoding->bits);
  reading->group_shift = group / 2;
  reading->has_short_group = (int64_t) in->width * (runs_on ? in->height : 1) % group != 0;
  if (runs_on) {
    reading->row_pixels = (uint32_t) in->width;
    reading->row_words = reading->row_rest = 0;
  }
  for (int pixel = 0; pixel < group; pixel++)
    for (int c = 0; c < 3; c++) {
      uint32_t bit = find_bit (encoding, pixel, c);
      reading->bit_picks[pixel][c] = bit;
      reading->byte_picks[pixel][c] = bit / 8 | (find_bit (encoding, pixel + 1, c) / 8 & 7) << 4;
    }
  for (int i = 0; i < 12; i++)
    reading->yuv_to_rgb[i / 4][i % 4] = in->yuv_to_rgb[i / 4][i % 4] * (1 / 255.0f);
}

static uint32_t
find_format_traits (const GgInput *in, const GgReading *reading)
{
  return (reading->reader != GG_READER_BYTES ? GG_WIDE : 0) |
         (in->byteswap || in->encoding.packing == GG_PACKING_LEGACY ? GG_REORDERED : 0) |
         (reading->reader == GG_READER_FLOATS ? GG_FLOATS : 0) |
         (in->lowest < 0 ? GG_UNBOUNDED : 0) |
         (in->encoding.packing == GG_PACKING_YUV ? GG_YUV : 0);
}

void
gg_argument_plan_reading (GgArgument *argument, GgReadingPurpose purpose)
{
  const GgInput *in = &argument->job.input;
  const GgCorrection *correction = &argument->job.correction;
  GgReading *reading = &argument->reading;
  int n_parts = in->encoding.packing == GG_PACKING_PLANAR ? 3 : 1;
  uint64_t row_bits = in->row_bits / (uint64_t) n_parts;

  *reading = (GgReading){.reader = choose_reader (in),
                         .n_words = (uint32_t) ((in->size + 3) / 4),
                         .row_words = (uint32_t) (row_bits / 32),
                         .row_rest = (uint32_t) (row_bits % 32),
                         .bits = (uint32_t) (in->encoding.bits / n_parts)};
  reading->mask = (uint32_t) (((uint64_t) 1 << in->encoding.depth) - 1);

  if (reading->reader >= GG_READER_PAIRS)
    plan_colours (in, reading);
  /* A pedestal can bring samples to full scale that did not arrive there. */
  uint32_t corrector = purpose == GG_READING_TO_METER && correction->pedestal != 0
                           ? GG_MAPS
                           : choose_corrector (&argument->job, reading);
  reading->level = corrector & GG_LEVEL ? correction->black - correction->pedestal : 0;
  reading->highest_unsaturated =
      correction->keeps_saturated ? in->full_scale - 1 : 2 * in->full_scale;
  argument->traits = corrector | find_format_traits (in, reading);
  if (has_quick_reader (in, reading)) {
    reading->first_inner_row = (int) ((MOST_OVERHANG_BITS + row_bits - 1) / row_bits);
    reading->end_of_inner_rows = in->height - reading->first_inner_row - in->is_polarized;
  }

  bool is_exact = purpose != GG_READING_TO_ONE && in->encoding.packing != GG_PACKING_YUV;
  argument->counts_per_unit = in->lowest < 0 ? 1 : in->full_scale + (float) is_exact;
  argument->unit = 1 / argument->counts_per_unit;
  reading->scale = corrector & GG_MAPS ? GG_UNCORRECTED_SCALE : argument->unit;
  for (int site = 0; site < 4; site++)
    reading->site_gains[site] =
        reading->scale *
        (corrector & GG_GAINS ? correction->balance[in->is_mosaic ? (site + 1) / 2 : 0] : 1);
  argument->lowest = in->lowest;
  argument->highest = in->lowest < 0 || is_exact ? in->highest * argument->unit : 1;
}
