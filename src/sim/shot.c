/* The model's frames. Each is a window into one rendering, so that a frame costs no work. */
#include "sim/model.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

#define VALUE(id) (model->values[GG_SIM_##id][0])

/* Eight rows keep the Bayer pattern, and start on a byte in every format. */
#define ROWS_PER_FRAME 8
#define COUNTER_PERIOD 251
#define MAX_PULSE_AGE_NS 100000000

GgLayout
gg_model_get_layout (const GgModel *model)
{
  const GgFormatInfo *info = gg_format_find ((GgFormat) VALUE (PIXEL_FORMAT));
  GgLayout layout;

  /* Reading the sensor backwards shifts the mosaic. */
  if (gg_colours_are_mosaic (info->colours)) {
    GgColours colours = info->colours ^ (guint) (VALUE (REVERSE_X) + 2 * VALUE (REVERSE_Y));
    const GgEncoding *encoding = &info->encoding;
    for (info = gg_format_get_table ();
         info->colours != colours || info->encoding.packing != encoding->packing ||
         info->encoding.bits != encoding->bits || info->encoding.depth != encoding->depth;)
      info++;
  }
  gg_layout_init (&layout, info->code, info, (guint) VALUE (WIDTH), (guint) VALUE (HEIGHT), NULL);
  if (VALUE (ROW_PADDING) > 0)
    gg_layout_set_stride (&layout, gg_layout_get_row_bytes (&layout) + (gsize) VALUE (ROW_PADDING),
                          NULL);
  layout.x = (guint) VALUE (OFFSET_X);
  layout.y = (guint) VALUE (OFFSET_Y);
  return layout;
}

static gsize
count_bytes (const GgLayout *layout, guint n_rows)
{
  return (n_rows * layout->row_bits + 7) / 8;
}

static void
end_chunk (GgShot *shot, guint32 id, gsize size)
{
  guint32 tag[] = {GUINT32_TO_BE (id), GUINT32_TO_BE ((guint32) size)};
  memcpy (shot->chunks + shot->chunk_bytes, tag, sizeof tag);
  shot->chunk_bytes += sizeof tag;
}

/* Each chunk ends in its id and size, and the image is the first of them. */
static void
add_chunks (const GgModel *model, GgShot *shot)
{
  const double values[GG_SIM_N_CHUNKS] = {VALUE (EXPOSURE), VALUE (GAIN),     VALUE (FRAMES_SENT),
                                          VALUE (LINE0),    VALUE (OFFSET_X), VALUE (OFFSET_Y)};

  if (VALUE (CHUNK_MODE) == 0)
    return;
  shot->chunk_bytes = -shot->image_bytes % 4;
  end_chunk (shot, 0x1000, shot->image_bytes + shot->chunk_bytes);
  for (guint32 i = 0; i < GG_SIM_N_CHUNKS; i++)
    if (model->values[GG_SIM_CHUNK_ENABLE][i] != 0) {
      gg_sim_encode_number (values[i], i <= GG_SIM_CHUNK_GAIN, shot->chunks + shot->chunk_bytes);
      shot->chunk_bytes += 8;
      end_chunk (shot, i + 1, 8);
    }
}

gsize
gg_model_get_payload_bytes (const GgModel *model)
{
  GgLayout layout = gg_model_get_layout (model);
  GgShot shot = {.image_bytes = count_bytes (&layout, layout.height)};

  add_chunks (model, &shot);
  return shot.image_bytes + shot.chunk_bytes +
         (VALUE (PAYLOAD) == GG_SIM_PAYLOAD_MULTIPART ? GG_SIM_PREAMBLE_BYTES : 0);
}

