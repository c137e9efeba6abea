#include "twin/seed.h"

#include "genicam/selectors.h"
#include "twin/solver.h"

#include <gpugrab/format.h>
#include <math.h>
#include <string.h>

/* Registers that hold an address get a region each, from here on. */
#define FIRST_REGION 0x70000000u
#define REGION_BYTES 0x100000u

#define MAX_SELECTIONS 16
#define MAX_DIVISOR_SEARCH 256

typedef struct {
  const char *name;
  double value, minimum, maximum, increment; /* no range is wanted if the maximum is 0 */
} Number;

typedef struct {
  const GgTree *tree;
  GHashTable *settings;
  GHashTable *reserved; /* those, and the registers that give an earlier feature its numbers */
  GPtrArray *used;      /* for the present feature, under any selection */
  const Number *number;
  guint n_regions;
} Seeder;

static void
add_setting (GHashTable *settings, ArvGcNode *node)
{
  if (node == NULL || !g_hash_table_add (settings, node) || ARV_IS_GC_REGISTER (node))
    return;
  FOR_EACH_CHILD (child, node)
    if (gg_property_is_operand (child) && !gg_property_is (child, "pVariable"))
      add_setting (settings, gg_property_follow (child));
}

GHashTable *
gg_list_setting_registers (const GgTree *tree)
{
  GHashTable *settings = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < tree->features->len; i++)
    if (arv_gc_feature_node_get_actual_access_mode (tree->features->pdata[i]) !=
        ARV_GC_ACCESS_MODE_RO)
      add_setting (settings, tree->features->pdata[i]);
  return settings;
}

static gboolean
seed_addresses (ArvGcNode *node, gpointer data)
{
  Seeder *seeder = data;

  FOR_EACH_CHILD (child, node) {
    ArvGcNode *pointer = gg_property_is (child, "pAddress")
                             ? gg_node_find_register (gg_property_follow (child))
                             : NULL;
    if (!ARV_IS_GC_INT_REG_NODE (pointer) || !g_hash_table_add (seeder->reserved, pointer))
      continue;
    seed_addresses (pointer, seeder);
    gg_node_set_number (pointer,
                        FIRST_REGION + (double) (seeder->n_regions++ % 256) * REGION_BYTES);
  }
  return TRUE;
}

static void
seed_presence (ArvGcNode *node, gpointer data)
{
  static const char *const conditions[] = {"pIsImplemented", "pIsAvailable", "pIsLocked"};
  const Seeder *seeder = data;

  for (ArvGcNode *link = node; link != NULL; link = gg_node_get_target (link)) {
    for (gsize i = 0; i < G_N_ELEMENTS (conditions); i++)
      if (gg_node_follow (link, conditions[i]) != NULL)
        gg_solve_condition (gg_node_follow (link, conditions[i]), i < 2, seeder->reserved);
    ArvGcNode *length = gg_node_follow (link, "pLength");
    if (length != NULL && gg_node_get_number (length, 1) == 0)
      gg_solve_number (length, GG_ASPECT_VALUE, 32, seeder->reserved);
  }
  FOR_EACH_CHILD (entry, node)
    if (ARV_IS_GC_ENUM_ENTRY (entry))
      seed_presence (ARV_GC_NODE (entry), data);
}

static gboolean
is_divisor (const char *formula, const char *variable)
{
  for (const char *at = formula; at != NULL && (at = strpbrk (at, "/%")) != NULL;) {
    at += 1 + strspn (at + 1, " \t\r\n(");
    if (g_str_has_prefix (at, variable) && !g_ascii_isalnum (at[strlen (variable)]))
      return TRUE;
  }
  return FALSE;
}

/* Aravis makes 0 of a division by zero, which would hide what the other registers do. */
static void
seed_divisors_from (Seeder *seeder, ArvGcNode *node, GHashTable *seen)
{
  if (node == NULL || ARV_IS_GC_REGISTER (node) || !g_hash_table_add (seen, node))
    return;
  FOR_EACH_CHILD (child, node) {
    if (!gg_property_is_operand (child) && !gg_property_is (child, "pMin") &&
        !gg_property_is (child, "pMax"))
      continue;
    ArvGcNode *linked = gg_property_follow (child);
    const char *name = arv_gc_property_node_get_name (ARV_GC_PROPERTY_NODE (child));
    /* Limits may refer to each other in a chain of any length. */
    if (g_hash_table_size (seen) < MAX_DIVISOR_SEARCH)
      seed_divisors_from (seeder, linked, seen);
    if (linked != NULL && name != NULL &&
        (is_divisor (gg_node_get_text (node, "Formula"), name) ||
         is_divisor (gg_node_get_text (node, "FormulaFrom"), name)))
      gg_solve_condition (linked, TRUE, seeder->reserved);
  }
}

