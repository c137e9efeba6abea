/* Producers, the names of their devices, and their features. */
#include "support/grabbers.h"

#include "sim/features.h"

#include <glib/gstdio.h>

static GgSource *
open_place (const char *path, const char *rest)
{
  g_autofree char *address = g_strconcat ("gentl:", path, rest, NULL);
  return gg_source_open (address, &test_error);
}

static void
require_serial (GgSource *opened, const char *serial)
{
  g_autoptr (GgSource) source = opened;

  OK (source);
  require_feature (gg_source_get_camera (source), "DeviceSerialNumber", serial);
  g_clear_pointer (&source, gg_source_unref);
  gg_wait_for_cleanup ();
}

typedef enum {
  WHOLE,
  FOR_32_BITS,
  WITHOUT_A_FUNCTION
} Damage;

static const char *
copy_producer (const char *name, Damage damage)
{
  static const char function[] = "DSQueueBuffer";
  g_autofree char *bytes = NULL;
  gsize size = 0;

  OK (g_file_get_contents (TEST_PRODUCER, &bytes, &size, &test_error));
  /* A PE file's machine, or an ELF file's class. */
  if (damage == FOR_32_BITS && bytes[0] == 'M')
    *(guint16 *) (bytes + *(guint32 *) (bytes + 0x3C) + 4) = 0x14C;
  else if (damage == FOR_32_BITS)
    bytes[4] = 1;
  for (gsize at = 0; damage == WITHOUT_A_FUNCTION && at + sizeof function <= size; at++)
    if (memcmp (bytes + at, function, sizeof function) == 0)
      bytes[at + sizeof function - 2] = 's';
  return write_scratch (name, bytes, (gssize) size);
}

START_TEST (opens_the_first_or_a_named_device)
{
  reset_grabber ();
  require_serial (open_place (TEST_PRODUCER, ""), "CXP100");
  require_serial (open_place (TEST_PRODUCER, "#Link1"), "CXP101");
  require_serial (open_place (TEST_PRODUCER, "#board1/link1"), "CXP101");
  require_serial (open_place (TEST_PRODUCER, "#cxp101"), "CXP101");
  require_serial (open_place (copy_producer ("100%s #2 é.cti", WHOLE), "#Link1"), "CXP101");
  FAILS (open_place (TEST_PRODUCER, "#Link2"), GG_ERROR_NOT_FOUND, "use one of Link0, Link1");

  g_auto (Bench) bench G_GNUC_UNUSED = open_grabber ("Link0", "");
  FAILS (open_place (TEST_PRODUCER, "#Link0"), GG_ERROR_BUSY, "It is open already");
}
END_TEST

START_TEST (names_why_a_file_is_no_producer)
{
  FAILS (open_place (scratch_path ("absent.cti"), ""), GG_ERROR_NOT_FOUND, "No such file");
  FAILS (open_place ("", ""), GG_ERROR_NOT_FOUND, "Cannot open the GenTL producer");
  FAILS (open_place ("libm.so.6", ""), GG_ERROR_NOT_FOUND, "No such file");
  FAILS (open_place (scratch_path (""), ""), GG_ERROR_INVALID, "It is no file");
  FAILS (open_place (write_scratch ("text.cti", "Some text", -1), ""), GG_ERROR_INVALID,
         "text.cti: It cannot be loaded as a GenTL producer");
  FAILS (open_place (copy_producer ("old.cti", FOR_32_BITS), ""), GG_ERROR_INVALID, "32-bit");
  FAILS (open_place (copy_producer ("part.cti", WITHOUT_A_FUNCTION), ""), GG_ERROR_INVALID,
         "lacks the function DSQueueBuffer");
}
END_TEST

/* As when a download was broken off. */
START_TEST (refuses_a_producer_that_is_cut_short)
{
  g_autofree char *bytes = NULL;

  OK (g_file_get_contents (TEST_PRODUCER, &bytes, NULL, &test_error));
  FAILS (open_place (write_scratch ("cut.cti", bytes, 20000), ""), GG_ERROR_INVALID, "cut short");
}
END_TEST

START_TEST (lists_what_broken_producers_do_not_hide)
{
  g_autofree char *folders = g_strjoin (G_SEARCHPATH_SEPARATOR_S, "", "", scratch_path ("absent"),
                                        scratch_path ("found"), scratch_path ("found/"), NULL);

  g_mkdir (scratch_path ("found"), 0700);
  write_scratch ("found/a.cti", "Some text", -1);
  copy_producer ("found/b.cti", FOR_32_BITS);
  copy_producer ("found/c.CTI", WHOLE);
  copy_producer ("found/d.so", WHOLE);
  g_setenv ("GENICAM_GENTL64_PATH", folders, TRUE);

  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  ck_assert_uint_eq (gg_camera_list_get_count (list), 2);
  ck_assert_str_eq (gg_camera_list_get_info (list, 1, GG_CAMERA_INFO_SERIAL), "CXP101");
  ck_assert_str_eq (gg_camera_list_get_info (list, 1, GG_CAMERA_INFO_VENDOR), "gpugrab");
  for (GgCameraInfo info = GG_CAMERA_INFO_ID; info <= GG_CAMERA_INFO_ADDRESS; info++)
    require_serial (gg_source_open (gg_camera_list_get_info (list, 1, info), &test_error),
                    "CXP101");
  require_serial (gg_source_open ("CXP100", &test_error), "CXP100");
  FAILS (gg_change_camera_address ("CXP100", "10.0.0.2/24", 0, &test_error), GG_ERROR_NOT_FOUND,
         "CXP100");
  g_unsetenv ("GENICAM_GENTL64_PATH");
  FAILS (gg_source_open ("CXP100", &test_error), GG_ERROR_NOT_FOUND, "CXP100");
}
END_TEST

