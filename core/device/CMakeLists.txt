# The back ends, which only the worker links. A folder with a CMakeLists.txt adds what its back end needs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS worker/*.cpp cpu/*.cpp sim/*.cpp vulkan/*.cpp)
list(FILTER sources EXCLUDE REGEX "worker/main.cpp$")
add_library(ks_worker STATIC ${sources})
target_link_libraries(ks_worker PUBLIC ks_ir ${CMAKE_DL_LIBS})
foreach(folder sim vulkan)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

add_library(ks_device INTERFACE)
target_link_libraries(ks_device INTERFACE ks_render)
