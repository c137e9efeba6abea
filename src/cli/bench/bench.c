#include "base/names.h"
#include "cli/bench/bare.h"
#include "cli/bench/pipeline-files.h"
#include "cli/bench/results.h"
#include "cli/options.h"

#include <stdio.h>

#define NOTE                                                                                       \
  "Rows up to streams_64 are driven by a feed: they are the bridge's ceiling, not a camera's "     \
  "rate. Cameras are simulated, on the loopback interface."

/* FALSE if the row failed, as opposed to having nothing to run on. */
static gboolean
run_row (const Row *row, JsonBuilder *json, gboolean prints_table)
{
  g_autoptr (GError) failure = NULL;
  Figures figures = {0};

  row->measure (&row->work, &figures, &failure);
  gg_wait_for_cleanup ();

  Result result = {row, &figures, failure};
  g_autofree char *line = format_result (&result);

  add_json_result (json, &result);
  /* The JSON comes only at the end, which a run that is cut short never reaches. */
  (void) fprintf (prints_table ? stdout : stderr, "%s\n", line);
  (void) fflush (stdout);
  return !has_failed (&result);
}

int
command_bench (char ***arguments, GError **error)
{
  g_autofree char *gpu_text = NULL, *upload_text = NULL, *folder = NULL;
  gboolean wants_json = FALSE, no_timing = FALSE, no_check = FALSE;
  int upload = GG_UPLOAD_AUTO;
  gint64 gpu = 0;
  const GOptionEntry entries[] = {
      FLAG_OPTION ("json", &wants_json, "Print JSON"),
      TEXT_OPTION ("gpu", &gpu_text, "The CUDA device index", "N"),
      TEXT_OPTION ("upload", &upload_text, "For the feeds' rows (default: auto)",
                   "auto|dma|mapped"),
      FLAG_OPTION ("no-timing", &no_timing, "Switch the frames' own timing off"),
      FLAG_OPTION ("no-check", &no_check, "Do not check the output against the CPU backend"),
      TEXT_OPTION ("folder", &folder, "Where to try recording (default: here)", "FOLDER"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "[ROW...]",
      "Measures gpugrab beside a baseline for each row, in about a quarter of an hour. The names "
      "everyday, steps and neighbours stand for groups of rows.",
      "  gpugrab bench\n  gpugrab bench link demosaic --json\n  gpugrab bench everyday\n", entries);

  if (!parse_options (context, arguments, 0, G_MAXUINT - 1, error) ||
      !read_integer_option ("--gpu", gpu_text, 0, G_MAXINT, &gpu, error) ||
      !read_choice_option ("--upload", upload_text, gg_upload_names, &upload, error))
    return EXIT_BAD_INPUT;

  g_autoptr (GPtrArray) rows = choose_rows ((const char *const *) *arguments + 1, error);
  if (rows == NULL)
    return EXIT_BAD_INPUT;

  bench_setup = (Setup){.gpu = (guint) gpu,
                        .upload = (GgUpload) upload,
                        .backend = GG_BACKEND_CUDA,
                        .has_timing = !no_timing,
                        .checks_output = !no_check,
                        .folder = folder != NULL ? folder : "."};
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_autofree char *gpu_name = get_gpu_name ();
  int status = EXIT_DONE;

  add_json_string (json_builder_begin_object (json), "gpu", gpu_name);
  add_json_string (json, "note", NOTE);
  add_json_boolean (json, "checked", !no_check);
  json_builder_begin_array (json_builder_set_member_name (json, "rows"));
  if (!wants_json)
    printf ("GPU: %s\n" NOTE "\n\n%s\n", gpu_name != NULL ? gpu_name : "none", table_heading);
  for (guint i = 0; i < rows->len; i++)
    if (!run_row (rows->pdata[i], json, !wants_json))
      status = EXIT_FAILED;
  remove_pipeline_files ();
  if (wants_json)
    print_json (json_builder_end_object (json_builder_end_array (json)));
  return status;
}
