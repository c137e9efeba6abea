/* docs/recording-format.md specifies the bytes. */
#include "record/compression.h"

#include "platform/vectors.h"
#include "record/predictor.h"

#include <string.h>
#include <zstd.h>

#define MAX_CHUNK_BYTES 65536

typedef struct {
  GgGrid grid;
  guint32 shift; /* so many low bits are zero in every sample */
  GgPredictors predictors;
} Header;

G_STATIC_ASSERT (sizeof (Header) == 436 && G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef struct {
  gpointer data;
  gsize capacity;
} Scratch;

struct GgCodec {
  ZSTD_CCtx *packer;
  ZSTD_DCtx *unpacker;
  Scratch stored, body, window;
};

GgCodec *
gg_codec_new (void)
{
  return g_new0 (GgCodec, 1);
}

void
gg_codec_free (GgCodec *codec)
{
  ZSTD_freeCCtx (codec->packer);
  ZSTD_freeDCtx (codec->unpacker);
  g_free (codec->stored.data);
  g_free (codec->body.data);
  g_free (codec->window.data);
  g_free (codec);
}

static gpointer
reserve (Scratch *scratch, gsize size)
{
  if (size > scratch->capacity) {
    g_free (scratch->data);
    scratch->data = g_try_malloc (size);
    scratch->capacity = scratch->data != NULL ? size : 0;
  }
  return scratch->data;
}

gboolean
gg_is_compressible (const GgLayout *layout, gsize payload_bytes)
{
  return payload_bytes <= gg_layout_get_padded_bytes (layout, layout->height) + MAX_CHUNK_BYTES;
}

static gsize
count_samples (const GgGrid *grid)
{
  return (gsize) grid->n_rows * grid->n_groups * gg_group_shapes[grid->kind].n_columns;
}

static gsize
count_residual_bytes (const GgGrid *grid)
{
  return count_samples (grid) * (gg_group_shapes[grid->kind].bits > 8 ? 2 : 1);
}

static gsize
count_row_bytes (const GgGrid *grid)
{
  return (gsize) grid->n_groups * gg_group_shapes[grid->kind].bytes;
}

static gsize
count_body_bytes (const GgGrid *grid, gsize payload_bytes)
{
  return count_residual_bytes (grid) + payload_bytes - grid->n_rows * count_row_bytes (grid);
}

/* Each predictor's residuals lie together, as Zstandard adapts its code from block to block. */
static gsize
find_residuals (const GgGrid *grid, gsize y, guint column)
{
  gsize rows_before = (gsize) column * grid->n_rows + y % 2 * ((grid->n_rows + 1) / 2) + y / 2;
  return rows_before * grid->n_groups;
}

/* What follows a row's groups is kept as it is. The last row has the rest of the payload. */
static gsize
count_bytes_after_row (const GgGrid *grid, gsize y, gsize payload_bytes)
{
  return (y + 1 < grid->n_rows ? grid->stride : payload_bytes - y * grid->stride) -
         count_row_bytes (grid);
}

/* Residuals count 0, -1, 1, -2 and so on, so that the high byte is mostly zero. Returns the bits
 * that any sample has. */
static GG_CLONED guint
subtract (const GgWindow *window, guint column, guint shift, guint8 *low)
{
  const guint16 *samples = window->rows[0][column];
  guint16 *residuals = window->predictions, seen = 0;
  guint8 *high = low + count_samples (&window->grid);
  guint spare = 16 - window->shape.bits;
  gsize count = window->grid.n_groups;
  guint16 kept = (guint16) (0xFFFF << shift), scale = (guint16) (1 << spare);
  int down = (int) (spare + shift) & 15;

  GG_INDEPENDENT
  for (gsize i = 0; i < count; i++) {
    gint16 difference = (gint16) ((gint16) ((samples[i] - (residuals[i] & kept)) * scale) >> down);
    seen |= samples[i];
    residuals[i] = (guint16) (difference * 2 ^ difference >> 15);
    low[i] = (guint8) residuals[i];
  }
  for (gsize i = 0; spare < 8 && i < count; i++)
    high[i] = (guint8) (residuals[i] >> 8);
  return seen;
}

static GG_CLONED void
add (const GgWindow *window, guint column, guint shift, const guint8 *low)
{
  guint16 *samples = window->rows[0][column];
  const guint16 *predictions = window->predictions;
  gboolean is_wide = window->shape.bits > 8;
  const guint8 *high = is_wide ? low + count_samples (&window->grid) : low;
  gsize count = window->grid.n_groups;
  guint16 kept = (guint16) (((1u << window->shape.bits) - 1) & 0xFFFFu << shift);
  guint16 high_scale = is_wide ? 256 : 0, scale = (guint16) (1 << shift);

  GG_INDEPENDENT
  for (gsize i = 0; i < count; i++) {
    guint16 residual = (guint16) (low[i] + high[i] * high_scale);
    gint16 difference = (gint16) (residual >> 1 ^ -(residual & 1));
    samples[i] = (guint16) ((predictions[i] + difference * scale) & kept);
  }
}

/* Returns the shift that the samples allow. */
static guint
write_body (const Header *header, guint16 *memory, const guint8 *payload, gsize payload_bytes,
            guint8 *body)
{
  const GgGrid *grid = &header->grid;
  guint8 *rest = body + count_residual_bytes (grid);
  guint seen = 1u << header->shift;
  GgWindow window;

  gg_window_init (&window, grid, memory);
  for (gsize y = 0; y < grid->n_rows; y++) {
    const guint8 *row = payload + y * grid->stride;
    gsize n_after = count_bytes_after_row (grid, y, payload_bytes);

    gg_window_advance (&window);
    gg_columns_split (grid, row, window.rows[0]);
    for (guint column = 0; column < window.shape.n_columns; column++) {
      gg_window_predict (&window, column, &header->predictors[y % 2][column]);
      seen |= subtract (&window, column, header->shift, body + find_residuals (grid, y, column));
    }
    if (seen % (1u << header->shift) != 0)
      break;
    memcpy (rest, row + count_row_bytes (grid), n_after);
    rest += n_after;
  }
  return (guint) g_bit_nth_lsf (seen, -1);
}

static void
read_body (const Header *header, guint16 *memory, const guint8 *body, guint8 *payload,
           gsize payload_bytes)
{
  const GgGrid *grid = &header->grid;
  const guint8 *rest = body + count_residual_bytes (grid);
  GgWindow window;

  gg_window_init (&window, grid, memory);
  for (gsize y = 0; y < grid->n_rows; y++) {
    guint8 *row = payload + y * grid->stride;
    gsize n_after = count_bytes_after_row (grid, y, payload_bytes);

    gg_window_advance (&window);
    for (guint turn = 0; turn < window.shape.n_columns; turn++) {
      guint column = gg_column_of_turn (turn);
      gg_window_predict (&window, column, &header->predictors[y % 2][column]);
      add (&window, column, header->shift, body + find_residuals (grid, y, column));
    }
    gg_columns_join (grid, row, window.rows[0]);
    memcpy (row + count_row_bytes (grid), rest, n_after);
    rest += n_after;
  }
}

/* A picture's noise has no repeats worth a search, so the work is left to the Huffman code. */
static ZSTD_CCtx *
new_packer (void)
{
  ZSTD_CCtx *packer = ZSTD_createCCtx ();

  if (packer != NULL) {
    ZSTD_CCtx_setParameter (packer, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter (packer, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter (packer, ZSTD_c_hashLog, 6);
  }
  return packer;
}

static gboolean
reserve_work (GgCodec *codec, const GgGrid *grid, gsize payload_bytes)
{
  return reserve (&codec->body, count_body_bytes (grid, payload_bytes)) != NULL &&
         reserve (&codec->window, gg_window_count_samples (grid) * sizeof (guint16)) != NULL;
}

const guint8 *
gg_compress (GgCodec *codec, const GgLayout *layout, const guint8 *payload, gsize payload_bytes,
             gsize *stored_bytes)
{
  guint n_channels = 1;
  Header header = {.grid = gg_grid_for_layout (layout, payload_bytes, &n_channels)};
  GgWindow window;

  if (codec->packer == NULL)
    codec->packer = new_packer ();
  if (!gg_is_compressible (layout, payload_bytes) || payload_bytes <= sizeof header ||
      count_samples (&header.grid) == 0 || codec->packer == NULL ||
      !reserve_work (codec, &header.grid, payload_bytes) ||
      reserve (&codec->stored, payload_bytes) == NULL)
    return NULL;

  gg_window_init (&window, &header.grid, codec->window.data);
  gg_predictors_fit (header.predictors, &window, payload, n_channels);
  /* Most frames refute a shift in their first row. */
  guint allowed = window.shape.bits - 1;
  do {
    header.shift = allowed;
    allowed = write_body (&header, codec->window.data, payload, payload_bytes, codec->body.data);
  } while (allowed != header.shift);

  guint8 *stored = memcpy (codec->stored.data, &header, sizeof header);
  gsize size =
      ZSTD_compress2 (codec->packer, stored + sizeof header, payload_bytes - sizeof header - 1,
                      codec->body.data, count_body_bytes (&header.grid, payload_bytes));
  if (ZSTD_isError (size))
    return NULL;
  *stored_bytes = sizeof header + size;
  return stored;
}

guint8 *
gg_codec_reserve_input (GgCodec *codec, gsize stored_bytes)
{
  return reserve (&codec->stored, MAX (stored_bytes, 1));
}

static gboolean
is_sound (const Header *header, gsize payload_bytes)
{
  const GgGrid *grid = &header->grid;

  for (guint i = 0; i < 2 * GG_MAX_COLUMNS; i++)
    for (guint k = 0; k < GG_N_NEIGHBOURS; k++) {
      const GgNeighbour *neighbour = &header->predictors[i % 2][i / 2].neighbours[k];
      if (ABS (neighbour->dx) > GG_MAX_DX || neighbour->dy >= GG_N_WINDOW_ROWS)
        return FALSE;
    }
  return grid->kind < GG_N_GROUP_KINDS && header->shift < gg_group_shapes[grid->kind].bits &&
         grid->n_rows > 0 && grid->n_groups > 0 && count_row_bytes (grid) <= grid->stride &&
         (guint64) grid->n_rows * grid->stride <= payload_bytes;
}

gboolean
gg_decompress (GgCodec *codec, gsize stored_bytes, guint8 *payload, gsize payload_bytes)
{
  Header header;

  if (stored_bytes <= sizeof header)
    return FALSE;
  const guint8 *packed = (const guint8 *) codec->stored.data + sizeof header;
  memcpy (&header, codec->stored.data, sizeof header);
  if (!is_sound (&header, payload_bytes))
    return FALSE;

  gsize packed_bytes = stored_bytes - sizeof header;
  gsize body_bytes = count_body_bytes (&header.grid, payload_bytes);
  if (codec->unpacker == NULL)
    codec->unpacker = ZSTD_createDCtx ();
  if (ZSTD_getFrameContentSize (packed, packed_bytes) != body_bytes || codec->unpacker == NULL ||
      !reserve_work (codec, &header.grid, payload_bytes) ||
      ZSTD_decompressDCtx (codec->unpacker, codec->body.data, body_bytes, packed, packed_bytes) !=
          body_bytes)
    return FALSE;
  read_body (&header, codec->window.data, codec->body.data, payload, payload_bytes);
  return TRUE;
}
