#include "twin/solver.h"

#include <math.h>

#define MAX_INPUTS 64

/* A double holds whole numbers exactly up to here. */
#define LARGEST_INTEGER 9e15
#define LARGEST_FLOAT 1e12

typedef struct {
  GHashTable *reserved, *seen;
  GPtrArray *inputs;
} Search;

static void
collect (Search *search, ArvGcNode *node)
{
  if (node == NULL || search->inputs->len == MAX_INPUTS || !g_hash_table_add (search->seen, node))
    return;
  if (ARV_IS_GC_REGISTER (node)) {
    if ((ARV_IS_GC_INTEGER (node) || ARV_IS_GC_FLOAT (node)) &&
        (search->reserved == NULL || !g_hash_table_contains (search->reserved, node)))
      g_ptr_array_add (search->inputs, node);
    return;
  }
  collect (search, gg_node_get_target (node));
  FOR_EACH_CHILD (child, node)
    if (gg_property_is (child, "pVariable"))
      collect (search, gg_property_follow (child));
}

/* A conversion that falls, as from a period to a rate, swaps the limits. */
static gboolean
is_falling (ArvGcNode *node)
{
  const char *slope = gg_node_get_text (node, "Slope"),
             *formula = gg_node_get_text (node, "FormulaFrom");

  if (slope != NULL && !g_str_equal (slope, "Automatic"))
    return g_str_equal (slope, "Decreasing");
  return formula != NULL && g_regex_match_simple ("/[\\s(]*TO\\b", formula, G_REGEX_RAW, 0);
}

static ArvGcNode *
find_limit (ArvGcNode *node, gboolean is_maximum)
{
  for (; node != NULL; node = gg_node_get_target (node)) {
    const char *linked = is_maximum ? "pMax" : "pMin";
    if (gg_node_find_property (node, linked) != NULL ||
        gg_node_find_property (node, linked + 1) != NULL)
      return gg_node_follow (node, linked);
    is_maximum ^= is_falling (node);
  }
  return NULL;
}

GPtrArray *
gg_list_inputs (ArvGcNode *node, GgAspect aspect, GHashTable *reserved)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Search search = {reserved, seen, g_ptr_array_new ()};

  collect (&search,
           aspect == GG_ASPECT_VALUE ? node : find_limit (node, aspect == GG_ASPECT_MAXIMUM));
  return search.inputs;
}

double
gg_measure (ArvGcNode *node, GgAspect aspect)
{
  GgRange range;

  if (aspect == GG_ASPECT_VALUE)
    return gg_node_get_number (node, NAN);
  if (!gg_node_get_range (node, &range, NULL))
    return NAN;
  return aspect == GG_ASPECT_MINIMUM ? range.minimum : range.maximum;
}

typedef struct {
  ArvGcNode *node;
  GgAspect aspect;
  double wanted;
} Goal;

/* How far off the goal is, with the input at that value. */
static double
try_value (const Goal *goal, ArvGcNode *input, double value)
{
  gg_node_set_number (input, value);
  return gg_measure (goal->node, goal->aspect) - goal->wanted;
}

static gboolean
is_met (const Goal *goal, double miss)
{
  return fabs (miss) <= (ARV_IS_GC_INTEGER (goal->node) ? 0 : 1e-7 * MAX (fabs (goal->wanted), 1));
}

/* Leaves the input at its best value, or with `from_below` at the best that does not overshoot. */
static double
bisect (const Goal *goal, ArvGcNode *input, gboolean from_below)
{
  gboolean is_whole = ARV_IS_GC_INTEGER (input);
  double low = 0, high = is_whole ? MIN (gg_measure (input, GG_ASPECT_MAXIMUM), LARGEST_INTEGER)
                                  : LARGEST_FLOAT;
  /* The maximum of a register of eight bytes overflows. */
  high = high > 0 ? high : LARGEST_INTEGER;
  double at_low = try_value (goal, input, low), at_high = try_value (goal, input, high);

  /* It may be a divisor, where Aravis gives 0 for a division by zero. */
  double at_least = try_value (goal, input, is_whole ? 1 : 1e-12);
  if (!isfinite (at_low) || (!is_met (goal, at_low) && (at_least < 0) != (at_high < 0))) {
    low = is_whole ? 1 : 1e-12;
    at_low = at_least;
  }
  for (int i = 0; i < 100 && (at_low < 0) != (at_high < 0) && (!is_whole || high - low > 1); i++) {
    double middle = is_whole ? floor ((low + high) / 2) : (low + high) / 2;
    double miss = try_value (goal, input, middle);
    if (is_met (goal, miss))
      return miss;
    *((miss < 0) == (at_low < 0) ? &low : &high) = middle;
    *((miss < 0) == (at_low < 0) ? &at_low : &at_high) = miss;
  }
  gboolean takes_low = from_below ? at_low <= 0 : !(fabs (at_high) < fabs (at_low));
  return try_value (goal, input, takes_low ? low : high);
}

