#include "sim/model.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

#define VALUE(id) (model->values[GG_SIM_##id][0])

#define SCENE_SENSOR_SIDE 8192
#define PTP_LOCK_NS 200000000

/* The master clock of all simulators is the host's, plus this. */
#define PTP_EPOCH_NS G_GUINT64_CONSTANT (1000000000000000)

static void
boot (GgModel *model)
{
  for (int id = 1; id < (model->n_boots == 0 ? GG_SIM_N_FEATURES : GG_SIM_LINE0); id++)
    for (int i = 0; i < GG_SIM_MAX_SELECTED; i++)
      model->values[id][i] = gg_sim_features[id].initial;
  memset (model->strings[GG_SIM_USER_ID], 0, GG_SIM_STRING_BYTES);
  memset (model->strings[GG_SIM_USER_DATA], 0, GG_SIM_STRING_BYTES);

  VALUE (SENSOR_WIDTH) = VALUE (SENSOR_HEIGHT) = SCENE_SENSOR_SIDE;
  if (!model->is_moving) {
    VALUE (SENSOR_WIDTH) = VALUE (WIDTH) = model->scene->width;
    VALUE (SENSOR_HEIGHT) = VALUE (HEIGHT) = model->scene->height;
  }
  g_clear_pointer (&model->rendering, g_bytes_unref);
  model->is_acquiring = FALSE;
  model->boot_ns = gg_now_ns ();
  model->n_boots++;
  if (model->front != NULL)
    model->front->boot (model->front_data);
}

GgModel *
gg_model_new (GgPicture *picture, const char *serial, gboolean is_gige)
{
  GgModel *model = g_new0 (GgModel, 1);

  model->memory = gg_registers_new ();
  model->is_gige = is_gige;
  model->xml = gg_sim_make_xml (is_gige);
  model->xml_bytes = strlen (model->xml);
  model->xml_address = GG_SIM_XML_ADDRESS;
  model->is_moving = picture == NULL;
  model->scene = picture != NULL ? picture : gg_scene_new ();
  model->faults = g_rand_new_with_seed (0);
  g_strlcpy (model->strings[GG_SIM_VENDOR], "gpugrab", GG_SIM_STRING_BYTES);
  g_strlcpy (model->strings[GG_SIM_MODEL], "Simulator", GG_SIM_STRING_BYTES);
  g_strlcpy (model->strings[GG_SIM_SERIAL], serial, GG_SIM_STRING_BYTES);
  boot (model);
  return model;
}

void
gg_model_free (GgModel *model)
{
  if (model->front != NULL)
    model->front->free (model->front_data);
  gg_registers_free (model->memory);
  g_clear_pointer (&model->rendering, g_bytes_unref);
  g_rand_free (model->faults);
  gg_picture_free (model->scene);
  g_free (model->xml);
  g_free (model);
}

static guint
get_selected (const GgModel *model, GgSimFeatureId id)
{
  return (guint) model->values[gg_sim_features[id].selector][0];
}

double
gg_model_get (const GgModel *model, GgSimFeatureId id)
{
  if (id == GG_SIM_PAYLOAD_SIZE)
    return (double) gg_model_get_payload_bytes (model);
  return model->values[id == GG_SIM_LINE_STATUS ? GG_SIM_LINE0 : id][get_selected (model, id)];
}

static double
get_binned_side (const GgModel *model, int axis)
{
  return MAX (floor (model->values[GG_SIM_SENSOR_WIDTH + axis][0] /
                     model->values[GG_SIM_BINNING_X + axis][0]),
              1);
}

double
gg_model_get_maximum (const GgModel *model, GgSimFeatureId id)
{
  /* Width, Height, OffsetX and OffsetY: each leaves room for its partner two rows on or back. */
  if (id >= GG_SIM_WIDTH && id <= GG_SIM_OFFSET_Y) {
    int place = (int) id - GG_SIM_WIDTH;
    return get_binned_side (model, place % 2) - model->values[GG_SIM_WIDTH + (place ^ 2)][0];
  }
  return gg_sim_features[id].type <= GG_FEATURE_FLOAT ? gg_sim_features[id].maximum : 1;
}

static gboolean
is_allowed (const GgModel *model, GgSimFeatureId id, double value)
{
  const GgSimFeature *feature = &gg_sim_features[id];
  gint64 entry = 0;

  if (feature->type != GG_FEATURE_ENUMERATION)
    return value >= feature->minimum && value <= gg_model_get_maximum (model, id) &&
           (feature->type == GG_FEATURE_FLOAT || fmod (value, MAX (feature->increment, 1)) == 0);
  for (guint i = 0; gg_sim_feature_get_entry (id, i, &entry) != NULL; i++)
    if ((double) entry == value)
      return TRUE;
  return FALSE;
}

