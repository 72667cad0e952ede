# Headers only: the loader is opened when the device is.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
target_include_directories(ks_worker SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR})
