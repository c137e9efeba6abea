#include "genicam/access.h"

#include "genicam/errors.h"
#include "genicam/reading.h"

#include <math.h>

/* A condition that cannot be read, as it lies in a chunk, does not hold. */
static gboolean
holds (ArvGcNode *node, const char *tag, gboolean if_absent, GError **silence)
{
  ArvGcPropertyNode *condition = gg_node_find_property (node, tag);
  g_autoptr (GError) cause = NULL;

  if (condition == NULL || *silence != NULL)
    return if_absent;
  gboolean value = arv_gc_property_node_get_int64 (condition, &cause) != 0;
  if (gg_arv_is_silence (cause))
    *silence = g_error_copy (cause);
  return value && cause == NULL;
}

static void
restrict_to (GgAccess *access, const char *mode)
{
  access->allows_reading &= g_strcmp0 (mode, "WO") != 0;
  access->allows_writing &= g_strcmp0 (mode, "RO") != 0;
}

static const char *
find_port_id (ArvGcNode *node, const char *tag)
{
  ArvGcNode *port =
      ARV_IS_GC_REGISTER (node) ? gg_node_follow (gg_register_get_owner (node), "pPort") : NULL;
  return port != NULL ? gg_node_get_text (port, tag) : NULL;
}

/* Nothing brings events here, so their data is never there. */
static gboolean
is_implemented_itself (ArvGcNode *node, GError **silence)
{
  return find_port_id (node, "EventID") == NULL && holds (node, "pIsImplemented", TRUE, silence);
}

static void
restrict_register (ArvGcNode *node, GgAccess *access)
{
  const char *own = gg_node_get_text (node, "AccessMode"),
             *shared = gg_node_get_text (gg_register_get_owner (node), "AccessMode");

  restrict_to (access, own != NULL ? own : shared != NULL ? shared : "RO");
  access->is_available &= find_port_id (node, "ChunkID") == NULL;
}

static void judge (ArvGcNode *node, gboolean is_operand, GgAccess *access, GError **silence);

/* Only variables count in an operand, as its limits and conditions may refer back. */
static gboolean
is_needed (ArvDomNode *property, gboolean is_operand)
{
  static const char *const tags[] = {"pVariable",      "pMin",         "pMax",
                                     "pIsImplemented", "pIsAvailable", "pIsLocked"};

  for (gsize i = 0; i < (is_operand ? 1 : G_N_ELEMENTS (tags)); i++)
    if (gg_property_is (property, tags[i]))
      return TRUE;
  return FALSE;
}

static void
lower_to (GgAccess *access, const GgAccess *part)
{
  access->is_implemented &= part->is_implemented;
  access->is_available &= part->is_available;
}

/* A node is no more there than all that it is made of, and than the best of its entries. */
static void
judge_parts (ArvGcNode *node, gboolean is_operand, GgAccess *access, GError **silence)
{
  gboolean needs_entry = !is_operand && ARV_IS_GC_ENUMERATION (node);
  GgAccess part, best_entry = {0};

  FOR_EACH_CHILD (child, node) {
    if (needs_entry && !best_entry.is_available && ARV_IS_GC_ENUM_ENTRY (child)) {
      judge (ARV_GC_NODE (child), TRUE, &part, silence);
      best_entry = part.is_implemented ? part : best_entry;
    } else if (is_needed (child, is_operand)) {
      judge (gg_property_follow (child), TRUE, &part, silence);
      lower_to (access, &part);
    }
  }
  if (needs_entry)
    lower_to (access, &best_entry);
}

static void
judge (ArvGcNode *node, gboolean is_operand, GgAccess *access, GError **silence)
{
  *access = (GgAccess){TRUE, TRUE, !ARV_IS_GC_COMMAND (node), TRUE, FALSE};
  for (; node != NULL;
       node = access->is_implemented && *silence == NULL ? gg_node_get_target (node) : NULL) {
    access->is_implemented = is_implemented_itself (node, silence);
    access->is_available = access->is_available && access->is_implemented &&
                           holds (node, "pIsAvailable", TRUE, silence);
    if (access->is_available)
      judge_parts (node, is_operand, access, silence);
    access->is_locked = access->is_locked || (!is_operand && access->is_available &&
                                              holds (node, "pIsLocked", FALSE, silence));
    restrict_to (access, gg_node_get_text (node, "ImposedAccessMode"));
    if (ARV_IS_GC_REGISTER (node))
      restrict_register (node, access);
    else if (ARV_IS_GC_SWISS_KNIFE (node))
      access->allows_writing = FALSE;
  }
}

