#include "camera/payload.h"

#include "base/error.h"

guint32
gg_tree_get_count (const GgTree *tree, const char *name)
{
  double value = gg_tree_get_number (tree, name, 0);
  return value > 0 && value <= G_MAXUINT32 ? (guint32) value : 0;
}

GgReadout
gg_read_readout (const GgTree *tree)
{
  static const char *const names[2][7] = {{"BinningHorizontal", "DecimationHorizontal", "ReverseX",
                                           "WidthMax", "SensorWidth", "Width", "OffsetX"},
                                          {"BinningVertical", "DecimationVertical", "ReverseY",
                                           "HeightMax", "SensorHeight", "Height", "OffsetY"}};
  GgReadout readout = {.has_sensor = TRUE};

  for (int i = 0; i < 2; i++) {
    GgAxis *axis = &readout.axes[i];
    guint values[7];

    for (int k = 0; k < 7; k++)
      values[k] =
          MIN (gg_tree_get_count (tree, names[i][k]), k < 2 ? GG_MAX_STEP : 4 * GG_MAX_SIDE);
    *axis = (GgAxis){0, values[0], values[1], values[2] != 0};
    /* The sensor's own size may count pixels that no region reaches. */
    axis->extent =
        values[3] >= values[5] + values[6] ? values[3] * gg_axis_get_step (axis) : values[4];
  }
  return readout;
}

void
gg_payload_rules_init (GgPayloadRules *rules, const GgTree *tree, const GgLayout *layout)
{
  *rules = (GgPayloadRules){.formats = gg_format_names_new (tree),
                            .chunks = gg_chunk_reader_new (tree),
                            .is_line_scan = gg_tree_has_value (tree, "DeviceScanType", "Linescan"),
                            .readout = layout->readout};
  for (int i = 0; i < 2; i++)
    rules->is_reversed[i] = rules->readout.axes[i].is_reversed;
  rules->format = layout->format;
  rules->width = layout->width;
  rules->height = layout->height;
  rules->x = (gint) layout->x;
  rules->y = (gint) layout->y;
}

void
gg_payload_rules_follow_offsets (GgPayloadRules *rules, const GgTree *tree)
{
  g_atomic_int_set (&rules->x, (gint) gg_tree_get_count (tree, "OffsetX"));
  g_atomic_int_set (&rules->y, (gint) gg_tree_get_count (tree, "OffsetY"));
}

void
gg_payload_rules_follow_reversal (GgPayloadRules *rules, const GgTree *tree)
{
  g_atomic_int_set (&rules->is_reversed[0], gg_tree_get_count (tree, "ReverseX") != 0);
  g_atomic_int_set (&rules->is_reversed[1], gg_tree_get_count (tree, "ReverseY") != 0);
}

void
gg_payload_rules_clear (GgPayloadRules *rules)
{
  g_clear_pointer (&rules->formats, gg_format_names_free);
  g_clear_pointer (&rules->chunks, gg_chunk_reader_free);
}

/* Some cameras round rows up to a byte and report no padding; only the size tells. */
static gboolean
find_stride (GgLayout *layout, guint padding, gsize size, GError **error)
{
  gsize row_bytes = gg_layout_get_row_bytes (layout);

  if (padding > 0 || (size == row_bytes * layout->height && size != gg_layout_get_bytes (layout)))
    return gg_layout_set_stride (layout, row_bytes + padding, error);
  return TRUE;
}

static gboolean
find_image_part (const GgPayloadInfo *payload, gsize received, GgRawFrame *raw, GError **error)
{
  if (!payload->has_image && payload->type == GG_PAYLOAD_MULTIPART)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "No part of the multipart payload is an image");
  if (!payload->has_image)
    return gg_fail (
        error, GG_ERROR_UNSUPPORTED,
        "The camera sends payloads of type %d (%s), which hold no plain image; switch off "
        "compression, or enable the image component",
        payload->type,
        payload->type == GG_PAYLOAD_CHUNKS ? "chunks only"
        : payload->type == GG_PAYLOAD_JPEG ? "JPEG"
                                           : "compressed or other data");
  gboolean is_part = payload->type == GG_PAYLOAD_MULTIPART;
  if (payload->image_offset > received ||
      (is_part && payload->image_bytes > received - payload->image_offset))
    return gg_fail (error, GG_ERROR_CAMERA,
                    "The image part lies outside the %zu bytes that arrived", received);
  raw->data += payload->image_offset;
  raw->size = is_part ? payload->image_bytes : received - payload->image_offset;
  return TRUE;
}

static gint64
get_chunk (const GgRawFrame *raw, const char *name, gint64 fallback)
{
  for (guint i = 0; i < raw->n_chunks; i++)
    if (raw->chunks[i].is_integer && g_str_equal (raw->chunks[i].name, name))
      return raw->chunks[i].integer;
  return fallback;
}

/* A payload of chunks alone may have the image as its first. */
static gboolean
may_have_image_chunk (const GgPayloadInfo *payload, const GgPayloadRules *rules)
{
  return payload->type == GG_PAYLOAD_CHUNKS && rules->chunks != NULL;
}

