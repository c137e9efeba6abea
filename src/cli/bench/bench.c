#include "cli/bench/bench.h"

#include "base/names.h"
#include "base/text.h"
#include "cli/bench/bare.h"
#include "cli/options.h"

#include <stdio.h>

#define NOTE                                                                                       \
  "Rows up to streams_64 are driven by a feed: they are the bridge's ceiling, not a camera's "     \
  "rate. Cameras are simulated, on the loopback interface."

Setup bench_setup;

/* Which way round the ratio is. */
typedef enum {
  RATE,    /* ours over the baseline's, so more is better */
  SPEEDUP, /* the baseline's time over ours, likewise */
  COST,    /* ours over the baseline's, so less is better */
} Ratio;

typedef struct {
  const char *name;
  Measure *measure;
  Work work;
  const char *unit;
  Ratio ratio;
  const char *baseline;
} Row;

#define PINNED "bare pinned copies"
#define UPLOAD "that frame's upload"
#define FLOOR "the memory floor"
#define SPINNING "copy, kernel and spin on one thread"
#define ARAVIS "the Aravis receiver"
#define MB_5 "BayerRG8", 2448, 2048
#define MB_10 "BayerRG8", 3648, 2748
#define MB_25 "BayerRG8", 5328, 4608
#define MP_1 "BayerRG8", 1280, 960
#define SMALL "BayerRG8", 640, 480
#define PACKED "BayerRG12p", 5328, 4608
#define COLOUR "matrix=1.6,-0.4,-0.2,-0.3,1.5,-0.2,-0.1,-0.5,1.6 gamma=srgb"
#define TENSOR COLOUR " resize=640x640 output=chw32f"

