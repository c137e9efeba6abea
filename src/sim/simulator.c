/* The simulator's sockets and thread. */
#include "sim/simulator.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/flag.h"
#include "base/lock.h"
#include "image/file.h"
#include "sim/control.h"
#include "sim/settings.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

struct GgSimulator {
  char *address;
  GThread *thread;
  int control_fd;

  GMutex lock;
  GgFlag nudge;
  gboolean is_quitting;
  int discovery_fd;
  GgModel *model;
  GgSender *sender;
  GgControl *control;
};

/* Returns -1 and leaves errno set on failure. Only broadcasts are shared with other sockets. */
static int
bind_udp (guint32 address, guint16 port)
{
  struct sockaddr_in place = {
      .sin_family = AF_INET, .sin_port = g_htons (port), .sin_addr = {g_htonl (address)}};
  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), share = address == INADDR_BROADCAST;

  if (fd >= 0 && (setsockopt (fd, SOL_SOCKET, SO_REUSEADDR, &share, sizeof share) != 0 ||
                  bind (fd, (struct sockaddr *) &place, sizeof place) != 0)) {
    int cause = errno;
    close (fd);
    errno = cause;
    return -1;
  }
  return fd;
}

static int
bind_control (const char *ipv4, guint32 *address, GError **error)
{
  struct in_addr parsed = {0};
  int fd = -1;

  if (ipv4 != NULL && (inet_pton (AF_INET, ipv4, &parsed) != 1 || parsed.s_addr == INADDR_ANY ||
                       g_ntohl (parsed.s_addr) >> 28 >= 14)) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "\"%s\" is not one host's IPv4 address, such as 127.0.0.2", ipv4);
    return -1;
  }
  for (int attempt = 0; fd < 0 && attempt < (ipv4 != NULL ? 1 : 32); attempt++) {
    *address = ipv4 != NULL ? g_ntohl (parsed.s_addr)
                            : 127u << 24 | (guint32) g_random_int_range (0x10000, 0xFF0000) | 1;
    fd = bind_udp (*address, GG_CONTROL_PORT);
  }
  if (fd < 0)
    gg_set_error (error, errno == EADDRINUSE ? GG_ERROR_BUSY : GG_ERROR_IO,
                  "The simulator cannot listen on %s port %d: %s; it needs a free address of this "
                  "host, on an interface that is up",
                  ipv4 != NULL ? ipv4 : "loopback", GG_CONTROL_PORT, g_strerror (errno));
  return fd;
}

static void
serve (GgSimulator *simulator, int fd)
{
  guint8 request[GG_CONTROL_PACKET_BYTES], answer[GG_CONTROL_PACKET_BYTES];
  struct sockaddr_in peer = {0};
  socklen_t length = sizeof peer;
  gssize size =
      recvfrom (fd, request, sizeof request, MSG_DONTWAIT, (struct sockaddr *) &peer, &length);

  if (size < 0 || gg_now_ns () < simulator->model->outage_end_ns ||
      (fd != simulator->control_fd && !gg_control_is_discovery (request, (gsize) size)))
    return;
  gsize answer_size = gg_control_handle (simulator->control, &peer, request, (gsize) size, answer);
  if (answer_size > 0)
    sendto (simulator->control_fd, answer, answer_size, MSG_DONTWAIT, (struct sockaddr *) &peer,
            length);
}

static gpointer
run (gpointer data)
{
  GgSimulator *simulator = data;

  g_mutex_lock (&simulator->lock);
  while (!simulator->is_quitting) {
    struct pollfd fds[] = {{simulator->control_fd, POLLIN, 0},
                           {simulator->discovery_fd, POLLIN, 0},
                           {simulator->nudge.fd, POLLIN, 0}};
    gint64 expiry_ns = gg_control_supervise (simulator->control);
    gint64 due_ns = gg_now_ns () < simulator->model->outage_end_ns
                        ? simulator->model->outage_end_ns
                        : gg_sender_work (simulator->sender);
    gint64 wait_ns = MIN (expiry_ns, due_ns) - gg_now_ns ();
    wait_ns = CLAMP (wait_ns, 0, 3600 * GG_NS_PER_SECOND);
    struct timespec timeout = {wait_ns / GG_NS_PER_SECOND, wait_ns % GG_NS_PER_SECOND};

    g_mutex_unlock (&simulator->lock);
    ppoll (fds, G_N_ELEMENTS (fds), &timeout, NULL);
    g_mutex_lock (&simulator->lock);

    gg_flag_set (&simulator->nudge, FALSE);
    for (int i = 0; i < 2; i++)
      if (fds[i].revents != 0)
        serve (simulator, fds[i].fd);
  }
  g_mutex_unlock (&simulator->lock);
  return NULL;
}

