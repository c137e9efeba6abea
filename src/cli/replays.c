#include "cli/replays.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define PREFIX "replay:"

void
add_range_options (GOptionContext *context, Range *range)
{
  const GOptionEntry entries[] = {
      TEXT_OPTION ("from", &range->from.text,
                   "A recording's first frame: 120, id:4711, 2.5s or a UTC time", "N"),
      TEXT_OPTION ("to", &range->to.text, "Its last frame, likewise", "N"),
      {0}};
  g_option_context_add_main_entries (context, entries, NULL);
}

void
clear_range (Range *range)
{
  g_free (range->from.text);
  g_free (range->to.text);
}

static gboolean
read_bound (const char *name, Bound *bound, GError **error)
{
  if (bound->text == NULL)
    return TRUE;

  const char *text = g_strstrip (bound->text);
  char *unit = NULL;
  double seconds = g_ascii_strtod (text, &unit);
  gint64 utc_ns = 0;

  if (g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT64, &bound->number, NULL)) {
    bound->is_position = TRUE;
  } else if (g_ascii_strncasecmp (text, "id:", 3) == 0 &&
             g_ascii_string_to_unsigned (text + 3, 10, 0, G_MAXUINT64 - 1, &bound->number, NULL)) {
    bound->kind = GG_RECORDED_ID;
  } else if (unit != text && g_ascii_strcasecmp (unit + strspn (unit, " "), "s") == 0 &&
             seconds >= 0 && seconds < 1e9) {
    bound->kind = GG_RECORDED_ELAPSED_NS;
    bound->number = (guint64) llround (seconds * 1e9);
  } else if (gg_text_to_utc_ns (text, &utc_ns)) {
    bound->kind = GG_RECORDED_UTC_NS;
    bound->number = (guint64) utc_ns;
  } else {
    return gg_fail (
        error, GG_ERROR_INVALID,
        "%s takes a frame from 0 (120), an id (id:4711), the time since the first frame "
        "(2.5s) or a UTC time (2026-03-01T14:05:09Z), not \"%s\"",
        name, text);
  }
  return TRUE;
}

gboolean
read_range_options (Range *range, GError **error)
{
  return read_bound ("--from", &range->from, error) && read_bound ("--to", &range->to, error);
}

GgRecording *
get_recording (const OpenSource *open)
{
  GgReplay *replay = gg_source_get_replay (open->source);
  return replay != NULL ? gg_replay_get_recording (replay) : NULL;
}

guint64
read_recorded_value (GgRecording *recording, guint64 position, GgRecordedValue value)
{
  g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (recording, position, NULL);
  return frame != NULL ? gg_recorded_frame_get_value (frame, value) : 0;
}

/* The bound's frame, or with `is_end` the one after it. An id that is missing gives way to the
 * next. */
static guint64
find_position (GgRecording *recording, const Bound *bound, gboolean is_end, guint64 start)
{
  guint64 count = gg_recording_get_total (recording, GG_RECORDING_FRAMES), exact = count;

  if (bound->is_position)
    return MIN (bound->number + (guint64) is_end, count);
  if (bound->kind == GG_RECORDED_ID)
    exact = gg_recording_find (recording, GG_RECORDED_ID, bound->number, bound->number, start);
  if (exact < count)
    return exact + (guint64) is_end;
  /* UTC times are written to the microsecond. */
  guint64 step = !is_end ? 0 : bound->kind == GG_RECORDED_UTC_NS ? 1000 : 1;
  return gg_recording_find (recording, bound->kind, bound->number + step, G_MAXUINT64, start);
}

/* A rig is cut between sets. A position counts those, and an id is the first camera's. */
static guint64
find_set (const OpenSource *cameras, guint count, const Bound *bound, gboolean is_end)
{
  guint64 least = G_MAXUINT64;

  for (guint i = 0; i < (bound->is_position || bound->kind != GG_RECORDED_ID ? count : 1); i++) {
    GgRecording *recording = get_recording (&cameras[i]);
    guint64 from = bound->is_position ? 0 : find_position (recording, bound, is_end, 0);
    guint64 set = read_recorded_value (
        recording, gg_recording_find (recording, GG_RECORDED_SET_NUMBER, 1, G_MAXUINT64, from),
        GG_RECORDED_SET_NUMBER);

    if (set != 0)
      least = MIN (least, set + (bound->is_position ? bound->number + (guint64) is_end : 0));
  }
  return least;
}

