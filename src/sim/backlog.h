/* Asking Linux how full a UDP socket of this network namespace is. It takes no privilege.
 *
 * No pace is slow enough for a receiver that shares its CPUs with the sender and can be kept from
 * running at any moment. This lets the simulator pause, as Ethernet flow control would. */
#pragma once

#include <glib.h>
#include <netinet/in.h>

/* A descriptor for the questions, or -1. */
int gg_backlog_open (void);

/* The bytes that the receiver's socket can still take, as the kernel counts them; G_MAXINT if it
 * is elsewhere or the kernel will not say. */
int gg_backlog_get_room (int fd, const struct sockaddr_in *sender,
                         const struct sockaddr_in *receiver);
