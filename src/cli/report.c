#include "cli/report.h"

#include "base/names.h"
#include "platform/console.h"

#include <unistd.h>

#define N_COUNTERS (GG_COUNTER_CANCELLED + 1)

static void
add_frame (Totals *totals, GgFrame *frame, gint64 time_ns)
{
  totals->last_ns = time_ns;
  if (totals->first_ns == 0)
    totals->first_ns = totals->last_ns;
  totals->n_frames++;
  totals->n_bytes += gg_frame_get_payload_bytes (frame);
  totals->latency_ns += gg_frame_get_duration_ns (frame, GG_DURATION_TOTAL);
}

void
record_frame (Record *record, GgFrame *frame, gboolean keep)
{
  /* A replay's frames have the times of their recording. */
  gint64 time_ns = gg_source_get_replay (record->source) != NULL
                       ? 1000 * g_get_monotonic_time ()
                       : gg_frame_get_host_time_ns (frame);

  add_frame (&record->run, frame, time_ns);
  add_frame (&record->recent, frame, time_ns);
  record->n_dimensions =
      gg_image_get_dimensions (gg_frame_get_image (frame, NULL), record->dimensions);
  g_clear_pointer (&record->last_frame, gg_frame_unref);
  record->last_frame = keep ? gg_frame_ref (frame) : NULL;
}

typedef struct {
  double frames_per_second, megabytes_per_second, latency_ms;
} Rates;

static Rates
find_rates (const Totals *totals)
{
  double n = (double) MAX (totals->n_frames, 1),
         seconds = (double) (totals->last_ns - totals->first_ns) / 1e9;
  double rate = seconds > 0 ? (n - 1) / seconds : 0;
  return (Rates){rate, rate * (double) totals->n_bytes / n / 1e6,
                 (double) totals->latency_ns / n / 1e6};
}

void
say_status (GPtrArray *records)
{
  Rates all = {0};
  guint64 counts[N_COUNTERS] = {0};
  guint n_columns = gg_count_terminal_columns ();

  for (guint i = 0; i < records->len; i++) {
    Record *record = records->pdata[i];
    /* A camera slower than the line has too few frames in between for a rate of their own. */
    Rates rates = find_rates (record->recent.n_frames > 1 ? &record->recent : &record->run);
    all = (Rates){all.frames_per_second + rates.frames_per_second,
                  all.megabytes_per_second + rates.megabytes_per_second,
                  MAX (all.latency_ms, rates.latency_ms)};
    for (GgCounter counter = 0; counter < G_N_ELEMENTS (counts); counter++)
      counts[counter] += gg_stream_get_counter (record->stream, counter);
    record->recent = (Totals){0};
  }

  g_autoptr (GString) line = g_string_new (NULL);
  g_string_printf (
      line,
      "%" G_GUINT64_FORMAT " frames  %.1f/s  %.1f MB/s  latency %.2f ms  lost %" G_GUINT64_FORMAT,
      counts[GG_COUNTER_DELIVERED], all.frames_per_second, all.megabytes_per_second, all.latency_ms,
      counts[GG_COUNTER_INCOMPLETE] + counts[GG_COUNTER_STARVED] + counts[GG_COUNTER_MISSED]);
  for (GgCounter counter = GG_COUNTER_INCOMPLETE; counter <= GG_COUNTER_DROPPED; counter++)
    if (counts[counter] > 0)
      g_string_append_printf (line, "  %s %" G_GUINT64_FORMAT, gg_counter_names[counter],
                              counts[counter]);
  /* A line that wraps could not be drawn over. */
  if (n_columns > 1)
    g_string_truncate (line, n_columns - 1);
  say ("\r\033[K%s", line->str);
}

void
clear_status (void)
{
  if (gg_is_terminal (STDERR_FILENO))
    say ("\r\033[K");
}

static const char *
get_backend_name (GgStream *stream)
{
  return gg_backend_names[gg_stream_get_backend (stream)];
}

void
say_backend (GgStream *stream)
{
  g_autofree char *device = gg_stream_dup_device_description (stream);
  say ("Backend: %s (%s), %s memory\n", get_backend_name (stream), device,
       gg_memory_names[gg_stream_get_memory (stream)]);
}

void
say_statistics (GgImage *image)
{
  for (guint channel = 0; channel < gg_image_get_statistics_channel_count (image); channel++) {
    say ("  %-5s", get_channel_name (image, channel));
    for (GgStatistic i = 0; gg_statistic_names[i] != NULL; i++)
      say ("  %s %.6g", gg_statistic_names[i], gg_image_get_statistic (image, channel, i));
    say ("\n");
  }
  for (guint i = 0; i < gg_image_get_stage_count (image); i++) {
    const char *name = gg_image_get_stage_name (image, i);
    gsize size = 0;
    gg_image_get_stage_result (image, name, &size);
    say ("  Stage %s: %.1f us, and a result of %zu bytes\n", name,
         (double) gg_image_get_stage_duration_ns (image, name) / 1e3, size);
  }
}

void
say_damage (GgReplay *replay)
{
  guint count = replay != NULL ? gg_replay_get_damaged_count (replay) : 0;

  for (guint i = 0; i < count; i++)
    say ("%s%" G_GUINT64_FORMAT "%s", i == 0 ? "  Damaged frames, from 0: " : ", ",
         gg_replay_get_damaged_position (replay, i), i + 1 == count ? "\n" : "");
}

