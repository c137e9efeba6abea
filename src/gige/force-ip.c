#include "gige/force-ip.h"

#include "base/error.h"
#include "base/text.h"
#include "gige/gvcp.h"

/* A camera checks that its new address is free before it answers. */
#define FORCE_IP_US G_TIME_SPAN_SECOND
#define N_TRIES 3

static gboolean
is_host_address (guint32 address, guint32 mask)
{
  return address >> 24 != 0 && address >> 28 < 14 && (address & ~mask) != 0 &&
         (address | mask) != G_MAXUINT32;
}

/* NULL if nobody has it, as far as is known. */
static const char *
find_owner (guint32 address, const GgSighting *camera, const GArray *cameras, const GArray *hosts)
{
  for (guint i = 0; i < hosts->len; i++)
    if (g_array_index (hosts, GgHostAddress, i).address == address)
      return "this host";
  for (guint i = 0; i < cameras->len; i++) {
    const GgSighting *other = &g_array_index (cameras, GgSighting, i);
    if (other != camera && other->address == address)
      return "another camera";
  }
  return NULL;
}

char *
gg_gige_suggest_address (const GgSighting *camera, const GArray *cameras)
{
  g_autoptr (GArray) hosts = gg_list_host_addresses ();
  guint32 mask = camera->host.mask;
  /* Cameras that share a wrong address must not be sent to one place. */
  guint32 first = camera->address;

  for (const GgSighting *other = (const GgSighting *) cameras->data; other < camera; other++)
    first += ((other->address ^ camera->address) & ~mask) == 0;
  for (guint32 step = 0; step <= MIN (~mask, 65535); step++) {
    guint32 address = (camera->host.address & mask) | ((first + step) & ~mask);
    if (is_host_address (address, mask) && find_owner (address, camera, cameras, hosts) == NULL) {
      g_autofree char *text = gg_text_from_ipv4 (address);
      return g_strdup_printf ("%s/%u", text, 32 - g_bit_storage (~mask));
    }
  }
  return NULL;
}

static gboolean
parse_target (const char *target, guint32 *address, guint32 *mask, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (target, "/", 2);
  guint64 prefix = 0;

  if (g_strv_length (parts) != 2 || !gg_text_to_ipv4 (parts[0], address) ||
      !g_ascii_string_to_unsigned (parts[1], 10, 1, 30, &prefix, NULL))
    return gg_fail (error, GG_ERROR_INVALID,
                    "\"%s\" is not an address with a prefix of 1 to 30, such as 192.168.1.20/24",
                    target);
  *mask = G_MAXUINT32 << (32 - prefix);
  return is_host_address (*address, *mask) ||
         gg_fail (error, GG_ERROR_INVALID,
                  "%s is a network's or a broadcast address, and cannot be a camera's", target);
}

gboolean
gg_gige_check_target (const char *target, GError **error)
{
  guint32 address = 0, mask = 0;
  return parse_target (target, &address, &mask, error);
}

