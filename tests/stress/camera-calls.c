#include "stress/world.h"

static guint
pick_camera (void)
{
  guint index = below (N_SOURCES - 2);
  return index < FEED ? index : index + 2;
}

static char **
pick_setting (void)
{
  return g_strsplit (ONE_OF ("Width=64", "Width=128", "Height=32", "Height=64", "OffsetX=16",
                             "PixelFormat=Mono8", "PixelFormat=Mono8", "PixelFormat=BayerRG12p",
                             "ChunkModeActive=0", "ChunkModeActive=1", "ExposureTime=3000",
                             "Width=-1", "Wdith=64"),
                     "=", 2);
}

static void
describe (GgCamera *camera)
{
  GStrv names = NULL;
  g_autoptr (GgFeature) feature = NULL;
  double least = 0, most = 0, step = 0;
  GError *error = NULL;

  if (TRY (names = gg_camera_list_features (camera, &error)) &&
      TRY (feature =
               gg_camera_describe_feature (camera, names[below (g_strv_length (names))], &error)))
    g_assert_true (g_strv_contains ((const char *const *) names, gg_feature_get_name (feature)));
  gg_free_strings (names);
  if (feature == NULL)
    return;
  g_assert_true (gg_feature_get_category (feature) && gg_feature_get_unit (feature) &&
                 gg_feature_get_description (feature) && gg_feature_get_choices (feature));
  g_assert_true (gg_feature_get_kind (feature) != GG_FEATURE_COMMAND ||
                 gg_feature_get_value (feature) == NULL);
  gg_feature_get_range (feature, &least, &most, &step);
  gg_feature_is_writable (feature);
}

static void
use_typed_forms (GgCamera *camera)
{
  gint64 integer = 0;
  double real = 0;
  gboolean flag = FALSE;
  GError *error = NULL;

  if (TRY (gg_camera_get_integer (camera, "Height", &integer, &error)))
    TRY (gg_camera_set_integer (camera, "Height", integer, &error));
  if (TRY (gg_camera_get_float (camera, "Gain", &real, &error)))
    TRY (gg_camera_set_float (camera, "Gain", real, &error));
  if (TRY (gg_camera_get_boolean (camera, "ReverseX", &flag, &error)))
    TRY (gg_camera_set_boolean (camera, "ReverseX", flag, &error));
}

static void
use_twin (GgCamera *camera, const char *path)
{
  g_autoptr (GgSimulator) twin = NULL;
  g_autoptr (GgSource) source = NULL;
  GError *error = NULL;

  if (TRY (gg_camera_save_twin (camera, path, &error)) &&
      TRY (twin = gg_simulator_new_twin (NULL, path, NULL, &error)) &&
      TRY (source = gg_source_open_read_only (gg_simulator_get_address (twin), &error)))
    describe (gg_source_get_camera (source));
}

void
use_camera (void)
{
  GgCamera *camera = gg_source_get_camera (world.sources[pick_camera ()]);
  g_auto (GStrv) setting = pick_setting ();
  g_autofree char *text = NULL;
  const char *path = new_path ();
  guint choice = below (40);
  GError *error = NULL;

  if (choice < 12) {
    TRY (gg_camera_set (camera, setting[0], setting[1], &error));
  } else if (choice < 16) {
    TRY (text = gg_camera_get (camera, setting[0], &error));
  } else if (choice < 19) {
    use_typed_forms (camera);
  } else if (choice < 22) {
    describe (camera);
  } else if (choice < 24) {
    TRY (gg_camera_execute (camera, ONE_OF ("TimestampLatch", "Width"), &error));
  } else if (choice < 25) {
    TRY (gg_camera_set_trigger (camera, "Software", "RisingEdge", below (100), 1, &error));
    TRY (text = gg_camera_dup_trigger_source (camera, &error));
  } else if (choice < 28) {
    TRY (gg_camera_set_trigger_source (camera, ONE_OF (NULL, NULL, "Software"), &error));
  } else if (choice < 34) {
    TRY (gg_camera_trigger (camera, &error));
  } else if (choice < 36) {
    TRY (gg_camera_set_ptp (camera, (gboolean) below (2), &error));
    TRY (text = gg_camera_dup_ptp_state (camera, &error));
  } else if (choice < 39) {
    gg_camera_set_reconnect (camera, below (8) > 0);
    gg_camera_set_packet_ring (camera, below (8) == 0);
    g_assert_cmpint (gg_camera_get_buffers (camera), ==, GG_BUFFERS_ANNOUNCED);
    gg_camera_set_packet_merging (camera, (gboolean) below (2));
    TRY (gg_camera_set_receiver (camera, gg_camera_get_receiver (camera) == GG_RECEIVER_ARAVIS,
                                 &error));
  } else if (below (4) == 0) {
    use_twin (camera, path);
  } else if (TRY (gg_camera_save_features (camera, path, &error))) {
    TRY (gg_camera_load_features (camera, path, below (2), &error));
  }
}

