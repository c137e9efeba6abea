#include "support/trios.h"

Trio
new_trio (GgMatch match)
{
  Trio trio = {{new_line (""), new_line (""), new_line ("")}, NULL};

  trio.rig =
      gg_rig_new ((GgStream *[]){trio.lines[0].stream, trio.lines[1].stream, trio.lines[2].stream},
                  N_IN_TRIO, NULL);
  gg_rig_set_match (trio.rig, match);
  gg_rig_set_tolerance_us (trio.rig, 2000);
  gg_rig_set_wait_us (trio.rig, PATIENCE_US);
  return trio;
}

void
clear_trio (Trio *trio)
{
  g_clear_pointer (&trio->rig, gg_rig_unref);
  for (int i = 0; i < N_IN_TRIO; i++)
    clear_line (&trio->lines[i]);
}

void
expose_one (Trio *trio, guint index, guint64 time_ms, guint64 trigger)
{
  GgFeed *feed = trio->lines[index].feed;
  GgFeedBuffer *buffer = gg_feed_take_buffer (feed, PATIENCE_US, &test_error);

  OK (buffer);
  gg_feed_buffer_set_timestamp_ns (buffer, time_ms * MS);
  gg_feed_buffer_set_trigger_number (buffer, trigger);
  OK (gg_feed_submit (feed, buffer, &test_error));
}

void
expose (Trio *trio, const char *cameras, guint64 time_ms)
{
  for (; *cameras != '\0'; cameras++)
    expose_one (trio, (guint) (*cameras - '0'), time_ms + (guint64) (*cameras - '0'), 0);
}
