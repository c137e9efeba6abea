/* Results that were worked out apart from both the kernels and the oracle. */
#include "base/text.h"
#include "pipeline/geometry.h"
#include "support/jobs.h"

#include <math.h>

#define BYTES(...) (const guint8[]){__VA_ARGS__}, sizeof ((const guint8[]){__VA_ARGS__})

static void
expect (const char *text, const char *format, guint width, guint height, const guint8 *bytes,
        gsize size, const char *expected)
{
  g_autoptr (GBytes) payload = g_bytes_new (bytes, size);
  g_auto (Result) result = run_job (test_device_opener (), text, format, width, height, 0, payload);
  g_autoptr (GString) got = g_string_new (NULL);

  for (guint i = 0; i < result.output.width; i++)
    g_string_append_printf (got, "%s%g", i > 0 ? " " : "",
                            gg_picture_get_sample (&result.output, i));
  REQUIRE (g_str_equal (got->str, expected), "%s with %s gave %s, not %s", format, text, got->str,
           expected);
}

START_TEST (unpacks_the_pfnc_vectors_exactly)
{
  g_autofree char *table = NULL;
  OK (g_file_get_contents (TESTS_DIR "/backend/pfnc-vectors.tsv", &table, NULL, &test_error));
  g_auto (GStrv) lines = g_strsplit (g_strstrip (table), "\n", 0);

  ck_assert_uint_eq (g_strv_length (lines), 148);
  for (char **line = lines + 1; *line != NULL; line++) {
    g_auto (GStrv) cells = g_strsplit (*line, "\t", 0);
    gsize size = strlen (cells[4]) / 2;
    g_autofree guint8 *bytes = g_malloc (size);

    ck_assert (gg_text_to_bytes (cells[4], bytes, size));
    ck_assert_uint_eq (gg_format_parse (cells[0], NULL), g_ascii_strtoull (cells[1], NULL, 16));
    expect ("output=samples", cells[0], (guint) g_ascii_strtoull (cells[2], NULL, 10),
            (guint) g_ascii_strtoull (cells[3], NULL, 10), bytes, size, cells[5]);
  }
}
END_TEST

START_TEST (gives_worked_examples)
{
  expect ("", "BayerRG8", 2, 2, BYTES (200, 100, 100, 50),
          "200 100 50 200 100 50 200 100 50 200 100 50");
  expect ("crop=1x1+1+1 flip=hv", "BayerGB8", 2, 2, BYTES (100, 50, 200, 100), "200 100 50");
  expect ("demosaic=bin2 output=bgr8", "BayerGR8", 2, 2, BYTES (10, 200, 50, 30), "50 20 200");
  expect ("balance=auto demosaic=none", "BayerRG8", 2, 2, BYTES (50, 100, 100, 200),
          "100 100 100 100");
  expect ("", "Mono12", 3, 1, BYTES (0, 0, 1, 0, 255, 15), "0 16 65535");
  expect ("rotate=90", "Mono8", 3, 2, BYTES (1, 2, 3, 4, 5, 6), "4 1 5 2 6 3");
  expect ("flip=h rotate=90", "Mono8", 3, 2, BYTES (1, 2, 3, 4, 5, 6), "6 3 5 2 4 1");
  expect ("resize=2x1", "Mono8", 3, 1, BYTES (0, 30, 90), "10 70");
  expect ("resize=4x1", "Mono8", 2, 1, BYTES (0, 100), "0 25 75 100");
  expect ("resize=2x3 fit=letterbox fill=114", "Mono8", 2, 1, BYTES (1, 2), "114 114 1 2 114 114");
  expect ("gamma=srgb", "Mono8", 3, 1, BYTES (0, 55, 255), "0 128 255");
  expect ("gamma=2 window=0,100", "Mono8", 2, 1, BYTES (16, 200), "102 255");
  expect ("output=chw16f mean=0.5 std=0.25,0.5,1", "Mono8", 1, 1, BYTES (255), "2 1 0.5");
  expect ("output=nv12", "RGB8", 2, 1, BYTES (255, 0, 0, 255, 0, 0), "63 63 102 240");
  expect ("", "YCbCr601_8_CbYCr", 2, 1, BYTES (128, 16, 128, 128, 235, 128), "0 0 0 255 255 255");
  expect ("", "YUV422_8", 2, 1, BYTES (76, 85, 76, 255), "254 0 0 254 0 0");
  expect ("output=raw", "0x80FF0001", 1, 1, (const guint8[32]){7}, 32,
          "7 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0");
}
END_TEST

