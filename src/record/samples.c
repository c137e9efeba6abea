/* A recorded frame's samples, by the pipeline's own read step. */
#include "record/recording.h"

#include "backend/cpu/runner.h"
#include "base/error.h"
#include "pipeline/plan.h"

#include <string.h>

static void
store (gpointer samples, gsize index, int depth, float value)
{
  if (depth > 8)
    memcpy ((guint8 *) samples + 2 * index, &(guint16){(guint16) value}, 2);
  else
    ((guint8 *) samples)[index] = (guint8) (value + 0.5f);
}

static void
unpack_row (const GgInput *in, int y, guint8 *samples)
{
  int depth = in->encoding.depth;
  float planes[3 * GG_MAX_READ_PIXELS];

  if (in->n_planes == 1 && in->encoding.bits == depth && depth % 8 == 0) {
    memcpy (samples, in->data + (gsize) y * in->row_bits / 8,
            (gsize) in->width * (gsize) depth / 8);
    return;
  }
  for (int x = 0; x < in->width; x += GG_MAX_READ_PIXELS) {
    int n = MIN (in->width - x, GG_MAX_READ_PIXELS);

    gg_cpu_choose_variant ()->read_row (in, x, y, n, planes, GG_MAX_READ_PIXELS);
    for (int plane = 0; plane < in->n_planes; plane++)
      for (int i = 0; i < n; i++)
        store (samples, (gsize) (x + i) * (gsize) in->n_planes + (gsize) plane, depth,
               planes[plane * GG_MAX_READ_PIXELS + i]);
  }
}

static gboolean
unpack (const GgRawFrame *raw, guint8 *samples, gsize size, GError **error)
{
  const GgLayout *layout = &raw->layout;

  if (layout->info == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "The pixel format 0x%08X is unknown; read the payload", layout->format);
  if (raw->size < gg_layout_get_bytes (layout))
    return gg_fail (error, GG_ERROR_IO, "The frame has %zu bytes, and its pixels take %zu",
                    raw->size, gg_layout_get_bytes (layout));

  GgInput in = {raw->data,
                raw->size,
                layout->row_bits,
                (int) layout->width,
                (int) layout->height,
                layout->info->encoding,
                .n_planes = layout->info->colours >= GG_COLOURS_RGB ? 3 : 1};
  gsize row_bytes =
      (gsize) layout->width * (gsize) in.n_planes * (gsize) ((in.encoding.depth + 7) / 8);
  if (row_bytes * layout->height > size)
    return gg_fail (error, GG_ERROR_INVALID,
                    "The samples take %zu bytes, and there is room for %zu",
                    row_bytes * layout->height, size);
  gg_input_set_yuv_matrix (&in, layout->info->colours, NULL);
  for (int y = 0; y < in.height; y++)
    unpack_row (&in, y, samples + (gsize) y * row_bytes);
  return TRUE;
}

gboolean
gg_recording_read_samples (GgRecording *recording, guint64 position, gpointer data, gsize size,
                           GError **error)
{
  g_return_val_if_fail (recording != NULL && (data != NULL || size == 0), FALSE);
  g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (recording, position, error);

  if (frame == NULL)
    return FALSE;

  gsize capacity = gg_recorded_frame_get_value (frame, GG_RECORDED_IS_DAMAGED)
                       ? 0
                       : gg_recorded_frame_get_value (frame, GG_RECORDED_PAYLOAD_BYTES);
  g_autofree guint8 *payload = g_try_malloc (MAX (capacity, 1));
  GgEntry entry;
  if (payload == NULL)
    return gg_fail (error, GG_ERROR_NO_MEMORY, "No memory for a frame of %zu bytes", capacity);
  if (!gg_recording_read_entry (recording, position, &entry, payload, capacity, error))
    return FALSE;
  entry.raw.data = payload;
  return unpack (&entry.raw, data, size, error);
}
