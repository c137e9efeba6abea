/* What vendors' descriptions and cameras do that the simulator's own does not, each on its own. */
#include "support/descriptions.h"

#include <arv.h>

static void
saves_and_loads (GgCamera *camera, const char *before, const char *between)
{
  set_features (camera, before);
  OK (gg_camera_save_features (camera, scratch_path ("saved.pfs"), &test_error));
  set_features (camera, between);
  OK (gg_camera_load_features (camera, scratch_path ("saved.pfs"), GG_LOAD_DEFAULT, &test_error));
}

START_TEST (an_integer_without_an_increment_steps_by_one)
{
  g_auto (Bench) bench =
      open_description ("<Integer Name='GevSCPD'><pValue>DelayReg</pValue></Integer>" REGISTER (
                            "MaskedIntReg", "DelayReg", "0x20000", "<LSB>31</LSB><MSB>16</MSB>"),
                        "");
  g_autoptr (GgFeature) delay = gg_camera_describe_feature (bench.camera, "GevSCPD", NULL);
  double minimum = -1, maximum = 0, increment = 0;

  ck_assert (gg_feature_get_range (delay, &minimum, &maximum, &increment));
  ck_assert (minimum == 0 && maximum == 65535 && increment == 1);
  saves_and_loads (bench.camera, "GevSCPD=777", "GevSCPD=1");
  require_feature (bench.camera, "GevSCPD", "777");
}
END_TEST

START_TEST (saves_a_camera_that_marks_only_its_link)
{
  g_auto (Bench) bench =
      open_description (FEATURE ("Integer", "GevSCPD", "0x20000", "<Streamable>Yes</Streamable>")
                            FEATURE ("Integer", "GevPersistentIPAddress", "0x20004",
                                     "<Representation>IPV4Address</Representation>")
                                FEATURE ("Integer", "Sharpness", "0x20008", ""),
                        "");

  saves_and_loads (bench.camera, "Width=64 Sharpness=3",
                   "Width=128 Sharpness=4 GevPersistentIPAddress=5");
  require_feature (bench.camera, "Width", "64");
  require_feature (bench.camera, "Sharpness", "3");
  require_feature (bench.camera, "GevPersistentIPAddress", "0.0.0.5");
}
END_TEST

START_TEST (judges_presence_under_the_selection_in_use)
{
  g_auto (Bench) bench = open_description (
      "<Enumeration Name='LineSelector'>" ENTRY ("Line0", "0") ENTRY (
          "Line1", "1") "<pValue>ChoiceReg</pValue><pSelected>LineDelay</pSelected></Enumeration>"
                        "<Integer Name='ChoiceReg'><Value>0</Value></Integer>" FEATURE (
                            "Integer", "LineDelay", "0x20000",
                            "<pIsImplemented>ChoiceReg</pIsImplemented>"),
      "");

  FAILS (gg_camera_set (bench.camera, "LineDelay", "5", &test_error), GG_ERROR_NOT_FOUND,
         "LineDelay");
  saves_and_loads (bench.camera, "LineSelector=Line1 LineDelay=5 LineSelector=Line0",
                   "LineSelector=Line1 LineDelay=6");
  require_feature (bench.camera, "LineSelector", "Line0");
  set_features (bench.camera, "LineSelector=Line1");
  require_feature (bench.camera, "LineDelay", "5");
}
END_TEST

START_TEST (standard_names_reach_legacy_features)
{
  g_auto (Bench) bench = open_description (
      FLOAT_FEATURE ("ExposureTimeAbs", "0x20000", "")
          FLOAT_FEATURE ("AcquisitionFrameRateAbs", "0x20004", "")
              FEATURE ("Boolean", "AcquisitionFrameRateEnable", "0x20008", "")
                  FEATURE ("Integer", "GainRaw", "0x2000C", "<Min>0</Min><Max>500</Max>")
                      FEATURE ("Enumeration", "PtpMode", "0x20010",
                               ENTRY ("Off", "0") ENTRY ("Slave", "1") ENTRY ("Auto", "3"))
                          COMMAND ("GevTimestampControlLatch", "0x20014")
                              FEATURE ("Integer", "GevTimestampValue", "0x20018", ""),
      "");
  gboolean is_enabled = FALSE;

  set_features (
      bench.camera,
      "exposuretime=1250 AcquisitionFrameRate=12.5 Gain=40 PtpEnable=true TimestampLatch");
  require_feature (bench.camera, "ExposureTimeAbs", "1250");
  require_feature (bench.camera, "AcquisitionFrameRateAbs", "12.5");
  require_feature (bench.camera, "AcquisitionFrameRateEnable", "true");
  require_feature (bench.camera, "GainRaw", "40");
  require_feature (bench.camera, "PtpMode", "Auto");
  OK (gg_camera_get_boolean (bench.camera, "PtpEnable", &is_enabled, &test_error));
  ck_assert (is_enabled);
  OK (gg_camera_set_ptp (bench.camera, FALSE, &test_error));
  require_feature (bench.camera, "PtpMode", "Off");
}
END_TEST

