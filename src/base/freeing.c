#include <gpugrab/library.h>

void
gg_free (gpointer memory)
{
  g_free (memory);
}

void
gg_free_strings (char **strings)
{
  g_strfreev (strings);
}

void
gg_free_error (GError *failure)
{
  g_clear_error (&failure);
}
