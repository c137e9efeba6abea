#include "base/text.h"
#include "cli/progress.h"
#include "cli/replays.h"
#include "platform/console.h"

#include <stdio.h>
#include <unistd.h>

#define MAX_LINES 20
#define MAX_JSON_ITEMS 65536

static const char examples[] = "  gpugrab info monday\n"
                               "  gpugrab info monday --verify --json\n";

typedef struct {
  GgRecording *recording;
  guint64 count;
  gboolean verifies;
  JsonBuilder *json; /* NULL for text */
} Report;

static guint64
get_total (const Report *report, GgRecordingTotal total)
{
  return gg_recording_get_total (report->recording, total);
}

static guint64
find_next (const Report *report, GgRecordedValue value, guint64 start)
{
  return gg_recording_find (report->recording, value, 1, G_MAXUINT64, start);
}

static guint64
get_most_items (const Report *report)
{
  return report->json != NULL ? MAX_JSON_ITEMS : MAX_LINES;
}

static void
begin_list (const Report *report, const char *name)
{
  if (report->json != NULL)
    json_builder_begin_array (json_builder_set_member_name (report->json, name));
}

static void
end_list (const Report *report, gboolean has_more)
{
  if (report->json != NULL)
    json_builder_end_array (report->json);
  else if (has_more)
    printf ("    and more, which --json lists\n");
}

/* Leaves the object open, or the line. */
static void
begin_item (const Report *report, guint64 position)
{
  guint64 id = read_recorded_value (report->recording, position, GG_RECORDED_ID);

  if (report->json == NULL) {
    printf ("    Frame %" G_GUINT64_FORMAT " (id %" G_GUINT64_FORMAT ")", position, id);
    return;
  }
  add_json_integer (json_builder_begin_object (report->json), "frame", (gint64) position);
  add_json_integer (report->json, "id", (gint64) id);
}

static char *
read_utc (const Report *report, guint64 position)
{
  guint64 utc_ns = read_recorded_value (report->recording, position, GG_RECORDED_UTC_NS);
  return utc_ns != 0 ? gg_text_from_utc_ns ((gint64) utc_ns, FALSE) : NULL;
}

static void
report_totals (const Report *report, const char *folder)
{
  static const char *const names[] = {
      "frames",        "duration_ns",    "period_ns",   "bytes",  "stored_bytes",
      "gap_count",     "missing_frames", "id_restarts", "pauses", NULL,
      "damaged_notes", "segments",       "version"};
  GgRecording *recording = report->recording;
  guint64 first = find_next (report, GG_RECORDED_WIDTH, 0),
          period_ns = get_total (report, GG_RECORDING_PERIOD_NS);
  guint64 last = gg_recording_find (recording, GG_RECORDED_ELAPSED_NS,
                                    get_total (report, GG_RECORDING_DURATION_NS), G_MAXUINT64, 0);
  guint64 width = read_recorded_value (recording, first, GG_RECORDED_WIDTH),
          height = read_recorded_value (recording, first, GG_RECORDED_HEIGHT);
  const char *format =
      gg_format_get_name ((GgFormat) read_recorded_value (recording, first, GG_RECORDED_FORMAT));
  double seconds = (double) get_total (report, GG_RECORDING_DURATION_NS) / 1e9,
         rate = period_ns != 0 ? 1e9 / (double) period_ns : 0;
  g_autofree char *start = read_utc (report, first), *end = read_utc (report, last);

  if (report->json != NULL) {
    add_json_string (report->json, "folder", folder);
    add_json_string (report->json, "source", gg_recording_get_source (recording));
    for (GgRecordingTotal i = 0; i < G_N_ELEMENTS (names); i++)
      if (names[i] != NULL)
        add_json_integer (report->json, names[i], (gint64) get_total (report, i));
    add_json_number (report->json, "frames_per_second", rate);
    add_json_string (report->json, "start", start);
    add_json_string (report->json, "end", end);
    add_json_string (report->json, "format", format);
    add_json_integer (report->json, "width", (gint64) width);
    add_json_integer (report->json, "height", (gint64) height);
    return;
  }

  g_autofree char *size = g_format_size (get_total (report, GG_RECORDING_BYTES)),
                  *stored = g_format_size (get_total (report, GG_RECORDING_STORED_BYTES));
  printf ("%s: %" G_GUINT64_FORMAT " frames of %s in %.3f s, at %.2f frames/s\n", folder,
          report->count, gg_recording_get_source (recording), seconds, rate);
  if (start != NULL && end != NULL)
    printf ("  From %s to %s\n", start, end);
  if (width != 0)
    printf ("  It begins with %" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT " %s\n", width, height,
            format != NULL ? format : "in an unknown format");
  printf ("  Size: %s, stored as %s; segments: %" G_GUINT64_FORMAT
          "; format version %" G_GUINT64_FORMAT "\n",
          size, stored, get_total (report, GG_RECORDING_SEGMENTS),
          get_total (report, GG_RECORDING_VERSION));
  printf ("  Gaps: %" G_GUINT64_FORMAT ", with %" G_GUINT64_FORMAT
          " frames missing; restarts of the ids: %" G_GUINT64_FORMAT
          "; pauses between events: %" G_GUINT64_FORMAT "\n",
          get_total (report, GG_RECORDING_GAPS), get_total (report, GG_RECORDING_MISSING),
          get_total (report, GG_RECORDING_RESTARTS), get_total (report, GG_RECORDING_PAUSES));
}