static GBytes *
render (const GgModel *model, const GgLayout *layout)
{
  if (VALUE (PATTERN) == GG_SIM_PATTERN_INSTANT) {
    gsize n_words = count_bytes (layout, layout->height) / sizeof (guint64) + 1;
    guint64 *words = g_new (guint64, n_words);
    for (gsize i = 0; i < n_words; i++)
      words[i] = GUINT64_TO_LE (gg_model_is_pulsed (model) ? model->next_pulse
                                                           : (guint64) VALUE (FRAMES_SENT));
    return g_bytes_new_take (words, n_words * sizeof (guint64));
  }
  if (VALUE (PATTERN) == GG_SIM_PATTERN_COUNTER) {
    gsize size = count_bytes (layout, layout->height) + COUNTER_PERIOD;
    guint8 *bytes = g_malloc (size);
    for (gsize i = 0; i < size; i++)
      bytes[i] = (guint8) (i % COUNTER_PERIOD);
    return g_bytes_new_take (bytes, size);
  }

  GgExposure exposure = {.layout = *layout,
                         .n_rows = layout->height + (model->is_moving ? GG_SCENE_PERIOD : 0),
                         .binning_x = (guint) VALUE (BINNING_X),
                         .binning_y = (guint) VALUE (BINNING_Y),
                         .reverse_x = VALUE (REVERSE_X) != 0,
                         .reverse_y = VALUE (REVERSE_Y) != 0};
  for (int c = 0; c < 3; c++)
    exposure.gains[c] = VALUE (EXPOSURE) / gg_sim_features[GG_SIM_EXPOSURE].initial *
                        pow (10, (VALUE (GAIN) + model->values[GG_SIM_GAIN][1 + c]) / 20);
  return gg_scene_expose (model->scene, &exposure);
}

/* The moment of the exposure. A link that is too slow lowers the rate; it loses nothing. */
static gint64
advance_schedule (GgModel *model)
{
  gint64 due_ns = gg_model_get_due_ns (model), period_ns = (gint64) (1e9 / VALUE (FRAME_RATE));

  if (gg_model_is_pulsed (model)) {
    model->next_pulse++;
  } else if (VALUE (TRIGGER_MODE) != 0) {
    memmove (model->triggers_ns, model->triggers_ns + 1, --model->n_triggers * sizeof (gint64));
  } else {
    due_ns = MAX (due_ns, gg_now_ns () - MAX (period_ns / 2, 2000000));
    model->next_frame_ns = due_ns + period_ns;
  }
  if (VALUE (ACQUISITION_MODE) != 0)
    model->is_acquiring = FALSE;
  return due_ns;
}

void
gg_model_shoot (GgModel *model, GgShot *shot)
{
  GgLayout layout = gg_model_get_layout (model);
  guint64 number = (guint64) ++VALUE (FRAMES_SENT);
  guint n_rows =
      VALUE (SENT_ROWS) > 0 ? MIN ((guint) VALUE (SENT_ROWS), layout.height) : layout.height;

  /* A camera that has fallen behind ignores pulses, and its ids do not show that. */
  if (gg_model_is_pulsed (model))
    model->next_pulse =
        MAX (model->next_pulse, gg_model_find_pulse_after (model, gg_now_ns () - MAX_PULSE_AGE_NS));
  if (VALUE (PATTERN) == GG_SIM_PATTERN_INSTANT)
    g_clear_pointer (&model->rendering, g_bytes_unref);
  if (model->rendering == NULL) {
    model->rendering = render (model, &layout);
    /* The time that took is not made up for. */
    if (VALUE (PATTERN) != GG_SIM_PATTERN_INSTANT)
      model->next_frame_ns = MAX (model->next_frame_ns, gg_now_ns ());
  }
  gsize offset =
      VALUE (PATTERN) == GG_SIM_PATTERN_COUNTER ? number % COUNTER_PERIOD
      : VALUE (PATTERN) == GG_SIM_PATTERN_SCENE && model->is_moving
          ? count_bytes (&layout, (guint) ((number - 1) * ROWS_PER_FRAME % GG_SCENE_PERIOD))
          : 0;

  *shot = (GgShot){.owner = g_bytes_ref (model->rendering),
                   .image = (const guint8 *) g_bytes_get_data (model->rendering, NULL) + offset,
                   .image_bytes = count_bytes (&layout, n_rows),
                   .layout = layout,
                   .row_padding = (guint) VALUE (ROW_PADDING),
                   .id = model->next_id++,
                   .timestamp_ns = gg_model_read_clock_ns (model, advance_schedule (model)),
                   .is_lost = gg_model_draw_fault (model, GG_SIM_FRAME_LOSS)};
  gboolean is_truncated = gg_model_draw_fault (model, GG_SIM_TRUNCATE);
  if (is_truncated)
    shot->image_bytes = shot->image_bytes / 2 + 1;
  else
    add_chunks (model, shot);
  if (is_truncated || shot->is_lost)
    gg_model_count_spoilt (model, shot);
}

void
gg_model_count_spoilt (GgModel *model, GgShot *shot)
{
  VALUE (FRAMES_SPOILT) += !shot->is_spoilt;
  shot->is_spoilt = TRUE;
}
