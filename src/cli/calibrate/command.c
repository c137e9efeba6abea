#include "base/text.h"
#include "cli/calibrate/calibration.h"
#include "cli/cameras.h"
#include "cli/images.h"
#include "cli/input.h"
#include "image/file.h"

#include <stdio.h>
#include <string.h>

#define PATIENCE_US (30 * G_TIME_SPAN_SECOND)

static const char examples[] =
    "  gpugrab calibrate dark gige:192.168.1.20 --out dark.npy\n"
    "  gpugrab calibrate flat gige:192.168.1.20 --out flat.npy\n"
    "  gpugrab calibrate defects gige:192.168.1.20 --pipeline 'dark=dark.npy flat=flat.npy'\n"
    "  gpugrab calibrate colour chart.tif --format BayerRG12 --corners "
    "210,140,980,150,975,660,205,655\n\n"
    "Cap the lens for dark, and show it an even light for flat; defects takes either. The words "
    "to\n"
    "add to the pipeline go to standard output.\n";

typedef struct {
  CameraOptions camera;
  ProcessingOptions processing;
  SetupOptions setup;
  InputOptions input;
  char *out, *frames_text, *corners_text, *pipeline;
  gboolean json;
} Options;

static void
clear_options (Options *options)
{
  clear_camera_options (&options->camera);
  clear_processing_options (&options->processing);
  clear_setup_options (&options->setup);
  g_free (options->input.format);
  g_free (options->input.size);
  g_free (options->out);
  g_free (options->frames_text);
  g_free (options->corners_text);
  g_free (options->pipeline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, clear_options)

static gboolean
read_corners (const char *text, double *corners, GError **error)
{
  g_auto (GStrv) parts = g_strsplit_set (text != NULL ? text : "", ",; \t", 0);
  guint count = 0;
  gboolean ok = TRUE;

  for (char **part = parts; ok && *part != NULL; part++)
    ok = **part == '\0' || (count < 8 && gg_text_to_double (*part, &corners[count++]));
  return (ok && count == 8) ||
         gg_fail (error, GG_ERROR_INVALID,
                  "colour needs --corners with eight numbers: x,y of each outer corner of the 24 "
                  "patches, going round the chart");
}

static gboolean
read_kind (const char *name, Options *options, Calibration *calibration, GError **error)
{
  int kind = CALIBRATE_COLOUR;

  if (g_ascii_strcasecmp (name, "color") != 0 &&
      !read_choice_option ("calibrate", name, calibration_names, &kind, error))
    return FALSE;
  calibration->kind = (CalibrationKind) kind;
  if ((kind == CALIBRATE_COLOUR ? options->out : options->corners_text) != NULL)
    return gg_fail (error, GG_ERROR_INVALID, "--corners is for colour, and --out for the others");
  if (kind == CALIBRATE_COLOUR)
    return read_corners (options->corners_text, calibration->corners, error);

  if (options->out == NULL)
    options->out =
        g_strconcat (calibration_names[kind], kind == CALIBRATE_DEFECTS ? ".png" : ".npy", NULL);
  calibration->out = options->out;
  GgFileKind file = gg_file_get_kind (options->out);
  if (file != GG_FILE_NPY && file != GG_FILE_TIFF &&
      (kind != CALIBRATE_DEFECTS || (file != GG_FILE_PNG && file != GG_FILE_PGM)))
    return gg_fail (error, GG_ERROR_INVALID, "--out must end in .npy or .tif%s",
                    kind == CALIBRATE_DEFECTS ? ", .png or .pgm"
                                              : ", which keep the mean's fractions");
  return gg_file_check_place (options->out, error);
}

static GgPipeline *
read_pipeline (Options *options, guint index, Calibration *calibration, GError **error)
{
  calibration->pipeline = options->pipeline = join_pipeline_options (
      &options->processing, get_first_pipeline (&options->setup, index), error);
  return options->pipeline != NULL ? make_calibration_pipeline (calibration, error) : NULL;
}

static gboolean
take_files (Options *options, char *const *paths, Calibration *calibration, GError **error)
{
  if (options->setup.path != NULL || options->frames_text != NULL ||
      has_camera_options (&options->camera))
    return gg_fail (error, GG_ERROR_INVALID, "Files take neither --setup, --frames nor features");

  g_autoptr (GgPipeline) pipeline = read_pipeline (options, 0, calibration, error);
  for (; pipeline != NULL && *paths != NULL; paths++) {
    g_autoptr (GgFeed) feed = NULL;
    g_autoptr (GBytes) bytes = read_input (*paths, &options->input, pipeline, &feed, error);
    g_autoptr (GgStream) stream =
        bytes != NULL ? gg_stream_new (gg_feed_get_source (feed), pipeline) : NULL;

    if (stream == NULL || !apply_processing_options (&options->processing, stream, error))
      return FALSE;
    g_autoptr (GgFrame) frame = process_once (stream, feed, g_bytes_get_data (bytes, NULL),
                                              g_bytes_get_size (bytes), error);
    if (frame == NULL ||
        !add_calibration_frame (calibration, frame, gg_frame_get_image (frame, NULL), error))
      return FALSE;
  }
  return pipeline != NULL;
}

/* Only the set-up's features count: its pipelines may name the very maps that are yet to be made.
 */
static gboolean
set_up_camera (Options *options, guint index, GgSource *source, GError **error)
{
  GgCamera *camera = gg_source_get_camera (source);

  if (camera == NULL) {
    gg_replay_set_paced (gg_source_get_replay (source), FALSE);
    return !has_camera_options (&options->camera) ||
           gg_fail (error, GG_ERROR_INVALID, "A replay has no features to set");
  }
  return (options->setup.setup == NULL ||
          gg_setup_apply_features (options->setup.setup, index, camera, error)) &&
         apply_camera_options (&options->camera, camera, error);
}

static gboolean
take_frames (GgStream *stream, guint n_frames, Calibration *calibration, GError **error)
{
  while (calibration->n_frames < n_frames) {
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (stream, PATIENCE_US, error);

    if (frame == NULL && (*error)->code == GG_ERROR_END_OF_STREAM) {
      g_clear_error (error);
      break;
    }
    if (frame == NULL ||
        !add_calibration_frame (calibration, frame, gg_frame_get_image (frame, NULL), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
take_camera (Options *options, char *const *operands, Calibration *calibration, GError **error)
{
  gint64 n_frames = get_default_frame_count (calibration->kind);
  g_autoptr (GArray) chosen =
      choose_cameras_or_only (&options->setup, operands, g_strv_length ((char **) operands), error);

  if (chosen == NULL || !read_integer_option ("--frames", options->frames_text, 1,
                                              MAX_CALIBRATION_FRAMES, &n_frames, error))
    return FALSE;
  if (chosen->len > 1)
    return gg_fail (error, GG_ERROR_INVALID, "Name one camera, or image files that exist");
  if (options->input.format != NULL || options->input.size != NULL)
    return gg_fail (error, GG_ERROR_INVALID,
                    "--format and --size are for files; a camera takes --set");

  const ChosenCamera *choice = &g_array_index (chosen, ChosenCamera, 0);
  g_autoptr (GgPipeline) pipeline = read_pipeline (options, choice->index, calibration, error);
  g_autoptr (GgSource) source = pipeline != NULL ? gg_source_open (choice->address, error) : NULL;
  g_autoptr (GgStream) stream = source != NULL ? gg_stream_new (source, pipeline) : NULL;
  return stream != NULL && set_up_camera (options, choice->index, source, error) &&
         apply_processing_options (&options->processing, stream, error) &&
         gg_stream_start (stream, error) &&
         take_frames (stream, (guint) n_frames, calibration, error);
}

int
command_calibrate (char ***arguments, GError **error)
{
  g_auto (Options) options = {0};
  g_auto (Calibration) calibration = {0};
  const GOptionEntry entries[] = {
      TEXT_OPTION ("out", &options.out, "The map (default: dark.npy, flat.npy or defects.png)",
                   "FILE"),
      TEXT_OPTION ("frames", &options.frames_text, "How many to take (default: 32; colour: 4)",
                   "N"),
      TEXT_OPTION ("corners", &options.corners_text, "Of the chart's patches, going round",
                   "X,Y,..."),
      TEXT_OPTION ("setup", &options.setup.path, "Has the camera, its features and pipeline",
                   "FILE"),
      TEXT_OPTION ("format", &options.input.format, "The files' pixel format, such as BayerRG12",
                   "NAME"),
      TEXT_OPTION ("size", &options.input.size, "The size of raw dumps", "WxH"),
      FLAG_OPTION ("line-scan", &calibration.is_line_scan, "Make a map of one row, for all rows"),
      FLAG_OPTION ("json", &options.json, "Print the result as JSON"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "dark|flat|defects|colour [CAMERA | FILE...]",
      "Makes a correction map, or a balance and colour matrix, and reports the error left.",
      examples, entries);

  add_camera_options (context, &options.camera);
  add_processing_options (context, &options.processing);
  if (!parse_options (context, arguments, 1, MAX_CALIBRATION_FRAMES + 1, error) ||
      !read_kind ((*arguments)[1], &options, &calibration, error))
    return EXIT_BAD_INPUT;

  char *const *operands = *arguments + 2;
  gboolean has_files = operands[0] != NULL && strchr (operands[0], ':') == NULL &&
                       gg_file_get_kind (operands[0]) != GG_FILE_UNKNOWN;
  has_files |= operands[0] != NULL && g_file_test (operands[0], G_FILE_TEST_IS_REGULAR);
  if (!(has_files ? take_files : take_camera) (&options, operands, &calibration, error) ||
      !finish_calibration (&calibration, error))
    return exit_status_for (*error);

  say ("%s\n", calibration.report);
  if (calibration.kind == CALIBRATE_DARK)
    say ("It holds the black level, so leave black= out of the pipeline.\n");
  if (!options.json)
    return puts (calibration.words) < 0;
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());
  add_calibration_json (json, &calibration);
  print_json (json_builder_end_object (json));
  return EXIT_DONE;
}
