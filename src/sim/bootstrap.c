#include "sim/bootstrap.h"

#include "base/clock.h"

#include <string.h>

/* Serial number, user's name, controller's socket, scheduled and plain actions, resend, memory
 * writes, and several registers at once. */
#define CAPABILITIES 0xC0220047u

#define SMALLEST_PACKET 576
#define LARGEST_PACKET 9000

/* A twin takes what its description allows, if a leader fits. */
#define SMALLEST_TWIN_PACKET 200
#define LARGEST_TWIN_PACKET 16384

static const guint16 model_statuses[] = {[GG_SIM_OK] = GG_GVCP_SUCCESS,
                                         [GG_SIM_BAD_ADDRESS] = GG_GVCP_INVALID_ADDRESS,
                                         [GG_SIM_BAD_VALUE] = GG_GVCP_INVALID_PARAMETER,
                                         [GG_SIM_PROTECTED] = GG_GVCP_WRITE_PROTECT};

static guint32
get (const GgBootstrap *bootstrap, guint address)
{
  return gg_registers_get (bootstrap->model->memory, address);
}

static void
set (GgBootstrap *bootstrap, guint address, guint32 value)
{
  gg_registers_set (bootstrap->model->memory, address, value);
}

static guint32
fit_packet_size (const GgBootstrap *bootstrap, guint32 value)
{
  return bootstrap->model->front != NULL
             ? CLAMP (value & 0xFFFF, SMALLEST_TWIN_PACKET, LARGEST_TWIN_PACKET)
             : CLAMP (value & 0xFFFC, SMALLEST_PACKET, LARGEST_PACKET);
}

static void
aim_sender (GgBootstrap *bootstrap)
{
  gg_sender_aim (bootstrap->sender, get (bootstrap, GG_GVBS_HOST_ADDRESS),
                 (guint16) get (bootstrap, GG_GVBS_HOST_PORT),
                 fit_packet_size (bootstrap, get (bootstrap, GG_GVBS_PACKET_SIZE)));
}

void
gg_bootstrap_identify (const GgBootstrap *bootstrap, guint8 block[GG_GVCP_DISCOVERY_BYTES])
{
  const GgModel *model = bootstrap->model;
  const struct {
    guint address, size;
    const char *text;
  } names[] = {{GG_GVBS_VENDOR, 32, model->strings[GG_SIM_VENDOR]},
               {GG_GVBS_MODEL, 32, model->strings[GG_SIM_MODEL]},
               {GG_GVBS_SERIAL, 16, model->strings[GG_SIM_SERIAL]},
               {GG_GVBS_USER_NAME, 16, model->strings[GG_SIM_USER_ID]}};

  memset (block, 0, GG_GVCP_DISCOVERY_BYTES);
  if (!model->has_other_bootstrap)
    gg_registers_read (model->memory, 0, block, GG_GVCP_DISCOVERY_BYTES);
  gg_wire_put (block + GG_GVBS_VERSION, 4, 0x00020000);
  gg_wire_put (block + GG_GVBS_DEVICE_MODE, 4, 0x80000001); /* big-endian, UTF-8 */
  gg_wire_put (block + GG_GVBS_MAC, 6, bootstrap->mac);
  gg_wire_put (block + GG_GVBS_IP_CAPABILITIES, 4, 7); /* link-local, DHCP and persistent */
  gg_wire_put (block + GG_GVBS_ADDRESS, 4, bootstrap->address);
  gg_wire_put (block + GG_GVBS_MASK, 4, bootstrap->mask);
  if (block[GG_GVBS_DEVICE_VERSION] == 0)
    g_strlcpy ((char *) block + GG_GVBS_DEVICE_VERSION, GG_VERSION, 32);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    memset (block + names[i].address, 0, names[i].size);
    memcpy (block + names[i].address, names[i].text, strnlen (names[i].text, names[i].size));
  }
}

static void
refresh_identity (GgBootstrap *bootstrap)
{
  guint8 block[GG_GVCP_DISCOVERY_BYTES];

  gg_bootstrap_identify (bootstrap, block);
  if (!bootstrap->model->has_other_bootstrap)
    gg_registers_write (bootstrap->model->memory, 0, block, sizeof block);
}

static void
close_channel (GgBootstrap *bootstrap)
{
  set (bootstrap, GG_GVBS_PRIVILEGE, 0);
  set (bootstrap, GG_GVBS_CONTROLLER_PORT, 0);
  set (bootstrap, GG_GVBS_CONTROLLER_ADDRESS, 0);
  set (bootstrap, GG_GVBS_HOST_PORT, 0);
  aim_sender (bootstrap);
}

