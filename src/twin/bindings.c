#include "twin/bindings.h"

#include "genicam/formats.h"
#include "genicam/selectors.h"
#include "genicam/triggers.h"
#include "twin/seed.h"
#include "twin/solver.h"

#include <math.h>
#include <string.h>

#define FOR_EACH_FEATURE(id) for (GgSimFeatureId id = 1; (id) < GG_SIM_N_FEATURES; (id)++)

typedef struct {
  ArvGcNode *node;
  ArvGcNode *selector;                    /* NULL if the node has one value only */
  double selections[GG_SIM_MAX_SELECTED]; /* the selector's value for each of the model's, or NAN */
  double pulled[GG_SIM_MAX_SELECTED];
} Binding;

struct GgBindings {
  const GgTree *tree;
  GgModel *model;
  GgFormatNames *formats;
  GHashTable *settings;
  ArvGcNode *rate_switch, *parameters_lock;
  Binding of[GG_SIM_N_FEATURES];
};

static gboolean
is_region (GgSimFeatureId id)
{
  return id >= GG_SIM_WIDTH && id <= GG_SIM_OFFSET_Y;
}

/* The model's gain is in dB. One that starts at 1 is a factor. */
static gboolean
is_raw_gain (ArvGcNode *node)
{
  return g_str_equal (gg_node_get_name (node), "GainRaw") ||
         gg_measure (node, GG_ASPECT_MINIMUM) >= 1;
}

static gboolean
suits (ArvGcNode *node, GgSimFeatureId id)
{
  GgFeatureKind wanted = gg_sim_features[id].type, kind;

  if (node == NULL || !gg_node_get_type (node, &kind))
    return FALSE;
  /* A twin sends the description's chunks, not the model's. */
  if (id == GG_SIM_CHUNK_ENABLE || id == GG_SIM_PARAMS_LOCKED ||
      g_str_has_suffix (gg_sim_features[id].name, "Selector") ||
      (id == GG_SIM_GAIN && is_raw_gain (node)))
    return FALSE;
  return kind == wanted || (kind <= GG_FEATURE_FLOAT && wanted <= GG_FEATURE_FLOAT) ||
         (wanted == GG_FEATURE_BOOLEAN && kind == GG_FEATURE_ENUMERATION);
}

static double
find_selection (ArvGcNode *selector, GgSimFeatureId id, guint index, const GgTriggerNames *triggers)
{
  const char *const trigger_names[] = {[GG_SIM_ON_FRAME] = triggers->frame,
                                       [GG_SIM_ON_START] = triggers->start,
                                       [GG_SIM_ON_BURST] = triggers->burst};
  g_autofree char *action = g_strdup_printf ("Action%u", index);
  const char *name = id == GG_SIM_TRIGGER_SELECTOR  ? trigger_names[index]
                     : id == GG_SIM_ACTION_SELECTOR ? action
                                                    : gg_sim_features[id].entries[index];
  ArvGcNode *entry = name != NULL ? gg_node_find_entry (selector, name) : NULL;

  if (!ARV_IS_GC_ENUMERATION (selector))
    return index >= gg_measure (selector, GG_ASPECT_MINIMUM) ? (double) index : NAN;
  return entry != NULL ? (double) arv_gc_enum_entry_get_value (ARV_GC_ENUM_ENTRY (entry), NULL)
                       : NAN;
}

static void
bind_selections (GgBindings *bindings, GgSimFeatureId id, const GgTriggerNames *triggers)
{
  Binding *binding = &bindings->of[id];
  GgSimFeatureId selector_id = gg_sim_features[id].selector;
  ArvGcNode *selector = selector_id != GG_SIM_NONE
                            ? gg_tree_find (bindings->tree, gg_sim_features[selector_id].name, NULL)
                            : NULL;
  gboolean has_any = FALSE;

  for (guint i = 0; i < GG_SIM_MAX_SELECTED; i++) {
    binding->selections[i] = ARV_IS_GC_INTEGER (selector) && !gg_selector_is_setting (selector) &&
                                     i < gg_sim_feature_count_values (selector_id)
                                 ? find_selection (selector, selector_id, i, triggers)
                                 : NAN;
    has_any |= !isnan (binding->selections[i]);
  }
  binding->selector = has_any ? selector : NULL;
  if (!has_any)
    binding->selections[0] = 0;
}

