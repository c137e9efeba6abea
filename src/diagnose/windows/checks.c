/* The cures are for PowerShell, run as administrator. */
#include "diagnose/checks.h"

#include "platform/windows/win32.h"

#undef interface

/* Windows counts the Ethernet header in a jumbo packet's size. */
#define ETHERNET_HEADER_BYTES 14

/* PowerShell takes typographic quotation marks for plain ones. */
static char *
quote (const char *word)
{
  GString *quoted = g_string_new ("'");

  for (; *word != '\0'; word = g_utf8_next_char (word)) {
    gunichar c = g_utf8_get_char (word);
    if (c == '\'' || (c >= 0x2018 && c <= 0x201B))
      g_string_append_unichar (quoted, c);
    g_string_append_unichar (quoted, c);
  }
  return g_string_free (g_string_append_c (quoted, '\''), FALSE);
}

static void
set_property (GgFindings *findings, const char *interface, const char *keyword, gsize value)
{
  g_autofree char *name = quote (interface);

  gg_findings_prescribe (
      findings, "Set-NetAdapterAdvancedProperty -Name %s -RegistryKeyword '*%s' -RegistryValue %zu",
      name, keyword, value);
}

/* The rule is for whatever program has loaded the library. */
static void
open_firewall (GgFindings *findings)
{
  g_autofree gunichar2 *wide = g_new0 (gunichar2, UNICODE_STRING_MAX_CHARS + 1);
  GetModuleFileNameW (NULL, wide, UNICODE_STRING_MAX_CHARS);
  g_autofree char *program = g_utf16_to_utf8 (wide, -1, NULL, NULL, NULL);
  g_autofree char *quoted = quote (program != NULL ? program : "");

  gg_findings_prescribe (
      findings,
      "New-NetFirewallRule -DisplayName gpugrab -Direction Inbound -Protocol UDP "
      "-Action Allow -Program %s",
      quoted);
}

void
gg_prescribe_cure (GgFindings *findings, GgCure cure, const char *interface, gsize number)
{
  if (cure == GG_CURE_MTU)
    set_property (findings, interface, "JumboPacket", number + ETHERNET_HEADER_BYTES);
  else if (cure == GG_CURE_LINK_SPEED)
    set_property (findings, interface, "SpeedDuplex", 0);
  else if (cure == GG_CURE_RECEIVE_RING)
    set_property (findings, interface, "ReceiveBuffers", 2048);
  else if (cure == GG_CURE_FIREWALL)
    open_firewall (findings);
  else if (cure == GG_CURE_USB_TREE)
    gg_findings_prescribe (findings, "Get-PnpDevice -PresentOnly -Class USB");
  else if (cure == GG_CURE_NO_DRIVER || cure == GG_CURE_OLD_DRIVER)
    gg_findings_prescribe (findings, "Start-Process https://www.nvidia.com/drivers");
  else if (cure == GG_CURE_OLD_ARAVIS)
    gg_findings_prescribe (findings, "pacman -S mingw-w64-ucrt-x86_64-aravis");
}

void
gg_check_sockets (GgFindings *findings)
{
  gg_findings_add (findings, GG_FINDING_ADVICE, "firewall",
                   "The Windows firewall drops a GigE camera's frames unless a rule lets the "
                   "program receive them");
  open_firewall (findings);
}

/* Adapters come with 256 or 512 buffers, and only their drivers know how many they have. */
void
gg_check_interface_settings (GgFindings *findings, const char *interface)
{
  gg_findings_add (findings, GG_FINDING_ADVICE, "buffers",
                   "%s drops packets in a burst unless it has many receive buffers", interface);
  gg_prescribe_cure (findings, GG_CURE_RECEIVE_RING, interface, 0);
}

void
gg_check_usb (GgFindings *findings, const char *root G_GNUC_UNUSED)
{
  gg_findings_add (findings, GG_FINDING_OK, "usb",
                   "A USB3 Vision camera opens as usb: with the WinUSB driver; with its vendor's "
                   "driver, open it through the vendor's GenTL producer");
}
