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

/* The scene cannot be shown in an unknown format. */
static gboolean
is_counting (const GgModel *model, const GgLayout *layout)
{
  return VALUE (PATTERN) == GG_SIM_PATTERN_COUNTER ||
         (VALUE (PATTERN) == GG_SIM_PATTERN_SCENE && layout->info == NULL);
}

/* A window into separate planes would be no frame. */
static gboolean
is_scrolling (const GgModel *model, const GgLayout *layout)
{
  return model->is_moving && layout->info->encoding.packing != GG_PACKING_PLANAR;
}

static GBytes *
render (const GgModel *model, const GgLayout *layout)
{
  if (VALUE (PATTERN) == GG_SIM_PATTERN_INSTANT) {
    gsize n_words = gg_layout_get_padded_bytes (layout, layout->height) / sizeof (guint64) + 1;
    guint64 *words = g_new (guint64, n_words);
    for (gsize i = 0; i < n_words; i++)
      words[i] = GUINT64_TO_LE (gg_model_is_pulsed (model) ? model->next_pulse
                                                           : (guint64) VALUE (FRAMES_SENT));
    return g_bytes_new_take (words, n_words * sizeof (guint64));
  }
  if (is_counting (model, layout)) {
    gsize size = gg_layout_get_padded_bytes (layout, layout->height) + COUNTER_PERIOD;
    guint8 *bytes = g_malloc (size);
    for (gsize i = 0; i < size; i++)
      bytes[i] = (guint8) (i % COUNTER_PERIOD);
    return g_bytes_new_take (bytes, size);
  }

  GgExposure exposure = {.layout = *layout,
                         .n_rows =
                             layout->height + (is_scrolling (model, layout) ? GG_SCENE_PERIOD : 0),
                         .binning_x = (guint) VALUE (BINNING_X),
                         .binning_y = (guint) VALUE (BINNING_Y),
                         .reverse_x = VALUE (REVERSE_X) != 0,
                         .reverse_y = VALUE (REVERSE_Y) != 0};
  for (int c = 0; c < 3; c++)
    exposure.gains[c] =
        VALUE (LIGHT) * model->exposure.time_us / gg_sim_features[GG_SIM_EXPOSURE].initial *
        pow (10, (model->exposure.gain_db + model->values[GG_SIM_GAIN][1 + c]) / 20);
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
  model->n_burst_frames -= model->n_burst_frames > 0;
  if (VALUE (ACQUISITION_MODE) != 0)
    model->is_acquiring = FALSE;
  return due_ns;
}

/* A long outage without the wait. */
static void
skip_frames (GgModel *model)
{
  double count = VALUE (SKIP_FRAMES);

  VALUE (SKIP_FRAMES) = 0;
  VALUE (FRAMES_SENT) += count;
  VALUE (FRAMES_SPOILT) += count;
  model->next_id += (guint64) count;
  model->skipped_ns += (gint64) (count * 1e9 / VALUE (FRAME_RATE));
}

/* Real cameras have frames under way when a setting arrives. */
static void
advance_exposure (GgModel *model)
{
  GgSimExposure *set = model->exposures, before = model->exposure;

  memmove (set + 1, set, sizeof model->exposures - sizeof *set);
  set[0] = (GgSimExposure){VALUE (EXPOSURE), VALUE (GAIN)};
  for (gsize i = 1; model->next_id == (guint64) VALUE (FIRST_ID) && i <= GG_SIM_MAX_SETTING_DELAY;
       i++)
    set[i] = set[0];
  model->exposure = set[(gsize) VALUE (SETTING_DELAY)];
  if (model->exposure.time_us != before.time_us || model->exposure.gain_db != before.gain_db)
    g_clear_pointer (&model->rendering, g_bytes_unref);
}

void
gg_model_shoot (GgModel *model, GgShot *shot)
{
  advance_exposure (model);
  skip_frames (model);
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
  gsize offset = is_counting (model, &layout) ? number % COUNTER_PERIOD
                 : VALUE (PATTERN) == GG_SIM_PATTERN_SCENE && is_scrolling (model, &layout)
                     ? gg_layout_get_padded_bytes (
                           &layout, (guint) ((number - 1) * ROWS_PER_FRAME % GG_SCENE_PERIOD))
                     : 0;

  *shot = (GgShot){.owner = g_bytes_ref (model->rendering),
                   .image = (const guint8 *) g_bytes_get_data (model->rendering, NULL) + offset,
                   .image_bytes = gg_layout_get_padded_bytes (&layout, n_rows),
                   .layout = layout,
                   .wire_format = model->wire_format != 0 && layout.format == VALUE (PIXEL_FORMAT)
                                      ? model->wire_format
                                      : layout.format,
                   .row_padding = (guint) VALUE (ROW_PADDING),
                   .id = model->next_id++,
                   .timestamp_ns = gg_model_read_clock_ns (model, advance_schedule (model)),
                   .is_lost = gg_model_draw_fault (model, GG_SIM_FRAME_LOSS)};
  gboolean is_truncated = gg_model_draw_fault (model, GG_SIM_TRUNCATE);
  if (is_truncated)
    shot->image_bytes = shot->image_bytes / 2 + 1;
  else
    gg_model_add_chunks (model, shot);
  if (is_truncated || shot->is_lost)
    gg_model_count_spoilt (model, shot);
}

void
gg_model_count_spoilt (GgModel *model, GgShot *shot)
{
  VALUE (FRAMES_SPOILT) += !shot->is_spoilt;
  shot->is_spoilt = TRUE;
}