START_TEST (a_cameras_own_name_wins)
{
  g_auto (Bench) bench = open_description (FLOAT_FEATURE ("ExposureTimeAbs", "0x20000", "")
                                               FLOAT_FEATURE ("ExposureTime", "0x20004", ""),
                                           "");

  set_features (bench.camera, "ExposureTimeAbs=100 ExposureTime=200");
  require_feature (bench.camera, "ExposureTimeAbs", "100");
  require_feature (bench.camera, "ExposureTime", "200");
}
END_TEST

START_TEST (takes_and_shows_addresses_as_people_write_them)
{
  g_auto (Bench) bench = open_description (
      FEATURE ("Integer", "Gateway", "0x20000",
               "<Representation>IPV4Address</Representation>") "<Integer "
                                                               "Name='Peer'><Value>0</"
                                                               "Value><Representation>MACAddress</"
                                                               "Representation></Integer>",
      "");
  gint64 value = 0;

  set_features (bench.camera, "Gateway=192.168.1.20 Peer=00:30:53:0A:1b:2c");
  require_feature (bench.camera, "Gateway", "192.168.1.20");
  require_feature (bench.camera, "Peer", "00:30:53:0a:1b:2c");
  OK (gg_camera_get_integer (bench.camera, "Gateway", &value, &test_error));
  ck_assert_int_eq (value, 3232235796);
  FAILS (gg_camera_set (bench.camera, "Gateway", "192.168.1.256", &test_error), GG_ERROR_INVALID,
         "Gateway");
}
END_TEST

/* A GLib critical would end the test. */
START_TEST (works_with_a_boolean_lock_and_an_empty_register)
{
  g_auto (Bench) bench = open_description (
      FEATURE (
          "Boolean", "TLParamsLocked", "0x20000",
          "") "<Register "
              "Name='Empty'><Address>0x20004</Address><Length>0</Length><AccessMode>RW</AccessMode>"
              "<pPort>Device</pPort></Register>",
      "");
  g_autoptr (GgFeature) empty = gg_camera_describe_feature (bench.camera, "Empty", &test_error);

  OK (empty);
  OK (gg_stream_start (bench.stream, &test_error));
  require_feature (bench.camera, "TLParamsLocked", "true");
  saves_and_loads (bench.camera, "Width=64", "Width=32");
  gg_stream_stop (bench.stream);
  set_features (bench.camera, "Width=16");
  require_feature (bench.camera, "TLParamsLocked", "false");
}
END_TEST

START_TEST (trusts_the_name_of_a_format_over_its_code)
{
  static const char picture[] = "P6 1 1 255\n\310\144\62";
  g_autoptr (GString) file = g_string_new ("P6 64 48 255\n");
  const char *path = write_description (FEATURE ("Enumeration", "PixelFormat", "0x20000",
                                                 ENTRY ("BayerGR8", "0x01080009")
                                                     ENTRY ("BayerBG8", "0x01080001")));

  for (int i = 0; i < 64 * 48; i++)
    g_string_append (file, strchr (picture, '\n') + 1);
  GgSimulator *twin = gg_simulator_new_twin (
      NULL, path, write_scratch ("orange.ppm", file->str, (gssize) file->len), NULL);
  g_auto (Bench) bench = open_bench (twin, gg_simulator_get_address (twin), "output=raw");
  const struct {
    const char *name;
    guint8 first_row[2];
  } cases[] = {{"BayerGR8", {100, 200}}, {"BayerBG8", {50, 100}}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    OK (gg_camera_set (bench.camera, "PixelFormat", cases[i].name, &test_error));
    OK (gg_stream_start (bench.stream, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    gg_stream_stop (bench.stream);
    ck_assert_uint_eq (gg_frame_get_format (frame), gg_format_parse (cases[i].name, NULL));
    ck_assert_mem_eq (host_pixels (frame), cases[i].first_row, 2);
  }
}
END_TEST

START_TEST (a_denied_write_is_no_lost_camera)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING);
  OK (gg_stream_start (bench.stream, &test_error));
  inject (bench.simulator, "SimDenyWrites=1");
  FAILS (gg_camera_set (bench.camera, "Gain", "3", &test_error), GG_ERROR_INVALID, "Gain");
  inject (bench.simulator, "SimDenyWrites=0");
  catch_up (&bench);
  ck_assert_uint_eq (gg_stream_get_reconnect_count (bench.stream), 0);
  require_feature (bench.camera, "Gain", "0");
}
END_TEST

