/* Pipeline text, and what is refused before anything runs. */
#include "pipeline/plan.h"
#include "support/harness.h"

#include <locale.h>

static gboolean
plan (const char *text, const char *format, guint width, guint height)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &test_error);
  GgFormat code = gg_format_parse (format, NULL);
  GgLayout layout;

  if (pipeline == NULL ||
      !gg_layout_init (&layout, code, gg_format_find (code), width, height, &test_error))
    return FALSE;
  g_autoptr (GgPlan) made =
      gg_plan_new (pipeline, &layout, gg_layout_get_bytes (&layout), &test_error);
  return made != NULL;
}

START_TEST (reads_any_case_space_and_locale)
{
  const char *const texts[] = {
      "balance=1.5,1,2 resize=64x32 output=chw16f",
      "OUTPUT=CHW16F\tResize=64X32\r\nBalance=1.5,1,2\r\n",
      "\xEF\xBB\xBF balance = 1.5, 1 ,2\xC2\xA0resize= 64x32\v\foutput ='chw16f'",
      "balance=\"1.5 1 2\" resize=064x32 output=chw16f stats=OFF"};

  /* Where it is installed, this locale writes 1,5. */
  gboolean has_comma = setlocale (LC_ALL, "de_DE.UTF-8") != NULL;
  g_print ("%s\n", has_comma ? "In a German locale"
                             : "No German locale is installed, so in the C locale only");
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (texts[i], &test_error);
    OK (pipeline);
    const GgSetting *settings = pipeline->settings;
    ck_assert (settings[GG_KEY_BALANCE].numbers[0] == 1.5 &&
               settings[GG_KEY_BALANCE].numbers[2] == 2);
    ck_assert (settings[GG_KEY_RESIZE].numbers[0] == 64 &&
               settings[GG_KEY_RESIZE].numbers[1] == 32);
    ck_assert (settings[GG_KEY_OUTPUT].keyword == GG_OUTPUT_CHW16F &&
               !settings[GG_KEY_STATS].is_given);
  }
  (void) setlocale (LC_ALL, "C");
}
END_TEST

START_TEST (keeps_paths_as_they_are)
{
  g_autofree char *text =
      g_strdup_printf ("DARK='%s'", write_scratch ("My #1 = $dark, x.PGM", "P2 1 1 255 7", -1));
  OK (plan (text, "Mono8", 1, 1));
}
END_TEST

