/* Preloaded into Wine's server, to bind UDP sockets as Windows does. */
#undef _GNU_SOURCE
#include <ifaddrs.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GVCP_PORT 3956

/* Asked for an address such as 127.0.0.2, Wine 8 binds to all, so that only one simulator could
 * run. It does as it is asked if it cannot list the interfaces. */
int
getifaddrs (struct ifaddrs **ifap)
{
  *ifap = NULL;
  return -1;
}

static int
is_taken (in_addr_t address)
{
  FILE *sockets = fopen ("/proc/net/udp", "re");
  char wanted[32], line[256];
  int is_found = 0;

  (void) snprintf (wanted, sizeof wanted, ": %08X:%04X ", address, GVCP_PORT);
  while (sockets != NULL && !is_found && fgets (line, sizeof line, sockets) != NULL)
    is_found = strstr (line, wanted) != NULL;
  if (sockets != NULL)
    (void) fclose (sockets);
  return is_found;
}

/* On Windows, a socket without an address can share its port with those that have one. */
int
bind (int fd, const struct sockaddr *addr, socklen_t len)
{
  const struct sockaddr_in *place = (const struct sockaddr_in *) addr;

  if (addr->sa_family == AF_INET && place->sin_port == htons (GVCP_PORT) &&
      (place->sin_addr.s_addr == INADDR_ANY || !is_taken (place->sin_addr.s_addr)))
    setsockopt (fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof (int));
  return (int) syscall (SYS_bind, fd, addr, len);
}
