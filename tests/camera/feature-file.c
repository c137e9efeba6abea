#include "support/cameras.h"

#define HEADER "# {05D8C294-F295-4dfb-9D01-096BD04049F4}\n"

static gboolean
load (Bench *bench, const char *text, GgLoadFlags flags)
{
  return gg_camera_load_features (bench->camera, write_scratch ("in.pfs", text, -1), flags,
                                  &test_error);
}

static char *
save (Bench *bench)
{
  char *text = NULL;

  OK (gg_camera_save_features (bench->camera, scratch_path ("out.pfs"), &test_error));
  OK (g_file_get_contents (scratch_path ("out.pfs"), &text, NULL, &test_error));
  return text;
}

START_TEST (saves_and_loads_every_selection)
{
  g_auto (Bench) first = new_bench (""), second = new_bench ("");
  g_autofree char *digits = g_strnfill (128, 'a'), *blob = g_strconcat ("0x", digits, NULL);

  set_features (first.camera, "Width=8000 GainSelector=Red Gain=3.5 GainSelector=Blue ReverseX=1 "
                              "ChunkSelector=Gain ChunkEnable=1 DeviceUserID=left;1");
  OK (gg_camera_set (first.camera, "UserData", blob, &test_error));
  /* The file's width only fits after the offset that comes later in it. */
  set_features (second.camera, "OffsetX=1000");
  g_autofree char *saved = save (&first);
  ck_assert (g_str_has_prefix (saved, HEADER) &&
             strstr (saved, "GainSelector\tRed\nGain\t3.5\n") != NULL);
  require_feature (first.camera, "GainSelector", "Blue");

  OK (load (&second, saved, GG_LOAD_DEFAULT));
  g_autofree char *again = save (&second);
  ck_assert_str_eq (strstr (again, "DeviceUserID"), strstr (saved, "DeviceUserID"));
  require_feature (second.camera, "UserData", blob);
}
END_TEST

START_TEST (reads_files_as_people_save_and_type_them)
{
  const char *const texts[] = {
      HEADER "Width\t200\nGainSelector\tRed\nGain\t2.5\nGainSelector\tAll\n",
      HEADER "Width\t200\nGain\t{GainSelector=Red}\t2.5\nGainSelector\tAll",
      "\xEF\xBB\xBF# "
      "comment\r\n\r\nWidth\t200\r\nGainSelector\tRed\r\nGain\t2.5\r\nGainSelector\tAll\r\n",
      "Line 3, left camera\n\n" HEADER
      "[All]\n  width   = 0200 \rgain { gainselector = red } 2.5\rGainSelector: all",
      "\"Width\";\"200\";\n;;\nGain;{GainSelector=Red};2.5\nGainSelector,All,\n"};

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_auto (Bench) bench = new_bench ("");
    OK (load (&bench, texts[i], GG_LOAD_DEFAULT));
    require_feature (bench.camera, "Width", "200");
    require_feature (bench.camera, "Gain", "0");
    set_features (bench.camera, "GainSelector=Red");
    require_feature (bench.camera, "Gain", "2.5");
  }
}
END_TEST

START_TEST (writes_nothing_from_a_file_that_does_not_parse)
{
  g_auto (Bench) bench = new_bench ("");
  g_autofree char *huge = g_strnfill ((16 << 20) + 1, '\n');

  FAILS (load (&bench, "Width\t200\n\nGain\t{Oops\t1\n", GG_LOAD_DEFAULT), GG_ERROR_INVALID,
         "line 3");
  FAILS (load (&bench, "[All]\nWidth\t200\n[UserSet1]\n", GG_LOAD_DEFAULT), GG_ERROR_INVALID,
         "second section");
  FAILS (load (&bench, HEADER, GG_LOAD_DEFAULT), GG_ERROR_INVALID, "no settings");
  FAILS (load (&bench, huge, GG_LOAD_DEFAULT), GG_ERROR_LIMIT, "16 MiB");
  FAILS (gg_camera_load_features (bench.camera, write_scratch ("wide.pfs", "\xFF\xFEW\0i\0", 6), 0,
                                  &test_error),
         GG_ERROR_INVALID, "UTF-16");
  FAILS (gg_camera_load_features (bench.camera, "/dev/zero", 0, &test_error), GG_ERROR_LIMIT,
         "16 MiB");
  FAILS (gg_camera_load_features (bench.camera, scratch_path ("none.pfs"), 0, &test_error),
         GG_ERROR_IO, "none.pfs");
  require_feature (bench.camera, "Width", "1280");
}
END_TEST

START_TEST (lists_failures_by_line_and_skips_the_unknown)
{
  g_auto (Bench) bench = new_bench ("");
  const char *text = "Sharpness\t3\nGainSelector\tTap1\nGain\t9\nHeight\t100\n";

  FAILS (load (&bench, text, GG_LOAD_DEFAULT), GG_ERROR_NOT_FOUND,
         "line 1: The camera has no feature \"Sharpness\"");
  require_feature (bench.camera, "Height", "100");
  OK (load (&bench, text, GG_LOAD_SKIP_UNKNOWN));
  /* The gain of a tap that this camera lacks must not land on another. */
  require_feature (bench.camera, "Gain", "0");
  FAILS (load (&bench, "Sharpness\t3\nGain\t2,5\n", GG_LOAD_SKIP_UNKNOWN), GG_ERROR_INVALID,
         "line 2: Gain takes a number");
  FAILS (load (&bench, text, GG_LOAD_DEFAULT), GG_ERROR_NOT_FOUND,
         "line 3: Cannot reach Gain under GainSelector=Tap1: ");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, saves_and_loads_every_selection, reads_files_as_people_save_and_type_them,
           writes_nothing_from_a_file_that_does_not_parse,
           lists_failures_by_line_and_skips_the_unknown)
