#pragma once

#include <glib.h>
#include <netinet/in.h>

static inline struct sockaddr_in
gg_make_place (guint32 address, guint16 port)
{
  return (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = g_htons (port), .sin_addr = {g_htonl (address)}};
}
