/* The simulator's sockets and thread. */
#include "simulator/simulator.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/text.h"
#include "image/file.h"
#include "platform/system.h"
#include "sim/control.h"
#include "sim/settings.h"
#include "twin/twin.h"

#include <errno.h>

/* Its own address, every host's, and its subnet's. It hears the last two only if discoverable. */
enum {
  OWN,
  ALL_HOSTS,
  SUBNET,
  N_SOCKETS
};

struct GgSimulator {
  GThread *thread;

  GMutex lock;
  GPtrArray *addresses; /* all that it has had, as callers may keep them; the present one last */
  GgFlag nudge;
  gboolean is_quitting;
  GgSocket sockets[N_SOCKETS];
  GgModel *model;
  GgTwin *twin; /* the model's, or NULL */
  GgSender *sender;
  GgControl control;
};

static GgSocket
open_control (guint32 address)
{
  return gg_udp_open ((GgEndpoint){address, GG_GVCP_PORT}, GG_UDP_BROADCASTS);
}

static GgSocket
open_stream_channel (guint32 address)
{
  return gg_udp_open ((GgEndpoint){address, 0}, GG_UDP_NEVER_FRAGMENTS);
}

static GgSocket
open_for_broadcasts (guint32 address)
{
  return gg_udp_open ((GgEndpoint){address, GG_GVCP_PORT}, GG_UDP_HEARS_BROADCASTS);
}

static void
replace_socket (GgSocket *socket, GgSocket other)
{
  gg_udp_close (socket);
  *socket = other;
}

static gboolean
is_one_host (guint32 address)
{
  return address != 0 && address >> 28 < 14;
}

static GgSocket
bind_control (const char *ipv4, guint32 *address, GError **error)
{
  guint32 parsed = 0;
  GgSocket control = -1;

  if (ipv4 != NULL && (!gg_text_to_ipv4 (ipv4, &parsed) || !is_one_host (parsed))) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "\"%s\" is not one host's IPv4 address, such as 127.0.0.2", ipv4);
    return -1;
  }
  for (int attempt = 0; control < 0 && attempt < (ipv4 != NULL ? 1 : 32); attempt++) {
    guint32 wanted = ipv4 != NULL ? parsed : attempt == 0 ? gg_preferred_loopback : 0;

    *address =
        wanted != 0 ? wanted : 127u << 24 | (guint32) g_random_int_range (0x10000, 0xFF0000) | 1;
    control = open_control (*address);
  }
  if (control < 0)
    gg_set_error (error, errno == EADDRINUSE ? GG_ERROR_BUSY : GG_ERROR_IO,
                  "The simulator cannot listen on %s port %d: %s; it needs a free address of this "
                  "host, on an interface that is up",
                  ipv4 != NULL ? ipv4 : "loopback", GG_GVCP_PORT, g_strerror (errno));
  return control;
}

static void
note_address (GgSimulator *simulator, guint32 address)
{
  g_autofree char *ipv4 = gg_text_from_ipv4 (address);
  g_ptr_array_add (simulator->addresses, g_strconcat ("gige:", ipv4, NULL));
}

/* It cannot give its host an address, so it moves only to one that the host has. */
static gboolean
rebind (gpointer data, guint32 address)
{
  GgSimulator *simulator = data;
  GgSocket control = is_one_host (address) ? open_control (address) : -1;
  GgSocket stream = control >= 0 ? open_stream_channel (address) : -1;

  if (stream < 0) {
    gg_udp_close (&control);
    return FALSE;
  }
  replace_socket (&simulator->sockets[OWN], control);
  gg_sender_take_socket (simulator->sender, stream);
  note_address (simulator, address);
  return TRUE;
}

/* This fails where its host has another mask, and the simulator then goes without. */
static void
listen_to_subnet (GgSimulator *simulator)
{
  const GgBootstrap *bootstrap = &simulator->control.bootstrap;

  replace_socket (&simulator->sockets[SUBNET],
                  open_for_broadcasts (bootstrap->address | ~bootstrap->mask));
}

