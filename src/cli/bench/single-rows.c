/* The rows that are in no group. */
#include "cli/bench/rows.h"

#define PINNED "bare pinned copies"
#define UPLOAD "no rival, but that frame's upload; above 1 the kernels hide behind it"
#define FLOOR "the memory floor"
#define SPINNING "one thread that launches the same kernel and spins"
#define ARAVIS "the Aravis receiver"
#define MB_5 "BayerRG8", 2448, 2048
#define MB_10 "BayerRG8", 3648, 2748
#define MB_25 "BayerRG8", 5328, 4608
#define MP_1 "BayerRG8", 1280, 960
#define SMALL "BayerRG8", 640, 480
#define PACKED "BayerRG12p", 5328, 4608
#define COLOUR "matrix=1.6,-0.4,-0.2,-0.3,1.5,-0.2,-0.1,-0.5,1.6 gamma=srgb"
#define TENSOR COLOUR " resize=640x640 output=chw32f"
#define BATCH "resize=640x640 fit=letterbox output=chw16f"

/* What a row leaves out is zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
const Row single_rows[] = {
  {"link", measure_worst_link, {0}, "GB/s", RATE, PINNED "; the worst of four sizes",
   {.ratio = 0.97}},
  {"link_2mb", measure_link, {.variant = 0}, "GB/s", RATE, PINNED},
  {"link_5mb", measure_link, {.variant = 1}, "GB/s", RATE, PINNED},
  {"link_10mb", measure_link, {.variant = 2}, "GB/s", RATE, PINNED},
  {"link_25mb", measure_link, {.variant = 3}, "GB/s", RATE, PINNED},
  {"pageable", measure_pageable, {MB_10, "", NPP (DEMOSAIC)}, "GB/s", RATE,
   "pageable copies, then NPP", {.ratio = 6}},
  {"round_trip", measure_round_trip, {MB_10, "output=mono8"}, "GB/s", RATE,
   PINNED " both ways; ours makes mono8 between them",
   {.ratio = 0.95}},
  {"flat", measure_flat, {"Mono8", 3648, 2748, "window=16,235"}, "GB/s", RATE,
   "a pinned copy up, then one down; ours applies a window to Mono8 between them", {.ratio = 0.9}},
  {"small_frames", measure_small_frames, {SMALL, ""}, "frames/s", RATE,
   "the same kernel and an event, with eight frames overlapping",
   {.ratio = 0.8}},
  {"streams_1", measure_streams, {MB_5, "", 1}, "GB/s", RATE, PINNED},
  {"streams_4", measure_streams, {MB_5, "", 4}, "GB/s", RATE, PINNED},
  {"streams_16", measure_streams, {MB_5, "", 16}, "GB/s", RATE, PINNED},
  {"streams_64", measure_streams, {MB_5, "", 64}, "GB/s", RATE, PINNED},
  {"batch", measure_batch, {MB_5, BATCH}, "sets/s", RATE, "eight separate streams, all on feeds",
   {.ratio = 0.95}},
  {"batch_stack", measure_batch, {MB_5, BATCH, TRUE}, "us", SPEEDUP,
   "the same and then the copy of a torch.stack; a set at a time", {.ratio = 1}},
  {"latency_spin", measure_latency, {MB_5, "", TRUE}, "us", COST, SPINNING, {.ratio = 1.1}},
  {"latency", measure_latency, {MB_5, ""}, "us", COST, SPINNING, {.ratio = 2}},
  {"latency_p99", measure_worst_latency, {MB_5, ""}, "us", COST, "a millisecond", {.ratio = 1}},
  {"guest", measure_guest, {MB_5, ""}, "us", COST, "normal priority, beside the same load"},

  {"demosaic", measure_against_npp, {MB_25, "", NPP (DEMOSAIC)}, "us", SPEEDUP, "NPP",
   {.ratio = 2}},
  {"packed", measure_against_npp, {PACKED, "", NPP (DEMOSAIC)}, "us", SPEEDUP,
   "NPP, given unpacked input", {.ratio = 2}},
  {"colour", measure_against_npp, {MB_25, COLOUR, NPP (DEMOSAIC, TWIST, GAMMA)}, "us", SPEEDUP, "NPP",
   {.ratio = 8}},
  {"tensor", measure_against_npp, {MB_25, TENSOR,
   NPP (DEMOSAIC, STRETCH, TWIST, GAMMA, PLANES, FLOATS)}, "us", SPEEDUP, "NPP", {.ratio = 3}},
  {"best", measure_against_upload, {MB_25, "demosaic=best"}, "us", HEADROOM, UPLOAD,
   {.ratio = 1.5}},
  {"balance", measure_against_upload, {MB_25, "balance=auto"}, "us", HEADROOM, UPLOAD},
  {"undistort", measure_against_upload, {MB_25, "undistort=4000,4000,2664,2304,-0.1,0,0,0"}, "us",
   HEADROOM, UPLOAD},
  {"yuv", measure_against_upload, {"YUV422_8", 5328, 4608, ""}, "us", HEADROOM, UPLOAD},
  {"demosaic_floor", measure_against_floor, {MB_25, ""}, "us", SPEEDUP, FLOOR},
  {"packed_floor", measure_against_floor, {PACKED, ""}, "us", SPEEDUP, FLOOR},
  {"colour_floor", measure_against_floor, {MB_25, COLOUR}, "us", SPEEDUP, FLOOR},
  {"tensor_floor", measure_against_floor, {MB_25, TENSOR}, "us", SPEEDUP, FLOOR},
  {"best_floor", measure_against_floor, {MB_25, "demosaic=best"}, "us", SPEEDUP, FLOOR},

  {"cpu", measure_cpu, {MB_5, "", TRUE}, "Mpixel/s", RATE, "a 1 Gb/s camera", {.ratio = 4}},
  {"cpu_cores", measure_cpu, {MB_5, ""}, "Mpixel/s", RATE, "a 1 Gb/s camera"},
  {"cpu_time", measure_cpu_time, {MB_5, ""}, "us", COST,
   "one thread that launches the same kernel and sleeps, with eight frames overlapping"},
  {"idle_cpu", measure_idle, {MB_5, ""}, "ms/s", COST, "the process without a stream"},
  {"first_frame", measure_first_frame, {MB_5, ""}, "ms", COST, "a frame period at 30 Hz"},
  {"pinned_memory", measure_memory, {MB_5, ""}, "MB", COST, "the pool"},
  {"device_memory", measure_memory, {MB_5, "", TRUE}, "MB", COST, "the slots' frames and images"},
  {"record", measure_recording, {MB_5, "output=raw"}, "GB/s", RATE, "a plain sequential write"},
  {"record_memory", measure_recording_memory, {MB_5, "output=raw"}, "MB", COST,
   "a recording a tenth as long"},
  {"record_open", measure_opening, {0}, "us", COST, "reading the million lines", {.value = 1e6}},
  {"compress_kodak", measure_kodak_ratio, {0}, "to 1", RATE, "plain zstd", {.value = 1.3}},
  {"compress_kodak_png", measure_kodak_ratio, {.variant = TRUE}, "to 1", RATE, "PNG"},
  {"compress_calendar", measure_calendar_ratio, {0}, "to 1", RATE, "plain zstd", {.value = 2}},
  {"compress_calendar_png", measure_calendar_ratio, {.variant = TRUE}, "to 1", RATE, "PNG"},
  {"compress_rate", measure_compression_rate, {0}, "MB/s", RATE, "plain zstd, on one core",
   {.value = 400}},
  {"compress_rate_png", measure_compression_rate, {.variant = TRUE}, "MB/s", RATE, "PNG, likewise"},

  {"gige", measure_gige, {MB_5, ""}, "GB/s", RATE, "a bare Aravis loop on the same simulator",
   {.ratio = 0.97}},
  {"direct_1500", measure_direct, {MB_5, "", 1500}, "GB/CPU s", RATE, ARAVIS, {.ratio = 2.2}},
  {"direct_9000", measure_direct, {MB_5, "", 9000}, "GB/CPU s", RATE, ARAVIS, {.ratio = 2}},
  {"direct_gro", measure_merged, {MB_5, "", 1500}, "GB/CPU s", RATE, ARAVIS},
  {"last_packet", measure_last_packet, {MB_25, "", TRUE}, "us", SPEEDUP, ARAVIS, {.ratio = 8}},
  {"last_packet_sleeping", measure_last_packet, {MB_25, ""}, "us", SPEEDUP, ARAVIS, {.ratio = 4}},
  {"wall", measure_wall, {MB_5, ""}, "Gb/s", RATE, ARAVIS, {.ratio = 1.5}},
  {"gentl", measure_gentl, {0}, "GB/s", RATE, "the link row's feed; the worst of its four sizes",
   {.ratio = 0.95}},
  {"rig", measure_rig, {MB_5, ""}, "frames", RATE, "the frames that 4 cameras sent"},
  {"rig_rate", measure_rig_rate, {MB_5, ""}, "GB/s", RATE, "the rate asked of each"},
  {"main_loop_stall", measure_main_loop, {SMALL, ""}, "ms", COST, "an idle loop"},
  {"reconnect", measure_reconnect, {SMALL, ""}, "ms", COST, "opening it afresh"},
  {"view", measure_view, {MB_25, ""}, "frames/s", RATE, "the camera's frames, none lost",
   {.value = 25}},
  {"view_stalled", measure_stalled_view, {MB_25, ""}, "ms/s", COST, "CPU time with no browser"},
  {"view_cpu", measure_view, {MP_1, "", TRUE}, "frames/s", RATE, "the camera's frames, none lost"},
  {"view_cpu_stalled", measure_stalled_view, {MP_1, "", TRUE}, "ms/s", COST, "CPU time with no browser"},
  {NULL},
};
/* clang-format on */
