#include "gige/discovery.h"

#include "gige/gvcp.h"

#include <string.h>

/* The standard gives a camera a second to answer a broadcast. */
#define DISCOVERY_US G_TIME_SPAN_SECOND
#define QUESTION_US (100 * G_TIME_SPAN_MILLISECOND)
#define N_QUESTIONS 3
#define MAX_CAMERAS 4096

static GgSighting
read_answer (const GgAnswer *answer, const GArray *hosts)
{
  const guint8 *body = answer->body;
  GgSighting camera = {.mac = gg_wire_get (body + GG_GVBS_MAC, 6),
                       .address = (guint32) gg_wire_get (body + GG_GVBS_ADDRESS, 4),
                       .mask = (guint32) gg_wire_get (body + GG_GVBS_MASK, 4)};

  memcpy (camera.vendor, body + GG_GVBS_VENDOR, sizeof camera.vendor - 1);
  memcpy (camera.model, body + GG_GVBS_MODEL, sizeof camera.model - 1);
  memcpy (camera.serial, body + GG_GVBS_SERIAL, sizeof camera.serial - 1);
  memcpy (camera.user_name, body + GG_GVBS_USER_NAME, sizeof camera.user_name - 1);
  for (guint i = hosts->len; i-- > 0;) {
    const GgHostAddress *host = &g_array_index (hosts, GgHostAddress, i);
    if (host->index == answer->interface &&
        (camera.host.index == 0 || gg_host_address_covers (host, camera.address) ||
         !gg_host_address_covers (&camera.host, camera.address)))
      camera.host = *host;
  }
  return camera;
}

/* A camera answers once for each address of the host's that it hears. */
static void
add_sighting (GArray *cameras, const GgSighting *camera)
{
  for (guint i = 0; i < cameras->len; i++) {
    GgSighting *known = &g_array_index (cameras, GgSighting, i);
    if (known->mac == camera->mac && known->address == camera->address &&
        g_str_equal (known->serial, camera->serial)) {
      if (gg_host_address_covers (&camera->host, camera->address))
        *known = *camera;
      return;
    }
  }
  if (camera->host.index != 0 && cameras->len < MAX_CAMERAS)
    g_array_append_vals (cameras, camera, 1);
}

typedef struct {
  gboolean is_wanted;
  int status;
  guint32 value;
} Reading;

/* Of all wanted cameras at once, so that those which do not answer cost one wait between them. */
static void
read_register (GgGvcp *gvcp, const GArray *cameras, guint32 address, Reading *readings)
{
  const GgSighting *camera = (const GgSighting *) cameras->data;
  guint8 body[4];
  GgAnswer answer = {0};

  gg_wire_put (body, 4, address);
  gg_gvcp_begin (gvcp);
  for (int round = 0; round < N_QUESTIONS; round++) {
    gint64 deadline_us = g_get_monotonic_time () + QUESTION_US;
    guint n_awaited = 0;

    for (guint i = 0; i < cameras->len; i++)
      n_awaited +=
          readings[i].is_wanted && gg_gvcp_send (gvcp, camera[i].address,
                                                 &(GgRequest){GG_GVCP_READ_REGISTERS, 0, body,
                                                              sizeof body, &camera[i].host});
    while (n_awaited > 0 && gg_gvcp_receive (gvcp, GG_GVCP_READ_REGISTERS, deadline_us, &answer))
      for (guint i = 0; i < cameras->len; i++)
        if (readings[i].is_wanted && camera[i].address == answer.sender) {
          readings[i] = (Reading){FALSE, answer.status,
                                  answer.size >= 4 ? (guint32) gg_wire_get (answer.body, 4) : 0};
          n_awaited -= n_awaited > 0;
        }
  }
}

/* Aravis goes by the host's routes, so an answer to a packet that bypasses them proves nothing. */
static gboolean
is_routed (const GgSighting *camera, const GArray *hosts)
{
  guint32 source = gg_find_route ((GgEndpoint){camera->address, GG_GVCP_PORT}).source;
  gboolean is_found = gg_host_address_covers (&camera->host, camera->address);

  for (guint i = 0; i < hosts->len; i++)
    is_found |= g_array_index (hosts, GgHostAddress, i).index == camera->host.index &&
                g_array_index (hosts, GgHostAddress, i).address == source;
  return is_found;
}

static void
ask_who_holds (GgGvcp *gvcp, GArray *cameras, const GArray *hosts)
{
  GgSighting *camera = (GgSighting *) cameras->data;
  g_autofree Reading *readings = g_new (Reading, cameras->len + 1);

  for (guint i = 0; i < cameras->len; i++)
    readings[i] = (Reading){is_routed (&camera[i], hosts), GG_GVCP_NO_ANSWER, 0};
  read_register (gvcp, cameras, GG_GVBS_PRIVILEGE, readings);
  for (guint i = 0; i < cameras->len; i++) {
    gboolean is_open = readings[i].status == GG_GVCP_SUCCESS;
    camera[i].is_reachable = readings[i].status != GG_GVCP_NO_ANSWER;
    camera[i].is_held = readings[i].status == GG_GVCP_ACCESS_DENIED ||
                        (is_open && (readings[i].value & (GG_GVBS_CONTROL | GG_GVBS_EXCLUSIVE)));
    readings[i] = (Reading){is_open && camera[i].is_held, GG_GVCP_NO_ANSWER, 0};
  }
  read_register (gvcp, cameras, GG_GVBS_CONTROLLER_ADDRESS, readings);
  for (guint i = 0; i < cameras->len; i++)
    camera[i].holder = readings[i].status == GG_GVCP_SUCCESS ? readings[i].value : 0;
}

GArray *
gg_gige_discover (void)
{
  GArray *cameras = g_array_new (FALSE, FALSE, sizeof (GgSighting));
  g_autoptr (GArray) hosts = gg_list_host_addresses ();
  g_auto (GgGvcp) gvcp = {-1, 0};
  GgAnswer answer;

  if (!gg_gvcp_open (&gvcp, NULL))
    return cameras;
  gg_gvcp_begin (&gvcp);
  for (guint i = 0; i < hosts->len; i++) {
    const GgHostAddress *host = &g_array_index (hosts, GgHostAddress, i);
    /* A camera in another subnet can only answer by a broadcast. */
    gg_gvcp_send (&gvcp, GG_ALL_HOSTS,
                  &(GgRequest){GG_GVCP_DISCOVER, GG_GVCP_ALLOWS_BROADCAST_ANSWER, .via = host});
  }

  gint64 deadline_us = g_get_monotonic_time () + DISCOVERY_US;
  while (gg_gvcp_receive (&gvcp, GG_GVCP_DISCOVER, deadline_us, &answer))
    if (answer.status == GG_GVCP_SUCCESS && answer.size >= GG_GVCP_DISCOVERY_BYTES) {
      GgSighting camera = read_answer (&answer, hosts);
      add_sighting (cameras, &camera);
    }
  ask_who_holds (&gvcp, cameras, hosts);
  return cameras;
}