START_TEST (gives_worked_examples_of_filters_and_stacks)
{
  g_autofree char *swap = g_strconcat (
      "lut=",
      write_scratch ("swap.cube",
                     "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n", -1),
      NULL);
  /* Only white is lit, so a colour gets its least channel. Trilinear would give their product. */
  g_autofree char *least = g_strconcat (
      "output=mono8 lut=",
      write_scratch ("least.cube",
                     "LUT_3D_SIZE 2\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n1 1 1\n", -1),
      NULL);
  g_autofree char *heat =
      g_strconcat ("resize=2x2 fit=letterbox lut=",
                   write_scratch ("heat.cube", "LUT_1D_SIZE 2\n0 0 1\n1 0 0\n", -1), NULL);

  expect (swap, "RGB8", 1, 1, BYTES (10, 200, 70), "70 200 10");
  expect (least, "RGB8", 2, 1, BYTES (100, 200, 70, 90, 120, 250), "70 90");
  expect (heat, "Mono8", 2, 1, BYTES (0, 55), "0 0 255 55 0 200 0 0 0 0 0 0");
  expect ("sharpen=1", "Mono8", 4, 1, BYTES (100, 100, 140, 140), "100 90 150 140");
  expect ("sharpen=10 crop=2x1+1+0", "Mono8", 4, 1, BYTES (120, 120, 160, 160), "20 255");
  expect ("denoise=4", "Mono8", 5, 1, BYTES (200, 200, 10, 20, 20), "200 200 15 18 17");
  expect ("tiles=3x1+0 flip=h", "Mono8", 5, 1, BYTES (1, 2, 3, 4, 5), "3 2 1 5 4 3");
  expect ("tiles=2x2+1", "Mono8", 3, 2, BYTES (1, 2, 3, 4, 5, 6), "1 2 4 5 2 3 5 6");
  expect ("polar=angles", "Polarized8", 2, 2, BYTES (90, 45, 135, 0), "0 45 90 135");
  expect ("polar=intensity", "Polarized8", 2, 2, BYTES (70, 140, 60, 130), "100");
  expect ("polar=dolp", "Polarized8", 2, 2, BYTES (76, 132, 68, 124), "102");
  expect ("polar=aolp", "Polarized8", 6, 2, BYTES (0, 50, 50, 100, 50, 0, 50, 100, 0, 50, 100, 50),
          "0 64 191");
  expect ("polar=stokes output=chw16f", "Polarized8", 2, 2, BYTES (255, 255, 0, 0), "1 -1 1");
  expect ("polar=intensity crop=2x2", "BayerRGPolarized8", 4, 4,
          BYTES (8, 8, 5, 5, 8, 8, 5, 5, 5, 5, 2, 2, 5, 5, 2, 2), "8 5 2");
}
END_TEST