static void
say_buffers (GgCamera *camera)
{
  static const char *const texts[] = {
      [GG_BUFFERS_ANNOUNCED] = "fills gpugrab's own buffers",
      [GG_BUFFERS_PRODUCER] = "refused gpugrab's buffers; its own are read in place",
      [GG_BUFFERS_COPIED] = ("refused gpugrab's buffers, and its own cannot be page-locked, so "
                             "the CPU copies each frame")};

  if (camera != NULL && gg_camera_get_receiver (camera) == GG_RECEIVER_GENTL)
    say ("  The producer %s\n", texts[gg_camera_get_buffers (camera)]);
}

void
say_summary (const Record *record)
{
  Rates rates = find_rates (&record->run);

  say ("%s: ", gg_source_get_address (record->source));
  for (GgCounter i = 0; i < N_COUNTERS; i++)
    say ("%s%" G_GUINT64_FORMAT " %s", i > 0 ? ", " : "", gg_stream_get_counter (record->stream, i),
         gg_counter_names[i]);
  say ("\n  %.1f frames/s, %.1f MB/s, mean latency %.2f ms, %u reconnects\n",
       rates.frames_per_second, rates.megabytes_per_second, rates.latency_ms,
       gg_stream_get_reconnect_count (record->stream));
  say_buffers (gg_source_get_camera (record->source));
  say_damage (gg_source_get_replay (record->source));
  if (record->last_frame != NULL)
    say_statistics (gg_frame_get_image (record->last_frame, NULL));
}

static void
add_json_stages (JsonBuilder *json, GgImage *image)
{
  json_builder_begin_array (json_builder_set_member_name (json, "stages"));
  for (guint i = 0; i < gg_image_get_stage_count (image); i++) {
    const char *name = gg_image_get_stage_name (image, i);
    gsize size = 0;
    const guchar *result = gg_image_get_stage_result (image, name, &size);
    g_autofree char *encoded = result != NULL ? g_base64_encode (result, size) : NULL;

    add_json_string (json_builder_begin_object (json), "name", name);
    add_json_integer (json, "duration_ns", gg_image_get_stage_duration_ns (image, name));
    add_json_string (json, "result_base64", encoded);
    json_builder_end_object (json);
  }
  json_builder_end_array (json);
}

static void
add_json_dimensions (JsonBuilder *json, const Record *record)
{
  json_builder_begin_array (json_builder_set_member_name (json, "dimensions"));
  for (guint i = 0; i < record->n_dimensions; i++)
    json_builder_add_int_value (json, (gint64) record->dimensions[i]);
  json_builder_end_array (json);
}

static void
add_json_stream (JsonBuilder *json, const Record *record)
{
  Rates rates = find_rates (&record->run);
  g_autofree char *reason = gg_stream_dup_incomplete_reason (record->stream);
  g_autoptr (GError) failure = gg_stream_dup_error (record->stream);
  GgCamera *camera = gg_source_get_camera (record->source);
  GgImage *image =
      record->last_frame != NULL ? gg_frame_get_image (record->last_frame, NULL) : NULL;

  add_json_string (json_builder_begin_object (json), "camera",
                   gg_source_get_address (record->source));
  add_json_string (json, "receiver",
                   camera != NULL ? gg_receiver_names[gg_camera_get_receiver (camera)] : NULL);
  add_json_string (json, "buffers",
                   camera != NULL ? gg_buffers_names[gg_camera_get_buffers (camera)] : NULL);
  for (GgCounter i = 0; i < N_COUNTERS; i++)
    add_json_integer (json, gg_counter_names[i],
                      (gint64) gg_stream_get_counter (record->stream, i));
  add_json_integer (json, "reconnects", gg_stream_get_reconnect_count (record->stream));
  add_json_number (json, "frames_per_second", rates.frames_per_second);
  add_json_number (json, "megabytes_per_second", rates.megabytes_per_second);
  add_json_number (json, "latency_ms", rates.latency_ms);
  add_json_string (json, "incomplete_reason", reason);
  add_json_string (json, "diagnosis", record->diagnosis);
  add_json_string (json, "error", failure != NULL ? failure->message : NULL);
  add_json_dimensions (json, record);
  if (image != NULL && gg_image_get_statistics_channel_count (image) > 0)
    add_json_statistics (json, image);
  if (image != NULL && gg_image_get_stage_count (image) > 0)
    add_json_stages (json, image);
  json_builder_end_object (json);
}

JsonBuilder *
begin_json_summary (GPtrArray *records)
{
  JsonBuilder *json = json_builder_new ();
  GgStream *first = ((Record *) records->pdata[0])->stream;
  g_autofree char *device = gg_stream_dup_device_description (first);

  add_json_string (json_builder_begin_object (json), "backend", get_backend_name (first));
  add_json_string (json, "device", device);
  add_json_string (json, "memory", gg_memory_names[gg_stream_get_memory (first)]);
  add_json_string (json, "upload", gg_upload_names[gg_stream_get_upload (first)]);
  json_builder_begin_array (json_builder_set_member_name (json, "streams"));
  for (guint i = 0; i < records->len; i++)
    add_json_stream (json, records->pdata[i]);
  return json_builder_end_array (json);
}
