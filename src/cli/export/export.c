/* Plays a recording through a pipeline, one camera after the other, into files. */
#include "base/text.h"
#include "cli/export/sequence.h"
#include "cli/progress.h"
#include "cli/saver.h"
#include "image/file.h"
#include "platform/console.h"
#include "platform/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define POLL_US (50 * G_TIME_SPAN_MILLISECOND)

/* Further from the host's than this, a camera's clock has been reset or is none. */
#define MAX_JITTER_NS G_GINT64_CONSTANT (100000000)

static const char examples[] =
    "  gpugrab export monday monday.ome.tif --pipeline output=samples\n"
    "  gpugrab export monday monday.mp4 --pipeline 'balance=auto gamma=srgb'\n"
    "  gpugrab export monday frame-%05d.png --from 2s --to 3s\n"
    "  gpugrab export pair '{camera}/{id}.jpg'\n\n"
    "OUT's ending says what it is: .ome.tif or .tif for one OME-TIFF, .mp4 or .mkv for video, and\n"
    "that of any image file for a name with %d, {id} or {time}. - is raw frames on standard "
    "output.\n";

typedef struct {
  ProcessingOptions processing;
  Range range;
  const char *out;
  NewSequence *new_sequence; /* NULL for a file a frame */
  GgPipeline *pipeline;
  gboolean numbers_sets, has_begun, is_interrupted;
  Progress progress;
  guint64 n_frames_before; /* of earlier cameras */
} Export;

/* One camera's part. */
typedef struct {
  Export *export;
  const OpenSource *open;
  GgRecording *recording; /* apart from the replay's, which reads ahead */
  GgStream *stream;
  Saver *saver;
  Target target;
  Sequence *sequence;
  guint64 position, n_frames, last_timestamp_ns;
  gint64 last_host_time_ns;
  gboolean has_clock;
} Part;

static void
clear_export (Export *export)
{
  clear_processing_options (&export->processing);
  clear_range (&export->range);
  g_clear_pointer (&export->pipeline, gg_pipeline_unref);
}

static void
clear_part (Part *part)
{
  if (part->sequence != NULL)
    part->sequence->free (part->sequence);
  if (part->target.fd >= 0) {
    close (part->target.fd);
    g_unlink (part->target.draft);
  }
  g_free (part->target.draft);
  g_free ((char *) part->target.path);
  g_clear_pointer (&part->saver, saver_free);
  g_clear_pointer (&part->stream, gg_stream_unref);
  g_clear_pointer (&part->recording, gg_recording_free);
  gg_wait_for_cleanup ();
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Export, clear_export)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Part, clear_part)

static gboolean
choose_kind (Export *export, GError **error)
{
  static const char *const endings[] = {".mp4", ".mkv", ".tif", ".tiff", ".btf", NULL};
  static NewSequence *const kinds[] = {new_mp4, new_mkv, new_ome_tiff, new_ome_tiff, new_ome_tiff};
  g_autoptr (NamePattern) pattern = name_pattern_new (export->out, &(NamedCamera){-1, ""}, error);
  const char *ending = strrchr (export->out, '.');
  int place = ending != NULL ? gg_text_find (ending, endings) : -1;

  if (pattern == NULL)
    return FALSE;
  if (is_standard_output (export->out) ||
      (name_pattern_varies (pattern) && gg_file_get_kind (export->out) != GG_FILE_UNKNOWN))
    return TRUE;
  if (place < 0 || name_pattern_varies (pattern))
    return gg_fail (
        error, GG_ERROR_INVALID,
        "Cannot export to %s: name one .ome.tif, .mp4 or .mkv file, or images with their number, "
        "as in frame-%%05d.png",
        export->out);
  export->new_sequence = kinds[place];
  return TRUE;
}

static gboolean
blame_target (const Part *part, GError **error)
{
  if (!g_str_has_prefix ((*error)->message, "Cannot write"))
    gg_prefix_error (error, "Cannot write %s: ", part->target.path);
  return FALSE;
}

static gboolean
open_sequence (Part *part, const NamedCamera *camera, GError **error)
{
  g_autoptr (NamePattern) pattern = name_pattern_new (part->export->out, camera, error);
  Target *target = &part->target;

  if (pattern == NULL)
    return FALSE;
  target->path = name_pattern_fill (pattern, NULL, 0);
  target->recording = part->recording;
  if (!name_pattern_make_folders (pattern, target->path, error) ||
      !gg_file_check_place (target->path, error))
    return FALSE;
  if ((target->fd = gg_file_open_draft (target->path, &target->draft)) < 0)
    gg_set_error (error, GG_ERROR_IO, "%s", g_strerror (errno));
  else
    part->sequence = part->export->new_sequence (target, error);
  return part->sequence != NULL || blame_target (part, error);
}

