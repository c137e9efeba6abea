/* A recorded rig plays as the sets that it formed. */
#include "support/rigs.h"
#include "support/recordings.h"

#define N_CAMERAS 3
#define N_SETS 150

static char *
pop_ids (GgRig *rig)
{
  g_autoptr (GgFrameSet) set = gg_rig_pop_set (rig, PATIENCE_US, &test_error);
  GString *ids = g_string_new (NULL);

  OK (set);
  for (guint i = 0; i < N_CAMERAS; i++) {
    GgFrame *frame = gg_frame_set_get_frame (set, i);
    g_string_append_printf (ids, "%d ", frame != NULL ? (int) gg_frame_get_id (frame) : -1);
  }
  return g_string_free (ids, FALSE);
}

static GgRig *
open_rig (const char *name, gboolean is_paced)
{
  g_auto (GStrv) folders = gg_recording_list_cameras (scratch_path (name), &test_error);
  g_autoptr (GPtrArray) streams = g_ptr_array_new_with_free_func ((GDestroyNotify) gg_stream_unref);

  for (char **folder = folders; *folder != NULL; folder++) {
    g_autofree char *address = g_strconcat ("replay:", *folder, NULL);
    g_autoptr (GgSource) source = gg_source_open (address, &test_error);

    OK (source);
    gg_replay_set_paced (gg_source_get_replay (source), is_paced);
    gg_replay_set_loop (gg_source_get_replay (source), !is_paced);
    g_ptr_array_add (streams, new_stream (source, ""));
  }
  return gg_rig_new ((GgStream **) streams->pdata, streams->len, NULL);
}

/* On a busy machine, the rig may see a frame too late for the recorder. */
static gboolean
has_every_set (const char *name)
{
  g_auto (GStrv) folders = gg_recording_list_cameras (scratch_path (name), &test_error);
  gboolean has_all = TRUE;

  for (char **folder = folders; *folder != NULL; folder++) {
    g_autoptr (GgRecording) recording = gg_recording_open (*folder, NULL);
    has_all &= gg_recording_find (recording, GG_RECORDED_SET_NUMBER, 0, 0, 0) >=
               gg_recording_find (recording, GG_RECORDED_SET_NUMBER, N_SETS + 5, G_MAXUINT64, 0);
  }
  return has_all;
}

/* Returns the ids of each set. The rig waits as long as it takes, so that no frame is late. */
static GPtrArray *
record_rig (const char *name, const char *settings, const char *fault)
{
  g_auto (Cell) cell = new_cell (N_CAMERAS, settings);
  g_autoptr (GgRecorder) recorder =
      gg_recorder_new_for_rig (cell.rig, scratch_path (name), NULL, &test_error);
  GPtrArray *live = g_ptr_array_new_with_free_func (g_free);
  guint n_incomplete = 0;

  OK (recorder);
  for (guint i = 0; i < N_CAMERAS; i++)
    gg_stream_set_slot_count (cell.benches[i].stream, 2 * N_SETS);
  gg_rig_set_wait_us (cell.rig, PATIENCE_US);
  OK (gg_rig_start (cell.rig, &test_error));
  while (live->len < N_SETS + 30) {
    g_ptr_array_add (live, pop_ids (cell.rig));
    n_incomplete += strchr (live->pdata[live->len - 1], '-') != NULL;
    if (live->len == 20)
      inject (cell.benches[1].simulator, fault);
  }
  gg_rig_stop (cell.rig);
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert_uint_gt (n_incomplete, 5);
  return live;
}

static void
compare_with_replay (const char *case_name, const char *settings, const char *fault)
{
  g_autoptr (GPtrArray) live = NULL;
  char name[64] = "";

  for (int turn = 0; turn == 0 || !has_every_set (name); turn++) {
    ck_assert_int_lt (turn, 10);
    g_snprintf (name, sizeof name, "%s-%d", case_name, turn);
    g_clear_pointer (&live, g_ptr_array_unref);
    live = record_rig (name, settings, fault);
  }
  FAILS (open_recording (name), GG_ERROR_INVALID, "3 cameras");

  for (gboolean is_paced = FALSE; is_paced <= TRUE; is_paced++) {
    g_autoptr (GgRig) rig = open_rig (name, is_paced);

    OK (gg_rig_start (rig, &test_error));
    for (guint lap = 0; lap < (is_paced ? 1 : 3); lap++)
      for (guint i = 0; i < N_SETS;) {
        g_autofree char *ids = pop_ids (rig);
        /* The recording goes further than are compared. */
        if (lap > 0 && i == 0 && strcmp (ids, live->pdata[0]) != 0)
          continue;
        ck_assert_str_eq (ids, live->pdata[i++]);
      }
    ck_assert_uint_eq (gg_rig_get_counter (rig, GG_RIG_LATE_FRAMES), 0);
  }
}

START_TEST (through_lost_frames)
{
  compare_with_replay ("lossy", "SimPulseRate=100", "SimFrameLossRatio=0.2");
}
END_TEST

START_TEST (through_a_silence)
{
  compare_with_replay ("silent", "SimPulseRate=100", "SimOutageTime=700 SimStall");
}
END_TEST

/* Which frames went together then depended on the order of their arrival. */
START_TEST (when_the_cameras_run_free)
{
  compare_with_replay ("free", "TriggerMode=Off AcquisitionFrameRate=100",
                       "AcquisitionFrameRate=70");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, through_lost_frames, through_a_silence, when_the_cameras_run_free)
