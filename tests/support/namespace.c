#include "support/namespace.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* As root of the new user namespace, programs that a test runs keep its privileges. */
static void
become_root (uid_t outer)
{
  g_autofree char *map = g_strdup_printf ("0 %u 1", outer);
  int fd = open ("/proc/self/uid_map", O_WRONLY | O_CLOEXEC);

  if (fd >= 0 && write (fd, map, strlen (map)) < 0)
    g_printerr ("Cannot map the user to root\n");
  if (fd >= 0)
    close (fd);
}

gboolean
enter_own_network (void)
{
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
  uid_t outer = getuid ();

  if (unshare (CLONE_NEWNET) != 0) {
    if (unshare (CLONE_NEWUSER | CLONE_NEWNET) != 0)
      return FALSE;
    become_root (outer);
  }

  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  ioctl (fd, SIOCSIFFLAGS, &loopback);
  close (fd);
  return TRUE;
}