/* What a row leaves out is zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
static const Row rows[] = {
  {"link", measure_worst_link, {0}, "GB/s", RATE, PINNED "; the worst of four sizes"},
  {"link_2mb", measure_link, {.variant = 0}, "GB/s", RATE, PINNED},
  {"link_5mb", measure_link, {.variant = 1}, "GB/s", RATE, PINNED},
  {"link_10mb", measure_link, {.variant = 2}, "GB/s", RATE, PINNED},
  {"link_25mb", measure_link, {.variant = 3}, "GB/s", RATE, PINNED},
  {"pageable", measure_pageable, {MB_10, ""}, "GB/s", RATE, "pageable copies, then NPP"},
  {"round_trip", measure_round_trip, {MB_10, "output=mono8"}, "GB/s", RATE, PINNED " both ways"},
  {"flat", measure_flat, {"Mono8", 3648, 2748, "window=16,235"}, "GB/s", RATE,
   "a pinned copy up, then one down"},
  {"small_frames", measure_small_frames, {SMALL, ""}, "frames/s", RATE, "copy, kernel and event"},
  {"streams_1", measure_streams, {MB_5, "", 1}, "GB/s", RATE, PINNED},
  {"streams_4", measure_streams, {MB_5, "", 4}, "GB/s", RATE, PINNED},
  {"streams_16", measure_streams, {MB_5, "", 16}, "GB/s", RATE, PINNED},
  {"streams_64", measure_streams, {MB_5, "", 64}, "GB/s", RATE, PINNED},
  {"latency_spin", measure_latency, {MB_5, "", TRUE}, "us", COST, SPINNING},
  {"latency", measure_latency, {MB_5, ""}, "us", COST, SPINNING},
  {"latency_p99", measure_worst_latency, {MB_5, ""}, "us", COST, "a millisecond"},
  {"guest", measure_guest, {MB_5, ""}, "us", COST, "normal priority, beside the same load"},

  {"demosaic", measure_against_npp, {MB_25, "", STEP_NPP_DEMOSAIC}, "us", SPEEDUP, "NPP"},
  {"packed", measure_against_npp, {PACKED, "", STEP_NPP_DEMOSAIC_16}, "us", SPEEDUP,
   "NPP, given unpacked input"},
  {"colour", measure_against_npp, {MB_25, COLOUR, STEP_NPP_COLOUR}, "us", SPEEDUP, "NPP"},
  {"tensor", measure_against_npp, {MB_25, TENSOR, STEP_NPP_TENSOR}, "us", SPEEDUP, "NPP"},
  {"best", measure_against_upload, {MB_25, "demosaic=best"}, "us", SPEEDUP, UPLOAD},
  {"balance", measure_against_upload, {MB_25, "balance=auto"}, "us", SPEEDUP, UPLOAD},
  {"undistort", measure_against_upload, {MB_25, "undistort=4000,4000,2664,2304,-0.1,0,0,0"}, "us",
   SPEEDUP, UPLOAD},
  {"yuv", measure_against_upload, {"YUV422_8", 5328, 4608, ""}, "us", SPEEDUP, UPLOAD},
  {"demosaic_floor", measure_against_floor, {MB_25, ""}, "us", SPEEDUP, FLOOR},
  {"packed_floor", measure_against_floor, {PACKED, ""}, "us", SPEEDUP, FLOOR},
  {"colour_floor", measure_against_floor, {MB_25, COLOUR}, "us", SPEEDUP, FLOOR},
  {"tensor_floor", measure_against_floor, {MB_25, TENSOR}, "us", SPEEDUP, FLOOR},
  {"best_floor", measure_against_floor, {MB_25, "demosaic=best"}, "us", SPEEDUP, FLOOR},

  {"cpu", measure_cpu, {MB_5, ""}, "Mpixel/s", RATE, "a 1 Gb/s camera"},
  {"cpu_time", measure_cpu_time, {MB_5, ""}, "us", COST, SPINNING},
  {"idle_cpu", measure_idle, {MB_5, ""}, "ms/s", COST, "the process without a stream"},
  {"first_frame", measure_first_frame, {MB_5, ""}, "ms", COST, "a frame period at 30 Hz"},
  {"pinned_memory", measure_memory, {MB_5, ""}, "MB", COST, "the pool"},
  {"device_memory", measure_memory, {MB_5, "", TRUE}, "MB", COST, "the slots' frames and images"},
  {"record", measure_recording, {MB_5, "output=raw"}, "GB/s", RATE, "a plain sequential write"},
  {"record_memory", measure_recording_memory, {MB_5, "output=raw"}, "MB", COST,
   "a recording a tenth as long"},
  {"record_open", measure_opening, {0}, "us", COST, "reading the million lines"},
  {"compress_kodak", measure_kodak_ratio, {0}, "to 1", RATE, "plain zstd"},
  {"compress_kodak_png", measure_kodak_ratio, {.variant = TRUE}, "to 1", RATE, "PNG"},
  {"compress_calendar", measure_calendar_ratio, {0}, "to 1", RATE, "plain zstd"},
  {"compress_calendar_png", measure_calendar_ratio, {.variant = TRUE}, "to 1", RATE, "PNG"},
  {"compress_rate", measure_compression_rate, {0}, "MB/s", RATE, "plain zstd, on one core"},
  {"compress_rate_png", measure_compression_rate, {.variant = TRUE}, "MB/s", RATE, "PNG, likewise"},

  {"gige", measure_gige, {MB_5, ""}, "GB/s", RATE, "a bare Aravis loop on the same simulator"},
  {"direct_1500", measure_direct, {MB_5, "", 1500}, "GB/CPU s", RATE, ARAVIS},
  {"direct_9000", measure_direct, {MB_5, "", 9000}, "GB/CPU s", RATE, ARAVIS},
  {"direct_gro", measure_merged, {MB_5, "", 1500}, "GB/CPU s", RATE, ARAVIS},
  {"last_packet", measure_last_packet, {MB_25, "", TRUE}, "us", SPEEDUP, ARAVIS},
  {"last_packet_sleeping", measure_last_packet, {MB_25, ""}, "us", SPEEDUP, ARAVIS},
  {"wall", measure_wall, {MB_5, ""}, "Gb/s", RATE, ARAVIS},
  {"gentl", measure_gentl, {0}, "GB/s", RATE, "the link row's feed; the worst of its four sizes"},
  {"rig", measure_rig, {MB_5, ""}, "frames", RATE, "the frames that 4 cameras sent"},
  {"rig_rate", measure_rig_rate, {MB_5, ""}, "GB/s", RATE, "the rate asked of each"},
  {"main_loop_stall", measure_main_loop, {SMALL, ""}, "ms", COST, "an idle loop"},
  {"reconnect", measure_reconnect, {SMALL, ""}, "ms", COST, "opening it afresh"},
  {"view", measure_view, {MB_25, ""}, "frames/s", RATE, "the camera's frames, none lost"},
  {"view_stalled", measure_stalled_view, {MB_25, ""}, "ms/s", COST, "CPU time with no browser"},
  {"view_cpu", measure_view, {MP_1, "", TRUE}, "frames/s", RATE, "the camera's frames, none lost"},
  {"view_cpu_stalled", measure_stalled_view, {MP_1, "", TRUE}, "ms/s", COST, "CPU time with no browser"},
};
/* clang-format on */

