/* The simulator's control channel, packet by packet. */
#include "sim/control.h"
#include "gige/wire.h"
#include "support/harness.h"

typedef struct {
  GgModel *model;
  GgSender *sender;
  GgControl control;
} Camera;

/* The sender has no socket, so that no packet can leave. */
static Camera
new_camera (void)
{
  Camera camera = {.model = gg_model_new (NULL, "1", TRUE)};
  camera.sender = gg_sender_new (camera.model, -1);
  gg_bootstrap_init (&camera.control.bootstrap, camera.model, camera.sender, 0x7F000002);
  return camera;
}

static void
clear_camera (Camera *camera)
{
  gg_sender_free (camera->sender);
  gg_model_free (camera->model);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Camera, clear_camera)

/* Returns the status. */
static guint
write_memory (Camera *camera, guint16 port, guint16 id, guint32 address, guint64 value, int size)
{
  guint8 request[20] = {0x42, 1, 0, 0x86, 0, (guint8) (4 + size)}, answer[GG_GVCP_PACKET_BYTES];

  gg_wire_put (gg_wire_put (gg_wire_put (request + 6, 2, id), 4, address), size, value);
  ck_assert_uint_ge (gg_control_handle (&camera->control, &(GgEndpoint){.port = port}, request,
                                        12 + (gsize) size, answer),
                     8);
  return (guint) gg_wire_get (answer, 2);
}

#define PAGE(id) (GG_SIM_REGISTERS + (id) *GG_SIM_PAGE_BYTES)

START_TEST (obeys_only_its_controller_and_only_once)
{
  g_auto (Camera) camera = new_camera ();

  ck_assert_uint_eq (write_memory (&camera, 1, 1, PAGE (GG_SIM_WIDTH), 64, 8), 0x8006);
  ck_assert_uint_eq (write_memory (&camera, 1, 2, 0xA00, 2, 4), 0);
  ck_assert_uint_eq (write_memory (&camera, 2, 3, 0xA00, 2, 4), 0x8006);
  ck_assert_uint_eq (write_memory (&camera, 1, 3, PAGE (GG_SIM_WIDTH), 9999, 8), 0x8002);
  ck_assert_uint_eq (write_memory (&camera, 1, 4, PAGE (GG_SIM_TRIGGER_MODE), 1, 8), 0);
  ck_assert_uint_eq (write_memory (&camera, 1, 5, PAGE (GG_SIM_START), 1, 8), 0);
  ck_assert_uint_eq (write_memory (&camera, 1, 6, PAGE (GG_SIM_WIDTH), 64, 8), 0x8004);
  for (int retry = 0; retry < 3; retry++)
    ck_assert_uint_eq (write_memory (&camera, 1, 7, PAGE (GG_SIM_TRIGGER_SOFTWARE), 1, 8), 0);
  ck_assert_uint_eq (camera.model->n_triggers, 1);
}
END_TEST

START_TEST (survives_malformed_packets)
{
  g_auto (Camera) camera = new_camera ();
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const guint8 commands[] = {0x02, 0x40, 0x80, 0x82, 0x84, 0x86, 0x86, 0x86, 0x99};

  write_memory (&camera, 1, 1, 0xA00, 2, 4);
  for (int i = 0; i < 100000; i++) {
    gsize size = (gsize) g_rand_int_range (random, 12, i % 2 ? 21 : GG_GVCP_PACKET_BYTES);
    g_autofree guint8 *request = g_malloc (size), *answer = g_malloc (GG_GVCP_PACKET_BYTES);

    for (gsize at = 0; at < size; at++)
      request[at] = (guint8) (g_rand_boolean (random) ? 0 : g_rand_int (random));
    gg_wire_put (request, 4, 0x42010000u | commands[(gsize) i % sizeof commands]);
    gg_wire_put (request + 4, 2, size - (gsize) g_rand_int_range (random, 7, 10));
    gg_wire_put (request + 8, 2, (guint64) g_rand_int_range (random, 0, 2));
    REQUIRE (gg_control_handle (&camera.control, &(GgEndpoint){.port = 1}, request, size, answer) <=
                 GG_GVCP_PACKET_BYTES,
             "The answer is too long");
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, obeys_only_its_controller_and_only_once, survives_malformed_packets)
