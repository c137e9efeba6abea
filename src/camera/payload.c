#include "camera/payload.h"

#include "base/error.h"

static gboolean
find_part (ArvBuffer *buffer, guint *part, GError **error)
{
  ArvBufferPayloadType type = arv_buffer_get_payload_type (buffer);

  if (type != ARV_BUFFER_PAYLOAD_TYPE_IMAGE && type != ARV_BUFFER_PAYLOAD_TYPE_MULTIPART &&
      type != ARV_BUFFER_PAYLOAD_TYPE_EXTENDED_CHUNK_DATA)
    return gg_fail (
        error, GG_ERROR_UNSUPPORTED,
        "The camera sends payloads of type %d (%s), which hold no plain image; switch off "
        "compression, or enable the image component",
        type,
        type == ARV_BUFFER_PAYLOAD_TYPE_CHUNK_DATA ? "chunks only"
        : type == ARV_BUFFER_PAYLOAD_TYPE_JPEG     ? "JPEG"
                                                   : "compressed or other data");

  for (*part = 0; *part < arv_buffer_get_n_parts (buffer); ++*part) {
    ArvBufferPartDataType data_type = arv_buffer_get_part_data_type (buffer, *part);
    if (data_type == ARV_BUFFER_PART_DATA_TYPE_2D_IMAGE ||
        data_type == ARV_BUFFER_PART_DATA_TYPE_3D_IMAGE)
      return TRUE;
  }
  return gg_fail (error, GG_ERROR_UNSUPPORTED, "No part of the multipart payload is an image");
}

/* Some cameras round rows up to a byte and report no padding; only the size tells. */
static gboolean
find_stride (GgLayout *layout, gint padding, gsize size, GError **error)
{
  gsize row_bytes = gg_layout_get_row_bytes (layout);

  if (padding > 0 || (size == row_bytes * layout->height && size != gg_layout_get_bytes (layout)))
    return gg_layout_set_stride (layout, row_bytes + (gsize) MAX (padding, 0), error);
  return TRUE;
}

gboolean
gg_payload_find_image (ArvBuffer *buffer, const GgPayloadRules *rules, GgRawFrame *raw,
                       GError **error)
{
  ArvBufferStatus status = arv_buffer_get_status (buffer);
  gint x = 0, y = 0, width = 0, height = 0, padding = 0, trailing = 0;
  gsize received = 0;
  guint part = 0;

  if (status != ARV_BUFFER_STATUS_SUCCESS)
    return gg_fail (
        error, GG_ERROR_CAMERA, "%s",
        status == ARV_BUFFER_STATUS_SIZE_MISMATCH
            ? "The transfer was not as long as the payload size"
            : "Packets were missing; check the cable, the packet size and net.core.rmem_max");
  if (!find_part (buffer, &part, error))
    return FALSE;

  const guint8 *start = arv_buffer_get_data (buffer, &received);
  raw->data = arv_buffer_get_part_data (buffer, part, &raw->size);
  gsize offset = (gsize) (raw->data - start);
  received = MIN (received, rules->buffer_bytes);
  if (arv_buffer_get_payload_type (buffer) != ARV_BUFFER_PAYLOAD_TYPE_MULTIPART)
    raw->size = received;
  if (offset > received || raw->size > received - offset)
    return gg_fail (error, GG_ERROR_CAMERA,
                    "The image part lies outside the %zu bytes that arrived", received);

  GgFormat format = arv_buffer_get_part_pixel_format (buffer, part);
  arv_buffer_get_part_region (buffer, part, &x, &y, &width, &height);
  arv_buffer_get_part_padding (buffer, part, &padding, &trailing);
  if (!gg_layout_init (&raw->layout, format, gg_format_find_for_vendor (format, rules->vendor),
                       (guint) width, (guint) height, error) ||
      !find_stride (&raw->layout, padding, raw->size, error))
    return FALSE;
  raw->layout.x = (guint) x;
  raw->layout.y = (guint) y;

  guint64 row_bits = raw->layout.row_bits, n_rows = row_bits > 0 ? 8 * raw->size / row_bits : 0;
  if (rules->is_line_scan && n_rows > 0 && n_rows < raw->layout.height &&
      (n_rows * row_bits + 7) / 8 == raw->size)
    raw->layout.height = (guint) n_rows;
  return TRUE;
}