static void
serve (GgSimulator *simulator, int socket)
{
  const GgBootstrap *bootstrap = &simulator->control.bootstrap;
  guint8 request[GG_GVCP_PACKET_BYTES], answer[GG_GVCP_PACKET_BYTES];
  guint32 subnet = bootstrap->address | ~bootstrap->mask;
  GgEndpoint peer;
  gssize size = gg_udp_receive (simulator->sockets[socket], request, sizeof request, &peer, NULL);

  if (size < 0 || gg_now_ns () < simulator->model->outage_end_ns ||
      (socket != OWN && !gg_control_is_for_all (request, (gsize) size)))
    return;
  gsize answer_size = gg_control_handle (&simulator->control, &peer, request, (gsize) size, answer);
  if (simulator->sockets[ALL_HOSTS] >= 0 && subnet != (bootstrap->address | ~bootstrap->mask))
    listen_to_subnet (simulator);
  if (answer_size == 0)
    return;
  /* A host in another subnet can be reached only so. */
  if (socket == ALL_HOSTS && gg_wire_get (request + 2, 2) == GG_GVCP_DISCOVER &&
      (request[1] & GG_GVCP_ALLOWS_BROADCAST_ANSWER) && (peer.address | ~bootstrap->mask) != subnet)
    peer.address = GG_ALL_HOSTS;
  gg_udp_send (simulator->sockets[OWN], peer, &(GgDatagram){{{answer, answer_size}}}, NULL);
}

static gpointer
run (gpointer data)
{
  GgSimulator *simulator = data;

  g_mutex_lock (&simulator->lock);
  while (!simulator->is_quitting) {
    GgSocket awaited[] = {simulator->sockets[OWN], simulator->sockets[ALL_HOSTS],
                          simulator->sockets[SUBNET]};
    gint64 expiry_ns = gg_bootstrap_supervise (&simulator->control.bootstrap);
    gint64 due_ns = gg_now_ns () < simulator->model->outage_end_ns
                        ? simulator->model->outage_end_ns
                        : gg_sender_work (simulator->sender);
    gint64 wait_ns = MIN (expiry_ns, due_ns) - gg_now_ns ();
    wait_ns = CLAMP (wait_ns, 0, 3600 * GG_NS_PER_SECOND);

    g_mutex_unlock (&simulator->lock);
    guint readable = gg_udp_wait (awaited, N_SOCKETS, &simulator->nudge, wait_ns);
    g_mutex_lock (&simulator->lock);

    gg_flag_set (&simulator->nudge, FALSE);
    /* Its owner may have reset it meanwhile. */
    gg_bootstrap_supervise (&simulator->control.bootstrap);
    for (int i = 0; i < N_SOCKETS; i++)
      if (readable & 1u << i)
        serve (simulator, i);
  }
  g_mutex_unlock (&simulator->lock);
  return NULL;
}

static gboolean
switch_on (GgSimulator *simulator, const GgSimulatorOptions *options, GError **error)
{
  g_autoptr (GgPicture) picture = NULL;
  guint32 address = 0;

  if ((options->image_path != NULL &&
       (picture = gg_file_read (options->image_path, error)) == NULL) ||
      (simulator->sockets[OWN] = bind_control (options->ipv4, &address, error)) < 0)
    return FALSE;
  g_autofree char *serial = g_strdup_printf ("SIM%08X", address);
  simulator->model =
      gg_model_new (g_steal_pointer (&picture), options->serial ? options->serial : serial, TRUE);
  if (options->twin_path != NULL &&
      (simulator->twin = gg_twin_new (simulator->model, options->twin_path, error)) == NULL)
    return FALSE;

  GgSocket stream = simulator->nudge.waitable >= 0 ? open_stream_channel (address) : -1;
  if (stream < 0)
    return gg_fail (error, GG_ERROR_IO, "The simulator cannot open its stream channel: %s",
                    g_strerror (simulator->nudge.waitable >= 0 ? errno : EMFILE));
  note_address (simulator, address);
  simulator->sender = gg_sender_new (simulator->model, stream);
  simulator->control = (GgControl){.rebind = rebind, .owner = simulator};
  gg_bootstrap_init (&simulator->control.bootstrap, simulator->model, simulator->sender, address);
  simulator->thread = g_thread_new ("gg-simulator", run, simulator);
  return TRUE;
}