/* A twin has put back its own registers, among them the packet size that it was saved with. */
static void
boot (GgBootstrap *bootstrap)
{
  GgModel *model = bootstrap->model;
  gboolean is_twin = model->front != NULL;
  guint32 packet_size = is_twin ? get (bootstrap, GG_GVBS_PACKET_SIZE) & 0xFFFF : 0;
  g_autofree char *url = g_strdup_printf ("Local:simulator.xml;%" G_GINT64_MODIFIER "x;%zx",
                                          model->xml_address, model->xml_bytes);
  const guint32 registers[][2] = {
      {GG_GVBS_N_INTERFACES, 1},
      {GG_GVBS_N_STREAM_CHANNELS, 1},
      {GG_GVBS_CAPABILITIES, CAPABILITIES | get (bootstrap, GG_GVBS_CAPABILITIES)},
      {GG_GVBS_HEARTBEAT_MS, 3000},
      {GG_GVBS_TICK_FREQUENCY, 0},
      {GG_GVBS_TICK_FREQUENCY + 4, GG_NS_PER_SECOND},
      {GG_GVBS_PACKET_SIZE, packet_size != 0 ? fit_packet_size (bootstrap, packet_size) : 1500},
      {GG_GVBS_HOST_ADDRESS, 0},
      {GG_GVBS_SOURCE_PORT, gg_sender_get_port (bootstrap->sender)},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (registers); i++)
    set (bootstrap, registers[i][0], registers[i][1]);
  gg_registers_write (model->memory, GG_GVBS_URL, (const guint8 *) url, strlen (url) + 1);
  refresh_identity (bootstrap);
  close_channel (bootstrap);
  bootstrap->n_boots = model->n_boots;
}

void
gg_bootstrap_init (GgBootstrap *bootstrap, GgModel *model, GgSender *sender, guint32 address)
{
  /* A locally administered MAC address that ends in the first IP address. */
  *bootstrap = (GgBootstrap){.model = model,
                             .sender = sender,
                             .mac = G_GUINT64_CONSTANT (0x020000000000) | address,
                             .address = address,
                             .mask = address >> 24 == 127 ? 0xFF000000 : 0xFFFFFF00};
  boot (bootstrap);
}

void
gg_bootstrap_move (GgBootstrap *bootstrap, guint32 address, guint32 mask)
{
  bootstrap->address = address;
  bootstrap->mask = mask;
  set (bootstrap, GG_GVBS_SOURCE_PORT, gg_sender_get_port (bootstrap->sender));
  refresh_identity (bootstrap);
}

gboolean
gg_bootstrap_is_controlled (const GgBootstrap *bootstrap)
{
  return get (bootstrap, GG_GVBS_PRIVILEGE) != 0;
}

gboolean
gg_bootstrap_is_controller (const GgBootstrap *bootstrap, const GgEndpoint *peer)
{
  return gg_bootstrap_is_controlled (bootstrap) && peer->port == bootstrap->controller.port &&
         peer->address == bootstrap->controller.address;
}

static void
release (GgBootstrap *bootstrap)
{
  close_channel (bootstrap);
  gg_model_set (bootstrap->model, GG_SIM_STOP, 1);
  gg_model_set (bootstrap->model, GG_SIM_PARAMS_LOCKED, 0);
}

static void
grant (GgBootstrap *bootstrap, const GgEndpoint *peer, guint32 privilege)
{
  bootstrap->controller = *peer;
  bootstrap->heard_ns = gg_now_ns ();
  set (bootstrap, GG_GVBS_PRIVILEGE, privilege);
  set (bootstrap, GG_GVBS_CONTROLLER_PORT, peer->port);
  set (bootstrap, GG_GVBS_CONTROLLER_ADDRESS, peer->address);
}

gint64
gg_bootstrap_supervise (GgBootstrap *bootstrap)
{
  if (bootstrap->n_boots != bootstrap->model->n_boots)
    boot (bootstrap);

  gint64 heartbeat_ns = get (bootstrap, GG_GVBS_HEARTBEAT_MS) * (gint64) 1000000;
  if (bootstrap->model->takeover_end_ns != 0) {
    release (bootstrap);
    grant (bootstrap, &(GgEndpoint){0}, GG_GVBS_CONTROL);
    bootstrap->heard_ns = bootstrap->model->takeover_end_ns - heartbeat_ns;
    bootstrap->model->takeover_end_ns = 0;
  }

  gint64 expiry_ns = bootstrap->heard_ns + heartbeat_ns;
  if (gg_bootstrap_is_controlled (bootstrap) && gg_now_ns () >= expiry_ns)
    release (bootstrap);
  /* A twin's owner may have set the packet size from the inside. */
  aim_sender (bootstrap);
  return gg_bootstrap_is_controlled (bootstrap) ? expiry_ns : G_MAXINT64;
}

