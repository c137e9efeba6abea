#include "fuzz/fuzz.h"

#include "pipeline/cube-file.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  GError *error = NULL;
  GgCube cube;

  write_input ("look.cube", data, size);
  if (!is_accepted (gg_cube_file_read ("look.cube", &cube, &error), &error))
    return 0;
  for (gsize i = 0; i < 3 * gg_cube_count_entries (&cube); i++)
    g_assert_true (cube.entries[i / 3][i % 3] >= 0 && cube.entries[i / 3][i % 3] <= 1);
  g_free (cube.entries);
  return 0;
}
