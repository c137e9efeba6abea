/* The host's checks, on this host and on made-up files of the kernel's. */
#include "diagnose/checks.h"
#include "diagnose/findings.h"
#include "support/harness.h"

/* Returns its remedy. */
static const char *
require_finding (GgFindings *findings, GgFindingLevel level, const char *text)
{
  for (guint i = 0; i < gg_findings_get_count (findings); i++)
    if (gg_findings_get_level (findings, i) == level &&
        strstr (gg_findings_get_text (findings, i), text) != NULL)
      return gg_findings_get_remedy (findings, i);
  ck_abort_msg ("No finding of level %d says \"%s\"", level, text);
}

/* `files` is "name=text name=text ...". */
static void
make_files (const char *folder, const char *files)
{
  g_auto (GStrv) pairs = g_strsplit (files, " ", 0);

  g_mkdir_with_parents (scratch_path (folder), 0700);
  for (char **pair = pairs; *pair != NULL; pair++) {
    g_auto (GStrv) parts = g_strsplit (*pair, "=", 2);
    g_autofree char *name = g_build_filename (folder, parts[0], NULL),
                    *line = g_strconcat (parts[1], "\n", NULL);
    write_scratch (name, line, -1);
  }
}

START_TEST (this_host_is_described_without_a_warning)
{
  g_autoptr (GgFindings) findings = gg_findings_new_for_host ();

  for (guint i = 0; i < gg_findings_get_count (findings); i++)
    REQUIRE (gg_findings_get_level (findings, i) != GG_FINDING_WARNING, "%s",
             gg_findings_get_text (findings, i));
  require_finding (findings, GG_FINDING_OK, "Aravis 0.");
  if (test_backend_is ("cuda")) {
    require_finding (findings, GG_FINDING_OK, "The driver supports CUDA");
    require_finding (findings, GG_FINDING_OK, "GB/s from pinned memory");
  }
}
END_TEST

START_TEST (a_narrow_slot_is_noticed)
{
  g_autoptr (GgFindings) findings = gg_findings_new ();

  make_files ("sys/bus/pci/devices/a",
              "current_link_speed=8.0 max_link_speed=32.0 current_link_width=4 max_link_width=16");
  make_files ("sys/bus/pci/devices/b",
              "current_link_speed=16.0 max_link_speed=16.0 current_link_width=8 max_link_width=8");
  make_files ("sys/bus/pci/devices/c", "current_link_speed=Unknown");
  for (char id[] = "a"; id[0] <= 'c'; id[0]++)
    gg_check_pcie (findings, scratch_path (""), id);
  ck_assert_ptr_nonnull (
      require_finding (findings, GG_FINDING_ADVICE, "PCIe 3 x4, and the GPU can do 5 x16"));
  ck_assert_ptr_null (require_finding (findings, GG_FINDING_OK, "PCIe 4 x8"));
  require_finding (findings, GG_FINDING_OK, "does not tell");
}
END_TEST

START_TEST (usb_cameras_that_are_locked_slow_or_short_of_memory_are_named)
{
  g_autoptr (GgFindings) findings = gg_findings_new ();
  const char *control = "bInterfaceClass=ef bInterfaceSubClass=05 bInterfaceProtocol=00";

  make_files ("sys/module/usbcore/parameters", "usbfs_memory_mb=4");
  make_files ("sys/bus/usb/devices/1-1",
              "busnum=1 devnum=7 idVendor=2676';rm product=Slow\033[2J speed=480");
  make_files ("sys/bus/usb/devices/1-1:1.0", control);
  make_files ("sys/bus/usb/devices/2-1", "busnum=2 devnum=3 idVendor=1e10 product=Good speed=5000");
  make_files ("sys/bus/usb/devices/2-1:1.0", control);
  make_files ("sys/bus/usb/devices/2-2:1.0", "bInterfaceClass=03");
  make_files ("dev/bus/usb/002", "003=x");
  gg_check_usb (findings, scratch_path (""));

  ck_assert_uint_eq (gg_findings_get_count (findings), 4);
  ck_assert_ptr_nonnull (strstr (require_finding (findings, GG_FINDING_WARNING, "may not open"),
                                 "{idVendor}==\"2676\","));
  require_finding (findings, GG_FINDING_WARNING, "Slow?[2J runs at 480 Mb/s");
  require_finding (findings, GG_FINDING_OK, "Good: this user may open");
  require_finding (findings, GG_FINDING_WARNING, "usbfs_memory_mb is 4, for 2");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, this_host_is_described_without_a_warning, a_narrow_slot_is_noticed,
           usb_cameras_that_are_locked_slow_or_short_of_memory_are_named)
