/* The top-level entries of a YAML file, each flattened to its scalars. */
#pragma once

#include <glib.h>

/* Enough for any matrix of a camera model. */
#define GG_MAX_ENTRY_VALUES 16

typedef struct {
  char *key; /* as written */
  gsize line;
  gboolean is_repeated; /* with other values */
  guint n_values;       /* may be more than are kept */
  char *values[GG_MAX_ENTRY_VALUES];
} GgYamlEntry;

/* A table of entries by key, in lower case and without "_", "-" or spaces. Of a matrix that is
 * written as a mapping, the values are those under `data`. Changes `text`. */
GHashTable *gg_yaml_read_entries (char *text, GError **error);
