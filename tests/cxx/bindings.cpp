/* gpugrab.hpp. Check's failures jump past destructors, which does no harm to a test that fails. */
#include <gpugrab/gpugrab.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <string_view>

extern "C" {
#include "support/harness.h"
}

using namespace gpugrab;
using namespace std::chrono_literals;

static void
require_error (const std::function<void ()> &action, GgError expected, const char *words)
{
  std::optional<Error> thrown;

  try {
    action ();
  } catch (const Error &error) {
    thrown = error;
  }
  REQUIRE (thrown && thrown->code () == expected && std::strstr (thrown->what (), words),
           "Wanted error %d with \"%s\", got \"%s\"", expected, words,
           thrown ? thrown->what () : "none");
}

#define THROWS(statement, expected, words) require_error ([&] { statement; }, expected, words)

static_assert (Timeout (std::chrono::hours::max ()).us () == GG_WAIT_FOREVER);
static_assert (Timeout (-5ms).us () == 0 && Timeout (1.5s).us () == 1500000);
static_assert (Timeout (1ns).us () == 1);

static void
submit (const Feed &feed, int first)
{
  feed.submit ([=] (void *data, size_t size) {
    std::iota (static_cast<guint8 *> (data), static_cast<guint8 *> (data) + size, first);
  });
}

static Stream
start_stream (const Source &source, const Pipeline &pipeline = {})
{
  Stream stream (source, pipeline);

  stream.set_slot_count (4);
  stream.start ();
  return stream;
}

START_TEST (an_image_keeps_its_frame_past_the_stream)
{
  Feed feed ("mono8", 4, 2);
  auto stream = std::make_unique<Stream> (start_stream (feed, "flip=h"));

  stream->set_pipeline ("wide", std::string ("output=mono16"));
  submit (feed, 1);
  Frame frame = stream->pop (60s), copy = frame, moved = std::move (frame);
  Image image = copy.image (), wide = moved.image ("wide");
  THROWS (copy.image ("narrow"), GG_ERROR_NOT_FOUND, "\"narrow\"");
  submit (feed, 2);
  copy = moved = stream->pop (60s);
  ck_assert_uint_eq (stream->counter (GG_COUNTER_DELIVERED), 2);
  stream.reset ();

  ck_assert (image.download () == std::vector<guint8> ({4, 3, 2, 1, 8, 7, 6, 5}));
  ck_assert_uint_eq (wide.download<guint16> ().at (7), 8 * 257);
  ck_assert (image.frame ().id () == 1 && copy.id () == 2 && !copy.chunk ("ChunkGain"));
  ck_assert (image.host_data () == nullptr && image.device_data () != nullptr);
  ck_assert ((image.map_to_sensor (0, 1) == std::array{3.0, 1.0}));
  ck_assert ((image.map_to_sensor (0, 0, 1, 2) == std::array{3.0, 0.0, 4.0, 2.0}));
}
END_TEST

START_TEST (failures_are_thrown_with_their_cause)
{
  Feed feed ("Mono8", 4, 2);
  Stream stream = start_stream (feed);

  THROWS (Source ("gige:x"), GG_ERROR_INVALID, "IPv4");
  THROWS (Pipeline ("flop=h"), GG_ERROR_INVALID, "flip");
  THROWS (Pipeline (std::string ("flip=h\0 x", 9)), GG_ERROR_INVALID, "zero byte");
  THROWS (Feed ("Mono7", 4, 2), GG_ERROR_UNSUPPORTED, "Mono7");
  THROWS (stream.camera (), GG_ERROR_UNSUPPORTED, "no camera");
  THROWS (stream.pop (1ms), GG_ERROR_TIMEOUT, "");
  THROWS (*stream.frames (1ms).begin (), GG_ERROR_TIMEOUT, "");
  ck_assert (!stream.try_pop ());

  /* More often than there are buffers, each of which must come back. */
  for (int i = 0; i < 100; i++)
    THROWS (feed.submit ([] (void *, size_t) { Pipeline ("?"); }, 60s), GG_ERROR_INVALID, "?");
  submit (feed, 0);
  ck_assert_uint_eq (stream.try_pop (60s).value ().id (), 1);
  stream.stop ();
  THROWS (stream.try_pop (), GG_ERROR_NOT_RUNNING, "");
}
END_TEST

