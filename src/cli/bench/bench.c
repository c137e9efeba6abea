#include "cli/bench/bench.h"

#include "base/text.h"
#include "cli/bench/bare.h"
#include "cli/options.h"

#include <stdio.h>

typedef struct {
  const char *name;
  Measure *measure;
  Work work;
  const char *unit;
  const char *baseline;
} Row;

#define PINNED "bare pinned copies"
#define UPLOAD "that frame's upload"
#define LARGE 5328, 4608
#define COLOUR "matrix=1.6,-0.4,-0.2,-0.3,1.5,-0.2,-0.1,-0.5,1.6 gamma=srgb"

static const Row rows[] = {
    {"link_2mb", measure_link, {"BayerRG8", 1920, 1080, ""}, "GB/s", PINNED},
    {"link_5mb", measure_link, {"BayerRG8", 2448, 2048, ""}, "GB/s", PINNED},
    {"link_10mb", measure_link, {"BayerRG8", 3648, 2748, ""}, "GB/s", PINNED},
    {"link_25mb", measure_link, {"BayerRG8", LARGE, ""}, "GB/s", PINNED},
    {"pageable_5mb",
     measure_pageable_copy,
     {"BayerRG8", 2448, 2048, ""},
     "GB/s",
     "bare pageable copies"},
    {"round_trip",
     measure_round_trip,
     {"BayerRG8", 3648, 2748, "output=mono8"},
     "GB/s",
     PINNED " both ways"},
    {"kernel_malvar", measure_kernels, {"BayerRG8", LARGE, ""}, "us", UPLOAD},
    {"kernel_packed", measure_kernels, {"BayerRG12p", LARGE, ""}, "us", UPLOAD},
    {"kernel_colour", measure_kernels, {"BayerRG8", LARGE, COLOUR}, "us", UPLOAD},
    {"kernel_tensor",
     measure_kernels,
     {"BayerRG8", LARGE, COLOUR " resize=640x640 output=chw32f"},
     "us",
     UPLOAD},
    {"kernel_balance", measure_kernels, {"BayerRG8", LARGE, "balance=auto"}, "us", UPLOAD},
    {"kernel_undistort",
     measure_kernels,
     {"BayerRG8", LARGE, "undistort=4000,4000,2664,2304,-0.1,0,0,0"},
     "us",
     UPLOAD},
    {"kernel_yuv", measure_kernels, {"YUV422_8", LARGE, ""}, "us", UPLOAD},
    {"best", measure_kernels, {"BayerRG8", LARGE, "demosaic=best"}, "us", UPLOAD},
    {"cpu", measure_cpu, {"BayerRG8", 2448, 2048, ""}, "Mpixel/s", "a 1 Gb/s camera"},
    {"simulator",
     measure_simulator,
     {"BayerRG8", 2448, 2048, "output=raw"},
     "GB/s",
     "a 10 Gb/s link"},
    {"main_loop_stall", measure_main_loop, {"BayerRG8", 640, 480, ""}, "ms", "an idle loop"},
    {"reconnect", measure_reconnect, {"BayerRG8", 640, 480, ""}, "ms", "opening and starting anew"},
};

/* Above 1 is better than the baseline, for rates and times alike. */
static double
find_ratio (const Row *row, const Figures *figures)
{
  return g_str_has_suffix (row->unit, "/s") ? figures->value / figures->baseline
                                            : figures->baseline / figures->value;
}

/* FALSE if the row failed, as opposed to having no GPU to run on. */
static gboolean
run_row (const Row *row, guint gpu, JsonBuilder *json, gboolean prints_table)
{
  g_autoptr (GError) failure = NULL;
  Figures figures = {0};

  if (!prints_table)
    say ("Measuring %s\n", row->name);
  add_json_string (json_builder_begin_object (json), "name", row->name);
  if (row->measure (&row->work, gpu, &figures, &failure)) {
    add_json_number (json, "value", figures.value);
    add_json_number (json, "baseline", figures.baseline);
    add_json_string (json, "unit", row->unit);
    add_json_number (json, "ratio", find_ratio (row, &figures));
  } else {
    add_json_string (json, failure->code == GG_ERROR_NO_GPU ? "skipped" : "error",
                     failure->message);
  }
  json_builder_end_object (json);
  gg_wait_for_cleanup ();

  if (prints_table && failure != NULL)
    printf ("%-16s %s\n", row->name, failure->message);
  else if (prints_table)
    printf ("%-16s %9.2f %9.2f %-8s %6.3f  %s\n", row->name, figures.value, figures.baseline,
            row->unit, find_ratio (row, &figures), row->baseline);
  (void) fflush (stdout);
  return failure == NULL || failure->code == GG_ERROR_NO_GPU;
}

static gboolean
check_names (char **wanted, GError **error)
{
  const char *names[G_N_ELEMENTS (rows) + 1] = {NULL};
  int ignored = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    names[i] = rows[i].name;
  for (; *wanted != NULL; wanted++)
    if (!read_choice_option ("bench", *wanted, names, &ignored, error))
      return FALSE;
  return TRUE;
}

int
command_bench (char ***arguments, GError **error)
{
  g_autofree char *gpu_text = NULL;
  gboolean wants_json = FALSE;
  gint64 gpu = 0;
  const GOptionEntry entries[] = {FLAG_OPTION ("json", &wants_json, "Print JSON"),
                                  TEXT_OPTION ("gpu", &gpu_text, "The CUDA device index", "N"),
                                  {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "[ROW...]", "Measures gpugrab beside a baseline for each row, in about three minutes.",
      "  gpugrab bench\n  gpugrab bench link_5mb pageable_5mb --json\n", entries);

  if (!parse_options (context, arguments, 0, G_MAXUINT - 1, error) ||
      !read_integer_option ("--gpu", gpu_text, 0, G_MAXINT, &gpu, error) ||
      !check_names (*arguments + 1, error))
    return EXIT_BAD_INPUT;

  const char *const *wanted = (const char *const *) *arguments + 1;
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_autofree char *gpu_name = get_gpu_name ((guint) gpu);
  int status = EXIT_DONE;

  add_json_string (json_builder_begin_object (json), "gpu", gpu_name);
  json_builder_begin_array (json_builder_set_member_name (json, "rows"));
  if (!wants_json)
    printf ("GPU: %s\nFrames come from a feed, so the rates are the bridge's ceiling and not a "
            "camera's.\n\n"
            "%-16s %9s %9s %-8s %6s  %s\n",
            gpu_name != NULL ? gpu_name : "none", "row", "gpugrab", "baseline", "unit", "ratio",
            "baseline is");
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if ((wanted[0] == NULL || gg_text_find (rows[i].name, wanted) >= 0) &&
        !run_row (&rows[i], (guint) gpu, json, !wants_json))
      status = EXIT_FAILED;
  if (wants_json)
    print_json (json_builder_end_object (json_builder_end_array (json)));
  return status;
}