GgSimulator *
gg_simulator_new_with_options (const GgSimulatorOptions *options, GError **error)
{
  g_autoptr (GgSimulator) simulator = g_new0 (GgSimulator, 1);

  for (int i = 0; i < N_SOCKETS; i++)
    simulator->sockets[i] = -1;
  simulator->addresses = g_ptr_array_new_with_free_func (g_free);
  g_mutex_init (&simulator->lock);
  gg_flag_init (&simulator->nudge);
  return switch_on (simulator, options, error) ? g_steal_pointer (&simulator) : NULL;
}

GgSimulator *
gg_simulator_new (const char *ipv4, const char *image_path, GError **error)
{
  return gg_simulator_new_with_options (&(GgSimulatorOptions){ipv4, image_path, NULL, NULL}, error);
}

GgSimulator *
gg_simulator_new_twin (const char *ipv4, const char *twin_path, const char *image_path,
                       GError **error)
{
  g_return_val_if_fail (twin_path != NULL, NULL);
  return gg_simulator_new_with_options (&(GgSimulatorOptions){ipv4, image_path, NULL, twin_path},
                                        error);
}

void
gg_simulator_free (GgSimulator *simulator)
{
  g_return_if_fail (simulator != NULL);
  g_mutex_lock (&simulator->lock);
  simulator->is_quitting = TRUE;
  gg_flag_set (&simulator->nudge, TRUE);
  g_mutex_unlock (&simulator->lock);
  if (simulator->thread != NULL)
    g_thread_join (simulator->thread);

  g_clear_pointer (&simulator->sender, gg_sender_free);
  g_clear_pointer (&simulator->model, gg_model_free);
  for (int i = 0; i < N_SOCKETS; i++)
    gg_udp_close (&simulator->sockets[i]);
  gg_flag_clear (&simulator->nudge);
  g_mutex_clear (&simulator->lock);
  g_ptr_array_unref (simulator->addresses);
  g_free (simulator);
}

const char *
gg_simulator_get_address (GgSimulator *simulator)
{
  g_return_val_if_fail (simulator != NULL, NULL);
  GG_HOLD (&simulator->lock);
  return simulator->addresses->pdata[simulator->addresses->len - 1];
}

gboolean
gg_simulator_make_discoverable (GgSimulator *simulator, GError **error)
{
  g_return_val_if_fail (simulator != NULL, FALSE);
  GG_HOLD (&simulator->lock);

  if (simulator->sockets[ALL_HOSTS] >= 0)
    return TRUE;
  if ((simulator->sockets[ALL_HOSTS] = open_for_broadcasts (GG_ALL_HOSTS)) < 0)
    return gg_fail (error, GG_ERROR_IO, "The simulator cannot listen for discovery: %s",
                    g_strerror (errno));
  listen_to_subnet (simulator);
  gg_flag_set (&simulator->nudge, TRUE);
  return TRUE;
}

gboolean
gg_simulator_set (GgSimulator *simulator, const char *feature, const char *value, GError **error)
{
  g_return_val_if_fail (simulator != NULL && feature != NULL, FALSE);
  GG_HOLD (&simulator->lock);

  gg_flag_set (&simulator->nudge, TRUE);
  return simulator->twin != NULL ? gg_twin_set_text (simulator->twin, feature, value, error)
                                 : gg_model_set_text (simulator->model, feature, value, error);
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
  return simulator->twin != NULL ? gg_twin_get_text (simulator->twin, feature, error)
                                 : gg_model_get_text (simulator->model, feature, error);
}

gboolean
gg_simulator_get_kind (GgSimulator *simulator, const char *feature, GgFeatureKind *kind,
                       GError **error)
{
  g_return_val_if_fail (simulator != NULL && feature != NULL && kind != NULL, FALSE);
  GG_HOLD (&simulator->lock);
  return simulator->twin != NULL ? gg_twin_get_kind (simulator->twin, feature, kind, error)
                                 : gg_model_get_kind (feature, kind, error);
}
