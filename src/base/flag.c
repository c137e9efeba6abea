#include "base/flag.h"

#include <sys/eventfd.h>
#include <unistd.h>

void
gg_flag_init (GgFlag *flag)
{
  *flag = (GgFlag){.fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK)};
}

void
gg_flag_clear (GgFlag *flag)
{
  if (flag->fd >= 0)
    close (flag->fd);
}

void
gg_flag_set (GgFlag *flag, gboolean raised)
{
  eventfd_t ignored = 0;

  if (raised == flag->raised)
    return;
  flag->raised = raised;
  if (raised)
    eventfd_write (flag->fd, 1);
  else
    eventfd_read (flag->fd, &ignored);
}
