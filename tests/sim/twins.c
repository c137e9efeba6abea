/* Saving a camera as a twin, playing it, and refusing bad files. */
#include "support/descriptions.h"

#include "twin/file.h"

#include <gio/gio.h>

static char *
describe_all (GgCamera *camera)
{
  g_auto (GStrv) names = gg_camera_list_features (camera, NULL);
  GString *text = g_string_new ("");

  for (char **name = names; *name != NULL; name++) {
    g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, *name, NULL);
    double range[3] = {0};
    gg_feature_get_range (feature, &range[0], &range[1], &range[2]);
    const char *value = gg_feature_get_value (feature);
    g_string_append_printf (text, "%s %s %d %g %g %g\n", *name, value != NULL ? value : "",
                            gg_feature_is_writable (feature), range[0], range[1], range[2]);
  }
  return g_string_free (text, FALSE);
}

static Bench
open_twin_of (Bench *original)
{
  OK (gg_camera_save_twin (original->camera, scratch_path ("sim.twin"), &test_error));
  GgSimulator *twin = gg_simulator_new_twin (NULL, scratch_path ("sim.twin"), NULL, &test_error);
  OK (twin);
  return open_bench (twin, gg_simulator_get_address (twin), "");
}

static void
require_same_features (Bench *a, Bench *b)
{
  g_autofree char *first = describe_all (a->camera), *second = describe_all (b->camera);
  g_auto (GStrv) firsts = g_strsplit (first, "\n", 0), seconds = g_strsplit (second, "\n", 0);

  ck_assert_uint_eq (g_strv_length (firsts), g_strv_length (seconds));
  for (guint i = 0; firsts[i] != NULL; i++)
    ck_assert_str_eq (firsts[i], seconds[i]);
}

START_TEST (a_twin_of_the_simulator_behaves_as_it_does)
{
  g_auto (Bench) original = new_bench ("");

  set_features (original.camera, COUNTING "GainSelector=Blue Gain=3 GainSelector=Red OffsetX=32");
  g_auto (Bench) twin = open_twin_of (&original);
  require_same_features (&original, &twin);
  for (int i = 0; i < 2; i++) {
    Bench *bench = i == 0 ? &original : &twin;
    set_features (bench->camera,
                  "GainSelector=Blue BinningVertical=2 Height=200 TriggerSelector=FrameBurstStart");
    FAILS (gg_camera_set (bench->camera, "Width", "8192", &test_error), GG_ERROR_INVALID, "range");
  }
  require_same_features (&original, &twin);
  OK (gg_stream_start (twin.stream, &test_error));
  catch_up (&twin);
}
END_TEST

/* Any write would be denied, and moving a selector is a write. */
START_TEST (saving_writes_nothing)
{
  g_auto (Bench) original = new_bench ("");

  set_features (original.camera, "Width=64 GainSelector=Green Gain=2");
  g_autoptr (GgSource) onlooker =
      gg_source_open_read_only (gg_simulator_get_address (original.simulator), NULL);
  g_autofree char *before = describe_all (original.camera);
  OK (gg_camera_save_twin (gg_source_get_camera (onlooker), scratch_path ("held.twin"),
                           &test_error));
  g_autofree char *after = describe_all (original.camera);
  ck_assert (g_str_equal (before, after));

  g_autoptr (GgSimulator) twin =
      gg_simulator_new_twin (NULL, scratch_path ("held.twin"), NULL, NULL);
  g_autofree char *gain = gg_simulator_get (twin, "Gain", NULL);
  ck_assert_str_eq (gain, "2");
}
END_TEST

static void
require_refused (const char *path, int code, const char *cause)
{
  FAILS (gg_simulator_new_twin (NULL, path, NULL, &test_error), code, cause);
}