static void
report_gaps (const Report *report)
{
  guint64 position = find_next (report, GG_RECORDED_MISSING_BEFORE, 0);

  begin_list (report, "gaps");
  for (guint64 i = 0; i < get_most_items (report) && position < report->count; i++) {
    guint64 n_missing =
        read_recorded_value (report->recording, position, GG_RECORDED_MISSING_BEFORE);

    begin_item (report, position);
    if (report->json != NULL) {
      add_json_integer (report->json, "missing_before", (gint64) n_missing);
      json_builder_end_object (report->json);
    } else {
      printf (" follows %" G_GUINT64_FORMAT " missing\n", n_missing);
    }
    position = find_next (report, GG_RECORDED_MISSING_BEFORE, position + 1);
  }
  end_list (report, position < report->count);
}

static void
report_notes_of (const Report *report, guint64 position)
{
  g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (report->recording, position, NULL);
  gboolean is_marked = frame != NULL && gg_recorded_frame_get_value (frame, GG_RECORDED_IS_MARKED);
  const char *note = NULL;

  begin_item (report, position);
  if (report->json != NULL)
    add_json_boolean (report->json, "marked", is_marked);
  else if (is_marked)
    printf (" is marked");
  begin_list (report, "notes");
  for (guint i = 0; frame != NULL && (note = gg_recorded_frame_get_note (frame, i)) != NULL; i++) {
    g_autofree char *printable = gg_text_make_printable (note);
    if (report->json != NULL)
      json_builder_add_string_value (report->json, note);
    else
      printf ("%s \"%s\"", i == 0 ? ":" : ",", printable);
  }
  end_list (report, FALSE);
  if (report->json != NULL)
    json_builder_end_object (report->json);
  else
    printf ("\n");
}

static void
report_notes (const Report *report)
{
  guint64 mark = find_next (report, GG_RECORDED_IS_MARKED, 0),
          note = find_next (report, GG_RECORDED_NOTE_COUNT, 0);

  if (report->json == NULL && MIN (mark, note) < report->count)
    printf ("  Marks and notes:\n");
  begin_list (report, "marks_and_notes");
  for (guint64 i = 0, position = 0;
       i < get_most_items (report) && (position = MIN (mark, note)) < report->count; i++) {
    report_notes_of (report, position);
    mark = mark > position ? mark : find_next (report, GG_RECORDED_IS_MARKED, position + 1);
    note = note > position ? note : find_next (report, GG_RECORDED_NOTE_COUNT, position + 1);
  }
  end_list (report, MIN (mark, note) < report->count);
  if (report->json == NULL && get_total (report, GG_RECORDING_DAMAGED_NOTES) > 0)
    printf ("  Rows of marks and notes that cannot be read: %" G_GUINT64_FORMAT "\n",
            get_total (report, GG_RECORDING_DAMAGED_NOTES));
}

