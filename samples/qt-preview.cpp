/* Shows a camera, `sim` unless one is named, in a Qt window for 30 frames. Qt's own event loop
 * waits on the stream's file descriptor, so no thread and no GLib main loop is needed. */
#include <QApplication>
#include <QLabel>
#include <QSocketNotifier>

#include <gpugrab/gpugrab.hpp>

static QPixmap
make_pixmap (const gpugrab::Image &image)
{
  /* The QImage only borrows the frame's page-locked host copy; the pixmap has its own pixels. */
  return QPixmap::fromImage (QImage (image.host_data (), int (image.width ()),
                                     int (image.height ()), int (image.stride_bytes ()),
                                     QImage::Format_RGB888));
}

/* No exception may pass through Qt's event loop. */
static void
show_next (const gpugrab::Stream &stream, QLabel &window)
try {
  if (auto frame = stream.try_pop ()) {
    window.setPixmap (make_pixmap (frame->image ()));
    window.setWindowTitle (QString ("Frame %1").arg (frame->id ()));
  }
  if (stream.counter (GG_COUNTER_DELIVERED) == 30)
    QApplication::exit (window.grab ().toImage ().allGray () ? 1 : 0);
} catch (const gpugrab::Error &error) {
  qCritical ("%s", error.what ());
  QApplication::exit (1);
}

int
main (int argc, char **argv)
try {
  QApplication application (argc, argv);
  QLabel window;
  gpugrab::Stream stream (argc > 1 ? argv[1] : "sim", "resize=640x480 fit=letterbox output=rgb8");
  QSocketNotifier notifier (stream.fd (), QSocketNotifier::Read);

  QObject::connect (&notifier, &QSocketNotifier::activated, [&] { show_next (stream, window); });
  stream.set_host_copy (true);
  stream.set_policy (GG_POLICY_LATEST);
  stream.start ();
  window.resize (640, 480);
  window.show ();
  return QApplication::exec ();
} catch (const gpugrab::Error &error) {
  qCritical ("%s", error.what ());
  return 1;
}
