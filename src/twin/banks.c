#include "twin/banks.h"

#include "genicam/selectors.h"

/* Of a table or a file, only the start has banks. */
#define MAX_BANKED_BYTES 1024

static guint64
get_address (ArvGcNode *feature)
{
  ArvGcNode *place = gg_node_find_register (feature);
  return place != NULL ? arv_gc_register_get_address (ARV_GC_REGISTER (place), NULL) : G_MAXUINT64;
}

/* Otherwise the description itself gives each selection its address. */
static gboolean
stays_in_place (ArvGcNode *feature, ArvGcNode *selector)
{
  g_auto (GStrv) values = gg_selector_list_values (selector, 2);
  double present = gg_node_get_number (selector, 0);
  guint64 address = get_address (feature);
  gboolean stays = address != G_MAXUINT64;

  for (char **value = values; *value != NULL && stays; value++)
    stays = !gg_node_write (selector, *value, NULL) || get_address (feature) == address;
  gg_node_set_number (selector, present);
  return stays;
}

void
gg_find_banks (const GgTree *tree, GgRegisters *memory, guint64 address_mask)
{
  for (guint i = 0; i < tree->features->len; i++) {
    ArvGcNode *feature = tree->features->pdata[i];
    g_autoptr (GPtrArray) selectors = gg_tree_list_selectors (tree, feature);

    for (guint k = 0; k < selectors->len && !ARV_IS_GC_COMMAND (feature); k++) {
      ArvGcNode *selector = selectors->pdata[k];
      if (gg_selector_is_on_host (selector) || gg_selector_is_setting (selector) ||
          !stays_in_place (feature, selector))
        continue;
      guint64 length =
          arv_gc_register_get_length (ARV_GC_REGISTER (gg_node_find_register (feature)), NULL);
      for (guint64 at = 0; at < MIN (length, MAX_BANKED_BYTES); at += 4)
        gg_registers_add_banks (memory, (get_address (feature) + at) & address_mask,
                                get_address (selector) & address_mask);
    }
  }
}
