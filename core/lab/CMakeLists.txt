add_library(ks_lab INTERFACE)
target_link_libraries(ks_lab INTERFACE ks_device)
