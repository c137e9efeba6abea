/* What a frame of the model's consists of: the layout of its image, and the chunks after it. */
#include "sim/model.h"

#include <string.h>

#define VALUE(id) (model->values[GG_SIM_##id][0])

GgLayout
gg_model_get_layout (const GgModel *model)
{
  GgFormat format = (GgFormat) VALUE (PIXEL_FORMAT);
  const GgFormatInfo *info = gg_format_find (format);
  GgLayout layout;

  /* A twin may have a format that gpugrab does not know, even one without a size. */
  if (info == NULL && (format >> 16 & 0xFF) == 0)
    format |= 8 << 16;
  /* Reading the sensor backwards shifts the mosaic. */
  if (info != NULL && gg_colours_are_mosaic (info->colours)) {
    GgColours colours = info->colours ^ (guint) (VALUE (REVERSE_X) + 2 * VALUE (REVERSE_Y));
    const GgEncoding *encoding = &info->encoding;
    for (info = gg_format_get_table ();
         info->colours != colours || info->encoding.packing != encoding->packing ||
         info->encoding.bits != encoding->bits || info->encoding.depth != encoding->depth;)
      info++;
  }
  gg_layout_init (&layout, format, info, (guint) VALUE (WIDTH), (guint) VALUE (HEIGHT), NULL);
  if (VALUE (ROW_PADDING) > 0)
    gg_layout_set_stride (&layout, gg_layout_get_row_bytes (&layout) + (gsize) VALUE (ROW_PADDING),
                          NULL);
  layout.x = (guint) VALUE (OFFSET_X);
  layout.y = (guint) VALUE (OFFSET_Y);
  return layout;
}

static void
end_chunk (GgShot *shot, guint32 id, gsize size)
{
  guint32 tag[] = {GUINT32_TO_BE (id), GUINT32_TO_BE ((guint32) size)};
  memcpy (shot->chunks + shot->chunk_bytes, tag, sizeof tag);
  shot->chunk_bytes += sizeof tag;
}

void
gg_shot_end_image_chunk (GgShot *shot, guint32 id)
{
  shot->chunk_bytes = -shot->image_bytes % 4;
  end_chunk (shot, id, shot->image_bytes + shot->chunk_bytes);
}

void
gg_shot_add_chunk (GgShot *shot, guint32 id, const guint8 *bytes, gsize size)
{
  memcpy (shot->chunks + shot->chunk_bytes, bytes, size);
  shot->chunk_bytes += size;
  end_chunk (shot, id, size);
}

void
gg_model_add_chunks (const GgModel *model, GgShot *shot)
{
  const double values[GG_SIM_N_CHUNKS] = {model->exposure.time_us, model->exposure.gain_db,
                                          VALUE (FRAMES_SENT),     VALUE (LINE0),
                                          VALUE (OFFSET_X),        VALUE (OFFSET_Y)};
  guint8 bytes[8];

  if (VALUE (CHUNK_MODE) == 0)
    return;
  if (model->front != NULL) {
    model->front->add_chunks (model->front_data, shot);
    return;
  }
  if (VALUE (PAYLOAD) == GG_SIM_PAYLOAD_CHUNKS)
    shot->image_bytes = 0;
  else
    gg_shot_end_image_chunk (shot, GG_SIM_IMAGE_CHUNK_ID);
  for (guint32 i = 0; i < GG_SIM_N_CHUNKS; i++)
    if (model->values[GG_SIM_CHUNK_ENABLE][i] != 0) {
      gg_sim_encode_number (values[i], i <= GG_SIM_CHUNK_GAIN, bytes);
      gg_shot_add_chunk (shot, i + 1, bytes, sizeof bytes);
    }
}

gsize
gg_model_get_payload_bytes (const GgModel *model)
{
  GgLayout layout = gg_model_get_layout (model);
  gsize image_bytes = gg_layout_get_padded_bytes (&layout, layout.height);
  GgShot shot = {.image_bytes = image_bytes};

  gg_model_add_chunks (model, &shot);
  return image_bytes + shot.chunk_bytes +
         (VALUE (PAYLOAD) == GG_SIM_PAYLOAD_MULTIPART ? GG_SIM_PREAMBLE_BYTES : 0);
}
