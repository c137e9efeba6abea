#include "cli/bench/rows.h"

const Group groups[] = {{NULL, single_rows},
                        {"everyday", everyday_rows},
                        {"steps", step_rows},
                        {"neighbours", neighbour_rows},
                        {NULL, NULL}};

const Row *
find_row (const char *name)
{
  for (const Group *group = groups; group->rows != NULL; group++)
    for (const Row *row = group->rows; row->name != NULL; row++)
      if (g_ascii_strcasecmp (row->name, name) == 0)
        return row;
  return NULL;
}

static gboolean
is_group (const Group *group, const char *name)
{
  return group->name != NULL && g_ascii_strcasecmp (group->name, name) == 0;
}

static gboolean
check_name (const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (const Group *group = groups; group->rows != NULL; group++) {
    if (is_group (group, name))
      return TRUE;
    if (group->name != NULL)
      g_string_append_printf (known, "\nThe group %s:", group->name);
    for (const Row *row = group->rows; row->name != NULL; row++)
      g_string_append_printf (known, " %s", row->name);
  }
  return find_row (name) != NULL ||
         gg_fail (error, GG_ERROR_INVALID, "bench has no row or group \"%s\". Its rows are:%s",
                  name, known->str);
}

GPtrArray *
choose_rows (const char *const *names, GError **error)
{
  for (const char *const *name = names; *name != NULL; name++)
    if (!check_name (*name, error))
      return NULL;

  GPtrArray *chosen = g_ptr_array_new ();
  for (const Group *group = groups; group->rows != NULL; group++)
    for (const Row *row = group->rows; row->name != NULL; row++) {
      gboolean is_wanted = names[0] == NULL;

      for (const char *const *name = names; *name != NULL; name++)
        is_wanted |= is_group (group, *name) || g_ascii_strcasecmp (row->name, *name) == 0;
      if (is_wanted)
        g_ptr_array_add (chosen, (gpointer) row);
    }
  return chosen;
}
