#include "record/columns.h"

#include "pixel.h"
#include "platform/vectors.h"

const GgGroupShape gg_group_shapes[GG_N_GROUP_KINDS] = {
    [GG_GROUP_BYTES] = {4, 8, 4},      [GG_GROUP_3_BYTES] = {3, 8, 3},
    [GG_GROUP_WORDS] = {4, 16, 8},     [GG_GROUP_3_WORDS] = {3, 16, 6},
    [GG_GROUP_10P] = {4, 10, 5},       [GG_GROUP_12P] = {4, 12, 6},
    [GG_GROUP_14P] = {4, 14, 7},       [GG_GROUP_10_PACKED] = {4, 12, 6},
    [GG_GROUP_12_PACKED] = {4, 12, 6},
};

static GgGroupKind
choose_kind (const GgEncoding *encoding, guint n_channels)
{
  if (encoding->packing == GG_PACKING_LEGACY)
    return encoding->depth == 10 ? GG_GROUP_10_PACKED : GG_GROUP_12_PACKED;
  switch (encoding->bits / (int) n_channels) {
  case 10:
    return encoding->bits % 10 == 0 ? GG_GROUP_10P : GG_GROUP_BYTES;
  case 12:
    return encoding->packing != GG_PACKING_YUV ? GG_GROUP_12P : GG_GROUP_3_BYTES;
  case 14:
    return GG_GROUP_14P;
  case 16:
    return n_channels == 3 ? GG_GROUP_3_WORDS : GG_GROUP_WORDS;
  default:
    return n_channels == 3 ? GG_GROUP_3_BYTES : GG_GROUP_BYTES;
  }
}

GgGrid
gg_grid_for_layout (const GgLayout *layout, gsize payload_bytes, guint *n_channels)
{
  GgEncoding encoding = layout->info != NULL
                            ? layout->info->encoding
                            : (GgEncoding){.bits = (int) (layout->format >> 16 & 0xFF)};
  guint64 row_bits = layout->row_bits, n_rows = layout->height;

  if (encoding.packing == GG_PACKING_PLANAR) {
    encoding.bits /= 3;
    row_bits /= 3;
    n_rows *= 3;
  }
  *n_channels = encoding.bits == 32                  ? 4
                : encoding.packing == GG_PACKING_RGB ? 3
                : encoding.packing == GG_PACKING_YUV ? (guint) encoding.bits / 8
                                                     : 1;
  GgGroupKind kind = choose_kind (&encoding, *n_channels);
  guint64 pixel_bits = layout->width * (guint64) encoding.bits;

  /* Rows that begin inside a byte are taken several at a time. */
  for (; row_bits % 8 != 0; n_rows /= 2)
    pixel_bits = row_bits *= 2;
  return (GgGrid){kind, (guint32) (row_bits / 8),
                  (guint32) MIN (n_rows, payload_bytes / MAX (row_bits / 8, 1)),
                  (guint32) (pixel_bits / 8 / gg_group_shapes[kind].bytes)};
}

/* The lowest four bits of 10Packed's twelve hold its two below two that are unused. */
GG_PIXEL guint
swap_low_pairs (guint value)
{
  return (value & 0xFF0) | (value & 3) << 2 | (value >> 2 & 3);
}

/* Between a field of the bit stream and its sample, in which higher bits weigh more. */
GG_PIXEL guint
to_sample (GgGroupKind kind, guint column, guint field)
{
  if (kind >= GG_GROUP_10_PACKED && column % 2 == 0)
    field = (field & 0xFF) << 4 | field >> 8;
  return kind == GG_GROUP_10_PACKED ? swap_low_pairs (field) : field;
}

GG_PIXEL guint
to_field (GgGroupKind kind, guint column, guint sample)
{
  if (kind == GG_GROUP_10_PACKED)
    sample = swap_low_pairs (sample);
  return kind >= GG_GROUP_10_PACKED && column % 2 == 0 ? sample >> 4 | (sample & 15) << 8 : sample;
}

GG_PIXEL void
split (GgGroupKind kind, gsize n_groups, const guint8 *row, guint16 *const *columns)
{
  const GgGroupShape shape = gg_group_shapes[kind];
  guint16 *const to[] = {columns[0], columns[1], columns[2], columns[3]};

  GG_INDEPENDENT
  for (gsize i = 0; i < n_groups; i++) {
    GG_UNROLL
    for (guint column = 0; column < shape.n_columns; column++) {
      guint first = column * shape.bits / 8, skipped = column * shape.bits % 8;
      const guint8 *bytes = row + i * shape.bytes + first;
      guint field = bytes[0];

      if (skipped + shape.bits > 8)
        field |= (guint) bytes[1] << 8;
      if (skipped + shape.bits > 16)
        field |= (guint) bytes[2] << 16;
      to[column][i] =
          (guint16) to_sample (kind, column, field >> skipped & ((1u << shape.bits) - 1));
    }
  }
}

GG_PIXEL void
join (GgGroupKind kind, gsize n_groups, guint8 *row, guint16 *const *columns)
{
  const GgGroupShape shape = gg_group_shapes[kind];
  const guint16 *const from[] = {columns[0], columns[1], columns[2], columns[3]};

  GG_INDEPENDENT
  for (gsize i = 0; i < n_groups; i++) {
    guint64 group = 0;

    GG_UNROLL
    for (guint column = 0; column < shape.n_columns; column++)
      group |= (guint64) to_field (kind, column, from[column][i]) << column * shape.bits;
    memcpy (row + i * shape.bytes, &group, shape.bytes);
  }
}

/* With the kind as a constant, the compiler makes a loop for each. */
#define CASE(function, kind)                                                                       \
  case kind:                                                                                       \
    function (kind, grid->n_groups, row, columns);                                                 \
    break;
#define FOR_EACH_KIND(function)                                                                    \
  CASE (function, GG_GROUP_BYTES)                                                                  \
  CASE (function, GG_GROUP_3_BYTES)                                                                \
  CASE (function, GG_GROUP_WORDS)                                                                  \
  CASE (function, GG_GROUP_3_WORDS)                                                                \
  CASE (function, GG_GROUP_10P)                                                                    \
  CASE (function, GG_GROUP_12P)                                                                    \
  CASE (function, GG_GROUP_14P)                                                                    \
  CASE (function, GG_GROUP_10_PACKED)                                                              \
  CASE (function, GG_GROUP_12_PACKED)                                                              \
  default:                                                                                         \
    break;

static GG_CLONED void
split_any (const GgGrid *grid, const guint8 *row, guint16 *const *columns)
{
  switch (grid->kind) {
    FOR_EACH_KIND (split)
  }
}

static GG_CLONED void
join_any (const GgGrid *grid, guint8 *row, guint16 *const *columns)
{
  switch (grid->kind) {
    FOR_EACH_KIND (join)
  }
}

/* GCC would export a function with clones from the library. */
void
gg_columns_split (const GgGrid *grid, const guint8 *row, guint16 *const *columns)
{
  split_any (grid, row, columns);
}

void
gg_columns_join (const GgGrid *grid, guint8 *row, guint16 *const *columns)
{
  join_any (grid, row, columns);
}