guint16
gg_bootstrap_read (GgBootstrap *bootstrap, const GgEndpoint *peer, guint64 address, guint8 *bytes,
                   gsize size)
{
  if ((get (bootstrap, GG_GVBS_PRIVILEGE) & GG_GVBS_EXCLUSIVE) &&
      !gg_bootstrap_is_controller (bootstrap, peer))
    return GG_GVCP_ACCESS_DENIED;
  if (address < GG_GVCP_DISCOVERY_BYTES)
    refresh_identity (bootstrap);
  return model_statuses[gg_model_read (bootstrap->model, address, bytes, size)];
}

static void
latch_clock (GgBootstrap *bootstrap)
{
  gg_model_set (bootstrap->model, GG_SIM_TIMESTAMP_LATCH, 1);
  guint64 ticks = (guint64) gg_model_get (bootstrap->model, GG_SIM_TIMESTAMP_VALUE);
  set (bootstrap, GG_GVBS_TIMESTAMP, (guint32) (ticks >> 32));
  set (bootstrap, GG_GVBS_TIMESTAMP + 4, (guint32) ticks);
}

/* FALSE if the register is none that the link deals with. */
static gboolean
write_own (GgBootstrap *bootstrap, const GgEndpoint *peer, guint address, guint32 value)
{
  switch (address) {
  case GG_GVBS_PRIVILEGE:
    grant (bootstrap, peer, value & (GG_GVBS_CONTROL | GG_GVBS_EXCLUSIVE));
    if (!gg_bootstrap_is_controlled (bootstrap))
      release (bootstrap);
    return TRUE;
  case GG_GVBS_PACKET_SIZE:
    set (bootstrap, address,
         (value & GG_GVBS_DO_NOT_FRAGMENT) | fit_packet_size (bootstrap, value));
    aim_sender (bootstrap);
    if ((value & GG_GVBS_FIRE_TEST_PACKET) && gg_model_get (bootstrap->model, GG_SIM_TEST_PACKETS))
      gg_sender_send_test_packet (bootstrap->sender);
    return TRUE;
  case GG_GVBS_HEARTBEAT_MS:
    set (bootstrap, address, MAX (value, 500));
    return TRUE;
  case GG_GVBS_TIMESTAMP_CONTROL:
    if (value & GG_GVBS_LATCH)
      latch_clock (bootstrap);
    return TRUE;
  case GG_GVBS_CHANNEL_CONFIGURATION:
    /* A twin may have its chunk switch there. */
    if (bootstrap->model->front != NULL)
      return FALSE;
    G_GNUC_FALLTHROUGH;
  case GG_GVBS_IP_CONFIGURATION:
  case GG_GVBS_PERSISTENT_ADDRESS:
  case GG_GVBS_PERSISTENT_MASK:
  case GG_GVBS_PERSISTENT_GATEWAY:
  case GG_GVBS_HOST_PORT:
  case GG_GVBS_HOST_ADDRESS:
  case GG_GVBS_PACKET_DELAY:
    set (bootstrap, address, value);
    aim_sender (bootstrap);
    return TRUE;
  default:
    return FALSE;
  }
}

guint16
gg_bootstrap_write (GgBootstrap *bootstrap, const GgEndpoint *peer, guint64 address,
                    const guint8 *bytes, gsize size)
{
  if (!gg_bootstrap_is_controller (bootstrap, peer) &&
      (gg_bootstrap_is_controlled (bootstrap) || address != GG_GVBS_PRIVILEGE))
    return GG_GVCP_ACCESS_DENIED;
  if (address < GG_GVBS_BYTES && size == 4 &&
      write_own (bootstrap, peer, (guint) address, (guint32) gg_wire_get (bytes, 4)))
    return GG_GVCP_SUCCESS;
  if (address == GG_GVBS_PRIVILEGE)
    return GG_GVCP_INVALID_PARAMETER;
  if (gg_model_get (bootstrap->model, GG_SIM_DENY_WRITES) != 0)
    return GG_GVCP_ACCESS_DENIED;
  return model_statuses[gg_model_write (bootstrap->model, address, bytes, size)];
}
