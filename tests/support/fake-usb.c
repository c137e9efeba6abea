#include "support/fake-usb.h"

#include "base/clock.h"
#include "base/lock.h"
#include "image/file.h"
#include "sim/settings.h"
#include "twin/twin.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC visibility push(default)
#include <libusb.h>
#pragma GCC visibility pop

#define LOCK GG_HOLD (&bus.lock)

enum {
  CONTROL_ENDPOINT = 1,
  STREAM_ENDPOINT = 2,
  READ = 0x0800,
  HEADER_BYTES = 12
};
enum {
  ABRM_LINKS = 0x1C4,
  ABRM_LINKS_END = 0x1E0,
  SBRM = 0x400,
  SIRM = 0x500,
  MANIFEST = 0x600,
  BOOTSTRAP_BYTES = 0x700
};
enum {
  CONTROL_MAGIC = 0x43563355,
  LEADER_MAGIC = 0x4C563355,
  TRAILER_MAGIC = 0x54563355
};

struct libusb_device_handle {
  guint plugging; /* a handle dies with the unplugging after it */
};

static struct {
  GMutex lock;
  GgModel *model; /* NULL while unplugged */
  GgTwin *twin;
  guint n_pluggings;
  gboolean is_busy;
  guint8 bootstrap[BOOTSTRAP_BYTES];
  guint8 answer[1100];
  gsize answer_bytes;
  GByteArray *payload; /* of the frame that is being sent */
  gsize n_sent;
} bus;

static void
put (guint8 *at, gsize size, guint64 value)
{
  memcpy (at, &value, size);
}

static guint64
get (const guint8 *at, gsize size)
{
  guint64 value = 0;
  memcpy (&value, at, size);
  return value;
}

void
fake_usb_plug_twin (const char *twin_path, const char *image_path)
{
  GgModel *model =
      gg_model_new (image_path ? gg_file_read (image_path, NULL) : NULL, FAKE_USB_SERIAL, FALSE);
  g_autoptr (GError) error = NULL;
  GgTwin *twin = twin_path != NULL ? gg_twin_new (model, twin_path, &error) : NULL;
  LOCK;

  g_assert_no_error (error);
  bus.model = model;
  bus.twin = twin;
  bus.n_pluggings++;

  const guint64 registers[][2] = {{0x1CC, 100},
                                  {0x1D0, MANIFEST},
                                  {0x1D8, SBRM},
                                  {SBRM + 0x14, 1024},
                                  {SBRM + 0x18, 1024},
                                  {SBRM + 0x20, SIRM},
                                  {SIRM + 0x10, 52},
                                  {SIRM + 0x14, 32},
                                  {MANIFEST, 1},
                                  {MANIFEST + 16, model->xml_address},
                                  {MANIFEST + 24, model->xml_bytes}};
  memset (bus.bootstrap, 0, sizeof bus.bootstrap);
  for (gsize i = 0; i < G_N_ELEMENTS (registers); i++)
    put (bus.bootstrap + registers[i][0], 4, registers[i][1]);
}

void
fake_usb_plug (void)
{
  fake_usb_plug_twin (NULL, NULL);
}

gboolean
fake_usb_set (const char *name, const char *value, GError **error)
{
  LOCK;
  return bus.twin != NULL ? gg_twin_set_text (bus.twin, name, value, error)
                          : gg_model_set_text (bus.model, name, value, error);
}

void
fake_usb_unplug (void)
{
  LOCK;
  g_clear_pointer (&bus.model, gg_model_free);
  g_clear_pointer (&bus.payload, g_byte_array_unref);
}

void
fake_usb_set_busy (gboolean busy)
{
  LOCK;
  bus.is_busy = busy;
}

static void
obey (const guint8 *command)
{
  guint64 code = get (command + 6, 2), address = get (command + HEADER_BYTES, 8);
  gsize size = code == READ ? get (command + 22, 2) : get (command + 8, 2) - 8;
  guint8 *body = bus.answer + HEADER_BYTES;
  GgSimStatus status = GG_SIM_OK;

  put (bus.bootstrap + SIRM + 8, 8, gg_model_get_payload_bytes (bus.model));
  if ((address >= ABRM_LINKS && address < ABRM_LINKS_END) ||
      (address >= SBRM && address + size <= BOOTSTRAP_BYTES))
    memcpy (code == READ ? body : bus.bootstrap + address,
            code == READ ? bus.bootstrap + address : command + 20, size);
  else if (code == READ)
    status = gg_model_read (bus.model, address, body, size);
  else
    status = gg_model_write (bus.model, address, command + 20, size);
  if (address == SIRM + 4 && code != READ)
    g_clear_pointer (&bus.payload, g_byte_array_unref);
  if (code != READ)
    put (body, 4, size << 16);

  bus.answer_bytes = HEADER_BYTES + (code == READ ? size : 4);
  put (bus.answer, 4, CONTROL_MAGIC);
  put (bus.answer + 4, 4, (code + 1) << 16 | (status == GG_SIM_OK ? 0 : 0x8002));
  put (bus.answer + 8, 4, get (command + 10, 2) << 16 | (bus.answer_bytes - HEADER_BYTES));
}

