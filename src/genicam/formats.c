#include "genicam/formats.h"

struct GgFormatNames {
  char *vendor;
  GHashTable *by_name; /* code -> the GgFormatInfo that its entry's name stands for */
};

GgFormatNames *
gg_format_names_new (const GgTree *tree)
{
  GgFormatNames *names = g_new (GgFormatNames, 1);
  ArvGcNode *vendor = gg_tree_look_up (tree, "DeviceVendorName", NULL),
            *formats = gg_tree_look_up (tree, "PixelFormat", NULL);

  names->vendor = vendor != NULL ? gg_node_read (vendor, NULL) : NULL;
  names->by_name = g_hash_table_new (NULL, NULL);
  for (const GSList *entry = ARV_IS_GC_ENUMERATION (formats)
                                 ? arv_gc_enumeration_get_entries (ARV_GC_ENUMERATION (formats))
                                 : NULL;
       entry != NULL; entry = entry->next) {
    const GgFormatInfo *info =
        gg_format_find (gg_format_parse (gg_node_get_name (entry->data), NULL));
    gpointer code = GUINT_TO_POINTER (arv_gc_enum_entry_get_value (entry->data, NULL)); /* NOLINT */
    /* Of entries that share a code, the one that this model has. */
    if (info != NULL &&
        (!g_hash_table_contains (names->by_name, code) || gg_node_is_available (entry->data)))
      g_hash_table_insert (names->by_name, code, (gpointer) info);
  }
  return names;
}

void
gg_format_names_free (GgFormatNames *names)
{
  g_hash_table_unref (names->by_name);
  g_free (names->vendor);
  g_free (names);
}

const GgFormatInfo *
gg_format_names_find (const GgFormatNames *names, GgFormat code)
{
  const GgFormatInfo *by_name =
                         g_hash_table_lookup (names->by_name, GUINT_TO_POINTER (code)), /* NOLINT */
      *by_code = gg_format_find_for_vendor (code, names->vendor ? names->vendor : "");

  /* Some old cameras number their Bayer formats wrongly, while it is YUV that others misname. */
  return by_code == NULL || (by_name != NULL && gg_colours_are_mosaic (by_name->colours)) ? by_name
                                                                                          : by_code;
}