static GgSource *
open_with_url (const char *url)
{
  g_setenv ("GPUGRAB_TEST_CAMERA_URL", url, TRUE);
  GgSource *source = open_place (TEST_PRODUCER, "");
  g_unsetenv ("GPUGRAB_TEST_CAMERA_URL");
  return source;
}

START_TEST (takes_a_description_from_a_file_but_not_from_the_web)
{
  g_autofree char *xml = gg_sim_make_xml (FALSE);
  g_autofree char *url = g_filename_to_uri (write_scratch ("a camera.xml", xml, -1), NULL, NULL);

  reset_grabber ();
  require_serial (open_with_url (url), "CXP100");
  FAILS (open_with_url ("http://localhost/a.xml"), GG_ERROR_UNSUPPORTED, "neither in the device");
  FAILS (open_with_url ("local:a.xml;zz"), GG_ERROR_INVALID, "local:NAME;ADDRESS;SIZE");
  FAILS (open_with_url ("local:a.xml;0;FFFFFFFFFF"), GG_ERROR_LIMIT, "64 MiB");
  FAILS (open_with_url ("local:a.xml;FFFFFFF000;100"), GG_ERROR_CAMERA, "cannot be read");
  FAILS (open_with_url ("local:a.xml;0;100"), GG_ERROR_INVALID, "zero bytes");
}
END_TEST

START_TEST (reaches_the_modules_by_their_prefixes)
{
  g_auto (Bench) bench = new_grabber ("");

  require_feature (bench.camera, "System.GenTLVersionMajor", "1");
  require_feature (bench.camera, "interface.cxplinkcount", "4");
  require_feature (bench.camera, "Device.TestAlignment", "64");
  FAILS (gg_camera_get (bench.camera, "TestAlignment", &test_error), GG_ERROR_NOT_FOUND, "");
  FAILS (gg_camera_set (bench.camera, "Stream.BufferHandlingMode", "Oldest", &test_error),
         GG_ERROR_INVALID, "OldestFirst");

  /* The producer takes this only while its stream stands still. */
  OK (gg_stream_start (bench.stream, &test_error));
  set_features (bench.camera, "Stream.BufferHandlingMode=NewestOnly");
  require_feature (bench.camera, "Stream.StreamBufferHandlingMode", "NewestOnly");
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  require_intact (frame);
}
END_TEST

START_TEST (saves_and_loads_feature_files)
{
  g_auto (Bench) first = new_grabber ("Width=100 GainSelector=Red Gain=3"),
                 second = open_grabber ("Link1", "");
  const char *typed = write_scratch ("typed", "Height\t40\r\nInterface.CxpLinkCount\t2\r\n", -1);

  OK (gg_camera_save_features (first.camera, scratch_path ("saved"), &test_error));
  OK (gg_camera_load_features (second.camera, scratch_path ("saved"), 0, &test_error));
  require_feature (second.camera, "Width", "100");
  require_feature (second.camera, "Gain", "3");
  OK (gg_camera_load_features (second.camera, typed, 0, &test_error));
  require_feature (second.camera, "Interface.CxpLinkCount", "2");
}
END_TEST

/* The producer ends the process if the camera is written to. */
START_TEST (saves_a_twin_that_needs_no_producer)
{
  g_auto (Bench) bench = new_grabber ("Width=100");

  clear_bench (&bench);
  g_autoptr (GgSource) source = gg_source_open_read_only ("gentl:" TEST_PRODUCER, &test_error);
  OK (source);
  OK (gg_camera_save_twin (gg_source_get_camera (source), scratch_path ("twin"), &test_error));
  GgSimulator *twin = gg_simulator_new_twin (NULL, scratch_path ("twin"), NULL, &test_error);
  OK (twin);
  bench = open_bench (twin, gg_simulator_get_address (twin), "");
  require_feature (bench.camera, "Width", "100");
}
END_TEST

TEST_MAIN (NEEDS_ISOLATION, opens_the_first_or_a_named_device, names_why_a_file_is_no_producer,
           lists_what_broken_producers_do_not_hide,
           takes_a_description_from_a_file_but_not_from_the_web,
           reaches_the_modules_by_their_prefixes, saves_and_loads_feature_files,
           saves_a_twin_that_needs_no_producer, refuses_a_producer_that_is_cut_short)