static gboolean
finish_get (GAsyncResult *result, GError **error)
{
  char *value = gg_camera_get_finish (result, error);
  gboolean ok = value != NULL;

  gg_free (value);
  return ok;
}

static gboolean
finish_trigger (GAsyncResult *result, GError **error)
{
  return gg_camera_trigger_finish (result, error) > 0;
}

static gboolean (*finishers[]) (GAsyncResult *, GError **) = {
    gg_camera_set_finish,           finish_get,
    gg_camera_execute_finish,       finish_trigger,
    gg_camera_save_features_finish, gg_camera_load_features_finish};

static void
on_done (GObject *object G_GNUC_UNUSED, GAsyncResult *result, gpointer finisher)
{
  g_autoptr (GError) error = NULL;
  gboolean ok = (*(gboolean (**) (GAsyncResult *, GError **)) finisher) (result, &error);

  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    TRY (ok);
  g_atomic_int_add (&world.n_awaited, -1);
}

void
use_camera_later (void)
{
  GgCamera *camera = gg_source_get_camera (world.sources[pick_camera ()]);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_auto (GStrv) setting = pick_setting ();
  guint kind = below (below (4) > 0 ? 4 : G_N_ELEMENTS (finishers));
  gpointer finisher = &finishers[kind];

  g_atomic_int_inc (&world.n_awaited);
  if (kind == 0)
    gg_camera_set_async (camera, setting[0], setting[1], cancellable, on_done, finisher);
  else if (kind == 1)
    gg_camera_get_async (camera, setting[0], cancellable, on_done, finisher);
  else if (kind == 2)
    gg_camera_execute_async (camera, "TimestampLatch", cancellable, on_done, finisher);
  else if (kind == 3)
    gg_camera_trigger_async (camera, cancellable, on_done, finisher);
  else if (kind == 4)
    gg_camera_save_features_async (camera, new_path (), cancellable, on_done, finisher);
  else
    gg_camera_load_features_async (camera, new_path (), 0, cancellable, on_done, finisher);
  if (below (3) == 0)
    g_cancellable_cancel (cancellable);
}

/* A power cycle is rare, as every call on that camera then waits for its time-outs. */
void
inject_fault (void)
{
  GgSimulator *simulator = world.simulators[pick_camera ()];
  const char *ratio =
      ONE_OF ("SimLossRatio", "SimReorderRatio", "SimDuplicateRatio", "SimFrameLossRatio",
              "SimTruncateRatio", "SimLateFrameRatio", "SimLatePacketRatio");
  g_autofree char *text = NULL;
  guint choice = below (100);
  GError *error = NULL;

  if (choice < 80) {
    g_assert_true (gg_simulator_set (simulator, ratio, ONE_OF ("0", "0", "0.05"), NULL));
  } else if (choice < 90) {
    TRY (text = gg_simulator_get (simulator, "SimFramesSent", &error));
    TRY (gg_simulator_get_kind (simulator, ratio, &(GgFeatureKind){0}, &error));
    TRY (gg_simulator_make_discoverable (simulator, &error));
  } else {
    TRY (gg_simulator_set (simulator, "SimOutageTime", "100", &error));
    TRY (gg_simulator_execute (
        simulator, choice < 99 ? ONE_OF ("SimResetIds", "SimStall", "SimTakeOver") : "DeviceReset",
        &error));
  }
}