START_TEST (a_range_holds_one_slot_and_ends_with_a_replay_or_a_stop)
{
  Camera camera ("sim");
  std::string folder = scratch_path ("take");
  std::vector<guint64> live, replayed;

  camera.set ("Width", 64U);
  camera.set ("Height", gint64{32});
  camera.set ("PixelFormat", std::string_view ("Mono8"));
  camera.set ("ExposureTime", 2000);
  camera.set ("Gain", 1.5);
  camera.set ("ReverseX", true);
  ck_assert (camera.get_integer ("Width") == 64 && camera.get_text ("PixelFormat") == "Mono8");
  ck_assert (camera.get_float ("ExposureTime") == 2000 && camera.get_boolean ("ReverseX"));
  THROWS (camera.set ("Width", "wide"), GG_ERROR_INVALID, "wide");
  camera.set_trigger_source ("Software");

  Recorder recorder (camera, folder);
  Stream stream = start_stream (camera);
  camera.trigger ();
  for (const Frame &frame : stream.frames (60s)) {
    live.push_back (frame.timestamp_ns ());
    if (live.size () < 10)
      camera.trigger ();
    else
      stream.stop ();
  }
  recorder.finish ();
  ck_assert_uint_eq (recorder.counter (GG_RECORDER_WRITTEN), 10);

  /* The range alone owns this stream. */
  auto frames = start_stream (Source ("replay:" + folder)).frames ();
  std::transform (frames.begin (), frames.end (), std::back_inserter (replayed),
                  [] (const Frame &frame) { return frame.timestamp_ns (); });
  ck_assert (replayed == live);
  THROWS (*frames.begin (), GG_ERROR_END_OF_STREAM, "");
}
END_TEST

START_TEST (what_a_callback_throws_comes_out_of_the_loop)
{
  Feed feed ("Mono8", 4, 2);
  Stream stream (feed);
  MainLoop loop;
  auto ids = std::make_shared<std::vector<guint64>> ();
  std::vector<GgState> states;

  stream.on_state ([&] (GgState state, const std::optional<Error> &error) {
    ck_assert (!error);
    states.push_back (state);
  });
  stream.on_frame ([&loop, ids, only_moves = std::make_unique<int> ()] (const Frame &frame) {
    ids->push_back (frame.id ());
    if (frame.id () == 2)
      frame.image ("none");
    if (frame.id () == 3)
      loop.quit ();
  });
  stream.start ();
  for (int i = 0; i < 3; i++)
    submit (feed, i);
  THROWS (loop.run (), GG_ERROR_NOT_FOUND, "none");
  ck_assert_uint_eq (ids->size (), 2);
  loop.run ();
  ck_assert (*ids == std::vector<guint64> ({1, 2, 3}));
  ck_assert (states == std::vector ({GG_STATE_STARTING, GG_STATE_RUNNING}));

  stream.detach ();
  ck_assert_int_eq (ids.use_count (), 1);
  loop.quit ();
  loop.run ();
}
END_TEST

START_TEST (a_rig_gives_sets_and_says_when_it_has_ended)
{
  Stream left ("sim:left", "resize=8x8"), right ("sim:right", "resize=4x4");
  Rig rig ({left, right});
  MainLoop loop;
  std::vector<FrameSet> sets;

  THROWS (Rig ({left, left}), GG_ERROR_INVALID, "same source");
  for (const Stream &stream : {left, right}) {
    stream.camera ().set ("Height", 32);
    stream.camera ().set_trigger_source ("Software");
  }
  rig.set_wait (no_timeout);
  rig.start ();
  guint64 number = rig.trigger ();
  FrameSet first = *rig.sets (60s).begin ();
  ck_assert (first.is_complete () && first.trigger_number () == number);
  ck_assert_uint_eq (first[1].value ().image ().width (), 4);

  left.stop ();
  rig.on_set ([&] (FrameSet set) {
    sets.push_back (std::move (set));
    right.stop ();
  });
  rig.on_state ([&] (GgState state, const auto &) {
    ck_assert_int_eq (state, GG_STATE_ENDED);
    loop.quit ();
  });
  rig.trigger ();
  loop.run ();
  ck_assert (sets.size () == 1 && !sets[0][0] && sets[0][1]);
}
END_TEST

START_TEST (a_batch_holds_each_frames_tiles)
{
  Stream stream ("sim", "crop=32x16+0+0 tiles=16x16+0 output=mono8");
  Rig rig (std::vector{stream});

  stream.camera ().set ("Height", 32);
  stream.camera ().set_trigger_source ("Software");
  gg_stream_set_slot_count (stream.get (), 4);
  rig.set_batch_length (2);
  rig.start ();
  for (guint64 n = 1; n <= 2; n++) {
    rig.trigger ();
    EVENTUALLY (gg_stream_get_spare_slot_count (stream.get ()) == 4 - n);
  }
  FrameSet set = *rig.sets (60s).begin ();
  Image last = set[1].value ().image ();
  std::vector<guint8> batch = set.download_batch ();

  ck_assert (set.batch_dimensions () == std::vector<gsize> ({2, 2, 16, 16}));
  ck_assert (set.mask () == std::vector<guint8> ({1, 1}));
  ck_assert (last.device_data () == set.batch_data () + 512);
  ck_assert (std::vector (batch.begin () + 512, batch.end ()) == last.download ());
  ck_assert (last.tile (1)[0] == 16 && last.map_to_sensor (0, 0, 16, 16, 1)[2] == 32);
  ck_assert_int_eq (last.first_row (), 32);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, a_batch_holds_each_frames_tiles, an_image_keeps_its_frame_past_the_stream,
           failures_are_thrown_with_their_cause,
           a_range_holds_one_slot_and_ends_with_a_replay_or_a_stop,
           what_a_callback_throws_comes_out_of_the_loop,
           a_rig_gives_sets_and_says_when_it_has_ended)