/* A frame that the index shows to be damaged fails before it needs room. */
static gboolean
check_frame (const Report *report, guint64 position, GByteArray *room, GError **error)
{
  g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (report->recording, position, error);

  if (frame != NULL && !gg_recorded_frame_get_value (frame, GG_RECORDED_IS_DAMAGED))
    g_byte_array_set_size (room,
                           (guint) gg_recorded_frame_get_value (frame, GG_RECORDED_PAYLOAD_BYTES));
  return frame != NULL &&
         gg_recording_read_payload (report->recording, position, room->data, room->len, error);
}

/* Returns how many frames are damaged. */
static guint64
report_damage (const Report *report)
{
  g_autoptr (GByteArray) room = g_byte_array_new ();
  Progress progress = {"Verified", report->count, 0, 0};
  guint64 n_damaged = 0;

  begin_list (report, "damage");
  for (guint64 position = 0;
       (position = report->verifies
                       ? position
                       : find_next (report, GG_RECORDED_IS_DAMAGED, position)) < report->count;
       position++) {
    g_autoptr (GError) damage = NULL;

    if (report->verifies && gg_is_terminal (STDERR_FILENO))
      show_progress (&progress, position + 1);
    if (check_frame (report, position, room, &damage) || n_damaged++ >= get_most_items (report))
      continue;
    if (report->json == NULL) {
      clear_status ();
      printf ("  %s\n", damage->message);
      continue;
    }
    begin_item (report, position);
    add_json_string (report->json, "reason", damage->message);
    json_builder_end_object (report->json);
  }
  clear_status ();
  end_list (report, n_damaged > get_most_items (report));
  if (report->json != NULL)
    add_json_integer (report->json, "damaged_frames", (gint64) n_damaged);
  else
    printf ("  Damaged frames: %" G_GUINT64_FORMAT "%s\n", n_damaged,
            report->verifies ? "" : ", as far as the index shows; --verify reads them all");
  return n_damaged;
}

int
command_info (char ***arguments, GError **error)
{
  gboolean verifies = FALSE, is_json = FALSE;
  const GOptionEntry entries[] = {
      FLAG_OPTION ("verify", &verifies, "Read every frame, and fail if one is damaged"),
      FLAG_OPTION ("json", &is_json, "Print it as JSON"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "FOLDER", "Tells a recording's length, rate, gaps and damage.", examples, entries);
  g_auto (GStrv) folders =
      parse_options (context, arguments, 1, 1, error)
          ? gg_recording_list_cameras (skip_replay_prefix ((*arguments)[1]), error)
          : NULL;
  g_autoptr (JsonBuilder) json = is_json ? json_builder_begin_object (json_builder_new ()) : NULL;
  guint64 n_damaged = 0;

  if (folders == NULL)
    return EXIT_BAD_INPUT;
  if (json != NULL) {
    add_json_boolean (json, "verified", verifies);
    json_builder_begin_array (json_builder_set_member_name (json, "cameras"));
  }
  for (char **folder = folders; *folder != NULL; folder++) {
    g_autoptr (GgRecording) recording = gg_recording_open (*folder, error);
    if (recording == NULL)
      return EXIT_BAD_INPUT;

    Report report = {recording, gg_recording_get_total (recording, GG_RECORDING_FRAMES), verifies,
                     json != NULL ? json_builder_begin_object (json) : NULL};
    report_totals (&report, *folder);
    report_gaps (&report);
    report_notes (&report);
    n_damaged += report_damage (&report);
    if (json != NULL)
      json_builder_end_object (json);
  }
  if (json != NULL)
    print_json (json_builder_end_object (json_builder_end_array (json)));
  if (verifies && n_damaged > 0)
    gg_set_error (error, GG_ERROR_IO, "The recording is damaged; its other frames play and export");
  return *error == NULL ? EXIT_DONE : EXIT_FAILED;
}