START_TEST (refuses_with_the_numbers_involved)
{
  const struct {
    const char *text, *format, *message;
  } cases[] = {
      {"reszie=1x1", "Mono8", "did you mean \"resize\"?"},
      {"gamma=2 GAMMA=3", "Mono8", "repeated, as 2 and 3"},
      {"stats=off stats=on", "Mono8", "repeated"},
      {"gamma=nan", "Mono8", "gamma=nan"},
      {"gamma=2,2", "Mono8", "decimal point"},
      {"black=inf", "Mono8", "finite"},
      {"balance=1,,2,3", "BayerRG8", "three gains"},
      {"matrix=1,2,3", "RGB8", "nine numbers"},
      {"window=9,9", "Mono8", "LO below HI"},
      {"std=0 output=chw32f", "Mono8", "above 0"},
      {"rotate=45", "Mono8", "90, 180, 270"},
      {"resize=0x5", "Mono8", "WxH"},
      {"crop=5x5-1-1", "Mono8", "WxH+X+Y"},
      {"output", "Mono8", "not key=value"},
      {"dark='open", "Mono8", "quoting"},
      {"crop=60x40+5+0", "Mono8", "column 65 and row 40, outside the image of 64x48"},
      {"crop=1x1+4294967295+0", "Mono8", "outside the image"},
      {"crop=1x9 demosaic=bin2", "BayerRG8", "not 1x9"},
      {"demosaic=best", "Mono12", "64x48 Mono12"},
      {"balance=auto", "Mono8", "no colour"},
      {"matrix=1,0,0,0,1,0,0,0,1 demosaic=none", "BayerRG8", "no RGB image"},
      {"pattern=rggb", "RGB8", "only Mono and Bayer"},
      {"range=full", "Mono8", "only YUV"},
      {"byteswap=on", "Mono12p", "16-bit words"},
      {"black=255", "Mono8", "nothing above black"},
      {"output=raw flip=h", "Mono8", "payload as sent"},
      {"output=samples gamma=2", "Mono8", "own counts"},
      {"output=samples", "Mono32f", "do not fit"},
      {"mean=0.5", "RGB8", "needs output=chw16f"},
      {"fit=letterbox", "Mono8", "needs resize="},
      {"fill=256", "Mono8", "0 to 255"},
      {"output=bgr8 channels=rgb", "RGB8", "contradicts"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    FAILS (plan (cases[i].text, cases[i].format, 64, 48), GG_ERROR_INVALID, cases[i].message);
  FAILS (plan ("", "0x02200099", 64, 48), GG_ERROR_UNSUPPORTED, "0x02200099");
  FAILS (plan ("output=raw stats=on", "0x02200099", 64, 48), GG_ERROR_UNSUPPORTED, "output=raw");
  FAILS (gg_format_parse ("BayerRG12q", &test_error), GG_ERROR_UNSUPPORTED,
         "did you mean BayerRG12");
}
END_TEST

START_TEST (refuses_maps_that_do_not_fit)
{
  const char *path = write_scratch ("map.pgm", "P2 2 1 65535 0 5000", -1);
  const char *const cases[][3] = {{"dark", "Mono12", "holds 5000 at (1, 0)"},
                                  {"flat", "RGB8", "has 1 channels"},
                                  {"remap", "Mono8", "(height, width, 2)"}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = g_strdup_printf ("%s=%s", cases[i][0], path);
    FAILS (plan (text, cases[i][1], 2, 1), GG_ERROR_INVALID, cases[i][2]);
  }
  g_autofree char *defects = g_strconcat ("defects=", path, NULL);
  FAILS (plan (defects, "Mono8", 64, 48), GG_ERROR_INVALID, "is 2x1, but the input is 64x48");
  FAILS (plan ("flat=/nowhere.png", "Mono8", 1, 1), GG_ERROR_IO, "flat: Cannot read /nowhere.png");
}
END_TEST

START_TEST (refuses_sizes_past_the_limits)
{
  g_autofree char *endless = g_strnfill (70000, ' ');

  FAILS (plan ("", "Mono8", 65537, 1), GG_ERROR_LIMIT, "65537x1");
  FAILS (plan ("", "Mono8", 65536, 32769), GG_ERROR_LIMIT, "2 GiB");
  FAILS (plan ("", "BayerRG8", 30000, 30000), GG_ERROR_LIMIT, "The output");
  FAILS (plan ("resize=1x65537", "Mono8", 1, 1), GG_ERROR_LIMIT, "65536");
  FAILS (plan (endless, "Mono8", 1, 1), GG_ERROR_LIMIT, "65536 bytes");
  OK (plan ("", "Mono8", 65536, 32768));
}
END_TEST

START_TEST (reads_vendor_codes_by_vendor)
{
  ck_assert_str_eq (gg_format_find_for_vendor (0x81100007, "Basler")->name, "BayerRG16");
  ck_assert_str_eq (gg_format_find_for_vendor (0x81100007, "Lucid Vision Labs")->name,
                    "PolarizeMono16");
  ck_assert_ptr_null (gg_format_find_for_vendor (0x81100007, "Other"));
  ck_assert_uint_eq (gg_format_parse ("yuv422packed", NULL), 0x0210001F);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, reads_any_case_space_and_locale, keeps_paths_as_they_are,
           refuses_with_the_numbers_involved, refuses_maps_that_do_not_fit,
           refuses_sizes_past_the_limits, reads_vendor_codes_by_vendor)