static guint64
find_limit (const OpenSource *cameras, guint count, const OpenSource *camera, const Bound *bound,
            gboolean is_end)
{
  GgRecording *recording = get_recording (camera);

  if (bound->text == NULL)
    return is_end ? gg_recording_get_total (recording, GG_RECORDING_FRAMES) : 0;
  if (count == 1)
    return find_position (recording, bound, is_end, camera->first);
  return gg_recording_find (recording, GG_RECORDED_SET_NUMBER,
                            find_set (cameras, count, bound, is_end), G_MAXUINT64, 0);
}

static gboolean
apply_range (OpenSource *cameras, guint count, const Range *range, GError **error)
{
  GgRecording *first = get_recording (cameras);
  gboolean has_frames = FALSE;

  if (first == NULL)
    return !is_range_given (range) ||
           gg_fail (error, GG_ERROR_INVALID, "--from and --to are for a replay: source");
  for (OpenSource *camera = cameras; camera < cameras + count; camera++) {
    camera->first = find_limit (cameras, count, camera, &range->from, FALSE);
    camera->end = MAX (find_limit (cameras, count, camera, &range->to, TRUE), camera->first);
    gg_replay_set_range (gg_source_get_replay (camera->source), camera->first, camera->end);
    has_frames |= camera->end > camera->first;
  }
  return has_frames ||
         gg_fail (error, GG_ERROR_INVALID,
                  "No frame lies from %s to %s: the recording has %" G_GUINT64_FORMAT
                  " frames in %.3f s; see `gpugrab info`",
                  range->from.text != NULL ? range->from.text : "the start",
                  range->to.text != NULL ? range->to.text : "the end",
                  gg_recording_get_total (first, GG_RECORDING_FRAMES),
                  (double) gg_recording_get_total (first, GG_RECORDING_DURATION_NS) / 1e9);
}

static void
clear_open_source (gpointer open)
{
  gg_source_unref (((OpenSource *) open)->source);
}

GArray *
new_open_sources (void)
{
  GArray *opened = g_array_new (FALSE, FALSE, sizeof (OpenSource));

  g_array_set_clear_func (opened, clear_open_source);
  return opened;
}

/* As when it was dead all along, which must not cost the others. */
static gboolean
has_no_whole_frame (const char *folder)
{
  g_autoptr (GgRecording) recording = gg_recording_open (folder, NULL);
  return recording != NULL && gg_recording_get_total (recording, GG_RECORDING_FRAMES) ==
                                  gg_recording_get_total (recording, GG_RECORDING_DAMAGED);
}

const char *
skip_replay_prefix (const char *address)
{
  return g_ascii_strncasecmp (address, PREFIX, strlen (PREFIX)) == 0 ? address + strlen (PREFIX)
                                                                     : address;
}

gboolean
open_sources (const char *address, const Range *range, GArray *opened, GError **error)
{
  const char *folder = skip_replay_prefix (address);
  g_auto (GStrv) folders = folder != address ? gg_recording_list_cameras (folder, NULL) : NULL;
  guint count = folders != NULL ? g_strv_length (folders) : 1, n_before = opened->len;

  for (guint i = 0; i < count; i++) {
    g_autofree char *own = count > 1 ? g_strconcat (PREFIX, folders[i], NULL) : g_strdup (address);
    OpenSource open = {gg_source_open (own, error), i, count, 0, 0};

    if (open.source != NULL) {
      g_array_append_val (opened, open);
    } else if (count == 1 || !has_no_whole_frame (folders[i]) ||
               (i + 1 == count && opened->len == n_before)) {
      return FALSE;
    } else {
      say ("%s. Going on without that camera.\n", (*error)->message);
      g_clear_error (error);
    }
  }
  return apply_range (&g_array_index (opened, OpenSource, n_before), opened->len - n_before, range,
                      error);
}
