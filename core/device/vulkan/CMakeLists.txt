# Headers only: the loader is opened when the device is.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_package(SPIRV-Headers REQUIRED)
target_include_directories(ks_worker SYSTEM PUBLIC ${VULKAN_INCLUDE_DIR})
target_compile_definitions(ks_worker PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(ks_worker PUBLIC SPIRV-Headers::SPIRV-Headers)