GgBindings *
gg_bindings_new (const GgTree *tree, GgModel *model)
{
  GgBindings *bindings = g_new0 (GgBindings, 1);
  GgTriggerNames triggers = gg_tree_name_triggers (tree);

  bindings->tree = tree;
  bindings->model = model;
  bindings->formats = gg_format_names_new (tree);
  bindings->settings = gg_list_setting_registers (tree);
  bindings->rate_switch = gg_tree_find (tree, "AcquisitionFrameRateEnable", NULL);
  bindings->parameters_lock = gg_tree_look_up (tree, "TLParamsLocked", NULL);
  FOR_EACH_FEATURE (id) {
    ArvGcNode *node = gg_tree_look_up (
        tree, id == GG_SIM_BURST_COUNT ? triggers.burst_count : gg_sim_features[id].name, NULL);
    if (!suits (node, id))
      continue;
    bindings->of[id].node = node;
    bind_selections (bindings, id, &triggers);
  }
  return bindings;
}

void
gg_bindings_free (GgBindings *bindings)
{
  gg_format_names_free (bindings->formats);
  g_hash_table_unref (bindings->settings);
  g_free (bindings);
}

ArvGcNode *
gg_bindings_get_node (const GgBindings *bindings, GgSimFeatureId id)
{
  return bindings->of[id].node;
}

double
gg_bindings_select (GgBindings *bindings, GgSimFeatureId id, guint selected)
{
  const Binding *binding = &bindings->of[id];

  if (binding->node == NULL || isnan (binding->selections[selected]))
    return NAN;
  double before = gg_node_get_number (binding->selector, 0);
  if (binding->selector != NULL)
    gg_node_set_number (binding->selector, binding->selections[selected]);
  return before;
}

void
gg_bindings_deselect (GgBindings *bindings, GgSimFeatureId id, double before)
{
  if (bindings->of[id].selector != NULL)
    gg_node_set_number (bindings->of[id].selector, before);
}

gboolean
gg_bindings_is_selected (const GgBindings *bindings, GgSimFeatureId id, guint selected)
{
  const Binding *binding = &bindings->of[id];
  return binding->node != NULL &&
         gg_node_get_number (binding->selector, 0) == binding->selections[selected];
}

/* An entry that the model lacks is a line that stays low, or else the model's first. */
static double
read_entry (const GgBindings *bindings, GgSimFeatureId id)
{
  g_autofree char *name = gg_node_get_entry_name (bindings->of[id].node);
  const char *entry = NULL;
  gint64 value = 0;

  if (gg_sim_features[id].type == GG_FEATURE_BOOLEAN)
    return g_strcmp0 (name, "Off") != 0;
  for (guint i = 0; name != NULL && (entry = gg_sim_feature_get_entry (id, i, &value)) != NULL; i++)
    if (g_ascii_strcasecmp (entry, name) == 0)
      return (double) value;
  return id == GG_SIM_TRIGGER_SOURCE ? GG_SIM_SOURCE_LINE3 : 0;
}

static gboolean
fires_by_itself (const GgBindings *bindings)
{
  ArvGcNode *source = bindings->of[GG_SIM_TRIGGER_SOURCE].node;
  g_autofree char *name = source != NULL ? gg_node_get_entry_name (source) : NULL;
  return gg_trigger_source_is_internal (name);
}

/* Under the present selection, in the model's terms; NAN if the description gives none. */
static double
read_value (const GgBindings *bindings, GgSimFeatureId id)
{
  ArvGcNode *node = bindings->of[id].node;

  if (!gg_node_is_implemented (node))
    return NAN;
  if (id == GG_SIM_TRIGGER_MODE && fires_by_itself (bindings))
    return 0;
  if (id == GG_SIM_FRAME_RATE && gg_node_get_number (bindings->rate_switch, 1) == 0)
    return gg_sim_features[id].initial;
  return ARV_IS_GC_ENUMERATION (node) && id != GG_SIM_PIXEL_FORMAT ? read_entry (bindings, id)
                                                                   : gg_node_get_number (node, NAN);
}

static GgSimStatus
judge (const GgBindings *bindings, GgSimFeatureId id)
{
  ArvGcNode *node = bindings->of[id].node;
  g_autofree char *entry = ARV_IS_GC_ENUMERATION (node) ? gg_node_get_entry_name (node) : NULL;
  GgRange range;

  if (bindings->model->is_acquiring && (gg_sim_features[id].flags & GG_SIM_LOCKS)) {
    /* The controller's own lock stays on its host. */
    double before = gg_node_get_number (bindings->parameters_lock, 0);
    gg_node_set_number (bindings->parameters_lock, 1);
    gboolean is_locked = gg_node_is_locked (node);
    gg_node_set_number (bindings->parameters_lock, before);
    if (is_locked)
      return GG_SIM_PROTECTED;
  }
  if (ARV_IS_GC_ENUMERATION (node))
    return entry != NULL ? GG_SIM_OK : GG_SIM_BAD_VALUE;
  /* A float may be rounded on its way through an integer register. */
  if (!ARV_IS_GC_INTEGER (node) || !gg_node_get_range (node, &range, NULL))
    return GG_SIM_OK;
  double value = gg_node_get_number (node, 0);
  return id == GG_SIM_FRAME_RATE || (value >= range.minimum && value <= range.maximum)
             ? GG_SIM_OK
             : GG_SIM_BAD_VALUE;
}