static void
seed_divisors (ArvGcNode *node, gpointer seeder)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  seed_divisors_from (seeder, node, seen);
}

static void
solve (Seeder *seeder, ArvGcNode *node, GgAspect aspect, double wanted)
{
  ArvGcNode *input = gg_solve_number (node, aspect, wanted, seeder->reserved);
  if (input != NULL)
    g_ptr_array_add (seeder->used, input);
}

static gboolean
keeps (ArvGcNode *node, double value, double tolerance)
{
  gg_node_set_number (node, value);
  return fabs (gg_node_get_number (node, INFINITY) - value) <= tolerance * value;
}

/* Those that no feature sets, and those that a user may set but that are still 0. */
static GPtrArray *
list_units (const Seeder *seeder, ArvGcNode *node)
{
  GPtrArray *inputs = gg_list_inputs (node, GG_ASPECT_VALUE, NULL);

  for (guint i = inputs->len; i-- > 0;) {
    ArvGcNode *input = inputs->pdata[i];
    if (g_hash_table_contains (seeder->reserved, input) &&
        (!ARV_IS_GC_FLOAT (input) || input == gg_node_find_register (node) ||
         gg_node_get_number (input, 1) != 0))
      g_ptr_array_remove_index (inputs, i);
  }
  return inputs;
}

/* A float often comes from an integer and a unit, such as a clock rate, which is a register too. */
static void
seed_units (Seeder *seeder, ArvGcNode *node, double typical)
{
  static const double units[] = {1, 1e3, 1e6, 1e9, 2e-5, 1};
  g_autoptr (GPtrArray) inputs = list_units (seeder, node);
  gboolean is_setting = g_hash_table_contains (seeder->settings, node);

  if (!is_setting && isfinite (gg_measure (node, GG_ASPECT_VALUE)))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (units) && inputs->len > 0; i++) {
    for (guint k = 0; k < inputs->len; k++)
      gg_node_set_number (inputs->pdata[k],
                          MIN (units[i], fabs (gg_measure (inputs->pdata[k], GG_ASPECT_MAXIMUM))));
    if (!is_setting || (keeps (node, 7 * typical, 1e-4) && keeps (node, typical, 1e-4)))
      break;
  }
  for (guint k = 0; k < inputs->len && is_setting; k++) {
    g_ptr_array_add (seeder->used, inputs->pdata[k]);
    g_hash_table_add (seeder->reserved, inputs->pdata[k]);
  }
}

/* A range is read as a whole, so one limit that divides by zero hides the other. */
static void
seed_limit_divisors (Seeder *seeder, ArvGcNode *node)
{
  for (GgAspect aspect = GG_ASPECT_MINIMUM; aspect <= GG_ASPECT_MAXIMUM; aspect++) {
    g_autoptr (GPtrArray) inputs = gg_list_inputs (node, aspect, seeder->reserved);
    for (guint i = 0; i < inputs->len && isnan (gg_measure (node, aspect)); i++)
      if (gg_node_get_number (inputs->pdata[i], 1) == 0)
        gg_node_set_number (inputs->pdata[i], 1);
  }
}

static void
seed_range (Seeder *seeder, ArvGcNode *node, const Number *number)
{
  for (ArvGcNode *link = node; link != NULL; link = gg_node_get_target (link)) {
    ArvGcNode *increment = gg_node_follow (link, "pInc");
    if (increment != NULL && gg_node_get_number (increment, 0) <= 0)
      solve (seeder, increment, GG_ASPECT_VALUE, number != NULL ? MAX (number->increment, 1) : 1);
  }
  seed_limit_divisors (seeder, node);

  double minimum = gg_measure (node, GG_ASPECT_MINIMUM),
         maximum = gg_measure (node, GG_ASPECT_MAXIMUM);
  gboolean is_sound = isfinite (minimum) && isfinite (maximum) && minimum < maximum;

  if (number != NULL && number->maximum > 0) {
    solve (seeder, node, GG_ASPECT_MAXIMUM, number->maximum);
    solve (seeder, node, GG_ASPECT_MINIMUM, number->minimum);
    solve (seeder, node, GG_ASPECT_MAXIMUM, number->maximum);
  } else if (!is_sound && number == NULL) {
    minimum = gg_measure (node, GG_ASPECT_MINIMUM);
    solve (seeder, node, GG_ASPECT_MAXIMUM,
           (fabs (minimum) < 1e9 ? minimum : 0) + (gg_node_is_selector (node) ? 1 : 100));
  }
}

/* The nearest value that the feature takes. */
static double
fit (double value, const GgRange *range)
{
  value = MAX (MIN (value, range->maximum), range->minimum);
  return range->increment > 0 && fabs (range->minimum) < 1e15
             ? range->minimum +
                   floor ((value - range->minimum) / range->increment + 1e-9) * range->increment
             : value;
}

