#include "support/namespace.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

static void
write_setting (const char *path, const char *text)
{
  int fd = open (path, O_WRONLY | O_CLOEXEC);

  if (fd >= 0 && write (fd, text, strlen (text)) < 0)
    g_printerr ("Cannot write %s\n", path);
  if (fd >= 0)
    close (fd);
}

/* As root of the new user namespace, programs that a test runs keep its privileges. */
static void
become_root (uid_t user, gid_t group)
{
  g_autofree char *users = g_strdup_printf ("0 %u 1", user),
                  *groups = g_strdup_printf ("0 %u 1", group);

  write_setting ("/proc/self/uid_map", users);
  write_setting ("/proc/self/setgroups", "deny");
  write_setting ("/proc/self/gid_map", groups);
}

gboolean
enter_own_network (void)
{
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
  uid_t user = getuid ();
  gid_t group = getgid ();

  if (unshare (CLONE_NEWNET) != 0) {
    if (unshare (CLONE_NEWUSER | CLONE_NEWNET) != 0)
      return FALSE;
    become_root (user, group);
  }

  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  ioctl (fd, SIOCSIFFLAGS, &loopback);
  close (fd);
  return TRUE;
}
