#include "cli/images.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/saver.h"
#include "image/file.h"

static const char examples[] =
    "  gpugrab convert dump.raw --format BayerRG12p --size 2448x2048 --out picture.png\n"
    "  gpugrab convert mosaic.pgm --format BayerBG8 --pipeline 'balance=auto gamma=srgb' --out "
    "rgb.tif\n"
    "  gpugrab convert photo.png --pipeline 'resize=640x640 fit=letterbox output=chw32f' --out "
    "t.npy\n";

static int
convert (const char *path, const InputOptions *input, const ProcessingOptions *processing,
         const char *out, GError **error)
{
  g_autoptr (GgPipeline) pipeline = read_pipeline_options (processing, "", NULL, error);
  g_autoptr (GgFeed) feed = NULL;

  if (pipeline == NULL || (!is_standard_output (out) && (!gg_file_check_ending (out, error) ||
                                                         !gg_file_check_place (out, error))))
    return EXIT_BAD_INPUT;
  g_autoptr (GBytes) bytes = read_input (path, input, pipeline, &feed, error);
  if (bytes == NULL)
    return exit_status_for (*error);

  g_autoptr (GgStream) stream = gg_stream_new (gg_feed_get_source (feed), pipeline);
  if (!apply_processing_options (processing, stream, error))
    return EXIT_BAD_INPUT;
  g_autoptr (GgFrame) frame =
      process_once (stream, feed, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
  if (frame == NULL)
    return exit_status_for (*error);
  GgImage *image = gg_frame_get_image (frame, NULL);
  if (!(is_standard_output (out) ? write_to_standard_output (frame, error)
                                 : gg_image_save (image, out, error)))
    return (*error)->code == GG_ERROR_IO ? EXIT_FAILED : EXIT_BAD_INPUT;

  say_backend (stream);
  say_statistics (image);
  guint n_parts = gg_image_get_tile_count (image) * gg_image_get_component_count (image);
  g_autofree char *parts = n_parts > 1 ? g_strdup_printf ("%u images of ", n_parts) : g_strdup ("");
  say ("Saved %s (%s%ux%u)\n", out, parts, gg_image_get_width (image), gg_image_get_height (image));
  return EXIT_DONE;
}

int
command_convert (char ***arguments, GError **error)
{
  g_auto (ProcessingOptions) processing = {0};
  g_autofree char *format = NULL, *size = NULL, *stride = NULL, *out = NULL;
  const GOptionEntry entries[] = {
      TEXT_OPTION ("out", &out, "The file to write: .png .tif .jpg .bmp .pgm .ppm .npy .raw, or -",
                   "FILE"),
      TEXT_OPTION ("format", &format, "The pixel format, such as BayerRG12p", "NAME"),
      TEXT_OPTION ("size", &size, "The size of a raw dump", "WxH"),
      TEXT_OPTION ("stride", &stride, "The distance between the rows of a padded raw dump",
                   "BYTES"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "IN --out FILE",
      "Takes a raw dump or a PNG, TIFF, JPEG, BMP, PGM, PPM or .npy file through a pipeline.",
      examples, entries);

  add_processing_options (context, &processing);
  if (!parse_options (context, arguments, 1, 1, error))
    return EXIT_BAD_INPUT;
  if (out == NULL) {
    gg_set_error (error, GG_ERROR_INVALID, "Name the file to write with --out");
    return EXIT_BAD_INPUT;
  }
  return convert ((*arguments)[1], &(InputOptions){format, size, stride}, &processing, out, error);
}