guint64
gg_model_read_clock_ns (const GgModel *model, gint64 host_ns)
{
  gint64 up_ns = host_ns - model->boot_ns + model->skipped_ns;

  if (VALUE (PTP_ENABLE) != 0 && host_ns >= model->ptp_lock_ns)
    return PTP_EPOCH_NS + (guint64) host_ns;
  return (guint64) (up_ns + (gint64) ((double) up_ns * VALUE (CLOCK_DRIFT) / 1e6));
}

gboolean
gg_model_translate_ptp_time (const GgModel *model, guint64 camera_ns, gint64 *host_ns)
{
  *host_ns = (gint64) MIN (camera_ns - MIN (camera_ns, PTP_EPOCH_NS), G_MAXINT64 / 2);
  return VALUE (PTP_ENABLE) != 0 && gg_now_ns () >= model->ptp_lock_ns;
}

gboolean
gg_model_is_pulsed (const GgModel *model)
{
  return VALUE (TRIGGER_MODE) != 0 && VALUE (TRIGGER_SOURCE) == GG_SIM_SOURCE_LINE1 &&
         VALUE (PULSE_RATE) > 0;
}

guint64
gg_model_find_pulse_after (const GgModel *model, gint64 host_ns)
{
  return (guint64) ((double) host_ns * VALUE (PULSE_RATE) / 1e9) + 1;
}

static void
start (GgModel *model)
{
  /* A twin's description may allow frames that no memory holds. */
  model->is_acquiring = gg_model_get_payload_bytes (model) <= GG_MAX_IMAGE_BYTES;
  model->awaits_start_trigger = model->values[GG_SIM_TRIGGER_MODE][GG_SIM_ON_START] != 0;
  model->n_burst_frames = 0;
  model->next_frame_ns = gg_now_ns ();
  model->n_triggers = 0;
  model->next_pulse = gg_model_find_pulse_after (model, gg_now_ns ());
  model->next_id = (guint64) VALUE (FIRST_ID);
  model->n_starts++;
  g_rand_set_seed (model->faults, (guint32) VALUE (SEED));
}

static gboolean
awaits_burst (const GgModel *model)
{
  return model->values[GG_SIM_TRIGGER_MODE][GG_SIM_ON_BURST] != 0 && model->n_burst_frames == 0;
}

/* Like a real camera, it ignores a trigger for which it has no room. */
static void
trigger (GgModel *model, guint selected, int source, gint64 when_ns)
{
  guint64 burst = (guint64) VALUE (BURST_COUNT);

  if (!model->is_acquiring || model->values[GG_SIM_TRIGGER_MODE][selected] == 0 ||
      model->values[GG_SIM_TRIGGER_SOURCE][selected] != source ||
      (model->awaits_start_trigger && selected != GG_SIM_ON_START))
    return;
  when_ns += (gint64) (1000 * model->values[GG_SIM_TRIGGER_DELAY][selected]);
  if (selected == GG_SIM_ON_FRAME) {
    if (!awaits_burst (model) && model->n_triggers < GG_SIM_MAX_TRIGGERS)
      model->triggers_ns[model->n_triggers++] = when_ns;
    return;
  }
  if (model->awaits_start_trigger || (selected == GG_SIM_ON_BURST && awaits_burst (model)))
    model->next_frame_ns = when_ns;
  model->awaits_start_trigger = FALSE;
  if (selected == GG_SIM_ON_BURST && model->n_burst_frames < GG_SIM_MAX_TRIGGERS * burst)
    model->n_burst_frames += burst;
}

void
gg_model_signal (GgModel *model, int source, gint64 when_ns)
{
  static const guint outermost_first[] = {GG_SIM_ON_START, GG_SIM_ON_BURST, GG_SIM_ON_FRAME};

  for (gsize i = 0; i < G_N_ELEMENTS (outermost_first); i++)
    trigger (model, outermost_first[i], source, when_ns);
}

static void
fit_region_to_binning (GgModel *model)
{
  for (int axis = 0; axis < 2; axis++) {
    double *side = model->values[GG_SIM_WIDTH + axis],
           *offset = model->values[GG_SIM_OFFSET_X + axis];
    *side = MIN (*side, get_binned_side (model, axis));
    if (*offset + *side > get_binned_side (model, axis))
      *offset = 0;
  }
}

