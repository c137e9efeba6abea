/* What the files of a recording are called. */
#include "record/format.h"

#include <string.h>

static char *
make_name (GgPart part, guint segment)
{
  static const char *const names[][2] = {{"index", "csv"}, {"frames", "bin"}, {"notes", "csv"}};

  return segment == 0 ? g_strdup_printf ("%s.%s", names[part][0], names[part][1])
                      : g_strdup_printf ("%s-%06u.%s", names[part][0], segment, names[part][1]);
}

char *
gg_part_make_path (const char *folder, GgPart part, guint segment)
{
  g_autofree char *name = make_name (part, segment);
  return g_build_filename (folder, name, NULL);
}

gboolean
gg_part_is_index (const char *name, guint *segment)
{
  *segment = (guint) g_ascii_strtoull (name + strcspn (name, "0123456789"), NULL, 10);
  g_autofree char *expected = make_name (GG_PART_INDEX, *segment);
  return g_str_equal (name, expected);
}

char *
gg_recording_make_camera_path (const char *folder, guint camera)
{
  g_autofree char *name = g_strdup_printf ("camera-%u", camera);
  return g_build_filename (folder, name, NULL);
}