START_TEST (a_held_camera_is_busy_and_at_most_readable)
{
  g_auto (Bench) bench = new_bench ("");
  const char *address = gg_simulator_get_address (bench.simulator);

  set_features (bench.camera, "Width=64");
  FAILS (gg_source_open (address, &test_error), GG_ERROR_BUSY,
         "another program, or is still open in this one");
  g_autoptr (GgSource) onlooker = gg_source_open_read_only (address, &test_error);
  OK (onlooker);
  require_feature (gg_source_get_camera (onlooker), "Width", "64");
  FAILS (gg_camera_set (gg_source_get_camera (onlooker), "Width", "32", &test_error), GG_ERROR_BUSY,
         "");
  set_features (bench.camera, "Width=128");
  require_feature (gg_source_get_camera (onlooker), "Width", "128");
}
END_TEST

START_TEST (a_camera_in_exclusive_mode_is_busy)
{
  g_autoptr (GgSimulator) simulator = gg_simulator_new (NULL, NULL, NULL);
  const char *address = gg_simulator_get_address (simulator);
  g_autoptr (GInetAddress) host = g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4),
                           camera = g_inet_address_new_from_string (strchr (address, ':') + 1);
  g_autoptr (ArvDevice) holder = arv_gv_device_new (host, camera, NULL);

  ck_assert (arv_device_write_register (holder, 0xA00, 1, NULL));
  FAILS (gg_source_open (address, &test_error), GG_ERROR_BUSY, "another program");
  FAILS (gg_source_open_read_only (address, &test_error), GG_ERROR_BUSY, "another program");
}
END_TEST

START_TEST (takes_the_image_from_a_payload_of_chunks)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING "SimPayload=ImageChunk OffsetX=16");
  OK (gg_stream_start (bench.stream, &test_error));
  catch_up (&bench);
  ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_INCOMPLETE), 0);
}
END_TEST

START_TEST (waits_for_a_line_scan_frame_that_pauses)
{
  g_auto (Bench) bench = open_description (
      FEATURE ("Enumeration", "DeviceScanType", "0x20000", ENTRY ("Linescan", "1")), "");

  set_features (bench.camera, "Width=640 Height=100");
  inject (bench.simulator, "SimPattern=Counter SimPauseTime=700");
  OK (gg_stream_start (bench.stream, &test_error));
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  require_counter (host_pixels (frame), (gsize) 640 * 100, 1);
  ck_assert_uint_eq (count_all (bench.stream), 1);
}
END_TEST

START_TEST (loads_vimbas_settings)
{
  static const char settings[] =
      "<?xml version='1.0' encoding='UTF-8'?>\r\n<CameraSettings><TransportLayer>"
      "<Feature Name='GVSPDriver' Type='Enumeration'>Filter</Feature></TransportLayer>\r\n"
      "<RemoteDevice><Feature Name='Width' Type='Integer'>640</Feature>\r\n"
      "<SelectorGroup Name='GainSelector' Value='Red'><Feature Name='Gain' "
      "Value='1.5'/></SelectorGroup>"
      "<Feature Name='ReverseX' Type='Boolean'> True </Feature></RemoteDevice>"
      "<Stream><Feature Name='Width' Type='Integer'>8</Feature></Stream></CameraSettings>";
  g_auto (Bench) bench = new_bench ("");

  FAILS (gg_camera_load_features (bench.camera, write_scratch ("cut.xml", settings, 300), 0,
                                  &test_error),
         GG_ERROR_INVALID, "nothing was set");
  require_feature (bench.camera, "Width", "1280");
  OK (gg_camera_load_features (bench.camera, write_scratch ("vimba.xml", settings, -1), 0,
                               &test_error));
  require_feature (bench.camera, "Width", "640");
  require_feature (bench.camera, "GainSelector", "Red");
  require_feature (bench.camera, "Gain", "1.5");
  require_feature (bench.camera, "ReverseX", "true");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, an_integer_without_an_increment_steps_by_one,
           saves_a_camera_that_marks_only_its_link, judges_presence_under_the_selection_in_use,
           standard_names_reach_legacy_features, a_cameras_own_name_wins,
           takes_and_shows_addresses_as_people_write_them,
           works_with_a_boolean_lock_and_an_empty_register,
           trusts_the_name_of_a_format_over_its_code, a_denied_write_is_no_lost_camera,
           a_held_camera_is_busy_and_at_most_readable, a_camera_in_exclusive_mode_is_busy,
           takes_the_image_from_a_payload_of_chunks, waits_for_a_line_scan_frame_that_pauses,
           loads_vimbas_settings)
