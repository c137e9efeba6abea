include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(GPUGRAB_GIO REQUIRED QUIET IMPORTED_TARGET gio-2.0)
include("${CMAKE_CURRENT_LIST_DIR}/gpugrab-targets.cmake")
