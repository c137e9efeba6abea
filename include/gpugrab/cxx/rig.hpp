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

/* It stops when its last owner is gone. */
class Rig : public detail::Handle<Rig, GgRig, gg_rig_ref, gg_rig_unref>
{
public:
  using Handle::Handle;

  explicit Rig (const std::vector<Stream> &streams) : Handle ({}, create (streams))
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

  void
  start () const
  {
    call (gg_rig_start, get ());
  }

  void
  stop () const
  {
    gg_rig_stop (get ());
  }

  /* Throws also at the time-out, a stop and the end of a replay. */
  FrameSet
  pop (Timeout timeout = no_timeout) const
  {
    return {{}, call (gg_rig_pop_set, get (), timeout.us ())};
  }

  /* The same, but gives nothing at the time-out. */
  std::optional<FrameSet>
  try_pop (Timeout timeout = std::chrono::seconds (0)) const
  {
    return detail::try_pop<FrameSet> (gg_rig_pop_set, get (), timeout);
  }

  Range<Rig, FrameSet>
  sets (Timeout timeout = no_timeout) const
  {
    return {*this, timeout};
  }

  /* Calls `function (FrameSet)` on the context, in place of an earlier one. A function that owns a
   * copy of this object keeps it alive until detach(), so capture it by reference. */
  template <typename Function>
  void
  on_set (Function function, GMainContext *context = nullptr) const
  {
    gg_rig_attach (get (), context, detail::deliver<FrameSet, Function>,
                   new Function (std::move (function)), detail::destroy<Function>);
  }

  /* Likewise `function (GgState, std::optional<Error>)`. */
  template <typename Function>
  void
  on_state (Function function, GMainContext *context = nullptr) const
  {
    gg_rig_attach_state (get (), context, detail::report<Function>,
                         new Function (std::move (function)), detail::destroy<Function>);
  }

  void
  detach () const
  {
    gg_rig_attach (get (), nullptr, nullptr, nullptr, nullptr);
    gg_rig_attach_state (get (), nullptr, nullptr, nullptr, nullptr);
  }

  int
  fd () const
  {
    return gg_rig_get_fd (get ());
  }

  void *
  wait_handle () const
  {
    return gg_rig_get_wait_handle (get ());
  }

  GgState
  state () const
  {
    return gg_rig_get_state (get ());
  }

  guint64
  counter (GgRigCounter which) const
  {
    return gg_rig_get_counter (get (), which);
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
