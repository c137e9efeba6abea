/* gpugrab for LabVIEW, MATLAB, C# and other callers that take only numbers, strings and arrays.
 * docs/labview.md has the rules and the Call Library node settings.
 *
 * - Every function returns a status: 0, or a positive error code. gg_flat_get_error() has the text.
 * - `int` has 32 bits and `long long` 64. Strings end in a zero byte. Names ignore letter case.
 * - Arrays are the caller's, with their length in bytes, and are not touched after the call
 *   returns, unless they are registered.
 * - A handle is a positive number that is not used again. One that is closed, or of the wrong kind,
 *   gives status 100.
 * - Any thread may make any call. Time-outs are from 0 to 3600000 ms. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Sessions. */

/* Opens a camera or recording, such as "sim", "gige:192.168.1.20" or "replay:FOLDER". */
int gg_flat_open (const char *address, int *session);

/* Opens a camera of a set-up file, with its features and pipelines. `camera` is its name, or an
 * empty string if the file has only one. The session shows its first pipeline. */
int gg_flat_open_setup (const char *path, const char *camera, int *session);

/* Opens a session for gg_flat_process(), whose input has this pixel format, such as "Mono16", and
 * size. `stride_bytes` is the distance between the starts of its rows, or 0 if they have no gaps.
 */
int gg_flat_open_arrays (const char *format, int width, int height, int stride_bytes, int *session);

/* Closes a session with its buffers, one buffer, or a rig. A call that waits on it returns. It
 * finishes a recording, and is closed even if that fails. */
int gg_flat_close (int handle);

/* The text of the handle's latest failure, cut to `size` bytes. Handle 0 has that of the latest
 * call without a good handle, such as a failed open. */
int gg_flat_get_error (int handle, char *text, int size);

/* One line for each camera: id, address, vendor, model and serial number, separated by tabs. It
 * broadcasts, and takes a second. */
int gg_flat_list_cameras (char *text, int size);

/* Features of a camera. */

int gg_flat_set_feature (int session, const char *name, const char *value);
int gg_flat_get_feature (int session, const char *name, char *value, int size);
int gg_flat_get_feature_number (int session, const char *name, double *value);
int gg_flat_set_feature_number (int session, const char *name, double value);
int gg_flat_execute (int session, const char *command);
int gg_flat_load_features (int session, const char *path, int skip_unknown);
int gg_flat_save_features (int session, const char *path);

/* "Software", "Line0" and so on; an empty string lets the camera run freely. */
int gg_flat_set_trigger_source (int session, const char *source);

/* `number` is what the frame's trigger_number will be. */
int gg_flat_trigger (int session, long long *number);

/* Processing. */

/* Pipeline text, as in docs/pipeline.md. It may change while the session runs. */
int gg_flat_set_pipeline (int session, const char *text);
int gg_flat_set_stage_enabled (int session, const char *stage, int enabled);

/* From the next start: backend (auto, cuda, cpu), gpu, policy (ordered, latest), upload (auto, dma,
 * mapped), priority (high, normal), receiver (aravis, direct), buffer_count, slot_count, busy_wait
 * (on, off) and stage_limit_ms. At once: auto_exposure (text as in docs/automatic.md), and for a
 * replay paced and loop (on, off). */
int gg_flat_set_option (int session, const char *name, const char *value);

int gg_flat_start (int session);
int gg_flat_stop (int session);

/* Lets go of the current frame, and makes the next one current. */
int gg_flat_wait (int session, int timeout_ms);

/* Of the current frame: width, height, channel_count, stride_bytes, size_bytes, output, id,
 * timestamp_ns, host_time_ns, utc_ns, trigger_number, tile_count, component_count, first_row and
 * overlap_rows. */
int gg_flat_get_frame_value (int session, const char *name, long long *value);
int gg_flat_get_chunk (int session, const char *name, double *value);

/* The part of the current frame that one of its tiles shows. */
int gg_flat_get_tile (int session, int tile, int *x, int *y, int *width, int *height);

/* Copies the current frame's image, with rows `stride_bytes` apart, or without gaps if that is 0.
 */
int gg_flat_read (int session, void *array, long long length, int stride_bytes);

/* With stats=on: the current frame's minimum, maximum, mean, saturated, focus or balance, and its
 * histogram of 256 unsigned 32-bit counts. `channel` is 0 for mono input, and 0 to 2 for red, green
 * and blue. */
int gg_flat_get_statistic (int session, const char *name, int channel, double *value);
int gg_flat_read_histogram (int session, int channel, void *array, long long length);

