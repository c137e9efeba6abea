/* .cube files as other programs and people save them. */
#include "pipeline/cube-file.h"
#include "support/harness.h"

#define ENTRIES "0 0.25 1\n0.5 0.5 0.5\n1 0.75 0\n"

static gboolean
read_cube (const char *text, GgCube *cube)
{
  return gg_cube_file_read (write_scratch ("look.cube", text, -1), cube, &test_error);
}

START_TEST (reads_the_same_table_however_it_is_saved)
{
  static const float wanted[3][4] = {{0, 0.25f, 1}, {0.5f, 0.5f, 0.5f}, {1, 0.75f, 0}};
  static const char *const texts[] = {"LUT_1D_SIZE 3\n" ENTRIES,
                                      "\xEF\xBB\xBFTITLE \"Caf\xE9 look #2, for a b c d\"\r\n# "
                                      "Made on Windows\r\n\r\nLUT_1D_SIZE 3\r\n"
                                      "0 0.25 1\r\n0.5 0.5 0.5\r\n1 0.75 0\r\n\r\n",
                                      "lut_1d_size\t3\r  0\t.25\t1. \r5e-1 +0.5\xC2\xA0"
                                      "0.5 # grey\r1.000000 0.75 -0",
                                      "DOMAIN_MIN 0 0 0\nLUT_1D_SIZE 3\nDomain_Max 1.0 1.0 1.0\n-3 "
                                      "0.25 7\n0.5 0.5 0.5\n1e30 0.75 0\n"};

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    GgCube cube;

    OK (read_cube (texts[i], &cube));
    ck_assert (cube.size == 3 && !cube.is_3d && cube.low[2] == 0 && cube.high[2] == 1);
    for (int k = 0; k < 9; k++)
      ck_assert_float_eq (cube.entries[k / 3][k % 3], wanted[k / 3][k % 3]);
    g_free (cube.entries);
  }
}
END_TEST

START_TEST (reads_resolves_range)
{
  GgCube cube;

  OK (read_cube ("LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE -0.5 2\n" ENTRIES, &cube));
  ck_assert (cube.low[0] == -0.5 && cube.low[2] == -0.5 && cube.high[1] == 2);
  g_free (cube.entries);
}
END_TEST

START_TEST (reads_the_largest_tables)
{
  for (int is_3d = 0; is_3d < 2; is_3d++) {
    g_autoptr (GString) text = g_string_new (is_3d ? "LUT_3D_SIZE 129\n" : "LUT_1D_SIZE 65536\n");
    gsize count = is_3d ? 129 * 129 * 129 : 65536;
    GgCube cube;

    for (gsize i = 1; i < count; i++)
      g_string_append (text, "0.1 0.2 0.3\n");
    OK (read_cube (g_string_append (text, "0 0 1")->str, &cube));
    ck_assert (gg_cube_count_entries (&cube) == count && cube.entries[count - 1][2] == 1);
    g_free (cube.entries);
  }
}
END_TEST

START_TEST (a_malformed_file_names_its_line)
{
  static const struct {
    const char *text;
    GgError code;
    const char *message;
  } cases[] = {
      {"", GG_ERROR_INVALID, "line 1: the file ends without LUT_1D_SIZE"},
      {"# A look\n" ENTRIES, GG_ERROR_INVALID, "line 2: expected LUT_1D_SIZE"},
      {"LUT_3D_SIZE 2\r\n\r\n" ENTRIES, GG_ERROR_INVALID, "line 5: the file ends after 3 of its 8"},
      {"LUT_1D_SIZE 2\n" ENTRIES, GG_ERROR_INVALID, "line 4: a table of size 2 ends after 2"},
      {"LUT_1D_SIZE 2\n0 0\n", GG_ERROR_INVALID, "line 2: an entry needs 3 numbers, and has fewer"},
      {"LUT_1D_SIZE 2\n0 0 0 1 1 1\n", GG_ERROR_INVALID,
       "line 2: an entry needs 3 numbers, and has more"},
      {"LUT_1D_SIZE 2\n0 0 0\n0,5 1 1\n", GG_ERROR_INVALID, "line 3: \"0,5\" is no number"},
      {"LUT_1D_SIZE 2\nnan 0 0\n", GG_ERROR_INVALID, "line 2: \"nan\" is no number"},
      {"LUT_1D_SIZE 3\nDOMAN_MIN 0 0 0\n", GG_ERROR_INVALID,
       "line 2: \"DOMAN_MIN\" is no keyword; did you mean DOMAIN_MIN"},
      {"LUT_1D_SIZE\n", GG_ERROR_INVALID, "line 1: LUT_1D_SIZE needs 1 number"},
      {"LUT_1D_SIZE 2.5\n", GG_ERROR_INVALID, "line 1: LUT_1D_SIZE must be a whole number"},
      {"LUT_3D_SIZE 1\n", GG_ERROR_INVALID, "from 2 to 129"},
      {"LUT_3D_SIZE 130\n", GG_ERROR_LIMIT, "from 2 to 129"},
      {"LUT_1D_SIZE 65537\n", GG_ERROR_LIMIT, "from 2 to 65536"},
      {"LUT_1D_SIZE 3\nLUT_1D_SIZE 4\n", GG_ERROR_INVALID, "line 2: the size was given as 3"},
      {"LUT_1D_SIZE 3\nLUT_3D_SIZE 3\n", GG_ERROR_UNSUPPORTED, "line 2: the file has both"},
      {"LUT_IN_VIDEO_RANGE\n", GG_ERROR_UNSUPPORTED, "line 1: the table is for video levels"},
      {"LUT_1D_SIZE 3\nDOMAIN_MIN 0 1 0\n" ENTRIES, GG_ERROR_INVALID,
       "line 2: the domain's minimum"},
  };
  GgCube cube;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    FAILS (read_cube (cases[i].text, &cube), cases[i].code, cases[i].message);
  FAILS (gg_pipeline_parse ("lut=/nowhere.cube", &test_error), GG_ERROR_IO, "nowhere.cube");
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, reads_the_same_table_however_it_is_saved, reads_resolves_range,
           reads_the_largest_tables, a_malformed_file_names_its_line)