static void
adopt (GgBindings *bindings, GgSimFeatureId id, guint selected, double value)
{
  const GgSimFeature *feature = &gg_sim_features[id];
  GgModel *model = bindings->model;

  bindings->of[id].pulled[selected] = value;
  if (id == GG_SIM_PIXEL_FORMAT) {
    model->wire_format = (GgFormat) CLAMP (value, 0, G_MAXUINT32);
    const GgFormatInfo *info = gg_format_names_find (bindings->formats, model->wire_format);
    value = info != NULL ? info->code : model->wire_format;
  } else if (is_region (id)) {
    value = floor (CLAMP (value, feature->minimum, GG_MAX_SIDE));
  } else if (id == GG_SIM_THROUGHPUT_LIMIT && value < feature->minimum) {
    value = feature->initial;
  } else if (feature->type <= GG_FEATURE_FLOAT) {
    value = CLAMP (value, feature->minimum, feature->maximum);
  }
  gg_model_adopt (model, id, selected, value);
}

static gboolean
is_pulled (GgSimFeatureId id)
{
  const GgSimFeature *feature = &gg_sim_features[id];
  return feature->type <= GG_FEATURE_ENUMERATION && !(feature->flags & GG_SIM_READ_ONLY);
}

static void
pull_text (GgBindings *bindings, GgSimFeatureId id)
{
  g_autofree char *text = gg_node_read (bindings->of[id].node, NULL);

  if (text != NULL)
    strncpy (bindings->model->strings[id], text, GG_SIM_STRING_BYTES);
}

static GgSimStatus
pull (GgBindings *bindings, gboolean is_start)
{
  double values[GG_SIM_N_FEATURES][GG_SIM_MAX_SELECTED];
  GgSimStatus status = GG_SIM_OK;

  FOR_EACH_FEATURE (id)
    for (guint i = 0; i < GG_SIM_MAX_SELECTED; i++) {
      double before = is_pulled (id) ? gg_bindings_select (bindings, id, i) : NAN;
      values[id][i] = isnan (before) ? NAN : read_value (bindings, id);
      if (!is_start && values[id][i] == bindings->of[id].pulled[i])
        values[id][i] = NAN;
      if (!is_start && !isnan (values[id][i]) && status == GG_SIM_OK)
        status = judge (bindings, id);
      if (!isnan (before))
        gg_bindings_deselect (bindings, id, before);
    }
  if (status != GG_SIM_OK)
    return status;

  FOR_EACH_FEATURE (id) {
    if (gg_sim_features[id].type == GG_FEATURE_STRING && bindings->of[id].node != NULL)
      pull_text (bindings, id);
    for (guint i = 0; i < GG_SIM_MAX_SELECTED; i++)
      if (!isnan (values[id][i]))
        adopt (bindings, id, i, values[id][i]);
  }
  return GG_SIM_OK;
}

GgSimStatus
gg_bindings_pull (GgBindings *bindings)
{
  return pull (bindings, FALSE);
}

void
gg_bindings_start (GgBindings *bindings)
{
  GgModel *model = bindings->model;

  /* The sensor is what the region has room on. It is unbounded until that is known. */
  model->values[GG_SIM_SENSOR_WIDTH][0] = model->values[GG_SIM_SENSOR_HEIGHT][0] = 4 * GG_MAX_SIDE;
  pull (bindings, TRUE);
  for (int axis = 0; axis < 2; axis++) {
    ArvGcNode *side = bindings->of[GG_SIM_WIDTH + axis].node;
    double room = side != NULL ? gg_measure (side, GG_ASPECT_MAXIMUM) : NAN;
    room = MAX (room <= GG_MAX_SIDE ? room : 0, model->values[GG_SIM_WIDTH + axis][0]);
    model->values[GG_SIM_SENSOR_WIDTH + axis][0] =
        (room + model->values[GG_SIM_OFFSET_X + axis][0]) *
        model->values[GG_SIM_BINNING_X + axis][0];
  }
}

static void
put_text (GgBindings *bindings, GgSimFeatureId id)
{
  ArvGcNode *place = gg_node_find_register (bindings->of[id].node);
  gsize length = place != NULL ? arv_gc_register_get_length (ARV_GC_REGISTER (place), NULL) : 0;

  if (length > 0 && length <= 4096)
    arv_gc_register_set (ARV_GC_REGISTER (place), bindings->model->strings[id],
                         MIN (length, GG_SIM_STRING_BYTES), NULL);
}

