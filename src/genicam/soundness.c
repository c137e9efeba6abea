#include "genicam/soundness.h"

#include "base/error.h"
#include "genicam/links.h"

/* Of the nodes that one value comes through, in a row and in all. Vendors' descriptions stay under
 * 30 and 2000. */
#define MAX_CHAIN 200
#define MAX_COST 200000

typedef struct {
  guint chain, cost; /* both 0 while the node's own links are being followed */
} Weight;

typedef struct {
  gboolean is_strict;
  GHashTable *weights;
  GError **error;
} Check;

static gboolean
is_followed (const Check *check, ArvDomNode *child)
{
  return gg_property_is_operand (child) || gg_property_is (child, "pAddress") ||
         gg_property_is (child, "pIndex") || gg_property_is (child, "pLength") ||
         gg_property_is (child, "pCommandValue") ||
         (check->is_strict && gg_property_is (child, "pFeature"));
}

static const Weight *weigh (Check *check, ArvGcNode *node, guint depth);

static gboolean
add_link (Check *check, ArvGcNode *linked, guint depth, Weight *sum)
{
  static const Weight nothing = {0, 0};
  const Weight *weight = linked != NULL ? weigh (check, linked, depth + 1) : &nothing;

  if (weight == NULL)
    return FALSE;
  sum->chain = MAX (sum->chain, weight->chain + 1);
  sum->cost = MIN (sum->cost + weight->cost, MAX_COST + 1);
  return TRUE;
}

static gboolean
add_links (Check *check, ArvGcNode *node, guint depth, Weight *sum)
{
  if (ARV_IS_GC_STRUCT_ENTRY_NODE (node) &&
      !add_link (check, gg_register_get_owner (node), depth, sum))
    return FALSE;
  FOR_EACH_CHILD (child, node) {
    /* A formula inside a register is part of its address. */
    ArvGcNode *linked = ARV_IS_GC_SWISS_KNIFE (child) && ARV_IS_GC_REGISTER (node)
                            ? ARV_GC_NODE (child)
                        : is_followed (check, child) ? gg_property_follow (child)
                                                     : NULL;
    if (!add_link (check, linked, depth, sum))
      return FALSE;
  }
  if (ARV_IS_GC_CATEGORY (node))
    sum->cost = 1;
  return TRUE;
}

static const Weight *
weigh (Check *check, ArvGcNode *node, guint depth)
{
  Weight *known = g_hash_table_lookup (check->weights, node), sum = {1, 1};

  if (known != NULL && known->cost == 0) {
    gg_set_error (check->error, GG_ERROR_INVALID,
                  "The description is circular: %s depends on itself", gg_node_get_name (node));
    return NULL;
  }
  if (known != NULL)
    return known;

  known = g_new0 (Weight, 1);
  g_hash_table_insert (check->weights, node, known);
  if (depth < MAX_CHAIN && !add_links (check, node, depth, &sum))
    return NULL;
  if (depth >= MAX_CHAIN || sum.chain > MAX_CHAIN || sum.cost > MAX_COST) {
    gg_set_error (check->error, GG_ERROR_INVALID,
                  "In the description, %s depends on more than %d nodes in a row or %d in all",
                  gg_node_get_name (node), MAX_CHAIN, MAX_COST);
    return NULL;
  }
  *known = sum;
  return known;
}

static gint64
get_constant (ArvGcNode *node, const char *tag, gint64 fallback)
{
  ArvGcPropertyNode *property = gg_node_find_property (node, tag);
  return property != NULL ? arv_gc_property_node_get_int64 (property, NULL) : fallback;
}

static gboolean
check_register (const Check *check, ArvGcNode *node)
{
  gboolean is_number =
      ARV_IS_GC_INTEGER (node) || ARV_IS_GC_FLOAT (node) || ARV_IS_GC_STRUCT_REG_NODE (node);
  gint64 length = get_constant (node, "Length", 4);

  if (gg_node_find_property (node, "pPort") == NULL)
    return gg_fail (check->error, GG_ERROR_INVALID, "In the description, %s has no port",
                    gg_node_get_name (node));
  return !is_number ||
         (length >= 1 && length <= 64 && gg_node_find_property (node, "pLength") == NULL) ||
         gg_fail (check->error, GG_ERROR_INVALID,
                  "In the description, the number %s has no fixed length of 1 to 64 bytes",
                  gg_node_get_name (node));
}

static gboolean
check_variables (const Check *check, ArvGcNode *node)
{
  FOR_EACH_CHILD (child, node)
    if ((gg_property_is (child, "pVariable") || gg_property_is (child, "Constant") ||
         gg_property_is (child, "Expression")) &&
        arv_gc_property_node_get_name (ARV_GC_PROPERTY_NODE (child)) == NULL)
      return gg_fail (check->error, GG_ERROR_INVALID,
                      "In the description, a variable of %s has no name", gg_node_get_name (node));
  return TRUE;
}

static gboolean
check_node (ArvGcNode *node, gpointer data)
{
  Check *check = data;

  return (!check->is_strict || check_variables (check, node)) &&
         (!check->is_strict || !ARV_IS_GC_REGISTER_NODE (node) || check_register (check, node)) &&
         weigh (check, node, 0) != NULL;
}

gboolean
gg_description_check (ArvGc *genicam, gboolean is_strict, GError **error)
{
  g_autoptr (GHashTable) weights = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Check check = {is_strict, weights, error};

  return gg_nodes_for_each (genicam, check_node, &check);
}

char *
gg_description_expose_offsets (const char *xml, gsize size)
{
  g_autoptr (GRegex) index =
      g_regex_new ("<pIndex\\s[^>]*pOffset\\s*=\\s*[\"']([^\"'<&]*)", G_REGEX_RAW, 0, NULL);
  return g_regex_replace (index, xml, (gssize) size, 0, "<pCommandValue>\\1</pCommandValue>\\0", 0,
                          NULL);
}
