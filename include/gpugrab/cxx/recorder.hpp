/* Recording. Include <gpugrab/gpugrab.hpp>. */
#pragma once

#include <gpugrab/cxx/rig.hpp>

namespace gpugrab
{

/* It has a single owner. Call finish() to learn whether all was written. */
class Recorder
{
public:
  Recorder (const Source &source, const std::string &folder,
            const GgRecorderOptions *options = nullptr)
      : recorder_ (
            call (gg_recorder_new_with_options, source.get (), detail::pass_text (folder), options),
            gg_recorder_free)
  {
  }

  Recorder (const Rig &rig, const std::string &folder, const GgRecorderOptions *options = nullptr)
      : recorder_ (call (gg_recorder_new_for_rig, rig.get (), detail::pass_text (folder), options),
                   gg_recorder_free)
  {
  }

  GgRecorder *
  get () const
  {
    return recorder_.get ();
  }

  void
  save_event () const
  {
    gg_recorder_save_event (get ());
  }

  void
  add_note (const Frame &frame, const std::string &text) const
  {
    call (gg_recorder_add_note, get (), frame.get (), detail::pass_text (text));
  }

  void
  finish () const
  {
    call (gg_recorder_finish, get ());
  }

  guint64
  counter (GgRecorderCounter which) const
  {
    return gg_recorder_get_counter (get (), which);
  }

private:
  std::unique_ptr<GgRecorder, void (*) (GgRecorder *)> recorder_;
};

} // namespace gpugrab
