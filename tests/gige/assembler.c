/* Packets that are written here by hand, from the standard's layouts, and a clock that is set. */
#include "support/streams.h"

#include "gige/assembler.h"

#include <string.h>

#define BODY 100
#define PAYLOAD 950 /* ten data packets */
#define TRAILER 11
#define N_BUFFERS 3
#define MS G_GINT64_CONSTANT (1000000)

static struct {
  GgPool *pool;
  GgAssembler *assembler;
  gboolean is_taken[N_BUFFERS];
  gint64 now_ns;
  GString *log;
  gsize complete_bytes;
  GgPayloadInfo payload;
} world;

static int
take_buffer (gpointer owner G_GNUC_UNUSED)
{
  for (int i = 0; i < N_BUFFERS; i++)
    if (!world.is_taken[i]) {
      world.is_taken[i] = TRUE;
      memset (gg_pool_get_buffer (world.pool, (guint) i), 0xFF, PAYLOAD);
      return i;
    }
  return -1;
}

static gboolean
is_past (gpointer owner G_GNUC_UNUSED, guint64 frame_id G_GNUC_UNUSED, guint64 ticks G_GNUC_UNUSED)
{
  return FALSE;
}

static void
note_progress (gpointer owner G_GNUC_UNUSED, guint buffer G_GNUC_UNUSED, const GgGvspBlock *block)
{
  world.complete_bytes = block->complete_bytes;
  require_counter (block->memory.data, block->complete_bytes, block->frame_id);
}

static void
finish (gpointer owner G_GNUC_UNUSED, guint buffer, const GgGvspBlock *block, guint64 n_underruns)
{
  const GgPayloadInfo *payload = &block->leader.payload;

  if (block->flaw == NULL)
    require_counter (block->memory.data + payload->image_offset,
                     block->has_parts ? payload->image_bytes : block->end_bytes,
                     block->frame_id + payload->image_offset);
  g_string_append_printf (world.log, "%s%u:%.15s; ", n_underruns > 0 ? "starved before " : "",
                          (guint) block->frame_id, block->flaw != NULL ? block->flaw : "whole");
  world.payload = *payload;
  world.is_taken[buffer] = FALSE;
}

static void
note_request (gpointer owner G_GNUC_UNUSED, const GgResendRequest *request)
{
  g_string_append_printf (world.log, "%u?%u-%u; ", (guint) request->frame_id, request->first,
                          request->last);
}

static void
begin (gboolean can_resend, gboolean is_line_scan)
{
  guint8 *memory = g_malloc (gg_pool_measure (N_BUFFERS, PAYLOAD));

  memset (&world, 0, sizeof world);
  world.pool = gg_pool_new (memory, N_BUFFERS, PAYLOAD, g_free, memory);
  world.log = g_string_new ("");
  world.assembler =
      gg_assembler_new (world.pool, BODY + 8, is_line_scan,
                        &(GgAssemblerOutput){take_buffer, is_past, note_progress, finish,
                                             can_resend ? note_request : NULL, NULL});
}

static void
end (void)
{
  gg_assembler_free (world.assembler);
  gg_pool_unref (world.pool);
  g_string_free (world.log, TRUE);
}

static void
add (const guint8 *bytes, gsize size)
{
  GgGvspPacket packet;

  ck_assert (gg_gvsp_read_packet (bytes, size, &packet));
  gg_assembler_add (world.assembler, &packet, world.now_ns);
}

static void
send_bare (guint status, guint frame, guint8 content, guint id)
{
  const guint8 bytes[16] = {status >> 8, status & 0xFF, 0, frame, content, 0, id >> 8, id & 0xFF};
  add (bytes, sizeof bytes);
}

static void
send_leader (guint frame, guint8 ticks)
{
  const guint8 bytes[44] = {0, 0, 0, frame, 1,         [11] = 1, [19] = ticks,
                            1, 8, 0, 1,     [27] = 95, [31] = 10};
  add (bytes, sizeof bytes);
}

static void
send_data (guint frame, guint id, gsize step, gsize size)
{
  guint8 bytes[8 + 2 * BODY] = {0, 0, 0, frame, 3, 0, 0, id};

  fill_counter (bytes + 8, size, frame + (id - 1) * step);
  add (bytes, 8 + size);
}

static void
send_range (guint frame, guint first, guint last)
{
  for (guint id = first; id <= last; id++)
    if (id == 0)
      send_leader (frame, (guint8) frame);
    else if (id == TRAILER)
      send_bare (0, frame, 2, id);
    else
      send_data (frame, id, BODY, id == 10 ? 50 : BODY);
}

