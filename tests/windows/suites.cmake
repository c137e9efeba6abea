# The suites that run on Windows. .ci/windows runs them under Wine, and names the Linux build.
set(GPUGRAB_LINUX_BUILD "" CACHE PATH "A build for Linux, for the tests between the two systems")
target_sources(gg_test_support PRIVATE windows/namespace.c)
# Check's header claims the printf of a runtime that lacked %zu.
target_compile_options(gg_test_support PUBLIC -Wno-format)

foreach(suite backend/examples backend/oracle backend/threads base/mailbox camera/descriptions camera/discover camera/faults
    camera/feature-file camera/features camera/triggers control/automatic gentl/devices gentl/streaming image/files
    pipeline/text record/compression record/events record/reading record/replay record/rigs rig/actions rig/cameras
    rig/sets sim/twins stream/callbacks stream/changes stream/contract stream/stages)
  gg_add_suite(${suite} cpu)
endforeach()
gg_add_suite(camera/reconnect fake)
gg_add_suite(windows/platform cpu)
target_link_options(record-compression PRIVATE LINKER:--wrap=ZSTD_compress2)

if(NOT CMAKE_CROSSCOMPILING)
  return()
endif()
foreach(script commands msvc python zip)
  gg_add_test(windows-${script} env ROOT=${GPUGRAB_WINDOWS_ROOT} BUILD=${PROJECT_BINARY_DIR} SOURCE=${PROJECT_SOURCE_DIR}
    GPUGRAB=${GPUGRAB_LINUX_BUILD}/gpugrab bash ${CMAKE_CURRENT_SOURCE_DIR}/windows/${script}.sh)
endforeach()

# They share one network, in which a simulator's address could pass from one test to another.
get_directory_property(tests TESTS)
list(FILTER tests EXCLUDE REGEX "^(backend|base|image|pipeline|windows-msvc)")
set_tests_properties(${tests} PROPERTIES RESOURCE_LOCK network)

# Wine's sockets are so slow that on a busy machine a resend comes after Aravis has given its frame up.
set_tests_properties(camera-faults.cpu PROPERTIES RUN_SERIAL ON)