static gboolean
close_sequence (Part *part, GError **error)
{
  Target *target = &part->target;

  if (!part->sequence->finish (part->sequence, error))
    return blame_target (part, error);
  part->sequence->free (g_steal_pointer (&part->sequence));
  if (!gg_sync_data (target->fd) || g_rename (target->draft, target->path) != 0)
    return gg_fail (error, GG_ERROR_IO, "Cannot write %s: %s", target->path, g_strerror (errno));
  close (target->fd);
  target->fd = -1;
  say ("Saved %" G_GUINT64_FORMAT " frames as %s\n", part->n_frames, target->path);
  return TRUE;
}

/* The camera's clock has none of the network's jitter. */
static gint64
measure_step_ns (Part *part, GgFrame *frame)
{
  gint64 by_host_ns = gg_frame_get_host_time_ns (frame) - part->last_host_time_ns;
  gint64 by_camera_ns =
      (gint64) MIN (gg_frame_get_timestamp_ns (frame) - part->last_timestamp_ns, G_MAXINT64 / 2);

  part->last_host_time_ns = gg_frame_get_host_time_ns (frame);
  part->last_timestamp_ns = gg_frame_get_timestamp_ns (frame);
  if (part->n_frames == 0)
    return 0;
  return part->has_clock && by_camera_ns > 0 &&
                 ABS (by_camera_ns - by_host_ns) < MAX_JITTER_NS + by_host_ns / 1000
             ? by_camera_ns
             : MAX (by_host_ns, 0);
}

/* Whether its timestamps run at the host's pace, judged over the first frames. */
static gboolean
has_clock (GgRecording *recording)
{
  guint64 first = gg_recording_find (recording, GG_RECORDED_IS_DAMAGED, FALSE, FALSE, 0);
  guint64 last = MIN (first + 1000, gg_recording_get_total (recording, GG_RECORDING_FRAMES) - 1);
  double by_camera = (double) (read_recorded_value (recording, last, GG_RECORDED_TIMESTAMP_NS) -
                               read_recorded_value (recording, first, GG_RECORDED_TIMESTAMP_NS));
  double by_host = (double) (read_recorded_value (recording, last, GG_RECORDED_HOST_TIME_NS) -
                             read_recorded_value (recording, first, GG_RECORDED_HOST_TIME_NS));

  return by_camera > 0.8 * by_host && by_camera < 1.25 * by_host;
}

static gboolean
add_frame (Part *part, GgFrame *frame, GError **error)
{
  guint64 time_ns = (guint64) gg_frame_get_host_time_ns (frame), id = gg_frame_get_id (frame);
  guint64 position = gg_recording_find (part->recording, GG_RECORDED_ID, id, id, part->position);
  gboolean follows_pause = FALSE;

  /* Frames that were passed over may have had the same id, or have followed a pause. */
  while (position < part->open->end &&
         read_recorded_value (part->recording, position, GG_RECORDED_HOST_TIME_NS) != time_ns)
    position = gg_recording_find (part->recording, GG_RECORDED_ID, id, id, position + 1);
  for (; part->position <= position; part->position++)
    follows_pause |=
        read_recorded_value (part->recording, part->position, GG_RECORDED_FOLLOWS_PAUSE) != 0;

  g_autoptr (GgRecordedFrame) recorded = gg_recording_read_frame (part->recording, position, error);
  if (recorded == NULL)
    return FALSE;
  /* A line-scan frame can end above the crop. */
  if (gg_image_get_height (gg_frame_get_image (frame, NULL)) == 0)
    return TRUE;

  Shot shot = {frame, recorded, measure_step_ns (part, frame), follows_pause};
  part->n_frames++;
  if (part->sequence != NULL)
    return part->sequence->add (part->sequence, &shot, error) || blame_target (part, error);
  return saver_add (part->saver, frame,
                    part->export->numbers_sets
                        ? gg_recorded_frame_get_value (recorded, GG_RECORDED_SET_NUMBER) - 1
                        : position,
                    error);
}

static gboolean
play (Part *part, GError **error)
{
  Export *export = part->export;

  while (!export->is_interrupted) {
    g_autoptr (GError) end = NULL;
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (part->stream, POLL_US, &end);

    if (frame == NULL || !add_frame (part, frame, &end)) {
      if (end->code == GG_ERROR_END_OF_STREAM)
        return TRUE;
      if (end->code != GG_ERROR_TIMEOUT) {
        g_propagate_error (error, g_steal_pointer (&end));
        return FALSE;
      }
    }
    show_progress (&export->progress, export->n_frames_before + part->position - part->open->first);
    g_main_context_iteration (NULL, FALSE);
  }
  return gg_fail (error, GG_ERROR_IO, "The export was interrupted%s",
                  part->sequence != NULL ? ", and its file removed" : "");
}

