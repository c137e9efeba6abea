/* Pipelines and streams. Include <gpugrab/gpugrab.hpp>. */
#pragma once

#include <gpugrab/cxx/delivery.hpp>
#include <gpugrab/cxx/frame.hpp>
#include <gpugrab/cxx/source.hpp>

namespace gpugrab
{

/* Text converts to it. */
class Pipeline : public detail::Handle<Pipeline, GgPipeline, gg_pipeline_ref, gg_pipeline_unref>
{
public:
  using Handle::Handle;

  Pipeline (const char *text = "") : Handle ({}, call (gg_pipeline_parse, text))
  {
  }

  Pipeline (const std::string &text) : Pipeline (detail::pass_text (text))
  {
  }

  std::string
  text () const
  {
    return gg_pipeline_get_text (get ());
  }
};

/* It stops when its last owner is gone. */
class Stream : public detail::Handle<Stream, GgStream, gg_stream_ref, gg_stream_unref>
{
public:
  using Handle::Handle;

  explicit Stream (const Source &source, const Pipeline &pipeline = {})
      : Handle ({}, gg_stream_new (source.get (), pipeline.get ()))
  {
  }

  explicit Stream (const std::string &address, const Pipeline &pipeline = {})
      : Stream (Source (address), pipeline)
  {
  }

  static Stream
  from_setup (const std::string &path, const std::string &camera = "")
  {
    return {{},
            call (gg_stream_new_from_setup, detail::pass_text (path),
                  camera.empty () ? nullptr : detail::pass_text (camera))};
  }

  Source
  source () const
  {
    return Source::retain (gg_stream_get_source (get ()));
  }

  Camera
  camera () const
  {
    return Camera (source ());
  }

  void
  set_backend (GgBackend backend) const
  {
    gg_stream_set_backend (get (), backend);
  }

  void
  set_gpu (guint index) const
  {
    gg_stream_set_gpu (get (), index);
  }

  void
  set_policy (GgPolicy policy) const
  {
    gg_stream_set_policy (get (), policy);
  }

  void
  set_buffer_count (guint count) const
  {
    gg_stream_set_buffer_count (get (), count);
  }

  void
  set_slot_count (guint count) const
  {
    gg_stream_set_slot_count (get (), count);
  }

  void
  set_host_copy (bool host_copy) const
  {
    gg_stream_set_host_copy (get (), host_copy);
  }

  void
  set_pipeline (const Pipeline &pipeline) const
  {
    call (gg_stream_set_pipeline, get (), nullptr, pipeline.get ());
  }

  void
  set_pipeline (const std::string &name, const Pipeline &pipeline) const
  {
    call (gg_stream_set_pipeline, get (), detail::pass_text (name), pipeline.get ());
  }

  void
  start () const
  {
    call (gg_stream_start, get ());
  }

  void
  stop () const
  {
    gg_stream_stop (get ());
  }

  /* Throws also at the time-out, a stop and the end of a replay. */
  Frame
  pop (Timeout timeout = no_timeout) const
  {
    return {{}, call (gg_stream_pop_frame, get (), timeout.us ())};
  }

  /* The same, but gives nothing at the time-out. */
  std::optional<Frame>
  try_pop (Timeout timeout = std::chrono::seconds (0)) const
  {
    return detail::try_pop<Frame> (gg_stream_pop_frame, get (), timeout);
  }

  Range<Stream, Frame>
  frames (Timeout timeout = no_timeout) const
  {
    return {*this, timeout};
  }

  /* Calls `function (Frame)` on the context, in place of an earlier one. A function that owns a
   * copy of this object keeps it alive until detach(), so capture it by reference. */
  template <typename Function>
  void
  on_frame (Function function, GMainContext *context = nullptr) const
  {
    gg_stream_attach (get (), context, detail::deliver<Frame, Function>,
                      new Function (std::move (function)), detail::destroy<Function>);
  }

  /* Likewise `function (GgState, std::optional<Error>)`. */
  template <typename Function>
  void
  on_state (Function function, GMainContext *context = nullptr) const
  {
    gg_stream_attach_state (get (), context, detail::report<Function>,
                            new Function (std::move (function)), detail::destroy<Function>);
  }

  void
  detach () const
  {
    gg_stream_attach (get (), nullptr, nullptr, nullptr, nullptr);
    gg_stream_attach_state (get (), nullptr, nullptr, nullptr, nullptr);
  }

  int
  fd () const
  {
    return gg_stream_get_fd (get ());
  }

  void *
  wait_handle () const
  {
    return gg_stream_get_wait_handle (get ());
  }

  GgState
  state () const
  {
    return gg_stream_get_state (get ());
  }

  guint64
  counter (GgCounter which) const
  {
    return gg_stream_get_counter (get (), which);
  }

  /* Why frames were lost; empty if none were. */
  std::string
  diagnose () const
  {
    return detail::take_text (gg_stream_diagnose (get ()));
  }
};

} // namespace gpugrab