static void
seed_value (ArvGcNode *node, gpointer data)
{
  Seeder *seeder = data;
  double present = gg_measure (node, GG_ASPECT_VALUE);
  double wanted = seeder->number != NULL ? seeder->number->value : isfinite (present) ? present : 1;
  GgRange range;

  if (!gg_node_get_range (node, &range, NULL) || !(range.minimum <= range.maximum))
    return;
  wanted = fit (wanted, &range);
  if (wanted != present && !g_hash_table_contains (seeder->settings, node))
    solve (seeder, node, GG_ASPECT_VALUE, wanted);
  else if (wanted != present && gg_node_find_register (node) != NULL)
    gg_node_set_number (node, wanted);
}

static void
seed_number (ArvGcNode *node, gpointer data)
{
  Seeder *seeder = data;
  const Number *number = seeder->number;

  seed_divisors (node, seeder);
  if (ARV_IS_GC_FLOAT (node))
    seed_units (seeder, node, number != NULL && number->value > 0 ? number->value : 1);
  seed_range (seeder, node, number);
  seed_divisors (node, seeder);
  seed_value (node, seeder);
}

/* One description serves many models, and its conversion may know only some of the entries. */
static void
withdraw_lost_entries (Seeder *seeder, ArvGcNode *node)
{
  double present = gg_node_get_number (node, 0);

  FOR_EACH_CHILD (child, node) {
    ArvGcNode *entry = ARV_IS_GC_ENUM_ENTRY (child) ? ARV_GC_NODE (child) : NULL;
    if (entry == NULL || !gg_node_is_available (entry))
      continue;
    ArvGcNode *condition = gg_node_follow (entry, "pIsAvailable");
    condition = condition != NULL ? condition : gg_node_follow (entry, "pIsImplemented");
    if (condition != NULL &&
        !keeps (node, (double) arv_gc_enum_entry_get_value (ARV_GC_ENUM_ENTRY (entry), NULL), 0))
      gg_solve_condition (condition, FALSE, seeder->reserved);
  }
  gg_node_set_number (node, present);
}

