#include "diagnose/checks.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* What a stream asks for at least. */
#define WANTED_SOCKET_BYTES (8u << 20)
#define AMPLE_SOCKET_BYTES (64u << 20)

static char *
quote (const char *word)
{
  return word[strspn (word, G_CSET_a_2_z G_CSET_DIGITS "._-")] == '\0' ? g_strdup (word)
                                                                       : g_shell_quote (word);
}

void
gg_prescribe_cure (GgFindings *findings, GgCure cure, const char *interface, gsize number)
{
  static const char *const commands[] = {
      [GG_CURE_USB_TREE] = "lsusb -t",
      [GG_CURE_PCIE_SLOTS] = "sudo dmidecode -t slot",
      [GG_CURE_WATCHDOG] = "sudo systemctl isolate multi-user.target",
      [GG_CURE_NO_TOOLKIT] = "sudo apt install cuda-toolkit && rm -r build && ./quickstart",
      [GG_CURE_NO_DRIVER] = "sudo apt install nvidia-driver",
      [GG_CURE_OLD_DRIVER] = "sudo apt install cuda-drivers",
      [GG_CURE_OLD_ARAVIS] =
          ("git clone -b 0.8.36 https://github.com/AravisProject/aravis && meson setup "
           "aravis/build aravis && sudo meson install -C aravis/build && sudo ldconfig")};
  g_autofree char *name = interface != NULL ? quote (interface) : NULL;

  if (cure == GG_CURE_MTU)
    gg_findings_prescribe (findings, "sudo ip link set %s mtu %zu", name, number);
  else if (cure == GG_CURE_LINK_SPEED)
    gg_findings_prescribe (findings, "sudo ethtool -s %s autoneg on", name);
  else if (cure == GG_CURE_RECEIVE_RING)
    gg_findings_prescribe (findings, "sudo ethtool -G %s rx 4096", name);
  else if (cure == GG_CURE_FIREWALL)
    gg_findings_prescribe (findings, "sudo iptables -I INPUT -i %s -p udp -j ACCEPT", name);
  else if (cure == GG_CURE_SOCKET_LIMIT)
    gg_findings_prescribe (findings, "sudo sysctl -w net.core.rmem_max=%zu",
                           MAX (number, AMPLE_SOCKET_BYTES));
  else
    gg_findings_prescribe (findings, "%s", commands[cure]);
}

/* The limit is found by asking for too much, as a network namespace may not show the setting. */
void
gg_check_sockets (GgFindings *findings)
{
  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), size = G_MAXINT / 2;
  socklen_t length = sizeof size;

  setsockopt (fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
  getsockopt (fd, SOL_SOCKET, SO_RCVBUF, &size, &length);
  close (fd);

  gboolean is_small = (guint) size / 2 < WANTED_SOCKET_BYTES;
  gg_findings_add (findings, is_small ? GG_FINDING_ADVICE : GG_FINDING_OK, "socket",
                   "net.core.rmem_max lets a socket hold %d KiB%s", size / 2 >> 10,
                   is_small ? ", which a GigE camera can overrun when the host is busy" : "");
  gg_prescribe_cure (findings, GG_CURE_SOCKET_LIMIT, NULL, 0);
}

static double
read_filter (const char *name)
{
  return gg_read_kernel_number ("/proc/sys/net/ipv4/conf/%s/rp_filter", name);
}

void
gg_check_interface_settings (GgFindings *findings, const char *interface)
{
  /* The larger of the two values counts, and 2 is the loose mode. */
  double all = read_filter ("all"), own = read_filter (interface);
  gboolean is_strict = MAX (all, own) == 1;
  g_autofree char *name = quote (interface);

  gg_findings_add (
      findings, is_strict ? GG_FINDING_ADVICE : GG_FINDING_OK, "filter", "%s %s", interface,
      is_strict ? "filters by reverse path, which hides cameras that have another subnet's address"
                : "has no strict reverse-path filter");
  gg_findings_prescribe (findings, "sudo sysctl -w net/ipv4/conf/%s/rp_filter=2", name);
}