/* What has happened by that much later. */
#define EXPECT(later_ns, text)                                                                     \
  do {                                                                                             \
    gg_assembler_update (world.assembler, world.now_ns += (later_ns), 200 * MS);                   \
    ck_assert_str_eq (world.log->str, text);                                                       \
    g_string_truncate (world.log, 0);                                                              \
  } while (0)

START_TEST (asks_for_holes_and_keeps_the_order)
{
  begin (TRUE, FALSE);
  send_range (1, 0, 2);
  send_range (1, 5, 6);
  send_range (1, 8, TRAILER);
  send_range (2, 0, TRAILER);
  EXPECT (0, "");
  ck_assert_uint_eq (world.complete_bytes, 200);
  EXPECT (MS, "1?3-4; 1?7-7; ");
  send_range (1, 3, 4);
  EXPECT (11 * MS, "");
  ck_assert_uint_eq (world.complete_bytes, 600);
  EXPECT (11 * MS, "1?7-7; ");
  send_range (1, 7, 7);
  EXPECT (0, "1:whole; 2:whole; ");
  ck_assert_uint_eq (gg_assembler_get_counts (world.assembler).n_resent_packets, 3);
  ck_assert (world.payload.geometry.width == 95 && world.payload.geometry.format == 0x01080001);

  send_range (1, 0, TRAILER);
  EXPECT (500 * MS, "");
  end ();
}
END_TEST

START_TEST (asks_for_a_lost_leader_and_a_lost_end)
{
  begin (TRUE, FALSE);
  send_range (1, 1, 8);
  EXPECT (MS, "1?0-0; ");
  send_range (1, 0, 0);
  EXPECT (21 * MS, "1?9-11; ");
  send_range (1, 9, TRAILER);
  send_range (2, 0, 10);
  send_range (3, 0, 1);
  EXPECT (MS, "1:whole; 2?11-11; ");
  end ();
}
END_TEST

START_TEST (gives_up_in_time_but_lets_a_line_scan_pause)
{
  begin (FALSE, FALSE);
  send_range (1, 0, 5);
  EXPECT (199 * MS, "");
  EXPECT (11 * MS, "1:Packets were mi; ");
  send_range (1, 6, TRAILER);
  EXPECT (500 * MS, "");
  end ();

  begin (FALSE, TRUE);
  send_range (1, 0, 5);
  EXPECT (3600000 * MS, "");
  send_range (1, 6, TRAILER);
  send_range (2, 0, 5);
  send_range (3, 0, TRAILER);
  EXPECT (MS, "1:whole; 2:Packets were mi; 3:whole; ");
  end ();
}
END_TEST

START_TEST (believes_a_camera_that_says_a_packet_is_gone)
{
  begin (TRUE, FALSE);
  send_range (1, 0, 3);
  send_range (1, 5, 6);
  send_bare (GG_GVSP_UNAVAILABLE, 1, 3, 9);
  EXPECT (0, "");
  send_bare (GG_GVSP_UNAVAILABLE, 1, 3, 4);
  send_range (2, 0, 3);
  send_bare (GG_GVSP_OVERRUN, 2, 2, 4);
  EXPECT (0, "1:Packets were mi; 2:The camera's ow; ");
  end ();
}
END_TEST

START_TEST (a_damaged_frame_does_not_starve_the_rest_for_long)
{
  begin (TRUE, FALSE);
  send_range (1, 0, 0);
  send_range (1, 2, TRAILER);
  for (guint frame = 2; frame <= 4; frame++)
    send_range (frame, 0, TRAILER);
  EXPECT (21 * MS, "1?1-1; ");
  send_range (5, 0, TRAILER);
  EXPECT (0, "1:Packets were mi; 2:whole; 3:whole; starved before 5:whole; ");
  end ();
}
END_TEST

START_TEST (never_mixes_two_frames_with_one_id)
{
  begin (TRUE, FALSE);
  send_range (1, 0, 5);
  send_leader (1, 77);
  send_range (1, 1, TRAILER);
  EXPECT (0, "1:Packets were mi; 1:whole; ");
  send_leader (1, 78);
  send_range (1, 1, TRAILER);
  EXPECT (0, "1:whole; ");
  end ();
}
END_TEST

