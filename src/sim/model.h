/* The simulated camera without its link: registers in, frames out. Not thread-safe. */
#pragma once

#include "sim/features.h"
#include "sim/register-space.h"
#include "sim/scene.h"

#define GG_SIM_MAX_TRIGGERS 8

#define GG_SIM_CHUNK_BYTES 1792
#define GG_SIM_IMAGE_CHUNK_ID 0x1000

/* Bytes that are no image, and come first in a multipart payload. */
#define GG_SIM_PREAMBLE_BYTES 101

typedef enum {
  GG_SIM_OK,
  GG_SIM_BAD_ADDRESS,
  GG_SIM_BAD_VALUE,
  GG_SIM_PROTECTED,
} GgSimStatus;

/* One frame: `image`, then `chunks`. */
typedef struct {
  GBytes *owner;
  const guint8 *image;
  gsize image_bytes;
  guint8 chunks[GG_SIM_CHUNK_BYTES];
  gsize chunk_bytes;
  GgLayout layout;
  GgFormat wire_format; /* the code that is announced */
  guint row_padding;
  guint64 id; /* not yet wrapped to 16 bits */
  guint64 timestamp_ns;
  gboolean is_lost, is_spoilt;
} GgShot;

typedef struct {
  double time_us, gain_db;
} GgSimExposure;

/* What stands between the model and a client in place of the model's own registers: a twin. */
typedef struct {
  GgSimStatus (*read) (gpointer data, guint64 address, guint8 *bytes, gsize size);
  GgSimStatus (*write) (gpointer data, guint64 address, const guint8 *bytes, gsize size);
  void (*add_chunks) (gpointer data, GgShot *shot);
  void (*boot) (gpointer data);
  void (*free) (gpointer data);
} GgModelFront;

typedef struct {
  double values[GG_SIM_N_FEATURES][GG_SIM_MAX_SELECTED];
  char strings[GG_SIM_N_FEATURES][GG_SIM_STRING_BYTES + 1];
  GgRegisters *memory; /* the link's bootstrap registers, and all those of a twin */
  gboolean is_gige;
  char *xml;
  gsize xml_bytes;
  guint64 xml_address;

  /* Set by a twin. */
  const GgModelFront *front;
  gpointer front_data;
  GgFormat wire_format; /* its own code for the pixel format */
  gboolean has_other_bootstrap, sends_image_as_chunk;

  GgPicture *scene;
  gboolean is_moving;
  GBytes *rendering;                                     /* NULL when it is out of date */
  GgSimExposure exposures[GG_SIM_MAX_SETTING_DELAY + 1]; /* as set at each frame, newest first */
  GgSimExposure exposure;                                /* of the latest frame */
  GRand *faults;

  gint64 boot_ns;
  gint64 ptp_lock_ns;   /* when PTP, if it is on, takes over the clock */
  gint64 outage_end_ns; /* until then the link must stay silent */
  guint n_boots, n_starts;
  gboolean is_acquiring, awaits_start_trigger;
  guint64 n_burst_frames; /* that are still to come */
  gint64 next_frame_ns;
  gint64 triggers_ns[GG_SIM_MAX_TRIGGERS];
  guint n_triggers;
  guint64 next_pulse;
  guint64 next_id;
  gint64 takeover_end_ns; /* 0 once the link has seen it */
  gint64 skipped_ns;      /* by which its clock has jumped */
} GgModel;

/* Each of the model's files uses only those before it. */

/* payload.c */

GgLayout gg_model_get_layout (const GgModel *model);
gsize gg_model_get_payload_bytes (const GgModel *model);

/* Those that are switched on, for a shot that has its `image_bytes`. */
void gg_model_add_chunks (const GgModel *model, GgShot *shot);

/* Each chunk ends in its id and size, and the image is the first of them. */
void gg_shot_end_image_chunk (GgShot *shot, guint32 id);
void gg_shot_add_chunk (GgShot *shot, guint32 id, const guint8 *bytes, gsize size);

/* model.c */

/* Takes `picture`, or shows the moving scene if that is NULL. */
GgModel *gg_model_new (GgPicture *picture, const char *serial, gboolean is_gige);
void gg_model_free (GgModel *model);

/* The value under the selector's current setting. */
double gg_model_get (const GgModel *model, GgSimFeatureId id);
double gg_model_get_maximum (const GgModel *model, GgSimFeatureId id);

/* Also runs commands. */
GgSimStatus gg_model_set (GgModel *model, GgSimFeatureId id, double value);
GgSimStatus gg_model_set_selected (GgModel *model, GgSimFeatureId id, guint selected, double value);

/* The same without any check, for a twin, whose description has the rules. */
void gg_model_adopt (GgModel *model, GgSimFeatureId id, guint selected, double value);

/* Fires the triggers that wait for `source`, at a time of the host's. */
void gg_model_signal (GgModel *model, int source, gint64 when_ns);

/* FALSE while the camera has no PTP time. */
gboolean gg_model_translate_ptp_time (const GgModel *model, guint64 camera_ns, gint64 *host_ns);

/* When the next frame is due on the host's monotonic clock, or G_MAXINT64. */
gint64 gg_model_get_due_ns (const GgModel *model);

/* The camera's clock at a time of the host's. */
guint64 gg_model_read_clock_ns (const GgModel *model, gint64 host_ns);

/* Whether frames follow the pulses on Line1, and the first of those after a time of the host's. */
gboolean gg_model_is_pulsed (const GgModel *model);
guint64 gg_model_find_pulse_after (const GgModel *model, gint64 host_ns);

/* Draws whether a fault with this ratio strikes. */
gboolean gg_model_draw_fault (GgModel *model, GgSimFeatureId ratio);

/* shot.c */

/* Takes the frame that is due. Unref its `owner` afterwards. */
void gg_model_shoot (GgModel *model, GgShot *shot);
void gg_model_count_spoilt (GgModel *model, GgShot *shot);

/* registers.c */

/* The register space, XML included. The link writes its bootstrap registers to `memory` itself. */
GgSimStatus gg_model_read (const GgModel *model, guint64 address, guint8 *bytes, gsize size);
GgSimStatus gg_model_write (GgModel *model, guint64 address, const guint8 *bytes, gsize size);
