/* Sessions are shared, and are often closed under a call. Arrays and buffers are each thread's. */
#include "stress/world.h"

#include <gpugrab/flat.h>

static _Thread_local guint8 input[LINE_BYTES], output[LINE_BYTES];

static int
open_session (guint index)
{
  g_autofree char *replay = g_strconcat ("replay:", scratch_path ("take"), NULL);
  int session = 0;

  if (index == 0)
    gg_flat_open_arrays ("Mono8", LINE_WIDTH, LINE_HEIGHT, 0, &session);
  else if (gg_flat_open_setup (new_path (), "", &session) != 0)
    gg_flat_open (index == 1 ? replay : "sim", &session);
  gg_flat_set_feature (session, "Width", "64");
  gg_flat_set_feature_number (session, "Height", 32);
  gg_flat_set_option (session, "backend", test_backend_is ("cuda") ? "cuda" : "cpu");
  return session;
}

static void
use_features (int session)
{
  const char *path = new_path ();
  char text[64];
  double number = 0;

  gg_flat_get_feature (session, "Width", text, (int) below (sizeof text));
  gg_flat_get_feature_number (session, "Gain", &number);
  gg_flat_execute (session, "TimestampLatch");
  gg_flat_set_trigger_source (session, ONE_OF ("", "", "Software"));
  gg_flat_trigger (session, &(long long){0});
  if (below (8) == 0 && gg_flat_save_features (session, path) == 0)
    gg_flat_load_features (session, path, (int) below (2));
  if (below (40) == 0)
    gg_flat_list_cameras (text, sizeof text);
}

static void
read_frame (int session)
{
  char text[256];
  long long value = 0;
  double number = 0;
  int size = 0;

  gg_flat_wait (session, (int) below (10));
  gg_flat_get_frame_value (session, ONE_OF ("width", "id", "size_bytes", "?"), &value);
  gg_flat_get_tile (session, (int) below (2), &size, &size, &size, &size);
  gg_flat_get_chunk (session, "ChunkCounterValue", &number);
  gg_flat_read (session, output, below (2) ? sizeof output : 10, 0);
  gg_flat_read_stage_result (session, "tally", output, sizeof output, &size);
  gg_flat_get_statistic (session, ONE_OF ("mean", "?"), (int) below (4), &number);
  gg_flat_read_histogram (session, (int) below (4), output, below (2) ? sizeof output : 10);
  gg_flat_get_counter (session, "delivered", &value);
  gg_flat_get_status (session, ONE_OF ("device", "diagnosis"), text, sizeof text);
  gg_flat_get_error (session, text, sizeof text);
}

static void
record (int session)
{
  gg_flat_get_recording_counter (session, ONE_OF ("written", "lost", "?"), &(long long){0});
  gg_flat_set_recording_option (session, ONE_OF ("compress", "before", "?"), below (2));
  gg_flat_save_event (session);
  if (below (4) == 0)
    gg_flat_start_recording (session, new_path ());
  else
    gg_flat_finish_recording (session);
}

static void
process (int session)
{
  guint number = below (251), way = below (3);
  int in = 0, out = 0, status = 0;
  long long address = 0;

  fill_counter (input, sizeof input, number);
  if (way == 0) {
    gg_flat_lend_buffer (session, sizeof input, &in, &address);
    gg_flat_lend_buffer (session, sizeof output, &out, &address);
    gg_flat_read_buffer (session, out, 0);
    status = gg_flat_copy_to_buffer (in, 0, input, sizeof input) ||
             gg_flat_process_buffers (session, in, out, 0, 1000) ||
             gg_flat_copy_from_buffer (out, 0, output, sizeof output);
  } else {
    if (way == 1)
      gg_flat_register_array (session, input, sizeof input, &in);
    status = gg_flat_process (session, input, sizeof input, output, sizeof output, 0, 1000);
  }
  if (status == 0)
    g_assert_cmpmem (output, sizeof output, input, sizeof input);
  gg_flat_close (in);
  gg_flat_close (out);
}

/* Other threads go on using its sessions, and may close them. */
static void
use_a_rig_briefly (void)
{
  int sessions[] = {g_atomic_int_get (&world.sessions[1]), g_atomic_int_get (&world.sessions[2])};
  int rig = 0;
  long long value = 0;
  char text[16];

  gg_flat_stop (sessions[0]);
  gg_flat_stop (sessions[1]);
  gg_flat_open_rig (sessions, 2, &rig);
  gg_flat_set_option (rig, ONE_OF ("wait_ms", "complete_only", "match"), "1");
  gg_flat_set_option (rig, "batch", ONE_OF ("on", "off"));
  gg_flat_synchronise (rig, 0);
  gg_flat_use_actions (rig, "", 0);
  record (rig);
  gg_flat_start (rig);
  gg_flat_trigger (rig, &value);
  gg_flat_wait (rig, (int) below (40));
  gg_flat_get_set_value (rig, "present", &value);
  gg_flat_read (rig, output, sizeof output, 0);
  gg_flat_read_mask (rig, text, below (4));
  gg_flat_get_counter (rig, "delivered", &value);
  gg_flat_get_status (rig, "state", text, sizeof text);
  read_frame (sessions[below (2)]);
  gg_flat_close (rig);
}

void
use_flat (void)
{
  guint index = below (G_N_ELEMENTS (world.sessions)), choice = below (20);
  int session = g_atomic_int_get (&world.sessions[index]);

  if (session == 0 || choice == 0) {
    int successor = open_session (index);
    gg_flat_close (g_atomic_int_compare_and_exchange (&world.sessions[index], session, successor)
                       ? session
                       : successor);
  } else if (choice < 2) {
    gg_flat_stop (session);
  } else if (choice < 6) {
    gg_flat_start (session);
  } else if (choice < 8) {
    gg_flat_set_pipeline (session,
                          ONE_OF ("", "output=raw", "stats=on", "output=mono8 stage=tally", "?"));
    gg_flat_set_stage_enabled (session, "tally", (int) below (2));
  } else if (choice < 10) {
    use_features (session);
  } else if (choice < 14) {
    read_frame (session);
  } else if (choice < 15) {
    record (session);
  } else if (choice < 16) {
    use_a_rig_briefly ();
  } else {
    process (session);
  }
}