START_TEST (scales_every_value_to_the_nearest)
{
  for (int depth = 10; depth <= 16; depth += 2) {
    guint count = 1u << depth;
    g_autofree char *format = g_strdup_printf ("Mono%d", depth);
    g_autofree guint16 *ramp = g_new (guint16, count);
    for (guint i = 0; i < count; i++)
      ramp[i] = (guint16) i;

    g_autoptr (GBytes) payload = g_bytes_new (ramp, 2 * (gsize) count);
    g_auto (Result) narrow =
        run_job (test_device_opener (), "output=mono8", format, count, 1, 0, payload);
    g_auto (Result) wide =
        run_job (test_device_opener (), "output=mono16", format, count, 1, 0, payload);
    for (guint i = 0; i < count; i++) {
      REQUIRE (gg_picture_get_sample (&narrow.output, i) == round (i * 255.0 / (count - 1)),
               "%s: %u", format, i);
      REQUIRE (fabs (gg_picture_get_sample (&wide.output, i) - i * 65535.0 / (count - 1)) < 0.504,
               "%s: %u", format, i);
    }
  }
}
END_TEST

/* A GPU works out the curve in two ways, and a grey must not be tinted by that. */
START_TEST (encodes_every_grey_as_the_nearest_srgb_grey)
{
  guint8 mosaic[16 * 16];

  for (int level = 0; level < 256; level++) {
    double code = level == 0 ? 0 : round (255 * (1.055 * pow (level / 255.0, 1 / 2.4) - 0.055));

    memset (mosaic, level, sizeof mosaic);
    g_autoptr (GBytes) payload = g_bytes_new (mosaic, sizeof mosaic);
    g_auto (Result) result =
        run_job (test_device_opener (), "gamma=srgb", "BayerRG8", 16, 16, 0, payload);
    for (gsize i = 0; i < 3 * sizeof mosaic; i++)
      REQUIRE (gg_picture_get_sample (&result.output, i) == code, "Level %d, sample %zu", level, i);
  }
}
END_TEST

/* In an image whose value is its own x or y, a pixel tells where it came from. */
START_TEST (maps_pixels_back_to_the_sensor)
{
  enum {
    WIDTH = 240,
    HEIGHT = 160
  };
  static const char *const texts[] = {
      "crop=200x100+21+33 flip=h rotate=90 resize=64x64 fit=letterbox",
      "crop=100x100+60+30 flip=v rotate=270 resize=150x130",
      "pattern=rggb demosaic=bin2 crop=200x120+11+21 rotate=180",
      "undistort=300,300,120,80,-.2,.05,.01,-.01 crop=200x120+20+20 resize=99x99 fit=letterbox",
      "undistort=300,300,120,80,-.2,.05,.01,-.01,0,.1,.2,.3",
      "fisheye=200,200,120,80,.1,-.05,.3,.2",
      "crop=200x120+20+20 tiles=90x70+10 flip=h rotate=90"};
  g_autofree guint8 *ramp = g_malloc ((gsize) WIDTH * HEIGHT);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (texts); i++) {
    for (int at = 0; at < WIDTH * HEIGHT; at++)
      ramp[at] = (guint8) (i % 2 ? at / WIDTH : at % WIDTH);
    g_autoptr (GBytes) payload = g_bytes_new (ramp, (gsize) WIDTH * HEIGHT);
    g_autofree char *text = g_strconcat (texts[i / 2], " output=chw32f channels=rgb", NULL);
    g_auto (Result) result =
        run_job (test_device_opener (), text, "Mono8", WIDTH, HEIGHT, 0, payload);
    const GgRect *content = &result.job.geometry.content;

    for (int k = 1; k < 8; k++) {
      int x = content->x + content->width * k / 8, y = content->y + content->height * (8 - k) / 9;
      double point[] = {x, y};
      int tile = k % result.job.write.n_images;
      int green = ((3 * tile + 1) * result.job.write.height + y) * result.job.write.width + x;
      gg_geometry_trace_tile (result.plan, &result.job, (guint) tile, &point[0], &point[1]);
      ck_assert_double_eq_tol (255 * gg_picture_get_sample (&result.output, (gsize) green),
                               point[i % 2], 0.06);
    }
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, unpacks_the_pfnc_vectors_exactly, gives_worked_examples,
           gives_worked_examples_of_filters_and_stacks, scales_every_value_to_the_nearest,
           encodes_every_grey_as_the_nearest_srgb_grey, maps_pixels_back_to_the_sensor)