static GgImageGeometry
find_chunk_geometry (const GgPayloadRules *rules, const GgRawFrame *raw)
{
  return (GgImageGeometry){
      .format = (guint32) get_chunk (raw, "ChunkPixelFormat", rules->format),
      .x = (guint32) get_chunk (raw, "ChunkOffsetX", g_atomic_int_get (&rules->x)),
      .y = (guint32) get_chunk (raw, "ChunkOffsetY", g_atomic_int_get (&rules->y)),
      .width = (guint32) get_chunk (raw, "ChunkWidth", rules->width),
      .height = (guint32) get_chunk (raw, "ChunkHeight", rules->height)};
}

static gboolean
find_image_chunk (const GgPayloadRules *rules, GgRawFrame *raw, GgImageGeometry *geometry)
{
  gsize size = gg_chunk_reader_measure_image (rules->chunks);

  *geometry = find_chunk_geometry (rules, raw);
  /* Few descriptions name the image's chunk. One that is shorter than a row is something else. */
  if (size == 0 || size < geometry->width)
    return FALSE;
  raw->size = size;
  return TRUE;
}

static gboolean
lay_out (const GgPayloadRules *rules, const GgImageGeometry *geometry, GgRawFrame *raw,
         GError **error)
{
  if (!gg_layout_init (&raw->layout, geometry->format,
                       gg_format_names_find (rules->formats, geometry->format), geometry->width,
                       geometry->height, error) ||
      !find_stride (&raw->layout, geometry->row_padding, raw->size, error))
    return FALSE;
  raw->layout.x = geometry->x;
  raw->layout.y = geometry->y;
  raw->layout.readout = rules->readout;
  for (int i = 0; i < 2; i++)
    raw->layout.readout.axes[i].is_reversed = g_atomic_int_get (&rules->is_reversed[i]);
  return TRUE;
}

static void
point_at_buffer (GgRawFrame *raw, const GgReceipt *receipt, gsize size)
{
  raw->data = receipt->data;
  raw->is_foreign = receipt->is_foreign;
  raw->size = MIN (size, raw->table->pool->buffer_bytes);
  raw->n_chunks = 0;
}

gboolean
gg_payload_foresee (const GgReceipt *receipt, const GgPayloadRules *rules, GgRawFrame *raw)
{
  const GgPayloadInfo *payload = &receipt->payload;

  point_at_buffer (raw, receipt, G_MAXSIZE);
  if (may_have_image_chunk (payload, rules)) {
    GgImageGeometry geometry = find_chunk_geometry (rules, raw);
    return lay_out (rules, &geometry, raw, NULL);
  }
  return find_image_part (payload, raw->size, raw, NULL) &&
         lay_out (rules, &payload->geometry, raw, NULL);
}

static GgImageGeometry
fill_in (GgImageGeometry geometry, const GgPayloadRules *rules)
{
  guint32 *fields[] = {&geometry.format, &geometry.width, &geometry.height, &geometry.x,
                       &geometry.y};
  const guint32 stated[] = {rules->format, rules->width, rules->height,
                            (guint32) g_atomic_int_get (&rules->x),
                            (guint32) g_atomic_int_get (&rules->y)};

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    if (*fields[i] == GG_UNSTATED)
      *fields[i] = stated[i];
  return geometry;
}

/* Of samples that have 16 bits each. Rare enough to be left to the CPU, so that recordings and raw
 * output need not know of it. */
static void
swap_bytes (const GgRawFrame *raw)
{
  const GgFormatInfo *info = raw->layout.info;
  guint8 *bytes = (guint8 *) raw->data;
  gsize stride = raw->layout.row_bits / 8;

  if (info == NULL || info->encoding.depth <= 8 ||
      (info->encoding.bits != 16 && info->encoding.bits != 48))
    return;
  for (gsize row = 0; row < raw->size; row += stride)
    for (gsize at = row; at + 1 < MIN (row + stride, raw->size); at += 2) {
      guint8 first = bytes[at];
      bytes[at] = bytes[at + 1];
      bytes[at + 1] = first;
    }
}

gboolean
gg_payload_read (const GgReceipt *receipt, const GgPayloadRules *rules, GgRawFrame *raw,
                 GError **error)
{
  const GgPayloadInfo *payload = &receipt->payload;
  GgImageGeometry geometry =
      payload->is_loose ? fill_in (payload->geometry, rules) : payload->geometry;

  if (receipt->flaw != NULL)
    return gg_fail (error, GG_ERROR_CAMERA, "%s", receipt->flaw);
  point_at_buffer (raw, receipt, receipt->size);
  if (rules->chunks != NULL)
    gg_chunk_reader_read (rules->chunks, &receipt->chunks, raw);
  if ((!(may_have_image_chunk (payload, rules) && find_image_chunk (rules, raw, &geometry)) &&
       !find_image_part (payload, raw->size, raw, error)) ||
      !lay_out (rules, &geometry, raw, error))
    return FALSE;

  guint64 row_bits = raw->layout.row_bits, n_rows = row_bits > 0 ? 8 * raw->size / row_bits : 0;
  gboolean is_planar =
      raw->layout.info != NULL && raw->layout.info->encoding.packing == GG_PACKING_PLANAR;
  if (rules->is_line_scan && !is_planar && n_rows > 0 && n_rows < raw->layout.height &&
      (n_rows * row_bits + 7) / 8 == raw->size)
    raw->layout.height = (guint) n_rows;
  if (payload->is_loose && row_bits > 0)
    raw->size = MIN (raw->size, (raw->layout.height * row_bits + 7) / 8);
  if (payload->is_big_endian)
    swap_bytes (raw);
  return TRUE;
}