/* Whether the camera and the host would each take the other for a neighbour. */
static gboolean
is_in_subnet (const GgSighting *camera, const GArray *hosts, guint32 address, guint32 mask)
{
  for (guint i = 0; i < hosts->len; i++) {
    const GgHostAddress *host = &g_array_index (hosts, GgHostAddress, i);
    if (host->index == camera->host.index && gg_host_address_covers (host, address) &&
        ((host->address ^ address) & mask) == 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean
store (GgGvcp *gvcp, guint32 camera, guint32 address, guint32 mask, GError **error)
{
  guint32 capabilities = 0, configuration = 0;
  int status = gg_gvcp_read (gvcp, camera, GG_GVBS_IP_CAPABILITIES, &capabilities);

  if (status == GG_GVCP_SUCCESS && !(capabilities & GG_GVBS_PERSISTENT_IP))
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The camera cannot keep an address without power");
  if (status == GG_GVCP_SUCCESS)
    status = gg_gvcp_read (gvcp, camera, GG_GVBS_IP_CONFIGURATION, &configuration);

  const guint32 writes[][2] = {{GG_GVBS_PRIVILEGE, GG_GVBS_CONTROL},
                               {GG_GVBS_PERSISTENT_ADDRESS, address},
                               {GG_GVBS_PERSISTENT_MASK, mask},
                               {GG_GVBS_PERSISTENT_GATEWAY, 0},
                               {GG_GVBS_IP_CONFIGURATION, configuration | GG_GVBS_PERSISTENT_IP}};
  for (gsize i = 0; i < G_N_ELEMENTS (writes) && status == GG_GVCP_SUCCESS; i++)
    status = gg_gvcp_write (gvcp, camera, writes[i][0], writes[i][1]);
  if (status == GG_GVCP_NO_ANSWER)
    return gg_fail (error, GG_ERROR_CAMERA, "The camera fell silent while its address was stored");
  gg_gvcp_write (gvcp, camera, GG_GVBS_PRIVILEGE, 0);
  return status == GG_GVCP_SUCCESS ||
         gg_fail (error, GG_ERROR_CAMERA, "The camera refused to store its address (status 0x%X)",
                  (guint) status);
}

static int
force (GgGvcp *gvcp, const GgSighting *camera, guint32 address, guint32 mask)
{
  guint8 body[GG_GVCP_FORCE_IP_BYTES] = {0};
  GgRequest request = {GG_GVCP_FORCE_IP, 0, body, sizeof body, &camera->host};
  GgAnswer answer;

  gg_wire_put (body + 2, 6, camera->mac);
  gg_wire_put (body + 20, 4, address);
  gg_wire_put (body + 36, 4, mask);
  gg_gvcp_begin (gvcp);
  for (int i = 0; i < N_TRIES && gg_gvcp_send (gvcp, GG_ALL_HOSTS, &request); i++)
    if (gg_gvcp_receive (gvcp, GG_GVCP_FORCE_IP, g_get_monotonic_time () + FORCE_IP_US, &answer))
      return answer.status;
  return GG_GVCP_NO_ANSWER;
}

/* A camera need not answer ForceIP, and cannot from another subnet; so it is looked for again. */
static gboolean
has_arrived (const GgSighting *camera, guint32 address)
{
  g_autoptr (GArray) cameras = gg_gige_discover ();

  for (guint i = 0; i < cameras->len; i++)
    if (g_array_index (cameras, GgSighting, i).mac == camera->mac &&
        g_array_index (cameras, GgSighting, i).address == address)
      return TRUE;
  return FALSE;
}

static gboolean
refuse_subnet (const GgSighting *camera, const GArray *cameras, const char *target, GError **error)
{
  g_autofree char *host = gg_text_from_ipv4 (camera->host.address),
                  *suggestion = gg_gige_suggest_address (camera, cameras);

  return gg_fail (error, GG_ERROR_INVALID,
                  "%s is outside the subnet of %s, where this host is %s, so the camera would be "
                  "out of reach; give %s, or force it",
                  target, camera->host.name, host, suggestion ? suggestion : "an address in it");
}

gboolean
gg_gige_move (const GgSighting *camera, const GArray *cameras, const char *target,
              gboolean is_persistent, gboolean is_forced, GError **error)
{
  g_autoptr (GArray) hosts = gg_list_host_addresses ();
  g_auto (GgGvcp) gvcp = {-1, 0};
  guint32 address = 0, mask = 0;

  if (!parse_target (target, &address, &mask, error))
    return FALSE;
  const char *owner = find_owner (address, camera, cameras, hosts);
  gboolean stays_in_reach = is_in_subnet (camera, hosts, address, mask);
  if (owner != NULL)
    return gg_fail (error, GG_ERROR_INVALID, "%s is taken by %s", target, owner);
  if (!stays_in_reach && !is_forced)
    return refuse_subnet (camera, cameras, target, error);
  if (camera->is_held)
    return gg_fail (error, GG_ERROR_BUSY,
                    "The camera is controlled by another program; close that first");
  if (is_persistent && !stays_in_reach && !camera->is_reachable)
    return gg_fail (error, GG_ERROR_INVALID,
                    "An address can only be stored in a camera that is in reach; move it into the "
                    "subnet of %s first",
                    camera->host.name);

  if (!gg_gvcp_open (&gvcp, error) || (is_persistent && camera->is_reachable &&
                                       !store (&gvcp, camera->address, address, mask, error)))
    return FALSE;
  int status = force (&gvcp, camera, address, mask);
  if (status > GG_GVCP_SUCCESS)
    return gg_fail (error, GG_ERROR_CAMERA, "The camera refused %s (status 0x%X)", target,
                    (guint) status);
  if (status == GG_GVCP_NO_ANSWER && !has_arrived (camera, address))
    return gg_fail (error, GG_ERROR_CAMERA,
                    "The camera did not show up at %s; look for it with `gpugrab list`", target);
  return !is_persistent || camera->is_reachable || store (&gvcp, address, address, mask, error);
}