static const char *
choose_entry (ArvGcNode *node, GStrv choices)
{
  static const char *const usual[] = {"Mono8", "Areascan",   "Timed",
                                      "Off",   "Continuous", "Disabled"};
  const char *name = gg_node_get_name (node);
  g_autofree char *present = gg_node_read (node, NULL);
  gboolean is_sound = present != NULL && g_strv_contains ((const char *const *) choices, present);

  if (is_sound && g_str_has_suffix (name, "Selector"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    if (g_strv_contains ((const char *const *) choices, usual[i]) &&
        (i < G_N_ELEMENTS (usual) - 2 || !is_sound || g_str_equal (name, "AcquisitionMode")))
      return usual[i];
  for (char **choice = choices; *choice != NULL && g_str_equal (name, "PixelFormat"); choice++)
    if (gg_format_parse (*choice, NULL) != 0)
      return *choice;
  return is_sound ? NULL : choices[0];
}

static void
seed_entry (ArvGcNode *node, gpointer data)
{
  Seeder *seeder = data;
  g_auto (GStrv) choices = gg_node_list_choices (node);
  const char *name = choose_entry (node, choices);
  ArvGcNode *entry = name != NULL ? gg_node_find_entry (node, name) : NULL;

  if (entry == NULL)
    return;
  double value = (double) arv_gc_enum_entry_get_value (ARV_GC_ENUM_ENTRY (entry), NULL);
  if (!g_hash_table_contains (seeder->settings, node))
    solve (seeder, node, GG_ASPECT_VALUE, value);
  else if (gg_node_find_register (node) != NULL)
    gg_node_set_number (node, value);
}

static void
visit (Seeder *seeder, ArvGcNode *node, void (*func) (ArvGcNode *node, gpointer data))
{
  /* Chunk mode, while it is off, may keep the selector of chunks from moving. */
  ArvGcNode *mode = g_str_has_prefix (gg_node_get_name (node), "Chunk")
                        ? gg_tree_look_up (seeder->tree, "ChunkModeActive", NULL)
                        : NULL;
  gboolean is_off = ARV_IS_GC_BOOLEAN (mode) && mode != node && gg_node_get_number (mode, 1) == 0;

  if (is_off)
    gg_node_set_number (mode, 1);
  gg_selections_visit (seeder->tree, node, &(GgSelections){MAX_SELECTIONS, func, seeder});
  if (is_off)
    gg_node_set_number (mode, 0);
  while (seeder->used->len > 0)
    g_hash_table_add (seeder->reserved, g_ptr_array_steal_index (seeder->used, 0));
}

static gboolean
is_number (ArvGcNode *node)
{
  return (ARV_IS_GC_INTEGER (node) && !ARV_IS_GC_ENUMERATION (node)) || ARV_IS_GC_FLOAT (node);
}

static void
seed_standard_numbers (Seeder *seeder, double width, double height, GHashTable *done)
{
  const Number numbers[] = {{"BinningHorizontal", 1, 1, 4, 1},
                            {"BinningVertical", 1, 1, 4, 1},
                            {"DecimationHorizontal", 1, 1, 2, 1},
                            {"DecimationVertical", 1, 1, 2, 1},
                            {"SensorWidth", width, 0, 0, 0},
                            {"SensorHeight", height, 0, 0, 0},
                            {"WidthMax", width, 0, 0, 0},
                            {"HeightMax", height, 0, 0, 0},
                            {"Width", width, 16, width, 4},
                            {"Height", height, 2, height, 2},
                            {"OffsetX", 0, 0, 0, 4},
                            {"OffsetY", 0, 0, 0, 2},
                            {"ExposureTime", 10000, 10, 1e6, 0},
                            {"Gain", 0, 0, 24, 0},
                            {"AcquisitionFrameRate", 30, 1, 1000, 0},
                            {"TriggerDelay", 0, 0, 1e6, 0},
                            {"AcquisitionBurstFrameCount", 1, 1, 255, 1},
                            {"AcquisitionFrameCount", 1, 1, 255, 1},
                            {"DeviceLinkThroughputLimit", 125e6, 1e6, 125e7, 1},
                            {"DeviceLinkSpeed", 125e6, 0, 0, 0},
                            {"GevLinkSpeed", 1000, 0, 0, 0},
                            {"GevSCPSPacketSize", 1500, 576, 9000, 4},
                            {"GevSCPD", 0, 0, 1e6, 1},
                            {"GevHeartbeatTimeout", 3000, 500, 1e6, 1},
                            {"ActionDeviceKey", 0, 0, G_MAXUINT32, 1},
                            {"ActionGroupKey", 0, 0, G_MAXUINT32, 1},
                            {"ActionGroupMask", 0, 0, G_MAXUINT32, 1},
                            {"DeviceTemperature", 40, 0, 0, 0}};

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++) {
    ArvGcNode *node = gg_tree_look_up (seeder->tree, numbers[i].name, NULL);
    seeder->number = &numbers[i];
    if (!is_number (node))
      continue;
    visit (seeder, node, seed_number);
    /* What it is computed from must keep what it has been given. */
    for (; node != NULL; node = gg_node_get_target (node))
      g_hash_table_add (done, node);
  }
  seeder->number = NULL;
}

static void
seed_selector (Seeder *seeder, ArvGcNode *node)
{
  visit (seeder, node, seed_presence);
  if (ARV_IS_GC_ENUMERATION (node))
    visit (seeder, node, seed_entry);
  else if (is_number (node))
    visit (seeder, node, seed_number);
}

void
gg_seed_registers (const GgTree *tree, guint width, guint height)
{
  g_autoptr (GHashTable) settings = gg_list_setting_registers (tree),
                         reserved = gg_list_setting_registers (tree),
                         done = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) used = g_ptr_array_new ();
  Seeder seeder = {tree, settings, reserved, used, NULL, 0};
  ArvGcNode **features = (ArvGcNode **) tree->features->pdata;
  guint count = tree->features->len;

  gg_nodes_for_each (tree->genicam, seed_addresses, &seeder);
  /* Twice, as a selector may be selected by one that comes after it. */
  for (guint i = 0; i < 2 * count; i++)
    if (gg_node_is_selector (features[i % count]))
      seed_selector (&seeder, features[i % count]);
  for (guint i = 0; i < count; i++)
    visit (&seeder, features[i], seed_presence);
  for (guint i = 0; i < count; i++)
    if (ARV_IS_GC_ENUMERATION (features[i]))
      visit (&seeder, features[i], seed_entry);

  ArvGcNode *format = gg_tree_look_up (tree, "PixelFormat", NULL);
  if (ARV_IS_GC_ENUMERATION (format) && g_hash_table_contains (settings, format))
    withdraw_lost_entries (&seeder, format);

  seed_standard_numbers (&seeder, width, height, done);
  /* Integers first, as floats are often computed from them. A range may depend on a later value. */
  for (guint i = 0; i < 3 * count; i++) {
    ArvGcNode *node = features[i % count];
    if (is_number (node) && !g_hash_table_contains (done, node) &&
        (i >= 2 * count || ARV_IS_GC_FLOAT (node) == (i >= count)))
      visit (&seeder, node, i < 2 * count ? seed_number : seed_value);
  }
}
