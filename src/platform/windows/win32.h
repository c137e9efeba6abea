/* The Windows API, for the files in this folder. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <glib.h>
#include <winsock2.h>
#include <ws2tcpip.h>

/* Sets errno from GetLastError(), which also has Winsock's errors. Returns FALSE. */
gboolean gg_take_last_error (void);

static inline SOCKADDR_IN
gg_make_place (guint32 address, guint16 port)
{
  return (SOCKADDR_IN){
      .sin_family = AF_INET, .sin_port = g_htons (port), .sin_addr.s_addr = g_htonl (address)};
}
