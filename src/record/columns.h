/* A payload's rows as groups of three or four samples. The samples at one place in each group are
 * a column, and one loop without a dependence between its turns can work on a whole column. */
#pragma once

#include "image/layout.h"

#define GG_MAX_COLUMNS 4

/* These numbers are stored in recordings. */
typedef enum {
  GG_GROUP_BYTES,
  GG_GROUP_3_BYTES,
  GG_GROUP_WORDS,
  GG_GROUP_3_WORDS,
  GG_GROUP_10P,
  GG_GROUP_12P,
  GG_GROUP_14P,
  GG_GROUP_10_PACKED,
  GG_GROUP_12_PACKED,
  GG_N_GROUP_KINDS,
} GgGroupKind;

typedef struct {
  guint n_columns, bits; /* of a sample */
  guint bytes;
} GgGroupShape;

extern const GgGroupShape gg_group_shapes[GG_N_GROUP_KINDS];

/* Whatever of a payload lies outside these groups is no sample. */
typedef struct {
  guint32 kind, stride, n_rows, n_groups;
} GgGrid;

/* Also gives the number of samples that a pixel has in its row. */
GgGrid gg_grid_for_layout (const GgLayout *layout, gsize payload_bytes, guint *n_channels);

/* Each undoes the other, whatever the bytes. */
void gg_columns_split (const GgGrid *grid, const guint8 *row, guint16 *const *columns);
void gg_columns_join (const GgGrid *grid, guint8 *row, guint16 *const *columns);