static double
find_ratio (const Row *row, const Figures *figures)
{
  return row->ratio == SPEEDUP ? figures->baseline / figures->value
                               : figures->value / figures->baseline;
}

static gboolean
is_skipped (const GError *failure)
{
  return failure->code == GG_ERROR_NO_GPU || failure->code == GG_ERROR_UNSUPPORTED;
}

/* FALSE if the row failed, as opposed to having nothing to run on. */
static gboolean
run_row (const Row *row, JsonBuilder *json, gboolean prints_table)
{
  g_autoptr (GError) failure = NULL;
  Figures figures = {0};

  if (!prints_table)
    say ("Measuring %s\n", row->name);
  add_json_string (json_builder_begin_object (json), "name", row->name);
  if (row->measure (&row->work, &figures, &failure)) {
    add_json_number (json, "value", figures.value);
    add_json_number (json, "baseline", figures.baseline);
    add_json_string (json, "unit", row->unit);
    add_json_number (json, "ratio", find_ratio (row, &figures));
  } else {
    add_json_string (json, is_skipped (failure) ? "skipped" : "error", failure->message);
  }
  json_builder_end_object (json);
  gg_wait_for_cleanup ();

  if (prints_table && failure != NULL)
    printf ("%-21s %s\n", row->name, failure->message);
  else if (prints_table)
    printf ("%-21s %9.2f %9.2f %-8s %6.3f  %s\n", row->name, figures.value, figures.baseline,
            row->unit, find_ratio (row, &figures), row->baseline);
  (void) fflush (stdout);
  return failure == NULL || is_skipped (failure);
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
  g_autofree char *gpu_text = NULL, *upload_text = NULL, *folder = NULL;
  gboolean wants_json = FALSE, no_timing = FALSE;
  int upload = GG_UPLOAD_AUTO;
  gint64 gpu = 0;
  const GOptionEntry entries[] = {
      FLAG_OPTION ("json", &wants_json, "Print JSON"),
      TEXT_OPTION ("gpu", &gpu_text, "The CUDA device index", "N"),
      TEXT_OPTION ("upload", &upload_text, "For the feeds' rows (default: auto)",
                   "auto|dma|mapped"),
      FLAG_OPTION ("no-timing", &no_timing, "Switch the frames' own timing off"),
      TEXT_OPTION ("folder", &folder, "Where to try recording (default: here)", "FOLDER"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "[ROW...]", "Measures gpugrab beside a baseline for each row, in about ten minutes.",
      "  gpugrab bench\n  gpugrab bench link demosaic --json\n", entries);

  if (!parse_options (context, arguments, 0, G_MAXUINT - 1, error) ||
      !read_integer_option ("--gpu", gpu_text, 0, G_MAXINT, &gpu, error) ||
      !read_choice_option ("--upload", upload_text, gg_upload_names, &upload, error) ||
      !check_names (*arguments + 1, error))
    return EXIT_BAD_INPUT;

  bench_setup = (Setup){(guint) gpu, (GgUpload) upload, !no_timing, folder != NULL ? folder : "."};
  const char *const *wanted = (const char *const *) *arguments + 1;
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_autofree char *gpu_name = get_gpu_name ();
  int status = EXIT_DONE;

  add_json_string (json_builder_begin_object (json), "gpu", gpu_name);
  add_json_string (json, "note", NOTE);
  json_builder_begin_array (json_builder_set_member_name (json, "rows"));
  if (!wants_json)
    printf ("GPU: %s\n" NOTE "\n\n"
            "%-21s %9s %9s %-8s %6s  %s\n",
            gpu_name != NULL ? gpu_name : "none", "row", "gpugrab", "baseline", "unit", "ratio",
            "baseline is");
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if ((wanted[0] == NULL || gg_text_find (rows[i].name, wanted) >= 0) &&
        !run_row (&rows[i], json, !wants_json))
      status = EXIT_FAILED;
  if (wants_json)
    print_json (json_builder_end_object (json_builder_end_array (json)));
  return status;
}