/* As with the two halves of a timestamp. */
static gboolean
solve_with_two (const Goal *goal, ArvGcNode *coarse, ArvGcNode *fine)
{
  double first = gg_node_get_number (coarse, 0), second = gg_node_get_number (fine, 0);

  gg_node_set_number (fine, 0);
  bisect (goal, coarse, TRUE);
  if (is_met (goal, bisect (goal, fine, FALSE)))
    return TRUE;
  gg_node_set_number (coarse, first);
  gg_node_set_number (fine, second);
  return FALSE;
}

ArvGcNode *
gg_solve_number (ArvGcNode *node, GgAspect aspect, double wanted, GHashTable *reserved)
{
  g_autoptr (GPtrArray) inputs = gg_list_inputs (node, aspect, reserved);
  ArvGcNode **input = (ArvGcNode **) inputs->pdata, *best = NULL;
  const Goal goal = {node, aspect, wanted};
  double least_miss = inputs->len > 0 ? gg_measure (node, aspect) - wanted : 0, best_value = 0;

  if (is_met (&goal, least_miss))
    return inputs->len == 1 ? input[0] : NULL;
  least_miss = isfinite (least_miss) ? fabs (least_miss) : INFINITY;

  /* Mostly one register is the very value, so all are tried as that first. */
  for (guint i = 0; i < 2 * inputs->len; i++) {
    ArvGcNode *tried = input[i % inputs->len];
    double before = gg_node_get_number (tried, 0);
    double miss = i < inputs->len ? try_value (&goal, tried, wanted) : bisect (&goal, tried, FALSE);

    if (is_met (&goal, miss))
      return tried;
    if (fabs (miss) < least_miss) {
      least_miss = fabs (miss);
      best = tried;
      best_value = gg_node_get_number (tried, 0);
    }
    gg_node_set_number (tried, before);
  }
  if (inputs->len == 2 && aspect == GG_ASPECT_VALUE &&
      (solve_with_two (&goal, input[0], input[1]) || solve_with_two (&goal, input[1], input[0])))
    return input[0];
  if (best != NULL)
    gg_node_set_number (best, best_value);
  return best;
}

static gboolean
holds (ArvGcNode *node, gboolean wanted)
{
  return (gg_node_get_number (node, 0) != 0) == wanted;
}

static gboolean
try_each_bit (ArvGcNode *node, gboolean wanted, ArvGcNode *input)
{
  guint64 before = (guint64) MAX (gg_node_get_number (input, 0), 0);
  double largest = ARV_IS_GC_INTEGER (input) ? gg_measure (input, GG_ASPECT_MAXIMUM) : 1;

  /* From the top, where registers that are numbered big-endian have their first flags. */
  for (guint64 bit = 1u << 31; bit > 0; bit /= 2) {
    if (largest > 0 && (double) bit > largest)
      continue;
    gg_node_set_number (input, (double) (before ^ bit));
    if (holds (node, wanted))
      return TRUE;
  }
  gg_node_set_number (input, (double) before);
  return FALSE;
}

static gboolean
try_one_bit (ArvGcNode *node, gboolean wanted, const GPtrArray *inputs)
{
  for (guint i = 0; i < inputs->len; i++)
    if (try_each_bit (node, wanted, inputs->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean
gg_solve_condition (ArvGcNode *node, gboolean wanted, GHashTable *reserved)
{
  if (holds (node, wanted))
    return TRUE;
  g_autoptr (GPtrArray) inputs = gg_list_inputs (node, GG_ASPECT_VALUE, reserved);
  g_autoptr (GPtrArray) raised = g_ptr_array_new ();

  /* Inputs are mostly flags, and are only ever raised, so that earlier conditions go on holding. */
  for (guint i = 0; i < inputs->len && !holds (node, wanted); i++)
    if (gg_node_get_number (inputs->pdata[i], 1) == 0) {
      gg_node_set_number (inputs->pdata[i], 1);
      g_ptr_array_add (raised, inputs->pdata[i]);
    }
  gboolean is_solved = holds (node, wanted) || try_one_bit (node, wanted, inputs);

  for (guint i = 0; i < raised->len; i++) {
    double value = gg_node_get_number (raised->pdata[i], 0);
    gg_node_set_number (raised->pdata[i], is_solved ? value - fmod (value, 2) : 0);
    if (is_solved && !holds (node, wanted))
      gg_node_set_number (raised->pdata[i], value);
  }
  return is_solved || (raised->len > 0 && try_one_bit (node, wanted, inputs));
}
