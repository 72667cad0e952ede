add_executable(ptx_dot dot.cpp)
target_link_libraries(ptx_dot PRIVATE ks_render)
ks_use_profile(ptx_dot small)
