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
      {"average=1", "Mono8", "from 2 to 256"},
      {"average=2.5", "Mono8", "whole number"},
      {"average=257", "Mono8", "from 2 to 256"},
      {"average=4", "Mono32f", "whole numbers"},
      {"average=4 output=raw", "Mono8", "payload as sent"},
      {"overlap=0", "Mono8", "1 or more"},
      {"overlap=49", "Mono8", "fewer rows"},
      {"overlap=3", "BayerRG8", "even number"},
      {"overlap=2 polar=dolp", "BayerRGPolarized8", "multiple of 4"},
      {"overlap=2", "RGB8_Planar", "planar"},
      {"overlap=2 average=2", "Mono8", "either average= or overlap="},
      {"overlap=2 output=raw", "Mono8", "payload as sent"},
      {"overlap=8 crop=9x2+0+50", "Mono8", "outside the image of 64x48"},
      {"denoise=0", "Mono8", "above 0"},
      {"denoise=2", "RGB8", "Mono or Bayer"},
      {"demosaic=neural pattern=rggb", "Mono32f", "demosaic=best"},
      {"sharpen=10.5", "Mono8", "0 to 10"},
      {"sharpen=1 output=samples", "Mono8", "own counts"},
      {"undistort=9,9,0,0,0,0,0,0,0,0", "Mono8", "k4,k5,k6"},
      {"fisheye=0,9,0,0,0,0,0,0", "Mono8", "above 0"},
      {"fisheye=9,9,0,0,0,0,0,0 undistort=9,9,0,0,0,0,0,0", "Mono8", "only one of"},
      {"tiles=65x8", "Mono8", "larger than the image of 64x48; choose smaller"},
      {"tiles=8x20 crop=30x10+0+0", "Mono8", "larger than the image of 30x10"},
      {"tiles=16x8+8", "Mono8", "overlap must be less"},
      {"tiles=8x8+1+1", "Mono8", "WxH+OVERLAP"},
      {"tiles=8x8+1 demosaic=bin2", "BayerRG8", "even size"},
      {"tiles=8x8 crop=20x20+1+0 demosaic=bin2", "BayerRG8", "even X and Y"},
      {"polar=dolp", "BayerRG8", "ordinary sensor; on a polarization camera, set a PixelFormat"},
      {"polar=dolp", "RGB8", "ordinary sensor"},
      {"polar=dolp crop=8x8+1+0", "Polarized8", "even X and Y"},
      {"polar=dolp crop=1x8", "Polarized8", "not 1x8"},
      {"polar=dolp output=samples", "Polarized8", "own counts"},
      {"polar=dolp window=auto", "Polarized8", "give LO,HI"},
      {"polar=dolp denoise=2", "Polarized8", "not go with polar="},
      {"polar=dolp sharpen=2", "Polarized8", "not go with polar="},
      {"polar=dolp fisheye=9,9,0,0,0,0,0,0", "Polarized8", "not go with polar="},
      {"polar=angles demosaic=best", "BayerRGPolarized8", "not go with polar="},
      {"polar=angles balance=once", "BayerRGPolarized8", "three gains"},
      {"polar=aolp matrix=1,0,0,0,1,0,0,0,1", "BayerRGPolarized8", "only with polar=intensity"},
      {"polar=angles matrix=1,0,0,0,1,0,0,0,1", "Polarized8", "no RGB image"},
      {"polar=stokes output=mono16", "Polarized8", "use output=chw32f"},
      {"polar=stokes gamma=2", "Polarized8", "negative values"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    FAILS (plan (cases[i].text, cases[i].format, 64, 48), GG_ERROR_INVALID, cases[i].message);
  FAILS (plan ("overlap=2", "Mono12p", 63, 48), GG_ERROR_INVALID, "rows share bytes");
  FAILS (plan ("overlap=2", "YUV422_8", 63, 48), GG_ERROR_INVALID, "rows share bytes");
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
  g_autofree char *tall =
      g_strconcat ("overlap=1 dark=", write_scratch ("tall.pgm", "P2 1 2 255 0 0", -1), NULL);
  FAILS (plan (tall, "Mono8", 1, 2), GG_ERROR_INVALID, "maps of one row");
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
  FAILS (plan ("tiles=8x8", "Mono8", 513, 512), GG_ERROR_LIMIT,
         "65 by 64 tiles, above the limit of 4096");
  FAILS (plan ("tiles=8x8 resize=1024x1024", "Mono8", 512, 512), GG_ERROR_LIMIT, "4096 images");
  FAILS (plan ("average=256", "Mono8", 8192, 8192), GG_ERROR_LIMIT, "16 GiB; average at most 128");
  FAILS (plan ("overlap=1 resize=1x1", "Mono8", 1, 65536), GG_ERROR_LIMIT, "1x65537");
  OK (plan ("tiles=8x8", "Mono8", 512, 512) && plan ("average=256", "BayerRG12p", 5328, 4608));
  OK (plan ("", "Mono8", 65536, 32768));
}
END_TEST

START_TEST (polarizers_follow_the_frames_place_on_the_sensor)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse ("polar=angles", NULL);
  GgFormat code = gg_format_parse ("BayerRGPolarized8", NULL);
  gpointer auxiliaries[GG_N_AUXILIARIES] = {NULL};
  GgJobMemory memory = {.auxiliaries = auxiliaries};
  GgLayout layout;
  GgJob job;

  OK (gg_layout_init (&layout, code, gg_format_find (code), 8, 8, &test_error));
  g_autoptr (GgPlan) made = gg_plan_new (pipeline, &layout, 64, NULL);
  layout.x = 6;
  layout.y = 4;
  OK (gg_plan_make_job (made, &layout, 64, &memory, &job, &test_error));
  ck_assert (job.input.is_mosaic && job.input.red_x == 1 && job.input.red_y == 0);
  layout.y = 5;
  FAILS (gg_plan_check_frame (made, &layout, 64, &test_error), GG_ERROR_INVALID, "even OffsetX");
  layout.y = 0;
  layout.readout.axes[0].is_reversed = TRUE;
  FAILS (gg_plan_new (pipeline, &layout, 64, &test_error), GG_ERROR_INVALID, "use flip=");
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
           refuses_sizes_past_the_limits, polarizers_follow_the_frames_place_on_the_sensor,
           reads_vendor_codes_by_vendor)