static void
react (GgModel *model, GgSimFeatureId id, double previous)
{
  switch (id) {
  case GG_SIM_START:
    start (model);
    break;
  case GG_SIM_STOP:
    model->is_acquiring = FALSE;
    break;
  case GG_SIM_TRIGGER_SOFTWARE:
    trigger (model, (guint) VALUE (TRIGGER_SELECTOR), GG_SIM_SOURCE_SOFTWARE, gg_now_ns ());
    break;
  case GG_SIM_LINE0:
    for (guint selected = 0; selected < GG_SIM_N_TRIGGERS; selected++)
      if (VALUE (LINE0) != previous &&
          previous == model->values[GG_SIM_TRIGGER_ACTIVATION][selected])
        trigger (model, selected, GG_SIM_SOURCE_LINE0, gg_now_ns ());
    break;
  case GG_SIM_FRAME_RATE:
    model->next_frame_ns =
        MIN (model->next_frame_ns, gg_now_ns () + (gint64) (1e9 / VALUE (FRAME_RATE)));
    break;
  case GG_SIM_TIMESTAMP_LATCH:
    VALUE (TIMESTAMP_VALUE) = (double) gg_model_read_clock_ns (model, gg_now_ns ());
    break;
  case GG_SIM_PTP_ENABLE:
    if (previous == 0)
      model->ptp_lock_ns = gg_now_ns () + PTP_LOCK_NS;
    break;
  case GG_SIM_PTP_LATCH:
    VALUE (PTP_STATUS) = VALUE (PTP_ENABLE) == 0             ? GG_SIM_PTP_DISABLED
                         : gg_now_ns () < model->ptp_lock_ns ? GG_SIM_PTP_LISTENING
                                                             : GG_SIM_PTP_SLAVE;
    break;
  case GG_SIM_BINNING_X:
  case GG_SIM_BINNING_Y:
    fit_region_to_binning (model);
    break;
  case GG_SIM_TAKE_OVER:
    model->takeover_end_ns = gg_now_ns () + (gint64) VALUE (OUTAGE_MS) * 1000000;
    break;
  case GG_SIM_RESET_IDS:
    model->next_id = (guint64) VALUE (FIRST_ID);
    break;
  case GG_SIM_RESET:
  case GG_SIM_STALL:
    if (id == GG_SIM_RESET)
      boot (model);
    model->outage_end_ns = gg_now_ns () + (gint64) VALUE (OUTAGE_MS) * 1000000;
    break;
  default:
    break;
  }
}

void
gg_model_adopt (GgModel *model, GgSimFeatureId id, guint selected, double value)
{
  const GgSimFeature *feature = &gg_sim_features[id];
  double previous = model->values[id][selected];

  if (feature->type != GG_FEATURE_COMMAND)
    model->values[id][selected] = value;
  if ((feature->flags & GG_SIM_REPAINTS) && value != previous)
    g_clear_pointer (&model->rendering, g_bytes_unref);
  react (model, id, previous);
}

GgSimStatus
gg_model_set_selected (GgModel *model, GgSimFeatureId id, guint selected, double value)
{
  const GgSimFeature *feature = &gg_sim_features[id];

  if ((feature->flags & GG_SIM_READ_ONLY) ||
      ((feature->flags & GG_SIM_LOCKS) && model->is_acquiring))
    return GG_SIM_PROTECTED;
  if (!is_allowed (model, id, value))
    return GG_SIM_BAD_VALUE;
  gg_model_adopt (model, id, selected, value);
  return GG_SIM_OK;
}

GgSimStatus
gg_model_set (GgModel *model, GgSimFeatureId id, double value)
{
  return gg_model_set_selected (model, id, get_selected (model, id), value);
}

gint64
gg_model_get_due_ns (const GgModel *model)
{
  if (!model->is_acquiring || model->awaits_start_trigger || awaits_burst (model))
    return G_MAXINT64;
  if (model->values[GG_SIM_TRIGGER_MODE][GG_SIM_ON_FRAME] == 0)
    return model->next_frame_ns;
  if (gg_model_is_pulsed (model))
    return (gint64) MIN ((double) model->next_pulse * 1e9 / VALUE (PULSE_RATE), 9e18);
  return model->n_triggers > 0 ? model->triggers_ns[0] : G_MAXINT64;
}

gboolean
gg_model_draw_fault (GgModel *model, GgSimFeatureId ratio)
{
  return model->values[ratio][0] > 0 && g_rand_double (model->faults) < model->values[ratio][0];
}
