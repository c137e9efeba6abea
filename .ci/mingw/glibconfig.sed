# Makes glibconfig.h for 64-bit Windows of Linux's, since conda-forge's GLib comes without one.
/typedef .* g(u?int64|s?size|u?intptr);/ s/ long / long long /
/G_GU?INT64_CONSTANT/ s/L\)/LL)/
/G_G(U?INT64|S?SIZE|U?INTPTR)_(MODIFIER|FORMAT)/ s/"l/"ll/
/G_MAXSIZE/ s/G_MAXULONG/G_MAXUINT64/
/G_M(IN|AX)SSIZE/ s/LONG/INT64/
/GLIB_SIZEOF_LONG/ s/8/4/
/GU?LONG_TO_[LB]E/ s/64/32/
/POINTER/ { s/\(glong\)/(gint64)/; s/\(gulong\)/(guint64)/ }
/G_POLLFD_FORMAT/ s/"%d"/"%#llx"/
/GLIB_HAVE_ALLOCA_H|GLIB_USING_SYSTEM_PRINTF|G_VA_COPY_AS_ARRAY|define G_HAVE_GNUC_VISIBILITY/ d
s/#define G_OS_UNIX/#define G_OS_WIN32\n#define G_PLATFORM_WIN32/
s/G_THREADS_IMPL_POSIX/G_THREADS_IMPL_WIN32/
/G_MODULE_SUFFIX/ s/"so"/"dll"/
s/typedef int GPid/typedef void *GPid/
/G_PID_FORMAT/ s/"i"/"p"/
/AF_INET6/ s/10/23/
/G_DIR_SEPARATOR/ s|/|\\\\|
/G_SEARCHPATH_SEPARATOR/ s/:/;/
