# find_package(ASC) makes Kiln the compiler of the ASC language. Call it before project().
get_filename_component(KILN_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_program(CMAKE_ASC_COMPILER kiln PATHS "${KILN_PREFIX}/bin" "${KILN_PREFIX}" NO_DEFAULT_PATH)
if(NOT CMAKE_ASC_COMPILER)
  set(ASC_FOUND FALSE)
  set(ASC_NOT_FOUND_MESSAGE "there is no kiln program under ${KILN_PREFIX}")
  return()
endif()
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

# For the plain C++ files of a target, which may include acl/acl.h.
get_filename_component(KILN_INCLUDE_DIR "${KILN_PREFIX}/share/kiln/include" REALPATH)
list(APPEND CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES "${KILN_INCLUDE_DIR}")

function(ascendc_compile_definitions target)
  target_compile_definitions(${target} ${ARGN})
endfunction()
function(ascendc_compile_options target)
  target_compile_options(${target} ${ARGN})
endfunction()
function(ascendc_include_directories target)
  target_include_directories(${target} ${ARGN})
endfunction()