gboolean
gg_node_get_access (ArvGcNode *node, GgAccess *access, GError **error)
{
  GG_READ_ONCE (node);
  GError *silence = NULL;

  judge (node, FALSE, access, &silence);
  return gg_arv_ok (silence, gg_node_get_name (node), error);
}

gboolean
gg_node_is_available (ArvGcNode *node)
{
  GgAccess access;
  return gg_node_get_access (node, &access, NULL) && access.is_available;
}

gboolean
gg_node_is_locked (ArvGcNode *node)
{
  GgAccess access;
  return gg_node_get_access (node, &access, NULL) && access.is_locked;
}

gboolean
gg_node_is_implemented (ArvGcNode *node)
{
  GgAccess access;
  return !gg_node_get_access (node, &access, NULL) || access.is_implemented;
}

/* A limit says nothing after a formula that both rises and falls, yet Aravis converts it. */
static gboolean
has_limit (ArvGcNode *node, const char *fixed, const char *linked)
{
  for (; node != NULL; node = gg_node_get_target (node)) {
    if (gg_node_find_property (node, fixed) != NULL || gg_node_find_property (node, linked) != NULL)
      return TRUE;
    if (g_strcmp0 (gg_node_get_text (node, "Slope"), "Varying") == 0)
      return FALSE;
  }
  return TRUE;
}

/* The nearest one that is stated on the way to the register; Aravis fails where there is none.
 * Leaves `node` where the search ended. */
static ArvGcPropertyNode *
find_increment (ArvGcNode **node)
{
  for (; ARV_IS_GC_INTEGER_NODE (*node) || ARV_IS_GC_FLOAT_NODE (*node);
       *node = gg_node_get_target (*node)) {
    ArvGcPropertyNode *fixed = gg_node_find_property (*node, "Inc"),
                      *linked = gg_node_find_property (*node, "pInc");
    if (fixed != NULL || linked != NULL)
      return fixed != NULL ? fixed : linked;
  }
  return NULL;
}

gboolean
gg_node_get_integer_range (ArvGcNode *node, GgIntegerRange *range, GError **error)
{
  GG_READ_ONCE (node);
  ArvGcInteger *integer = ARV_GC_INTEGER (node);
  GError *cause = NULL;

  *range = (GgIntegerRange){G_MININT64, G_MAXINT64, 1};
  if (has_limit (node, "Min", "pMin"))
    range->minimum = arv_gc_integer_get_min (integer, &cause);
  if (cause == NULL && has_limit (node, "Max", "pMax"))
    range->maximum = arv_gc_integer_get_max (integer, &cause);
  ArvGcNode *source = node;
  ArvGcPropertyNode *increment = cause == NULL ? find_increment (&source) : NULL;
  if (increment != NULL)
    range->increment = arv_gc_property_node_get_int64 (increment, &cause);
  range->increment = MAX (range->increment, 1);
  return gg_arv_ok (cause, gg_node_get_name (node), error);
}

gboolean
gg_node_get_range (ArvGcNode *node, GgRange *range, GError **error)
{
  GG_READ_ONCE (node);
  GError *cause = NULL;

  if (ARV_IS_GC_INTEGER (node)) {
    GgIntegerRange whole;
    gboolean ok = gg_node_get_integer_range (node, &whole, error);
    *range = (GgRange){(double) whole.minimum, (double) whole.maximum, (double) whole.increment};
    return ok;
  }
  *range = (GgRange){-G_MAXDOUBLE, G_MAXDOUBLE, 0};
  if (has_limit (node, "Min", "pMin"))
    range->minimum = arv_gc_float_get_min (ARV_GC_FLOAT (node), &cause);
  if (cause == NULL && has_limit (node, "Max", "pMax"))
    range->maximum = arv_gc_float_get_max (ARV_GC_FLOAT (node), &cause);
  ArvGcNode *source = node;
  ArvGcPropertyNode *increment = cause == NULL ? find_increment (&source) : NULL;
  if (increment != NULL)
    range->increment = arv_gc_property_node_get_double (increment, &cause);
  else if (ARV_IS_GC_INTEGER (source))
    range->increment = 1;
  /* A logarithm makes a limit of 0 infinite. */
  range->minimum = fmax (range->minimum, -G_MAXDOUBLE);
  range->maximum = fmin (range->maximum, G_MAXDOUBLE);
  return gg_arv_ok (cause, gg_node_get_name (node), error);
}