void
gg_bindings_put (GgBindings *bindings, GgSimFeatureId id)
{
  Binding *binding = &bindings->of[id];
  const GgSimFeature *feature = &gg_sim_features[id];

  if (binding->node == NULL || feature->type == GG_FEATURE_COMMAND)
    return;
  if (gg_sim_feature_has_bytes (feature)) {
    put_text (bindings, id);
    return;
  }

  double value = binding->pulled[0] = gg_model_get (bindings->model, id);
  if (feature->entries != NULL) {
    ArvGcNode *entry = gg_node_find_entry (binding->node, feature->entries[(int) value]);
    value = entry ? (double) arv_gc_enum_entry_get_value (ARV_GC_ENUM_ENTRY (entry), NULL) : NAN;
  }
  if (!isnan (value) && gg_node_find_register (binding->node) != NULL &&
      g_hash_table_contains (bindings->settings, binding->node))
    gg_node_set_number (binding->node, value);
  else if (!isnan (value))
    gg_solve_number (binding->node, GG_ASPECT_VALUE, value, bindings->settings);
}

/* Only where it is a register: a formula follows by itself. */
static void
put_if_register (GgBindings *bindings, ArvGcNode *node, double value)
{
  if (node != NULL && gg_node_find_register (node) != NULL)
    gg_solve_number (node, GG_ASPECT_VALUE, value, bindings->settings);
}

void
gg_bindings_publish (GgBindings *bindings)
{
  static const char *const rates[] = {"AcquisitionResultingFrameRate", "ResultingFrameRate",
                                      "ResultingFrameRateAbs"};

  /* A description that states PtpStatus outright has no latch for it. */
  if (bindings->of[GG_SIM_PTP_LATCH].node == NULL)
    gg_model_set (bindings->model, GG_SIM_PTP_LATCH, 1);
  FOR_EACH_FEATURE (id)
    if ((gg_sim_features[id].flags & GG_SIM_READ_ONLY) &&
        !gg_sim_feature_has_bytes (&gg_sim_features[id]) && id != GG_SIM_SENSOR_WIDTH &&
        id != GG_SIM_SENSOR_HEIGHT)
      gg_bindings_put (bindings, id);
  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++)
    put_if_register (bindings, arv_gc_get_node (bindings->tree->genicam, rates[i]),
                     gg_model_get (bindings->model, GG_SIM_FRAME_RATE));
}

static ArvGcNode *
find_maximum (ArvGcNode *node)
{
  while (node != NULL && gg_node_follow (node, "pMax") == NULL)
    node = gg_node_get_target (node);
  return node != NULL ? gg_node_follow (node, "pMax") : NULL;
}

/* Older cameras give the sensor's size as the limit of both a side and its offset. */
static gboolean
is_limit_shared (const GgBindings *bindings, GgSimFeatureId id)
{
  guint axis = (id - GG_SIM_WIDTH) % 2;
  ArvGcNode *limit = gg_node_find_register (find_maximum (bindings->of[id].node));
  ArvGcNode *whole =
      arv_gc_get_node (bindings->tree->genicam, axis == 0 ? "WidthMax" : "HeightMax");
  ArvGcNode *other = bindings->of[id >= GG_SIM_OFFSET_X ? id - 2 : id + 2].node;

  return limit == gg_node_find_register (bindings->of[GG_SIM_SENSOR_WIDTH + axis].node) ||
         limit == gg_node_find_register (find_maximum (other)) ||
         (id >= GG_SIM_OFFSET_X && limit == gg_node_find_register (whole));
}

void
gg_bindings_publish_region (GgBindings *bindings)
{
  const GgModel *model = bindings->model;

  for (GgSimFeatureId id = GG_SIM_WIDTH; id <= GG_SIM_OFFSET_Y; id++) {
    ArvGcNode *node = bindings->of[id].node;
    GgRange range;

    if (node == NULL || !gg_node_get_range (node, &range, NULL))
      continue;
    double step = MAX (range.increment, 1), value = gg_model_get (model, id);
    /* Binning may have cut it down, to what the description does not allow. */
    if (value != bindings->of[id].pulled[0]) {
      gg_model_adopt (bindings->model, id, 0, MAX (value - fmod (value, step), range.minimum));
      gg_bindings_put (bindings, id);
    }
  }
  for (GgSimFeatureId id = GG_SIM_WIDTH; id <= GG_SIM_OFFSET_Y; id++) {
    double maximum = MAX (gg_model_get_maximum (model, id), 0);

    if (id <= GG_SIM_HEIGHT)
      put_if_register (
          bindings,
          arv_gc_get_node (bindings->tree->genicam, id == GG_SIM_WIDTH ? "WidthMax" : "HeightMax"),
          maximum + gg_model_get (model, id + 2));
    if (!is_limit_shared (bindings, id))
      put_if_register (bindings, find_maximum (bindings->of[id].node), maximum);
  }
}