/* The tags that end the chunks are little-endian on USB. */
static void
swap_chunk_tags (guint8 *chunks, gsize size)
{
  for (gssize at = (gssize) size - 8; at >= 0; at -= 8 + (gssize) get (chunks + at + 4, 4))
    for (gssize field = at; field < at + 8; field += 4)
      put (chunks + field, 4, GUINT32_SWAP_LE_BE ((guint32) get (chunks + field, 4)));
}

static gsize
send_leader (guint8 *leader)
{
  GgShot shot;

  gg_model_shoot (bus.model, &shot);
  if (shot.is_lost) {
    g_bytes_unref (shot.owner);
    return 0;
  }
  swap_chunk_tags (shot.chunks, shot.chunk_bytes);
  bus.payload = g_byte_array_append (g_byte_array_new (), shot.image, (guint) shot.image_bytes);
  g_byte_array_append (bus.payload, shot.chunks, (guint) shot.chunk_bytes);
  g_bytes_unref (shot.owner);
  bus.n_sent = 0;

  memset (leader, 0, 52);
  put (leader, 8, (guint64) 52 << 48 | LEADER_MAGIC);
  put (leader + 8, 8, shot.id - 1); /* USB counts from 0 */
  put (leader + 18, 2, shot.chunk_bytes > 0 ? 0x4001 : 1);
  put (leader + 20, 8, shot.timestamp_ns);
  put (leader + 28, 4, shot.wire_format);
  put (leader + 32, 8, (guint64) shot.layout.height << 32 | shot.layout.width);
  put (leader + 48, 2, shot.row_padding);
  return 52;
}

/* 0 if there is nothing to send yet. */
static gsize
send_stream (guint8 *data, gsize room)
{
  if (bus.payload == NULL)
    return bus.bootstrap[SIRM + 4] != 0 && gg_model_get_due_ns (bus.model) <= gg_now_ns ()
               ? send_leader (data)
               : 0;

  gsize size = MIN (room, bus.payload->len - bus.n_sent);
  memcpy (data, bus.payload->data + bus.n_sent, size);
  bus.n_sent += size;
  if (size > 0)
    return size;
  g_clear_pointer (&bus.payload, g_byte_array_unref);
  put (data, 8, (guint64) 32 << 48 | TRAILER_MAGIC);
  return MIN (room, 32);
}

static int
try_transfer (const libusb_device_handle *handle, unsigned char endpoint, guint8 *data, gsize size)
{
  LOCK;
  if (bus.model == NULL || handle->plugging != bus.n_pluggings)
    return LIBUSB_ERROR_NO_DEVICE;
  if (endpoint == CONTROL_ENDPOINT) {
    obey (data);
    return (int) size;
  }
  if (endpoint == (STREAM_ENDPOINT | LIBUSB_ENDPOINT_IN))
    return (int) send_stream (data, size);
  size = MIN (size, bus.answer_bytes);
  memcpy (data, bus.answer, size);
  return (int) size;
}

int
libusb_bulk_transfer (libusb_device_handle *dev_handle, unsigned char endpoint, unsigned char *data,
                      int length, int *actual_length, unsigned int timeout)
{
  gint64 deadline_us = gg_deadline_us (1000 * (gint64) timeout);
  int result = 0;

  while ((result = try_transfer (dev_handle, endpoint, data, (gsize) length)) == 0 &&
         g_get_monotonic_time () < deadline_us)
    g_usleep (200);
  *actual_length = MAX (result, 0);
  return result == 0 ? LIBUSB_ERROR_TIMEOUT : MIN (result, 0);
}

ssize_t
libusb_get_device_list (libusb_context *ctx, libusb_device ***list)
{
  static libusb_device *devices[] = {(libusb_device *) &bus, NULL};
  LOCK;
  *list = bus.model != NULL ? devices : devices + 1;
  return bus.model != NULL;
}

