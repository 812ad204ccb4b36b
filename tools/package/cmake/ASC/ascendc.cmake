# The toolkit's older rules for kernels in .cpp files. Include this after project().
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../Kiln/KilnConfig.cmake")
enable_language(ASC)

# ascendc_library(NAME [STATIC|SHARED] SOURCE...), for the chip that SOC_VERSION names.
# What links to it can include aclrtlaunch_KERNEL.h for each of its kernels.
function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 library "STATIC;SHARED" "" "")
  set(sources ${library_UNPARSED_ARGUMENTS})
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  if(library_SHARED)
    add_library(${target} SHARED ${sources})
  else()
    add_library(${target} STATIC ${sources})
  endif()
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
  target_compile_options(${target} PRIVATE "--launch-headers=${headers}")
  if(SOC_VERSION)
    target_compile_options(${target} PRIVATE "--npu-soc=${SOC_VERSION}")
  endif()
  target_include_directories(${target} INTERFACE "${headers}")
  target_link_libraries(${target} INTERFACE Kiln::kiln)
  # With a step after the build, Ninja too waits for the headers before it compiles their users.
  add_custom_command(TARGET ${target} POST_BUILD COMMAND "${CMAKE_COMMAND}" -E true)
endfunction()