START_TEST (refuses_files_that_are_cut_short)
{
  g_auto (Bench) original = new_bench ("");
  const char *const paths[] = {scratch_path ("whole.twin"), write_description ("")};

  OK (gg_camera_save_twin (original.camera, paths[0], &test_error));
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autofree char *whole = NULL;
    gsize size = 0;
    OK (g_file_get_contents (paths[i], &whole, &size, &test_error));
    for (gsize kept = 30; kept < size; kept += size / 7)
      require_refused (write_scratch ("cut", whole, (gssize) kept), GG_ERROR_INVALID, "cut short");
  }
  require_refused (write_scratch ("cut", "gpugrab twin 1\n00010000 0000", -1), GG_ERROR_INVALID,
                   "cut short");
}
END_TEST

START_TEST (reads_a_twin_that_an_editor_has_saved)
{
  static const char *const heads[] = {"gpugrab twin 1\r00010000 00000040\r",
                                      "Belt 3\r\ngpugrab twin 1\r\n\r\n00010000 00000040\r\n"};
  g_autofree char *xml = NULL;

  OK (g_file_get_contents (write_description (""), &xml, NULL, &test_error));
  for (gsize i = 0; i < G_N_ELEMENTS (heads); i++) {
    g_autofree char *text = g_strconcat (heads[i], xml, NULL);
    g_autoptr (GgSimulator) twin =
        gg_simulator_new_twin (NULL, write_scratch ("edited", text, -1), NULL, &test_error);
    OK (twin);
    g_autofree char *width = gg_simulator_get (twin, "Width", NULL);
    ck_assert_str_eq (width, "64");
  }
}
END_TEST

START_TEST (refuses_other_bad_files)
{
  require_refused (scratch_path ("absent"), GG_ERROR_IO, "absent");
  require_refused (write_scratch ("bad", "", 0), GG_ERROR_INVALID,
                   "neither a twin nor GenICam XML");
  require_refused (write_scratch ("bad", "gpugrab twin 2\n", -1), GG_ERROR_UNSUPPORTED,
                   "version 2");
  require_refused (write_scratch ("bad", "gpugrab twin 1\n\nxyz\n<", -1), GG_ERROR_INVALID,
                   "Line 3");
  require_refused (write_description ("<Integer Name='A'><pValue>B</pValue></Integer>"
                                      "<IntSwissKnife Name='B'><pVariable Name='X'>A</pVariable>"
                                      "<Formula>X</Formula></IntSwissKnife>"),
                   GG_ERROR_INVALID, "circular");
  require_refused (write_description ("<Category Name='Loop'><pFeature>Root</pFeature></Category>"),
                   GG_ERROR_INVALID, "circular");
  require_refused (write_description ("<IntSwissKnife Name='B'><pVariable>Width</pVariable>"
                                      "<Formula>1</Formula></IntSwissKnife>"),
                   GG_ERROR_INVALID, "a variable of B has no name");
  require_refused (write_description ("<Integer Name='A\001'/>"), GG_ERROR_INVALID, "malformed");

  g_autoptr (GString) deep = g_string_new ("");
  for (int i = 0; i < 2000; i++)
    g_string_append (deep, i < 1000 ? "<Group>" : "</Group>");
  require_refused (write_description (deep->str), GG_ERROR_INVALID, "depth");
}
END_TEST

START_TEST (refuses_a_small_file_that_unpacks_to_too_much)
{
  g_autoptr (GgTwinFile) file = g_new0 (GgTwinFile, 1);

  file->registers = gg_registers_new ();
  file->xml = g_strnfill (GG_MAX_DESCRIPTION_BYTES, '<');
  OK (gg_twin_file_write (file, scratch_path ("large.twin"), &test_error));
  require_refused (scratch_path ("large.twin"), GG_ERROR_LIMIT, "64 MiB");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, a_twin_of_the_simulator_behaves_as_it_does, saving_writes_nothing,
           refuses_files_that_are_cut_short, reads_a_twin_that_an_editor_has_saved,
           refuses_other_bad_files, refuses_a_small_file_that_unpacks_to_too_much)
