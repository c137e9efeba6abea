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
