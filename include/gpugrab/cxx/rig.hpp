/* Rigs and their sets. Include <gpugrab/gpugrab.hpp>. */
#pragma once

#include <gpugrab/cxx/stream.hpp>

namespace gpugrab
{

class FrameSet : public detail::Handle<FrameSet, GgFrameSet, gg_frame_set_ref, gg_frame_set_unref>
{
public:
  using Handle::Handle;

  guint
  size () const
  {
    return gg_frame_set_get_count (get ());
  }

  /* The frame of that stream, or nothing if the set lacks it. */
  std::optional<Frame>
  operator[] (guint index) const
  {
    if (index >= size ())
      throw std::out_of_range ("The rig has no stream " + std::to_string (index));
    GgFrame *frame = gg_frame_set_get_frame (get (), index);
    return frame != nullptr ? std::optional (Frame::retain (frame)) : std::nullopt;
  }

  bool
  is_complete () const
  {
    return gg_frame_set_is_complete (get ()) != 0;
  }

  gint64
  time_ns () const
  {
    return gg_frame_set_get_time_ns (get ());
  }

  guint64
  trigger_number () const
  {
    return gg_frame_set_get_trigger_number (get ());
  }

  /* 1 for each frame that is there, and otherwise 0. */
  std::vector<guint8>
  mask () const
  {
    std::vector<guint8> present (size ());
    gg_frame_set_get_mask (get (), present.data ());
    return present;
  }

  /* Null unless the rig is batched. It lasts as long as the set. */
  template <typename Sample = guint8>
  Sample *
  batch_data () const
  {
    return static_cast<Sample *> (gg_frame_set_get_batch_data (get ()));
  }

  /* Null also unless all streams have a host copy. */
  template <typename Sample = guint8>
  Sample *
  batch_host_data () const
  {
    return static_cast<Sample *> (gg_frame_set_get_batch_host_data (get ()));
  }

  gsize
  batch_size_bytes () const
  {
    return gg_frame_set_get_batch_size_bytes (get ());
  }

  std::vector<gsize>
  batch_dimensions () const
  {
    std::vector<gsize> sizes (GG_MAX_DIMENSIONS);
    sizes.resize (gg_frame_set_get_batch_dimensions (get (), sizes.data ()));
    return sizes;
  }

  template <typename Sample = guint8>
  std::vector<Sample>
  download_batch () const
  {
    /* Never empty, so that a set without a batch is refused in words. */
    std::vector<Sample> samples (batch_size_bytes () / sizeof (Sample) + 1);
    call (gg_frame_set_download_batch, get (), samples.data (), batch_size_bytes ());
    samples.resize ((batch_size_bytes () + sizeof (Sample) - 1) / sizeof (Sample));
    return samples;
  }

  /* Takes a cudaStream_t. The set's memory is not reused before its work has finished. */
  void
  add_cuda_stream (void *stream) const
  {
    call (gg_frame_set_add_cuda_stream, get (), stream);
  }
};

namespace detail
{

struct RigCalls {
  using Object = GgRig;
  using Counter = GgRigCounter;
  static constexpr auto ref = gg_rig_ref;
  static constexpr auto unref = gg_rig_unref;
  static constexpr auto start = gg_rig_start;
  static constexpr auto stop = gg_rig_stop;
  static constexpr auto attach = gg_rig_attach;
  static constexpr auto attach_state = gg_rig_attach_state;
  static constexpr auto get_fd = gg_rig_get_fd;
  static constexpr auto get_wait_handle = gg_rig_get_wait_handle;
  static constexpr auto get_state = gg_rig_get_state;
  static constexpr auto get_counter = gg_rig_get_counter;
  static constexpr auto pop = gg_rig_pop_set;
};

} // namespace detail

/* It stops when its last owner is gone. */
class Rig : public detail::Delivery<Rig, FrameSet, detail::RigCalls>
{
public:
  using Delivery::Delivery;

  explicit Rig (const std::vector<Stream> &streams) : Delivery ({}, create (streams))
  {
  }

  void
  set_match (GgMatch match) const
  {
    gg_rig_set_match (get (), match);
  }

  void
  set_tolerance (std::chrono::microseconds tolerance) const
  {
    gg_rig_set_tolerance_us (get (), tolerance.count ());
  }

  void
  set_wait (Timeout wait) const
  {
    gg_rig_set_wait_us (get (), wait.us ());
  }

  void
  set_complete_only (bool complete_only) const
  {
    gg_rig_set_complete_only (get (), complete_only);
  }

  void
  set_policy (GgPolicy policy) const
  {
    gg_rig_set_policy (get (), policy);
  }

  void
  set_batched (bool batched) const
  {
    gg_rig_set_batched (get (), batched);
  }

  void
  set_batch_length (guint n_frames) const
  {
    gg_rig_set_batch_length (get (), n_frames);
  }

  guint64
  trigger () const
  {
    return call (gg_rig_trigger, get ());
  }

  Range<Rig, FrameSet>
  sets (Timeout timeout = no_timeout) const
  {
    return {*this, timeout};
  }

  /* Calls `function (FrameSet)`, as on_state() does. */
  template <typename Function>
  void
  on_set (Function function, GMainContext *context = nullptr) const
  {
    attach (std::move (function), context);
  }

private:
  static GgRig *
  create (const std::vector<Stream> &streams)
  {
    std::vector<GgStream *> objects;

    objects.reserve (streams.size ());
    for (const Stream &stream : streams)
      objects.push_back (stream.get ());
    return call (gg_rig_new, objects.data (), static_cast<guint> (objects.size ()));
  }
};

} // namespace gpugrab
