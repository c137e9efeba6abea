/* Photographs and vendors' files from GPUGRAB_TEST_DATA. */
#include "support/cameras.h"

#include "image/file.h"
#include "stream/stream.h"

#include <math.h>

static void
keep_frame (GgStream *stream, GgFrame *frame, gpointer place)
{
  *(GgFrame **) place = gg_frame_ref (frame);
  gg_stream_stop (stream);
}

static GgFrame *
photograph (const char *path, GgDeviceOpener open_device)
{
  g_autofree char *address = g_strconcat ("sim:", path, NULL);
  g_auto (Bench) bench = open_bench (NULL, address, "demosaic=malvar");
  GgFrame *frame = NULL;

  gg_stream_set_device_opener (bench.stream, open_device);
  OK (set_pipeline (bench.stream, "bilinear", "demosaic=bilinear") &&
      set_pipeline (bench.stream, "best", "demosaic=best"));
  gg_stream_attach (bench.stream, NULL, keep_frame, &frame, NULL);
  OK (gg_stream_start (bench.stream, &test_error));
  EVENTUALLY (frame != NULL);
  ck_assert_str_eq (gg_format_get_name (gg_frame_get_format (frame)), "BayerRG8");
  return frame;
}

/* Over all three channels, without a border of ten pixels. */
static double
measure_cpsnr (const GgPicture *original, GgImage *image)
{
  const guint8 *a = original->data, *b = gg_image_get_host_data (image);
  gsize row = gg_picture_get_row_bytes (original);
  double squares = 0, count = (double) (original->height - 20) * (double) (row - 60);

  for (gsize y = 10; y < original->height - 10; y++)
    for (gsize at = y * row + 30; at < (y + 1) * row - 30; at++)
      squares += (a[at] - b[at]) * (a[at] - b[at]);
  return 10 * log10 (255.0 * 255 * count / squares);
}

START_TEST (kodak_photographs_reach_the_callback_at_the_known_quality)
{
  const char *const pipelines[] = {"bilinear", GG_MAIN_PIPELINE, "best"};
  g_autofree char *table = NULL;
  OK (g_file_get_contents (data_path ("kodak/cpsnr.tsv"), &table, NULL, &test_error));
  g_auto (GStrv) lines = g_strsplit (g_strstrip (table), "\n", 0);
  double mean_of_best = 0;

  for (char **line = lines + 1; *line != NULL; line++) {
    g_auto (GStrv) cells = g_strsplit (*line, "\t", 0);
    g_autofree char *name = g_strconcat ("kodak/", cells[0], ".png", NULL);
    g_autoptr (GgPicture) original = gg_file_read (data_path (name), NULL);
    g_autoptr (GgFrame) frame = photograph (data_path (name), test_device_opener ());
    g_autoptr (GgFrame) on_cpu = photograph (data_path (name), gg_cpu_open);

    for (int i = 0; i < 3; i++) {
      GgImage *image = gg_frame_get_image (frame, pipelines[i]);
      double cpsnr = measure_cpsnr (original, image);
      g_print ("%s %s %.3f dB\n", cells[0], pipelines[i], cpsnr);
      ck_assert_double_eq_tol (cpsnr, g_ascii_strtod (cells[1 + i], NULL), 0.1);
      mean_of_best += i == 2 ? cpsnr / 6 : 0;
      ck_assert (i == 2 ||
                 memcmp (gg_image_get_host_data (image),
                         gg_image_get_host_data (gg_frame_get_image (on_cpu, pipelines[i])),
                         gg_image_get_size_bytes (image)) == 0);
    }
  }
  ck_assert_double_ge (mean_of_best, 38.4);
}
END_TEST

START_TEST (loads_what_it_can_of_basler_files)
{
  const char *const cases[][2] = {{"feature-files/basler-gige-2.3.1-crlf.pfs", "1920"},
                                  {"feature-files/basler-usb-3.1.0-lf.pfs", "1152"}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Bench) bench = new_bench ("");
    FAILS (gg_camera_load_features (bench.camera, data_path (cases[i][0]), GG_LOAD_DEFAULT,
                                    &test_error),
           GG_ERROR_NOT_FOUND, "  line ");
    OK (gg_camera_load_features (bench.camera, data_path (cases[i][0]), GG_LOAD_SKIP_UNKNOWN,
                                 &test_error));
    require_feature (bench.camera, "Width", cases[i][1]);
  }
}
END_TEST

TEST_MAIN (NEEDS_NETWORK | NEEDS_DATA, kodak_photographs_reach_the_callback_at_the_known_quality,
           loads_what_it_can_of_basler_files)