int
libusb_get_device_descriptor (libusb_device *dev, struct libusb_device_descriptor *desc)
{
  *desc = (struct libusb_device_descriptor){.bDeviceClass = 0xEF,
                                            .bDeviceSubClass = 2,
                                            .bDeviceProtocol = 1,
                                            .iManufacturer = 1,
                                            .iProduct = 2,
                                            .iSerialNumber = 3};
  return 0;
}

int
libusb_get_config_descriptor (libusb_device *dev, uint8_t config_index,
                              struct libusb_config_descriptor **config)
{
  static const guint8 device_info[20] = {[11] = 4}; /* the GUID's string */
  static const struct libusb_endpoint_descriptor endpoints[] = {
      {.bEndpointAddress = CONTROL_ENDPOINT},
      {.bEndpointAddress = CONTROL_ENDPOINT | LIBUSB_ENDPOINT_IN},
      {.bEndpointAddress = STREAM_ENDPOINT | LIBUSB_ENDPOINT_IN}};
  static const struct libusb_interface_descriptor settings[] = {
      {.bInterfaceClass = 0xEF,
       .bInterfaceSubClass = 5,
       .bNumEndpoints = 2,
       .endpoint = endpoints,
       .extra = device_info,
       .extra_length = sizeof device_info},
      {.bInterfaceNumber = 1,
       .bInterfaceClass = 0xEF,
       .bInterfaceSubClass = 5,
       .bInterfaceProtocol = 2,
       .bNumEndpoints = 1,
       .endpoint = endpoints + 2}};
  static const struct libusb_interface interfaces[] = {{settings, 1}, {settings + 1, 1}};
  static struct libusb_config_descriptor descriptor = {.bNumInterfaces = 2,
                                                       .interface = interfaces};

  *config = &descriptor;
  return 0;
}

int
libusb_get_string_descriptor_ascii (libusb_device_handle *dev_handle, uint8_t desc_index,
                                    unsigned char *data, int length)
{
  static const char *const strings[] = {"", "gpugrab", "Simulator", FAKE_USB_SERIAL,
                                        "ABCD00000042"};
  return (int) g_strlcpy ((char *) data, strings[desc_index], (gsize) length);
}

int
libusb_open (libusb_device *dev, libusb_device_handle **dev_handle)
{
  LOCK;
  *dev_handle = g_memdup2 (&(libusb_device_handle){bus.n_pluggings}, sizeof (libusb_device_handle));
  return 0;
}

void
libusb_close (libusb_device_handle *dev_handle)
{
  g_free (dev_handle);
}

int
libusb_claim_interface (libusb_device_handle *dev_handle, int interface_number)
{
  LOCK;
  return bus.is_busy ? LIBUSB_ERROR_BUSY : 0;
}

int
libusb_init (libusb_context **ctx)
{
  *ctx = (libusb_context *) &bus;
  return 0;
}

int
libusb_handle_events_timeout (libusb_context *ctx, struct timeval *tv)
{
  g_usleep (10000);
  return 0;
}

/* The rest has nothing to do. Unplugging shows as a failed transfer, not as a hot-plug event. */
/* clang-format off */
void libusb_exit (libusb_context *ctx) {}
void libusb_free_device_list (libusb_device **list, int unref_devices) {}
void libusb_free_config_descriptor (struct libusb_config_descriptor *config) {}
void libusb_hotplug_deregister_callback (libusb_context *ctx, libusb_hotplug_callback_handle callback_handle) {}
int libusb_release_interface (libusb_device_handle *dev_handle, int interface_number) { return 0; }
int libusb_set_auto_detach_kernel_driver (libusb_device_handle *dev_handle, int enable) { return 0; }
int libusb_clear_halt (libusb_device_handle *dev_handle, unsigned char endpoint) { return 0; }
int libusb_control_transfer (libusb_device_handle *dev_handle, uint8_t request_type, uint8_t bRequest,
  uint16_t wValue, uint16_t wIndex, unsigned char *data, uint16_t wLength, unsigned int timeout) { return 0; }
int libusb_hotplug_register_callback (libusb_context *ctx, int events, int flags, int vendor_id, int product_id,
  int dev_class, libusb_hotplug_callback_fn cb_fn, void *user_data,
  libusb_hotplug_callback_handle *callback_handle) { return 0; }
/* clang-format on */
