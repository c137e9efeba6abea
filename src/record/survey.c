/* The one pass over a recording's indexes when it is opened. */
#include "record/recording.h"

#include "base/error.h"
#include "record/disk.h"

#include <string.h>
#include <unistd.h>

#define BLOCK_FRAMES 256
#define MAX_RUNS 65536

typedef struct {
  GgRecording *recording;
  gint64 previous_ns;
  guint64 active_ns, n_periods;
} Survey;

static gint
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const guint *) a > *(const guint *) b) - (*(const guint *) a < *(const guint *) b);
}

/* Without any, number 0 stands for the index that is missing. */
static GArray *
list_segments (const GgRecording *recording)
{
  GArray *segments = g_array_new (FALSE, TRUE, sizeof (guint));
  g_autoptr (GDir) files =
      recording->info.version > 1 ? g_dir_open (recording->folder, 0, NULL) : NULL;
  guint number = 0;

  for (const char *name; files != NULL && (name = g_dir_read_name (files)) != NULL;)
    if (gg_part_is_index (name, &number))
      g_array_append_val (segments, number);
  g_array_sort (segments, compare_numbers);
  return g_array_set_size (segments, MAX (segments->len, 1));
}

static void
read_notes (GgRecording *recording, const GArray *segments)
{
  for (guint i = 0; i < segments->len; i++) {
    g_autofree char *path =
        gg_part_make_path (recording->folder, GG_PART_NOTES, g_array_index (segments, guint, i));
    int fd = gg_disk_open (path, NULL);

    if (fd < 0)
      continue;
    gg_notes_read (&recording->notes, fd);
    close (fd);
  }
  gg_notes_sort (&recording->notes);
  recording->totals[GG_RECORDING_DAMAGED_NOTES] = recording->notes.n_damaged;
}

static gboolean
have_same_steps (const GgReadout *a, const GgReadout *b)
{
  return gg_axis_get_step (&a->axes[0]) == gg_axis_get_step (&b->axes[0]) &&
         gg_axis_get_step (&a->axes[1]) == gg_axis_get_step (&b->axes[1]);
}

static gboolean
add_to_runs (GArray *runs, guint64 position, const GgRawFrame *raw, GError **error)
{
  GgFormatRun *last = runs->len > 0 ? &g_array_index (runs, GgFormatRun, runs->len - 1) : NULL;

  if (last != NULL && last->layout.format == raw->layout.format &&
      last->layout.info == raw->layout.info && last->layout.width == raw->layout.width &&
      have_same_steps (&last->layout.readout, &raw->layout.readout)) {
    if (raw->layout.height > last->layout.height)
      last->layout = raw->layout;
    last->payload_bytes = MAX (last->payload_bytes, raw->size);
    return TRUE;
  }
  if (runs->len == MAX_RUNS)
    return gg_fail (error, GG_ERROR_LIMIT, "The format or width changes more than %d times",
                    MAX_RUNS);
  GgFormatRun run = {last != NULL ? position : 0, raw->layout, MAX (raw->size, 1)};
  g_array_append_val (runs, run);
  return TRUE;
}

static void
add_to_block (GgIndexBlock *block, const guint64 *values)
{
  for (int i = 0; i < GG_N_RECORDED_VALUES; i++) {
    block->least[i] = MIN (block->least[i], values[i]);
    block->most[i] = MAX (block->most[i], values[i]);
  }
}

static void
add_to_totals (Survey *survey, const GgCursor *cursor, gboolean has_previous)
{
  const guint64 *values = cursor->values;
  guint64 *totals = survey->recording->totals;
  gint64 time_ns = cursor->entry.raw.host_time_ns;

  totals[GG_RECORDING_FRAMES]++;
  totals[GG_RECORDING_DURATION_NS] =
      MAX (totals[GG_RECORDING_DURATION_NS], values[GG_RECORDED_ELAPSED_NS]);
  totals[GG_RECORDING_BYTES] += values[GG_RECORDED_PAYLOAD_BYTES];
  totals[GG_RECORDING_STORED_BYTES] += values[GG_RECORDED_STORED_BYTES];
  totals[GG_RECORDING_GAPS] += values[GG_RECORDED_MISSING_BEFORE] > 0;
  totals[GG_RECORDING_MISSING] += values[GG_RECORDED_MISSING_BEFORE];
  totals[GG_RECORDING_RESTARTS] += (guint64) cursor->is_restart;
  totals[GG_RECORDING_PAUSES] +=
      values[GG_RECORDED_FOLLOWS_PAUSE] && totals[GG_RECORDING_FRAMES] > 1;
  totals[GG_RECORDING_DAMAGED] += values[GG_RECORDED_IS_DAMAGED];
  if (has_previous && cursor->entry.flaw == NULL && !cursor->entry.follows_pause &&
      time_ns >= survey->previous_ns) {
    survey->active_ns += (guint64) (time_ns - survey->previous_ns);
    survey->n_periods++;
  }
  survey->previous_ns = time_ns;
}

/* A damaged frame is reported when its turn comes, and shapes no run. */
static gboolean
survey_segment (Survey *survey, guint segment, GError **error)
{
  GgRecording *recording = survey->recording;
  GgCursor *cursor = recording->cursor;
  GgCursorPlace before = cursor->place;
  GArray *blocks = recording->blocks;

  before.segment = segment;
  before.in_index = (GgCsvPlace){0};
  if (!gg_cursor_seek (cursor, &before, error))
    return FALSE;
  recording->totals[GG_RECORDING_SEGMENTS]++;
  for (guint64 count = 0; gg_cursor_next (cursor, error); before = cursor->place) {
    if (count++ % BLOCK_FRAMES == 0) {
      GgIndexBlock block = {.start = before};
      memset (block.least, 0xFF, sizeof block.least);
      g_array_append_val (blocks, block);
    }
    add_to_block (&g_array_index (blocks, GgIndexBlock, blocks->len - 1), cursor->values);
    add_to_totals (survey, cursor, before.has_previous);
    if (recording->first_damage == NULL && cursor->damage != NULL)
      recording->first_damage =
          cursor->entry.flaw != NULL || cursor->entry.stored_bytes != cursor->entry.raw.size
              ? g_strdup (cursor->damage)
              : g_strdup_printf ("its line points outside the %" G_GUINT64_FORMAT
                                 " bytes of its data file; copy that file again",
                                 cursor->data_bytes);
    if (cursor->damage == NULL &&
        !add_to_runs (recording->runs, before.position, &cursor->entry.raw, error))
      return FALSE;
  }
  return *error == NULL;
}

/* By the cap of a recorder that is still at work. */
static gboolean
has_been_removed (const GgRecording *recording, guint segment)
{
  g_autofree char *path = gg_part_make_path (recording->folder, GG_PART_INDEX, segment);
  return segment > 0 && !g_file_test (path, G_FILE_TEST_EXISTS);
}

gboolean
gg_recording_survey (GgRecording *recording, GError **error)
{
  g_autoptr (GArray) segments = list_segments (recording);
  Survey survey = {.recording = recording};

  read_notes (recording, segments);
  for (guint i = 0; i < segments->len; i++) {
    guint segment = g_array_index (segments, guint, i);
    g_autoptr (GError) failure = NULL;

    if (!survey_segment (&survey, segment, &failure) && !has_been_removed (recording, segment)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  }
  recording->totals[GG_RECORDING_PERIOD_NS] = survey.active_ns / MAX (survey.n_periods, 1);
  recording->totals[GG_RECORDING_VERSION] = (guint64) recording->info.version;
  return TRUE;
}
