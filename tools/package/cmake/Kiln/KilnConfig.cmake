# find_package(Kiln) gives the target Kiln::kiln: the C API of kiln/kiln.h, and the ACL calls.
get_filename_component(KILN_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_library(KILN_LIBRARY kiln PATHS "${KILN_PREFIX}/lib" "${KILN_PREFIX}" NO_DEFAULT_PATH)
if(NOT KILN_LIBRARY)
  set(Kiln_FOUND FALSE)
  set(Kiln_NOT_FOUND_MESSAGE "there is no libkiln.so under ${KILN_PREFIX}")
elseif(NOT TARGET Kiln::kiln)
  add_library(Kiln::kiln SHARED IMPORTED)
  set_target_properties(Kiln::kiln PROPERTIES
    IMPORTED_LOCATION "${KILN_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${KILN_PREFIX}/share/kiln/include")
endif()
