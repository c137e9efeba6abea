/* Two cameras take each part on one software trigger, and the stage of defects.cu looks at both
 * frames. It runs in the folder that has libdefects.so. Arguments: two cameras, or none for
 * simulated ones. */
#include "sample.h"

static GgStream *
open_stream (const char *address, GgPipeline *pipeline)
{
  g_autoptr (GgSource) source = gg_source_open (address, &error);

  check (source != NULL &&
         gg_camera_set_trigger_source (gg_source_get_camera (source), "Software", &error));
  return gg_stream_new (source, pipeline);
}

static guint32
get_defects (GgFrameSet *set, guint index)
{
  GgImage *image = gg_frame_get_image (gg_frame_set_get_frame (set, index), NULL);
  return *(const guint32 *) gg_image_get_stage_result (image, "count_defects", NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GgPipeline) pipeline =
      gg_pipeline_parse ("output=mono8 stage=./libdefects.so:count_defects", &error);
  check (pipeline != NULL);
  g_autoptr (GgStream) top = open_stream (argc > 2 ? argv[1] : "sim:top", pipeline);
  g_autoptr (GgStream) side = open_stream (argc > 2 ? argv[2] : "sim:side", pipeline);
  g_autoptr (GgRig) rig = gg_rig_new ((GgStream *[]){top, side}, 2, NULL);

  gg_rig_set_match (rig, GG_MATCH_TRIGGER);
  gg_rig_set_wait_us (rig, 5 * G_USEC_PER_SEC);
  check (gg_rig_start (rig, &error));
  for (int part = 1; part <= 5; part++) {
    guint64 number = gg_rig_trigger (rig, &error);
    g_autoptr (GgFrameSet) set =
        number > 0 ? gg_rig_pop_set (rig, 20 * G_USEC_PER_SEC, &error) : NULL;

    check (set != NULL && gg_frame_set_get_trigger_number (set) == number);
    if (gg_frame_set_is_complete (set))
      g_print ("Part %d: %u and %u defects\n", part, get_defects (set, 0), get_defects (set, 1));
    else
      g_print ("Part %d was not seen by both cameras\n", part);
  }
  check (gg_rig_get_counter (rig, GG_RIG_COMPLETE_SETS) > 0);
  return 0;
}
