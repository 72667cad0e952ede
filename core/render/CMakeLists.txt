find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)
ks_library(render small USES ks_ir SPIRV-Headers::SPIRV-Headers SPIRV-Tools)