START_TEST (takes_the_packet_size_that_the_camera_uses)
{
  begin (FALSE, FALSE);
  for (guint frame = 1; frame <= 2; frame++) {
    send_leader (frame, (guint8) frame);
    /* The second time, the first packet comes last. The last one is padded. */
    for (guint i = 0; i < 10; i++)
      send_data (frame, (i + frame - 1) % 10 + 1, 96, 96);
    send_bare (0, frame, 2, TRAILER);
  }
  EXPECT (0, "1:whole; 2:whole; ");
  end ();
}
END_TEST

START_TEST (refuses_packets_that_do_not_fit)
{
  begin (FALSE, FALSE);
  send_range (1, 0, 4);
  send_data (1, 5, BODY, BODY - 4);
  send_range (1, 6, TRAILER);
  send_range (2, 0, 4);
  send_data (2, 5, BODY, BODY + 4);
  send_range (3, 0, 10);
  send_data (3, 11, BODY, BODY);
  send_range (4, 0, 4);
  send_bare (0, 4, 2, 60000);
  send_range (5, 0, 1);
  send_range (5, 3, 4);
  send_bare (0, 5, 2, 2);
  EXPECT (0, "1:The frame's pac; 2:The frame's pac; 3:The frame is la; 4:The frame is la; "
             "5:The frame's pac; ");
  end ();
}
END_TEST

static void
send_extended (guint frame, guint8 content, guint id, const guint8 *body, gsize size)
{
  guint8 bytes[200] = {[4] = 0x80 | content, [7] = 2, [15] = frame, [19] = id};

  memcpy (bytes + 20, body, size);
  add (bytes, 20 + size);
}

static void
send_part (guint frame, guint id, guint8 part, guint offset, gsize size)
{
  guint8 body[8 + BODY] = {part, [6] = offset >> 8, offset & 0xFF};

  fill_counter (body + 8, size, frame + offset);
  send_extended (frame, 7, id, body, 8 + size);
}

/* Ten bytes of something else, and an image of 160 that is aligned to 16 and sent bottom up. */
START_TEST (finds_an_image_part_where_its_packets_have_put_it)
{
  const guint8 leader[108] = {
      [3] = 10, [12] = 0x80, [19] = 10, [61] = 1, [67] = 160, [87] = 40, [91] = 4};

  begin (FALSE, FALSE);
  for (guint frame = 1; frame <= 3; frame++) {
    send_extended (frame, 1, 0, leader, sizeof leader);
    send_part (frame, 1, 0, 0, 10);
    send_part (frame, 2, 1, 96, 80);
    /* The second leaves a gap, and the third reaches into what is complete. */
    send_part (frame, 3, 1, frame == 3 ? 8 : 16, frame == 2 ? 70 : 80);
    send_extended (frame, 2, 4, leader, 8);
    EXPECT (0, frame == 1   ? "1:whole; "
               : frame == 2 ? "2:The frame's pac; "
                            : "3:The frame's pac; ");
    ck_assert (frame > 1 || (world.payload.image_offset == 16 && world.payload.image_bytes == 160 &&
                             world.payload.geometry.width == 40));
  }
  end ();
}
END_TEST

START_TEST (writes_resend_commands_for_both_id_widths)
{
  static const guint8 plain[] = {0x42, 0, 0, 0x40, 0, 12, 0, 9, 0, 0, 1, 2, 0, 0, 0, 3, 0, 0, 0, 4};
  static const guint8 extended[] = {0x42, 0x10, 0, 0x40, 0, 20, 0, 9, 0, 0, 0, 0, 0, 0,
                                    0,    3,    0, 0,    0, 4,  0, 0, 0, 1, 0, 0, 1, 2};
  guint8 bytes[GG_RESEND_COMMAND_BYTES];

  ck_assert_uint_eq (gg_gvsp_write_resend (&(GgResendRequest){0x102, FALSE, 3, 4}, 9, bytes), 20);
  ck_assert_mem_eq (bytes, plain, sizeof plain);
  ck_assert_uint_eq (gg_gvsp_write_resend (&(GgResendRequest){0x100000102, TRUE, 3, 4}, 9, bytes),
                     28);
  ck_assert_mem_eq (bytes, extended, sizeof extended);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, asks_for_holes_and_keeps_the_order, asks_for_a_lost_leader_and_a_lost_end,
           gives_up_in_time_but_lets_a_line_scan_pause,
           believes_a_camera_that_says_a_packet_is_gone,
           a_damaged_frame_does_not_starve_the_rest_for_long, never_mixes_two_frames_with_one_id,
           takes_the_packet_size_that_the_camera_uses, refuses_packets_that_do_not_fit,
           finds_an_image_part_where_its_packets_have_put_it,
           writes_resend_commands_for_both_id_widths)