static void
say_left_out (const Part *part)
{
  guint64 n_left_out = part->open->end - part->open->first - part->n_frames;
  g_autofree char *reason = gg_stream_dup_incomplete_reason (part->stream);

  if (reason != NULL)
    say ("%s: %" G_GUINT64_FORMAT " frames were left out. %s\n",
         gg_source_get_address (part->open->source), n_left_out, reason);
  if (gg_recording_get_total (part->recording, GG_RECORDING_DAMAGED_NOTES) > 0)
    say ("%s: some rows of marks and notes cannot be read\n",
         gg_source_get_address (part->open->source));
  say_damage (gg_source_get_replay (part->open->source));
}

static gboolean
export_camera (Export *export, const OpenSource *open, const char *name, GError **error)
{
  g_auto (Part) part = {export, open, .target.fd = -1, .position = open->first};
  NamedCamera camera = {open->n_cameras > 1 ? (int) open->camera : -1, name};

  part.recording =
      gg_recording_open (skip_replay_prefix (gg_source_get_address (open->source)), error);
  if (part.recording == NULL ||
      !(export->new_sequence != NULL
            ? open_sequence (&part, &camera, error)
            : (part.saver = saver_new (export->out, &camera, FALSE, error)) != NULL))
    return FALSE;
  part.has_clock = has_clock (part.recording);
  part.stream = gg_stream_new (open->source, export->pipeline);
  gg_replay_set_paced (gg_source_get_replay (open->source), FALSE);
  gg_stream_set_host_copy (part.stream, TRUE);
  gg_stream_set_buffer_count (part.stream, 4);
  if (!apply_processing_options (&export->processing, part.stream, error) ||
      !gg_stream_start (part.stream, error))
    return FALSE;

  export->has_begun = TRUE;
  gboolean ok = play (&part, error);
  clear_status ();
  export->n_frames_before += open->end - open->first;
  if (!ok)
    return FALSE;
  say_left_out (&part);
  if (part.n_frames == 0)
    return gg_fail (error, GG_ERROR_IO, "No frame of %s could be exported",
                    gg_source_get_address (open->source));
  return part.sequence != NULL ? close_sequence (&part, error) : saver_finish (part.saver, error);
}

/* So that the files of one instant have one number, whatever a camera has lost. */
static gboolean
know_their_sets (GArray *opened)
{
  for (guint i = 0; i < opened->len; i++) {
    const OpenSource *open = &g_array_index (opened, OpenSource, i);
    if (gg_recording_find (get_recording (open), GG_RECORDED_SET_NUMBER, 0, 0, open->first) <
        open->end)
      return FALSE;
  }
  return TRUE;
}

static gboolean
on_signal (gpointer export)
{
  ((Export *) export)->is_interrupted = TRUE;
  return G_SOURCE_REMOVE;
}

int
command_export (char ***arguments, GError **error)
{
  g_auto (Export) export = {.progress.verb = "Exported"};
  g_autoptr (GArray) opened = new_open_sources ();
  g_autoptr (GOptionContext) context = new_option_context (
      "FOLDER OUT", "Takes a recording through a pipeline into files that other programs open.",
      examples, (GOptionEntry[]){{0}});

  add_range_options (context, &export.range);
  add_processing_options (context, &export.processing);
  if (!parse_options (context, arguments, 2, 2, error))
    return EXIT_BAD_INPUT;

  g_autofree char *address = g_strconcat ("replay:", skip_replay_prefix ((*arguments)[1]), NULL);
  export.out = (*arguments)[2];
  if (!choose_kind (&export, error) || !read_range_options (&export.range, error))
    return EXIT_BAD_INPUT;
  gboolean is_video = export.new_sequence == new_mp4 || export.new_sequence == new_mkv;
  export.pipeline = read_pipeline_options (&export.processing, "", is_video ? "rgb8" : NULL, error);
  if (export.pipeline == NULL || !open_sources (address, &export.range, opened, error))
    return EXIT_BAD_INPUT;

  g_auto (GStrv) names = name_cameras (opened);
  const OpenSource *cameras = (const OpenSource *) opened->data;
  export.numbers_sets = opened->len > 1 && know_their_sets (opened);
  if (opened->len > 1 && !export.numbers_sets && export.new_sequence == NULL)
    say (
        "Some frames were recorded without their set, so numbers count each camera's own frames\n");
  for (guint i = 0; i < opened->len; i++)
    export.progress.n_frames += cameras[i].end - cameras[i].first;
  gg_watch_interrupts (G_PRIORITY_DEFAULT, on_signal, &export);
  for (guint i = 0; i < opened->len; i++)
    if (cameras[i].end > cameras[i].first && !export_camera (&export, &cameras[i], names[i], error))
      return export.has_begun && (*error)->code != GG_ERROR_INVALID ? EXIT_FAILED
                                                                    : exit_status_for (*error);
  return EXIT_DONE;
}