GgSimulator *
gg_simulator_new_with_serial (const char *ipv4, const char *image_path, const char *serial,
                              GError **error)
{
  g_autoptr (GgPicture) picture = NULL;
  guint32 address = 0;

  if (image_path != NULL && (picture = gg_file_read (image_path, error)) == NULL)
    return NULL;
  int control_fd = bind_control (ipv4, &address, error);
  if (control_fd < 0)
    return NULL;
  int stream_fd = bind_udp (address, 0);
  if (stream_fd < 0) {
    gg_set_error (error, GG_ERROR_IO, "The simulator cannot open its stream channel: %s",
                  g_strerror (errno));
    close (control_fd);
    return NULL;
  }

  GgSimulator *simulator = g_new0 (GgSimulator, 1);
  g_autofree char *own_serial = g_strdup_printf ("SIM%08X", address);
  simulator->address = g_strdup_printf ("gige:%u.%u.%u.%u", address >> 24, address >> 16 & 255,
                                        address >> 8 & 255, address & 255);
  simulator->control_fd = control_fd;
  simulator->discovery_fd = -1;
  simulator->model = gg_model_new (g_steal_pointer (&picture), serial ? serial : own_serial, TRUE);
  simulator->sender = gg_sender_new (simulator->model, stream_fd);
  simulator->control = gg_control_new (simulator->model, simulator->sender, address);
  g_mutex_init (&simulator->lock);
  gg_flag_init (&simulator->nudge);
  simulator->thread = g_thread_new ("gg-simulator", run, simulator);
  return simulator;
}

GgSimulator *
gg_simulator_new (const char *ipv4, const char *image_path, GError **error)
{
  return gg_simulator_new_with_serial (ipv4, image_path, NULL, error);
}

void
gg_simulator_free (GgSimulator *simulator)
{
  g_return_if_fail (simulator != NULL);
  g_mutex_lock (&simulator->lock);
  simulator->is_quitting = TRUE;
  gg_flag_set (&simulator->nudge, TRUE);
  g_mutex_unlock (&simulator->lock);
  g_thread_join (simulator->thread);

  gg_control_free (simulator->control);
  gg_sender_free (simulator->sender);
  gg_model_free (simulator->model);
  if (simulator->discovery_fd >= 0)
    close (simulator->discovery_fd);
  close (simulator->control_fd);
  gg_flag_clear (&simulator->nudge);
  g_mutex_clear (&simulator->lock);
  g_free (simulator->address);
  g_free (simulator);
}

const char *
gg_simulator_get_address (GgSimulator *simulator)
{
  g_return_val_if_fail (simulator != NULL, NULL);
  return simulator->address;
}

gboolean
gg_simulator_make_discoverable (GgSimulator *simulator, GError **error)
{
  g_return_val_if_fail (simulator != NULL, FALSE);
  GG_HOLD (&simulator->lock);

  if (simulator->discovery_fd < 0)
    simulator->discovery_fd = bind_udp (INADDR_BROADCAST, GG_CONTROL_PORT);
  if (simulator->discovery_fd < 0)
    return gg_fail (error, GG_ERROR_IO, "The simulator cannot listen for discovery: %s",
                    g_strerror (errno));
  gg_flag_set (&simulator->nudge, TRUE);
  return TRUE;
}

gboolean
gg_simulator_set (GgSimulator *simulator, const char *feature, const char *value, GError **error)
{
  g_return_val_if_fail (simulator != NULL && feature != NULL, FALSE);
  GG_HOLD (&simulator->lock);

  gg_flag_set (&simulator->nudge, TRUE);
  return gg_model_set_text (simulator->model, feature, value, error);
}

gboolean
gg_simulator_execute (GgSimulator *simulator, const char *command, GError **error)
{
  return gg_simulator_set (simulator, command, NULL, error);
}

char *
gg_simulator_get (GgSimulator *simulator, const char *feature, GError **error)
{
  g_return_val_if_fail (simulator != NULL && feature != NULL, NULL);
  GG_HOLD (&simulator->lock);
  return gg_model_get_text (simulator->model, feature, error);
}

gboolean
gg_simulator_get_kind (GgSimulator *simulator, const char *feature, GgFeatureKind *kind,
                       GError **error)
{
  g_return_val_if_fail (simulator != NULL && feature != NULL && kind != NULL, FALSE);
  return gg_model_get_kind (feature, kind, error);
}
