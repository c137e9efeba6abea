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

namespace detail
{

struct StreamCalls {
  using Object = GgStream;
  using Counter = GgCounter;
  static constexpr auto ref = gg_stream_ref;
  static constexpr auto unref = gg_stream_unref;
  static constexpr auto start = gg_stream_start;
  static constexpr auto stop = gg_stream_stop;
  static constexpr auto attach = gg_stream_attach;
  static constexpr auto attach_state = gg_stream_attach_state;
  static constexpr auto get_fd = gg_stream_get_fd;
  static constexpr auto get_wait_handle = gg_stream_get_wait_handle;
  static constexpr auto get_state = gg_stream_get_state;
  static constexpr auto get_counter = gg_stream_get_counter;
  static constexpr auto pop = gg_stream_pop_frame;
};

} // namespace detail

/* It stops when its last owner is gone. */
class Stream : public detail::Delivery<Stream, Frame, detail::StreamCalls>
{
public:
  using Delivery::Delivery;

  explicit Stream (const Source &source, const Pipeline &pipeline = {})
      : Delivery ({}, gg_stream_new (source.get (), pipeline.get ()))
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

  Range<Stream, Frame>
  frames (Timeout timeout = no_timeout) const
  {
    return {*this, timeout};
  }

  /* Calls `function (Frame)`, as on_state() does. */
  template <typename Function>
  void
  on_frame (Function function, GMainContext *context = nullptr) const
  {
    attach (std::move (function), context);
  }

  /* Why frames were lost; empty if none were. */
  std::string
  diagnose () const
  {
    return detail::take_text (gg_stream_diagnose (get ()));
  }
};

} // namespace gpugrab