/* Copies a stage's result for the current frame, and says how many bytes it has. */
int gg_flat_read_stage_result (int session, const char *stage, void *array, long long length,
                               int *result_bytes);

/* Takes `input` through the pipeline into `output`, starting the session if need be. The result
 * also becomes the current frame, even if `output` is too small for it. */
int gg_flat_process (int session, const void *input, long long input_length, void *output,
                     long long output_length, int output_stride_bytes, int timeout_ms);

/* delivered, incomplete, starved, missed, dropped, cancelled or reconnects. */
int gg_flat_get_counter (int session, const char *name, long long *value);

/* state, backend, device, memory, upload, incomplete_reason, plain_copy_reason, diagnosis or
 * exposure; empty if there is none. */
int gg_flat_get_status (int session, const char *name, char *text, int size);

/* Rigs, as in docs/rigs.md. These calls take a rig in place of a session:
 * - gg_flat_start(), gg_flat_stop(), gg_flat_trigger() and those for recording act on all cameras.
 * - gg_flat_wait() takes the next set, and makes each of its frames the current one of its session.
 *   Reading a session whose frame the set lacks gives status 2.
 * - gg_flat_set_option(), from the next start: match (trigger, host-time, timestamp), policy,
 *   complete_only (on, off), tolerance_ms, wait_ms, batch (on, off) and batch_length.
 * - gg_flat_read() and gg_flat_read_buffer() copy the current set's batch, with a stride of 0.
 * - gg_flat_get_counter(): complete, incomplete and delivered sets, and late_frames.
 * - gg_flat_get_status(): state. */

/* Of 1 to 64 sessions that are not running. Their features, pipelines and options stay theirs. They
 * cannot start or wait alone, and keep their cameras, until the rig is closed. */
int gg_flat_open_rig (const int *sessions, int count, int *rig);

/* Of the current set: complete (0 or 1), present (bit 0 for the first session's frame, and so on),
 * time_ns, trigger_number, count, and its batch's size_bytes. */
int gg_flat_get_set_value (int rig, const char *name, long long *value);

/* A byte for each of the current set's `count` frames: 1 if it is there, and otherwise 0. */
int gg_flat_read_mask (int rig, void *array, long long length);

/* Switches PTP on, waits until the cameras share a clock, and matches by timestamp. */
int gg_flat_synchronise (int rig, int timeout_ms);

/* Makes gg_flat_trigger() send GigE action commands: to each camera if `ipv4` is an empty string,
 * and otherwise once to that address. A `lead_ms` above 0 needs gg_flat_synchronise(). */
int gg_flat_use_actions (int rig, const char *ipv4, int lead_ms);

/* Recording, as in docs/recording.md. */

/* For recordings that start later: compress (0 or 1), segment_seconds, segment_mib and cap_mib; and
 * for events before and after, in seconds, and memory_mib. 0 switches an option off. */
int gg_flat_set_recording_option (int session, const char *name, double value);

/* Writes the camera's frames to a new folder, as they were sent, whenever the session runs. Call it
 * before gg_flat_start(), and it gets buffers of its own. */
int gg_flat_start_recording (int session, const char *folder);

/* Marks the newest frame, and saves the seconds before and after it that the options name. */
int gg_flat_save_event (int session);

/* Blocks until all is on the disk, and fails if writing did, as on a full disk. */
int gg_flat_finish_recording (int session);

/* Of the latest recording: written, lost, bytes, stored_bytes or stored_plain. */
int gg_flat_get_recording_counter (int session, const char *name, long long *value);

/* Buffers: page-locked memory, which moves by DMA with no copy in between. */

/* Lends `length` bytes of the library's, at an address that never changes, until it is closed. */
int gg_flat_lend_buffer (int session, long long length, int *buffer, long long *address);

/* Page-locks the caller's array, which must neither move nor be freed until `buffer` is closed.
 * gg_flat_read() and gg_flat_process() then recognise the array. */
int gg_flat_register_array (int session, void *array, long long length, int *buffer);

/* gg_flat_read() and gg_flat_process() for callers that cannot pass an address as an array. */
int gg_flat_read_buffer (int session, int buffer, int stride_bytes);
int gg_flat_process_buffers (int session, int input, int output, int output_stride_bytes,
                             int timeout_ms);

/* Plain copies between an array and a buffer from `offset` on, for the same callers. */
int gg_flat_copy_to_buffer (int buffer, long long offset, const void *array, long long length);
int gg_flat_copy_from_buffer (int buffer, long long offset, void *array, long long length);

#ifdef __cplusplus
}
#endif
